use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "remove_background",
    label: "Remove background",
    summary: "Cuts the subject out, onto transparency.",
    aliases: &["cutout", "background remover"],
    category: Category::Ai,
    settings: &[MODEL],
    work: Work::Model(Task::RemoveBackground),
    ..FILTER
};
