use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "template",
    label: "Template",
    summary: "Text in which each @name is an input, filled in from its wire.",
    aliases: &["prompt template", "variables", "format", "prompt constructor"],
    category: Category::Text,

    inputs_for: Some(|node| variables::ports(node.text("text"), Text)),
    outputs: ONE_TEXT,
    settings: &[Setting::text("text", "Template", 3, "Type @ for a variable, and @@ for an @."), LISTS],
    problem: |node, _| node.text("text").trim().is_empty().then_some("Write some text."),
    work: Work::Instant(|call| call.fill(call.node.text("text")).map(|text| one(text.as_str().into()))),
    ..Kind::BLANK
};
