use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "rotate",
    label: "Rotate and flip",
    summary: "Turns clockwise, then mirrors.",
    aliases: &["rotate", "flip", "mirror", "turn"],
    settings: &[
        Setting::choice("degrees", "Degrees", &["0", "90", "180", "270"], "Clockwise."),
        Setting::choice("flip", "Flip", &["none", "horizontal", "vertical"], "Done after turning."),
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::geometry::rotate(job)?.alone()),
    ..FILTER
};
