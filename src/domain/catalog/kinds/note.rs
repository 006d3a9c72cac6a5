use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "note",
    label: "Note",
    summary: "A remark for people. It is never run.",
    aliases: &["comment", "sticky"],
    settings: &[Setting::text("text", "Note", 5, "Write a note.")],
    ..Kind::BLANK
};
