use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "video",
    label: "Video",
    summary: "A clip that the person uploads.",
    aliases: &["clip", "movie"],
    outputs: &[Port::new("video", Video)],
    settings: &[Setting::new("asset", "Video", Control::Asset(Video), "MP4, WebM or QuickTime.")],
    problem: |node, _| node.text("asset").is_empty().then_some("Choose a video."),
    work: Work::Instant(uploaded),
    ..Kind::BLANK
};
