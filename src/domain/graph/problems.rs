//! What an unfinished workflow still needs.

use super::{Graph, Node};
use crate::domain::catalog::{Category, Kind};
use crate::domain::components::kinds;

pub fn problems(graph: &Graph, node: &Node) -> Vec<String> {
    if node.bypassed {
        return Vec::new();
    }
    let Some(kind) = Kind::named(&node.kind) else {
        return vec![match kinds::id_of(&node.kind) {
            Some(id) => format!("There is no component \"{id}\". Make it again under that id, or remove this node."),
            None => format!("This version of Hopwire has no \"{}\" node.", node.kind),
        }];
    };
    let wired = |input: &str| graph.incoming(node.key).iter().any(|edge| edge.input == input);
    let inputs = node.inputs();
    let unwired = inputs
        .iter()
        .filter(|port| port.required && !wired(&port.name))
        .map(|port| format!("Connect the {} input.", port.name));
    let used = graph.incoming(node.key).iter().filter(|edge| inputs.iter().any(|port| port.name == edge.input));
    let dangling = used.filter_map(|edge| {
        let source = graph.node(edge.from).filter(|source| source.spec().outputs_for.is_some())?;
        let gone = source.outputs().iter().all(|port| port.name != edge.output);
        gone.then(|| format!("{} no longer has the output \"{}\". Connect another.", source.title, edge.output))
    });
    let unfilled = kind
        .settings
        .iter()
        .filter(|setting| setting.required && node.text(setting.name).trim().is_empty() && !wired(setting.name));
    let removed = graph
        .incoming(node.key)
        .iter()
        .filter(|edge| kind.category == Category::Component && inputs.iter().all(|port| port.name != edge.input));
    unwired
        .chain(unfilled.map(|setting| format!("Fill in or connect {}.", setting.name)))
        .chain(
            removed.map(|edge| {
                format!("{} no longer has \"{}\". Put it back, or delete its wire.", kind.label, edge.input)
            }),
        )
        .chain(dangling)
        .chain((kind.problem)(node, &wired).map(str::to_owned))
        .collect()
}
