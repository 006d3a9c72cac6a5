use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "output",
    label: "Output",
    summary: "A result of the workflow.",
    aliases: &["result", "preview"],
    category: Category::Result,

    inputs: &[Port::new("value", Any).gathering()],
    work: Work::Collect,
    preview: Preview::Large,
    ..Kind::BLANK
};
