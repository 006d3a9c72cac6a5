use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

const ASPECTS: &[&str] = &["auto", "1:1", "16:9", "9:16", "4:3", "3:4", "3:2", "2:3", "5:4", "4:5", "21:9"];

pub static KIND: Kind = Kind {
    name: "generate_image",
    label: "Generate image",
    category: Category::Ai,
    summary: "Makes a picture from a prompt, or edits the reference images.",
    aliases: &["image generator", "generator", "edit image", "draw"],
    inputs: &[Port::new("prompt", Medium::Text), Port::new("images", Medium::Image).optional().many()],
    outputs: &[Port::new("image", Medium::Image)],
    settings: &[
        Setting::new("aspect", "Aspect", Control::Choice(ASPECTS), "The picture's shape."),
        Setting::new("model", "Model", Control::Model(Medium::Image), "Unset means the default image model."),
    ],
    ..Kind::BLANK
};
