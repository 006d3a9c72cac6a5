use crate::domain::catalog::{Category, Control, Kind, Medium, Port, Setting};

pub static KIND: Kind = Kind {
    name: "text",
    label: "Text",
    category: Category::Input,
    summary: "A prompt or any other text.",
    aliases: &["prompt", "string"],
    outputs: &[Port::new("text", Medium::Text)],
    settings: &[Setting::new("text", "Text", Control::Text { lines: 4 }, "Write a prompt or any text.")],
    problem: |node, _| node.text("text").trim().is_empty().then_some("Write some text."),
    ..Kind::BLANK
};
