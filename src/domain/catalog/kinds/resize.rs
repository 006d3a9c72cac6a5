use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "resize",
    label: "Resize",
    summary: "Scales a picture. With one side given, the other keeps the proportions.",
    aliases: &["scale", "thumbnail", "shrink"],
    settings: &[
        Setting::number("width", "Width", PIXELS, None, "In pixels."),
        Setting::number("height", "Height", PIXELS, None, "In pixels."),
        Setting::choice(
            "fit",
            "Fit",
            &["cover", "contain", "fill"],
            "With both sides given, cover crops, contain fits inside and fill stretches.",
        ),
    ],
    problem: |node, _| node.number("width").or(node.number("height")).is_none().then_some("Set a width or a height."),
    ..FILTER
};
