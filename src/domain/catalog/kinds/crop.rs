use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "crop",
    label: "Crop",
    summary: "Cuts out a box, in pixels.",
    aliases: &["trim", "cut"],
    settings: &[
        Setting::number("x", "Left", [0, 65_535], None, "Unset centres the box."),
        Setting::number("y", "Top", [0, 65_535], None, "Unset centres the box."),
        Setting::number("width", "Width", PIXELS, None, "Unset means the rest of the picture."),
        Setting::number("height", "Height", PIXELS, None, "Unset means the rest of the picture."),
    ],
    problem: |node, _| node.settings.is_empty().then_some("Set the box to keep."),
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::geometry::crop(job)?.alone()),
    ..FILTER
};
