use crate::domain::catalog::{Category, Kind, Medium, Port};

pub static KIND: Kind = Kind {
    name: "output",
    label: "Output",
    category: Category::Result,
    summary: "A result of the workflow.",
    aliases: &["result", "preview"],
    inputs: &[Port::new("value", Medium::Any)],
    ..Kind::BLANK
};
