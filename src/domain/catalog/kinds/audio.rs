use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "audio",
    label: "Audio",
    summary: "A sound that the person uploads.",
    aliases: &["sound", "music"],
    outputs: &[Port::new("audio", Audio)],
    settings: &[Setting::new("asset", "Audio", Control::Asset(Audio), "MP3, WAV, Ogg, FLAC or M4A.")],
    problem: |node, _| node.text("asset").is_empty().then_some("Choose a sound."),
    work: Work::Instant(uploaded),
    ..Kind::BLANK
};
