use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::graph::GROUP_KIND,
    label: "Group",
    summary: "A frame around nodes, made by the group operation.",
    aliases: &["frame", "section"],
    settings: &[
        Setting::choice(
            "colour",
            "Colour",
            &["blue", "green", "purple", "orange", "red", "grey"],
            "The frame's colour.",
        ),
        Setting::choice("collapsed", "Collapsed", &["false", "true"], "Hides its nodes. They still run.").hidden(),
    ],
    ..Kind::BLANK
};
