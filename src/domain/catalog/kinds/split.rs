use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "split",
    label: "Split",
    summary: "Cuts text into a list.",
    aliases: &["explode", "separate"],
    category: Category::Text,

    inputs: ONE_TEXT,
    outputs: &[Port::new("items", Text)],
    settings: &[Setting::text("separator", "At", 1, "Unset means at each line. \\n is a line break.")],
    work: Work::Instant(|call| Ok(items(call.text("text").replace("\r\n", "\n").split(&separator(call))))),
    fans_out: true,
    preview: Preview::Lines,
    ..Kind::BLANK
};

pub(super) fn separator(call: &Call) -> String {
    match call.node.text("separator") {
        "" => "\n".to_owned(),
        typed => typed.replace("\\n", "\n").replace("\\t", "\t"),
    }
}

/// Trimmed, without the blank ones.
pub(super) fn items<'a>(parts: impl Iterator<Item = &'a str>) -> Produced {
    let trimmed = parts.map(|part| part.trim_start_matches('\u{feff}').trim());
    vec![trimmed.filter(|part| !part.is_empty()).map(Item::from).collect()]
}
