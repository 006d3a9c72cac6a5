use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "split_grid",
    label: "Split into a grid",
    summary: "Cuts a picture into a list of tiles, row by row.",
    aliases: &["grid", "tiles", "slice", "carousel"],
    outputs: &[Port::new("tiles", Image)],
    settings: &[
        Setting::number("columns", "Columns", [1, 32], Some(2), "Tiles across."),
        Setting::number("rows", "Rows", [1, 32], Some(2), "Tiles down."),
    ],
    fans_out: true,
    #[cfg(feature = "ssr")]
    paint: Some(pixels::geometry::split_grid),
    ..FILTER
};
