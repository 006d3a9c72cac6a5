use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "image",
    label: "Image",
    summary: "A picture that the person uploads.",
    aliases: &["photo", "picture", "upload"],
    outputs: &[Port::new("image", Image)],
    settings: &[Setting::new("asset", "Image", Control::Asset(Image), "PNG, JPEG, WebP or GIF.")],
    problem: |node, _| node.text("asset").is_empty().then_some("Choose an image."),
    work: Work::Instant(uploaded),
    ..Kind::BLANK
};
