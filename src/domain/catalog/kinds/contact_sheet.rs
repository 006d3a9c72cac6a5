use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "contact_sheet",
    label: "Contact sheet",
    summary: "Lays all its pictures out on one.",
    aliases: &["collage", "montage", "mosaic"],
    inputs: &[Port::new("images", Image).many().gathering()],
    settings: &[
        Setting::number("columns", "Columns", [1, 100], None, "Unset makes it about square."),
        Setting::number("cell", "Cell", [16, 4_096], Some(512), "Each picture's longer side, in pixels."),
        Setting::number("gap", "Gap", [0, 512], Some(16), "In pixels."),
        Setting::new("colour", "Paper", Control::Colour { default: "#ffffff" }, "The background."),
    ],
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::layers::contact_sheet(job)?.alone()),
    ..FILTER
};
