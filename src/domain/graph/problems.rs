//! What an unfinished workflow still needs.

use super::{Graph, Node};
use crate::domain::catalog::Kind;

pub fn problems(graph: &Graph, node: &Node) -> Vec<String> {
    let Some(kind) = Kind::named(&node.kind) else {
        return vec![format!("This version of Hopwire has no \"{}\" node.", node.kind)];
    };
    let wired = |input: &str| graph.incoming(node.key).iter().any(|edge| edge.input == input);
    node.inputs()
        .iter()
        .filter(|port| port.required && !wired(port.name))
        .map(|port| format!("Connect the {} input.", port.name))
        .chain((kind.problem)(node, &wired).map(str::to_owned))
        .collect()
}
