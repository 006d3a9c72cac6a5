use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "gallery",
    label: "Gallery",
    summary: "Pictures as results, side by side.",
    aliases: &["album", "results"],
    category: Category::Result,

    inputs: &[Port::new("images", Image).many().gathering()],
    work: Work::Collect,
    preview: Preview::Gallery,
    ..Kind::BLANK
};
