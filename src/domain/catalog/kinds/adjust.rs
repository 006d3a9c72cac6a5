use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "adjust",
    label: "Adjust colour",
    summary: "Saturation -100 gives greyscale.",
    aliases: &["adjust color", "brightness", "contrast", "saturation", "greyscale", "grayscale", "hue"],
    settings: &[
        Setting::number("brightness", "Bright", [-100, 100], Some(0), "Brightness, in percent."),
        Setting::number("contrast", "Contrast", [-100, 100], Some(0), "In percent."),
        Setting::number("saturation", "Colour", [-100, 100], Some(0), "Saturation, in percent."),
        Setting::number("hue", "Hue", [-180, 180], Some(0), "In degrees."),
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::tone::adjust(job)?.alone()),
    ..FILTER
};
