use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "resize",
    label: "Resize",
    summary: "Scales a picture. With one side given, the other keeps the proportions.",
    aliases: &["scale", "thumbnail", "shrink"],
    settings: &[
        Setting::number("width", "Width", PIXELS, None, "In pixels."),
        Setting::number("height", "Height", PIXELS, None, "In pixels."),
        Setting::number("percent", "Percent", [1, 1_000], None, "Of its size, if neither side is given."),
        Setting::choice(
            "fit",
            "Fit",
            &["cover", "contain", "fill"],
            "With both sides given, cover crops, contain fits inside and fill stretches.",
        ),
    ],
    problem: |node, _| {
        ["width", "height", "percent"]
            .iter()
            .all(|side| node.number(side).is_none())
            .then_some("Set a width or a height.")
    },
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::geometry::resize(job)?.alone()),
    ..FILTER
};
