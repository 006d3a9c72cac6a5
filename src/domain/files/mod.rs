//! Workflows as files: Hopwire's own format, which the clipboard uses too, and Node Banana's. Reads nothing itself.

mod clipboard;
pub mod node_banana;
mod recognise;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use clipboard::{copied, pasted};
pub use recognise::{Format, recognise};
use serde::{Deserialize, Serialize};

use super::components::Component;
use super::graph::{Graph, Node, Operation, Point, Refusal, Rules, Settings, apply};
use super::protocol::WorkflowEdge;
use super::run::Produced;

pub const FORMAT: &str = "hopwire";
pub const VERSION: u32 = 1;
pub const MAX_IMPORT_BYTES: usize = 2_000 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkflowFile {
    #[serde(default)]
    pub format: String,
    #[serde(default)]
    pub version: u32,
    #[serde(default)]
    pub name: String,
    pub nodes: Vec<FileNode>,
    #[serde(default)]
    pub edges: Vec<WorkflowEdge>,
    /// The owner's own that the nodes use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<Component>,
    /// By node id, one for each item that the node works on.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub results: BTreeMap<String, Vec<PastResult>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileNode {
    pub id: String,
    pub kind: String,
    pub title: Option<String>,
    pub position: Option<Point>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Point>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bypassed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    #[serde(default)]
    pub settings: Settings,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PastResult {
    pub takes: Vec<Produced>,
    pub chosen: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Imported {
    pub id: String,
    pub nodes: usize,
    pub edges: usize,
    /// All that did not carry over.
    pub problems: Vec<String>,
}

impl FileNode {
    pub fn of(graph: &Graph, node: &Node) -> Self {
        let group = graph.group_of(node).map(|group| group.id.clone());
        let Node { id, kind, title, position, size, locked, bypassed, comment, settings, .. } = node.clone();
        Self {
            id,
            kind,
            title: Some(title),
            position: Some(position),
            size,
            group,
            locked,
            bypassed,
            comment,
            settings,
        }
    }
}

impl WorkflowFile {
    pub fn of(name: &str, graph: &Graph) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            name: name.to_owned(),
            nodes: graph.nodes().map(|node| FileNode::of(graph, node)).collect(),
            edges: graph.edges().map(|edge| graph.ends(edge)).map(|(from, to)| WorkflowEdge { from, to }).collect(),
            ..Self::default()
        }
    }

    /// Drops each setting that its node would refuse, so that the node is kept. Says which.
    pub fn drop_unfit_settings(&mut self) -> Vec<String> {
        let mut problems = Vec::new();
        for FileNode { id, kind, title, settings, .. } in &mut self.nodes {
            settings.retain(|name, value| {
                let refusal = super::catalog::Kind::named(kind).and_then(|kind| match kind.setting(name) {
                    Some(setting) => setting.accept(value).err(),
                    // A component's node keeps the value of a prop that may come back.
                    None => super::components::kinds::id_of(kind.name)
                        .is_none()
                        .then(|| "There is no such setting.".to_owned()),
                });
                let node = title.as_ref().unwrap_or(id);
                refusal
                    .map(|reason| problems.push(format!("The setting {name} of {node} did not carry over. {reason}")))
                    .is_none()
            });
        }
        problems
    }

    pub fn operations(&self) -> Vec<Operation> {
        let (mut operations, mut later) = (Vec::new(), Vec::new());
        for FileNode { id, kind, title, position, size, group, locked, bypassed, comment, settings } in
            self.nodes.iter().cloned()
        {
            later.extend(size.map(|_| Operation::ResizeNode { id: id.clone(), size }));
            later.extend(group.map(|group| Operation::Group { id: group, title: None, nodes: vec![id.clone()] }));
            later.extend(bypassed.then(|| Operation::BypassNode { id: id.clone(), bypassed }));
            later.extend((!comment.is_empty()).then(|| Operation::CommentNode { id: id.clone(), comment }));
            later.extend(locked.then(|| Operation::lock(&id, true)));
            operations.push(Operation::AddNode { id, kind, title, settings, position });
        }
        operations.extend(self.edges.iter().map(|edge| Operation::connect(&edge.from, &edge.to)));
        operations.append(&mut later);
        operations
    }
}

/// Applies all the operations that are not wrong, and returns them, with a sentence for each of the others.
pub fn apply_what_fits(
    graph: &mut Graph,
    mut operations: Vec<Operation>,
    rules: &Rules,
) -> (Vec<Operation>, Vec<String>) {
    let mut problems = Vec::new();
    // Leaving out a node makes its wires wrong, so it takes a few rounds.
    for _ in 0..5 {
        let outcome = apply(graph, &operations, rules);
        let notes = outcome
            .as_ref()
            .map_or_else(|Refusal(wrong)| wrong.clone(), |applied| [&applied.skipped[..], &applied.notes].concat());
        let subject = |index: usize| operations.get(index).map(Operation::words).unwrap_or_default();
        problems.extend(notes.iter().map(|note| format!("{}: {}", subject(note.index), note.reason)));
        if outcome.is_ok() {
            return (operations, problems);
        }
        let (wrong, mut index) =
            (std::collections::HashSet::<usize>::from_iter(notes.iter().map(|note| note.index)), 0..);
        operations.retain(|_| index.next().is_some_and(|index| !wrong.contains(&index)));
    }
    (Vec::new(), problems)
}
