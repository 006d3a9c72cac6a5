use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "collect",
    label: "Collect",
    summary: "Makes one list of its wires. Branches of one list rejoin in its order.",
    aliases: &["merge", "gather", "combine"],
    category: Category::Flow,

    inputs: &[Port::new("items", Any).many().gathering()],
    outputs: &[Port::new("list", Any)],
    work: Work::Collect,
    ..Kind::BLANK
};
