use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "text",
    label: "Text",
    summary: "A prompt or any other text.",
    aliases: &["prompt", "string"],
    outputs: ONE_TEXT,
    settings: &[Setting::text("text", "Text", 4, "Write a prompt or any text.")],
    problem: |node, _| node.text("text").trim().is_empty().then_some("Write some text."),
    work: Work::Instant(|call| Ok(one(call.node.text("text").into()))),
    ..Kind::BLANK
};
