use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "text_overlay",
    label: "Text overlay",
    summary: "Writes text, typed in or wired in, on a picture. Its size is a percentage.",
    aliases: &["caption on image", "label", "headline"],
    inputs: &[Port::new("image", Image), Port::new("text", Text).optional()],
    settings: &[
        Setting::text("text", "Text", 1, "Wired text takes its place."),
        Setting::choice("place", "Place", PLACES, "Where the text goes."),
        Setting::number(
            "size",
            "Size",
            [1, 50],
            Some(7),
            "In percent of the picture's shorter side. It shrinks if the text would not fit.",
        ),
        Setting::new("colour", "Ink", Control::Colour { default: "#ffffff" }, "The text's colour."),
        Setting::choice("backing", "Backing", &["box", "none"], "A translucent box keeps the text readable."),
        LISTS,
    ],
    problem: |node, wired| {
        (node.text("text").trim().is_empty() && !wired("text")).then_some("Write the text, or connect it.")
    },
    #[cfg(feature = "ssr")]
    paint: Some(|job| pixels::lettering::overlay(job)?.alone()),
    ..FILTER
};
