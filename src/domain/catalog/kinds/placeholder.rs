use super::prelude::*;

pub static KIND: Kind = Kind {
    name: crate::domain::catalog::PLACEHOLDER,
    label: "Placeholder",
    summary: "Holds the data and the wires of an imported node that Hopwire has no kind for.",
    category: Category::Flow,
    inputs_for: Some(|node| {
        named_ports(node.text("inputs").lines(), Any).into_iter().map(|port| port.optional().many()).collect()
    }),
    outputs_for: Some(|node| named_ports(node.text("outputs").lines(), Any)),
    settings: &[
        Setting::text("type", "Was", 1, "Its type in the file."),
        Setting::text("data", "Data", 5, "Its data in the file."),
        Setting::text("inputs", "Inputs", 4, "One name a line.").hidden(),
        Setting::text("outputs", "Outputs", 4, "One name a line.").hidden(),
    ],
    problem: |_, _| Some("Hopwire has no such node. Replace it, or bypass it."),
    work: Work::Instant(|_| Ok(Produced::new())),
    ..Kind::BLANK
};
