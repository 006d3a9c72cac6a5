use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "review",
    label: "Review",
    summary: "Pauses the run for the person to approve or pick items.",
    aliases: &["approve", "pause", "approval"],
    category: Category::Flow,

    inputs: &[Port::new("items", Any)],
    outputs: &[Port::new("approved", Any)],
    work: Work::Review,
    preview: Preview::Small,
    ..Kind::BLANK
};
