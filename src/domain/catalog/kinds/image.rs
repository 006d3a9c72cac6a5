use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "image",
    label: "Image",
    summary: "A picture that the person uploads.",
    aliases: &["photo", "picture", "upload"],
    outputs: &[Port::new("image", Image).sometimes_empty()],
    settings: &[
        Setting::new("asset", "Image", Control::Asset(Image), "PNG, JPEG, WebP or GIF."),
        Setting::choice("optional", "Optional", &["false", "true"], "With no picture, optional inputs go without it.")
            .hidden(),
    ],
    problem: |node, _| (node.text("asset").is_empty() && node.text("optional") != "true").then_some("Choose an image."),
    work: Work::Instant(uploaded),
    ..Kind::BLANK
};
