use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "generate_image",
    label: "Generate image",
    summary: "Makes a picture from a prompt, or edits the images. White in the mask is repainted.",
    aliases: &["image generator", "generator", "edit image", "draw", "inpaint"],
    category: Category::Ai,
    inputs: &[
        Port::new("prompt", Text),
        Port::new("images", Image).optional().many(),
        Port::new("mask", Image).secondary(),
    ],
    outputs: ONE_IMAGE,
    settings: &[Setting::choice("aspect", "Aspect", ASPECTS, "The picture's shape."), MODEL, LISTS],
    problem: |_, wired| (wired("mask") && !wired("images")).then_some("Connect the image that the mask is for."),
    work: Work::Model(Task::Image),
    preview: Preview::Large,
    ..Kind::BLANK
};
