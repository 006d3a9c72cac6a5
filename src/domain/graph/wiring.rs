//! Which wires are possible, and which one a request with left-out ports means.

use super::{Edge, Graph, Node};
use crate::domain::catalog::Port;
use crate::domain::words::{choices, clip, listing};

const MAX_WIRES_INTO_A_NODE: usize = 5_000;

/// `node` or `node.port`.
#[derive(Clone, Copy, Debug)]
pub struct End<'a> {
    pub id: &'a str,
    pub port: Option<&'a str>,
}

impl<'a> End<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.split_once('.') {
            Some((id, port)) => Self { id, port: Some(port) },
            None => Self { id: text, port: None },
        }
    }

    /// Gives `NODE` or `NODE.PORT` its node's new id, if it has one.
    pub fn rename(end: &mut String, ids: &std::collections::HashMap<String, String>) {
        let old = End::parse(end).id;
        if let Some(new) = ids.get(old) {
            end.replace_range(..old.len(), new);
        }
    }

    pub(super) fn allows(&self, port: &str) -> bool {
        self.port.is_none_or(|named| named == port)
    }

    pub(super) fn candidates<'p>(&self, ports: &'p [Port], side: &str) -> Result<Vec<&'p Port>, String> {
        let found: Vec<&Port> = ports.iter().filter(|port| self.allows(&port.name)).collect();
        match self.port {
            _ if !found.is_empty() => Ok(found),
            None => Err(format!("\"{}\" has no {side}s.", self.id)),
            Some(port) => Err(format!(
                "\"{}\" has no {side} \"{}\". {}",
                self.id,
                clip(port, 64),
                choices(port, ports.iter().map(|port| &*port.name))
            )),
        }
    }
}

/// The one wire that fits between two ends.
pub(super) fn resolve(source: &Node, from: End, target: &Node, to: End) -> Result<Edge, String> {
    let (outputs, inputs) = (source.outputs(), target.inputs());
    // Such as a table, whose outputs come with its file.
    let hint = (source.spec().problem)(source, &|_| false).filter(|_| outputs.is_empty());
    let with_hint = |reason: String| hint.map_or(reason.clone(), |hint| format!("{reason} {hint}"));
    let (outputs, inputs) = (from.candidates(&outputs, "output").map_err(with_hint)?, to.candidates(&inputs, "input")?);
    let mut fitting: Vec<(&Port, &Port)> = outputs
        .iter()
        .flat_map(|output| inputs.iter().map(move |input| (*output, *input)))
        .filter(|(output, input)| output.medium.fits(input.medium))
        .collect();
    let remoteness = |(output, input): &(&Port, &Port)| u8::from(output.secondary) + u8::from(input.secondary);
    let nearest = fitting.iter().map(remoteness).min();
    fitting.retain(|pair| Some(remoteness(pair)) == nearest);
    let typed = |id: &str, ports: &[&Port]| {
        listing(ports.iter().map(|port| format!("{id}.{} ({})", port.name, port.medium.name())))
    };
    match fitting[..] {
        [(output, input)] => Ok(Edge {
            from: source.key,
            output: output.name.to_string(),
            to: target.key,
            input: input.name.to_string(),
        }),
        [] => Err(format!(
            "{} does not fit {}. Connect ports of the same type.",
            typed(from.id, &outputs),
            typed(to.id, &inputs)
        )),
        _ => Err(format!(
            "Several ports fit. Name one pair: {}.",
            listing(
                fitting
                    .iter()
                    .map(|(output, input)| { format!("{}.{} to {}.{}", from.id, output.name, to.id, input.name) })
            )
        )),
    }
}

/// A wire whose port its node does not have just now, but may have again.
pub(super) fn waiting(source: &Node, from: End, target: &Node, to: End) -> Option<Edge> {
    let (output, input) = (from.port?, to.port?);
    let lacks = |node: &Node, ports: &[Port], name: &str| {
        let varies = node.spec().inputs_for.or(node.spec().outputs_for).is_some()
            || crate::domain::components::kinds::id_of(&node.kind).is_some();
        varies && ports.iter().all(|port| port.name != name)
    };
    let ends = [(source, source.outputs(), output), (target, target.inputs(), input)];
    let waits = ends.iter().any(|(node, ports, name)| lacks(node, ports, name))
        && ends
            .iter()
            .all(|(node, ports, name)| lacks(node, ports, name) || ports.iter().any(|port| port.name == *name));
    waits.then(|| Edge { from: source.key, output: output.to_owned(), to: target.key, input: input.to_owned() })
}

/// Checks that a new wire may exist, and returns the wire that occupies its input, if any.
/// Its ports need not exist just now: some come and go with the settings, and their wires wait.
pub fn check_wire<'g>(graph: &'g Graph, edge: &Edge) -> Result<Option<&'g Edge>, String> {
    let (Some(source), Some(target)) = (graph.node(edge.from), graph.node(edge.to)) else {
        return Err("One of its nodes is gone.".to_owned());
    };
    if graph.reaches(edge.to, edge.from) {
        return Err(format!(
            "It would make a cycle, as \"{}\" already depends on \"{}\". Remove a wire between them first.",
            source.id, target.id
        ));
    }
    let incoming = graph.incoming(edge.to);
    if incoming.len() >= MAX_WIRES_INTO_A_NODE {
        return Err(format!("A node takes at most {MAX_WIRES_INTO_A_NODE} wires."));
    }
    let many = target.inputs().iter().any(|port| port.name == edge.input && port.many);
    Ok(if many { None } else { incoming.iter().find(|other| other.input == edge.input) })
}
