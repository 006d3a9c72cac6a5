use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "composite",
    label: "Composite",
    summary: "Lays the overlay on the base. Its numbers are percentages.",
    aliases: &["overlay", "watermark", "layer", "logo"],
    inputs: &[Port::new("base", Image), Port::new("overlay", Image)],
    settings: &[
        Setting::choice("place", "Place", PLACES, "Where the overlay goes."),
        Setting::number(
            "size",
            "Size",
            [1, 100],
            None,
            "The overlay fits this percentage of the base. Unset keeps its pixels.",
        ),
        Setting::number("margin", "Margin", [0, 50], Some(0), "In percent of the base's shorter side."),
        Setting::number("opacity", "Opacity", [0, 100], Some(100), "In percent."),
        LISTS,
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::layers::composite(job)?.alone()),
    ..FILTER
};
