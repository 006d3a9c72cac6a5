use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "generate_speech",
    label: "Generate speech",
    summary: "Reads text aloud.",
    aliases: &["tts", "voice", "voice-over", "speech"],
    category: Category::Ai,
    inputs: ONE_TEXT,
    outputs: &[Port::new("audio", Audio)],
    settings: &[Setting::text("voice", "Voice", 1, "One of the model's voices."), MODEL],
    work: Work::Model(Task::Speech),
    preview: Preview::Lines,
    ..Kind::BLANK
};
