use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

pub static KIND: Kind = Kind {
    name: "image",
    label: "Image",
    category: Category::Input,
    summary: "A picture that the person uploads.",
    aliases: &["photo", "picture", "upload"],
    outputs: &[Port::new("image", Medium::Image)],
    settings: &[Setting::new("asset", "Image", Control::Asset, "PNG, JPEG, WebP or GIF.")],
    problem: |node, _| node.text("asset").is_empty().then_some("Choose an image."),
    ..Kind::BLANK
};
