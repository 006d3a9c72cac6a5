use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "extract",
    label: "Extract",
    summary: "Lists what a regular expression (its first group) or a JSON path finds.",
    aliases: &["regex", "json path", "parse"],
    category: Category::Text,

    inputs: ONE_TEXT,
    outputs: &[Port::new("matches", Text)],
    settings: &[
        Setting::choice("by", "By", &["regex", "json path"], "How to read the pattern."),
        Setting::text("pattern", "Pattern", 1, r"Such as #(\w+) or $.items[*].name"),
    ],
    problem: |node, _| node.text("pattern").is_empty().then_some("Write a pattern."),
    work: Work::Lookup(Lookup::Extract),
    fans_out: true,
    preview: Preview::Lines,
    ..Kind::BLANK
};
