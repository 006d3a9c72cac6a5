use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

pub static KIND: Kind = Kind {
    name: "list",
    label: "List",
    category: Category::Input,
    summary: "Several texts, one a line, typed in or wired in. Whatever it feeds works on each item.",
    aliases: &["array", "batch", "items"],
    inputs: &[Port::new("text", Medium::Text).optional()],
    outputs: &[Port::new("items", Medium::Text)],
    settings: &[Setting::new("text", "Items", Control::Text { lines: 4 }, "One item a line.")],
    problem: |node, wired| {
        (node.text("text").trim().is_empty() && !wired("text")).then_some("Write some items, or connect text.")
    },
};
