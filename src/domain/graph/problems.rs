//! What an unfinished workflow still needs.

use super::{Graph, Node};
use crate::domain::catalog::Kind;

pub fn problems(graph: &Graph, node: &Node) -> Vec<String> {
    let Some(kind) = Kind::named(&node.kind) else {
        return vec![format!("This version of Hopwire has no \"{}\" node.", node.kind)];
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
    unwired.chain(dangling).chain((kind.problem)(node, &wired).map(str::to_owned)).collect()
}
