use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::annotation::KIND,
    label: "Annotate",
    summary: "The person draws marks or a mask on a picture.",
    aliases: &["draw", "markup", "arrow", "mask brush", "pen"],
    outputs: &[Port::new("image", Image), Port::new("mask", Image).secondary()],
    settings: &[
        Setting::text("marks", "Marks", 4, "JSON, in fractions of the picture, so the marks fit any input.").hidden()
    ],
    problem: |node, _| {
        crate::domain::annotation::read(node.text("marks"))
            .is_err()
            .then_some("Its marks cannot be read. Draw them again.")
    },
    preview: Preview::Large,
    #[cfg(feature = "ssr")]
    paint: Some(pixels::marks::annotate),
    ..FILTER
};
