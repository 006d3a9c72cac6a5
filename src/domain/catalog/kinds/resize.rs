use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

const PIXELS: Control = Control::Integer { min: 1, max: 16_384 };

pub static KIND: Kind = Kind {
    name: "resize",
    label: "Resize",
    category: Category::Image,
    summary: "Scales a picture. With one side given, the other keeps the proportions.",
    aliases: &["scale", "thumbnail", "shrink"],
    inputs: &[Port::new("image", Medium::Image)],
    outputs: &[Port::new("image", Medium::Image)],
    settings: &[
        Setting::new("width", "Width", PIXELS, "In pixels."),
        Setting::new("height", "Height", PIXELS, "In pixels."),
        Setting::new(
            "fit",
            "Fit",
            Control::Choice(&["cover", "contain", "fill"]),
            "With both sides given, cover crops, contain fits inside and fill stretches.",
        ),
    ],
    problem: |node, _| {
        let no_size = ["width", "height"].iter().all(|side| !node.settings.contains_key(*side));
        no_size.then_some("Set a width or a height.")
    },
};
