use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "upscale",
    label: "Upscale",
    summary: "Enlarges a picture with a model that adds detail.",
    aliases: &["enlarge", "upscaler", "super resolution"],
    category: Category::Ai,
    settings: &[Setting::number("scale", "Scale", [2, 8], Some(2), "How many times larger."), MODEL],
    work: Work::Model(Task::Upscale),
    ..FILTER
};
