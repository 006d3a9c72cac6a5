use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "blur",
    label: "Blur and sharpen",
    summary: "Softens or crispens a picture.",
    aliases: &["blur", "sharpen", "soften"],
    settings: &[
        Setting::choice("mode", "Mode", &["blur", "sharpen"], "Sharpen is an unsharp mask."),
        Setting::number("radius", "Radius", [1, 200], Some(3), "In pixels."),
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::tone::blur(job)?.alone()),
    ..FILTER
};
