use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "generate_video",
    label: "Generate video",
    summary: "Makes a short clip, optionally starting from an image.",
    aliases: &["video generator", "animate"],
    category: Category::Ai,
    inputs: &[Port::new("prompt", Text), Port::new("image", Image).optional()],
    outputs: &[Port::new("video", Video)],
    settings: &[
        Setting::choice("aspect", "Aspect", &["auto", "16:9", "9:16", "1:1"], "The clip's shape."),
        MODEL,
        LISTS,
    ],
    work: Work::Model(Task::Video),
    preview: Preview::Large,
    ..Kind::BLANK
};
