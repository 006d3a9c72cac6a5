use super::prelude::*;

pub static KIND: Kind = Kind {
    name: "switch",
    label: "Switch",
    summary: "Has an output for each of its routes, and sends the value down the one that route names.",
    aliases: &["router", "route", "branch"],
    category: Category::Flow,

    inputs: &[Port::new("value", Any), Port::new("route", Text).secondary()],
    outputs_for: Some(|node| named_ports(node.text("routes").split(','), Any)),
    settings: &[
        Setting::text("routes", "Routes", 1, "Names with commas between, such as: draft, final."),
        Setting::text("route", "Route", 1, "The one to take; unset means the first. Wired text takes its place."),
        LISTS,
    ],
    problem: |node, _| node.outputs().is_empty().then_some("Name the routes, such as: draft, final."),
    work: Work::Instant(route),
    ..Kind::BLANK
};

fn route(call: &Call) -> Result<Produced, String> {
    let (routes, wanted) =
        (call.node.outputs(), call.text_or_setting("route").trim().trim_end_matches('.').to_lowercase());
    let unset = wanted.is_empty() && call.items("route").next().is_none();
    let taken = routes.iter().position(|port| unset || port.name.to_lowercase() == wanted);
    let taken = taken.ok_or_else(|| format!("There is no route \"{}\".", crate::domain::words::clip(&wanted, 60)))?;
    Ok(call.pass("value", taken))
}
