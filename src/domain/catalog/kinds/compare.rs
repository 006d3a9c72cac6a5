use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "compare",
    label: "Compare",
    summary: "Two pictures under a slider.",
    aliases: &["before and after", "slider"],
    category: Category::Result,

    inputs: &[Port::new("before", Image), Port::new("after", Image)],
    settings: &[LISTS],
    work: Work::Instant(|call| Ok(vec![call.items("before").chain(call.items("after")).cloned().collect()])),
    preview: Preview::Large,
    ..Kind::BLANK
};
