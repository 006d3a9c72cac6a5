use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "join",
    label: "Join",
    summary: "Makes one text of all its wires and their items.",
    aliases: &["concatenate", "merge text"],
    category: Category::Text,

    inputs: &[Port::new("texts", Text).many().gathering()],
    outputs: ONE_TEXT,
    settings: &[Setting::text("separator", "With", 1, "Unset means a line break, as does \\n.")],
    work: Work::Instant(|call| {
        call.joined("texts", &super::split::separator(call)).map(|text| one(text.as_str().into()))
    }),
    preview: Preview::Lines,
    ..Kind::BLANK
};
