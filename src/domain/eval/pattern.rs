//! What a node must be like, whatever id the model gave it.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use crate::domain::graph::{End, Graph, Key, Node, Operation, Settings, text};

/// The task's names for nodes.
pub(super) type Names = HashMap<String, Key>;

pub(super) struct Pattern {
    pub name: String,
    pub kind: String,
    pub title: Option<String>,
    pub settings: Settings,
    /// The sources of each input that it speaks of, in order. `none` stands for no wire.
    pub inputs: BTreeMap<String, Vec<String>>,
}

pub(super) fn read(wanted: &str) -> Result<Vec<Pattern>, String> {
    let mut patterns: Vec<Pattern> = Vec::new();
    for operation in text::parse(wanted)?.operations() {
        match operation {
            Operation::AddNode { id, kind, title, settings, .. } => {
                patterns.push(Pattern { name: id, kind, title, settings, inputs: BTreeMap::new() })
            }
            Operation::Connect { from, to } => {
                let End { id, port } = End::parse(&to);
                for pattern in patterns.iter_mut().filter(|pattern| pattern.name == id) {
                    let sources = pattern.inputs.entry(port.unwrap_or_default().to_owned()).or_default();
                    sources.extend(Some(from.clone()).filter(|from| from != "none"));
                }
            }
            _ => {}
        }
    }
    Ok(patterns)
}

/// `terms` are joined by `&`. Each is alternatives joined by `|`, of which one must occur; after `!`, none may.
pub(super) fn mentions(text: &str, terms: &str) -> bool {
    let text = text.to_lowercase();
    let occurs = |term: &str| term.split('|').any(|word| text.contains(&word.to_lowercase()));
    terms.split('&').all(|term| term.strip_prefix('!').map_or_else(|| occurs(term), |term| !occurs(term)))
}

/// A text that begins with `~` holds terms. Anything else must be equal.
fn is_like(found: &Value, wanted: &Value) -> bool {
    match (found.as_str(), wanted.as_str()) {
        (Some(found), Some(wanted)) => {
            wanted.strip_prefix('~').map_or(found.trim() == wanted, |terms| mentions(found, terms))
        }
        _ => found == wanted,
    }
}

impl Pattern {
    /// The error says how the node differs.
    pub fn check(&self, graph: &Graph, node: &Node, names: &Names) -> Result<(), String> {
        let differs = |part: &str| Err(format!("The {part} of {} is not as asked.", node.id));
        if node.kind != self.kind || node.bypassed {
            return differs("kind");
        }
        if self.title.as_ref().is_some_and(|title| !is_like(&node.title.as_str().into(), &title.as_str().into())) {
            return differs("title");
        }
        for (name, wanted) in &self.settings {
            let found = node.settings.get(name).cloned().or_else(|| Some(node.spec().setting(name)?.default_value()));
            if !is_like(&found.unwrap_or_default(), wanted) {
                return differs(name);
            }
        }
        for (input, sources) in &self.inputs {
            let wires = Vec::from_iter(graph.incoming(node.key).iter().filter(|edge| edge.input == *input));
            let comes_from = wires.iter().zip(sources.iter().map(|source| End::parse(source))).all(|(edge, source)| {
                names.get(source.id) == Some(&edge.from) && source.port.is_none_or(|port| port == edge.output)
            });
            if wires.len() != sources.len() || !comes_from {
                return differs(&format!("{input} input"));
            }
        }
        Ok(())
    }
}
