use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "list",
    label: "List",
    summary: "Several texts, one a line, typed in or wired in.",
    aliases: &["array", "batch", "items"],
    inputs: &[Port::new("text", Text).optional()],
    outputs: &[Port::new("items", Text)],
    settings: &[Setting::text("text", "Items", 4, "One item a line. Wired text takes their place.")],
    problem: |node, wired| {
        (node.text("text").trim().is_empty() && !wired("text")).then_some("Write some items, or connect text.")
    },
    work: Work::Instant(|call| Ok(super::split::items(call.text_or_setting("text").split(['\n', '\r'])))),
    fans_out: true,
    ..Kind::BLANK
};
