use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "collect",
    label: "Collect",
    summary: "Makes one list of all its wires, without what a condition left out.",
    aliases: &["merge", "gather", "combine"],
    category: Category::Flow,

    inputs: &[Port::new("items", Any).many().gathering()],
    outputs: &[Port::new("list", Any)],
    work: Work::Collect,
    ..Kind::BLANK
};
