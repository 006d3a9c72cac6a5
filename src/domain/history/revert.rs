//! Takes back earlier changes against the present graph, leaving later work alone.

use std::collections::HashSet;

use serde_json::Value;

use crate::domain::graph::{Change, Edge, Field, Graph, Key, Node, check_wire};

#[derive(Debug, Default)]
pub struct Reverted {
    pub changes: Vec<Change>,
    /// What stayed as it is, and why.
    pub kept: Vec<String>,
}

/// Applies the revert of `changes`, given oldest first, to `graph`.
pub fn revert(graph: &mut Graph, changes: &[Change]) -> Reverted {
    // Whether a node stays is known only on reaching its creation, after its later settings were
    // already unwound. So a trial walk finds the settings to hold, and the real one skips them.
    let (trial, held) = walk(graph, changes, &HashSet::new());
    if held.is_empty() {
        return trial;
    }
    graph.roll_back(&trial.changes);
    Reverted { kept: trial.kept, ..walk(graph, changes, &held).0 }
}

type Fields = HashSet<(Key, Field)>;

fn walk(graph: &mut Graph, changes: &[Change], held: &Fields) -> (Reverted, Fields) {
    let mut walk = Walk {
        graph,
        result: Reverted::default(),
        changed_since: Fields::new(),
        edited: HashSet::new(),
        kept_nodes: Vec::new(),
    };
    for change in changes.iter().rev() {
        match change {
            Change::FieldSet { node, field, before, after } => {
                if !held.contains(&(*node, field.clone())) {
                    walk.restore_field(*node, field, before, after);
                }
            }
            Change::NodeAdded { node } => walk.remove_node(node),
            Change::NodeRemoved { node } => walk.restore_node(node),
            Change::EdgeAdded { edge, .. } => walk.remove_edge(edge),
            Change::EdgeMoved { edge, before, .. } => walk.move_edge(edge, *before),
            Change::EdgeRemoved { edge, index } => walk.restore_edge(edge, *index),
        }
    }
    walk.finish()
}

struct Walk<'a> {
    graph: &'a mut Graph,
    result: Reverted,
    changed_since: Fields,
    edited: HashSet<Key>,
    /// As they were when added.
    kept_nodes: Vec<Node>,
}

impl Walk<'_> {
    fn record(&mut self, change: Change) {
        self.graph.enact(&change);
        self.result.changes.push(change);
    }

    fn restore_field(&mut self, key: Key, field: &Field, before: &Value, after: &Value) {
        if self.changed_since.contains(&(key, field.clone())) {
            return;
        }
        let reason = match self.graph.node(key) {
            Some(node) if field.read(node) == *after => {
                let (field, before, after) = (field.clone(), after.clone(), before.clone());
                return self.record(Change::FieldSet { node: key, field, before, after });
            }
            Some(node) => format!("Kept the {} of {}, which was changed since.", field.name(), node.title),
            None => format!("Left the {} of a node that was removed since.", field.name()),
        };
        self.changed_since.insert((key, field.clone()));
        if !field.is_layout() {
            self.edited.insert(key);
        }
        self.result.kept.push(reason);
    }

    fn remove_node(&mut self, added: &Node) {
        let Some(node) = self.graph.node(added.key) else { return };
        let edited = self.edited.contains(&node.key)
            || node.settings != added.settings
            || Field::OF_EVERY_NODE.iter().any(|field| !field.is_layout() && field.read(node) != field.read(added));
        if edited || self.graph.wires(node.key).next().is_some() {
            let why = if edited { "edited" } else { "wired" };
            self.result.kept.push(format!("Kept {}, which was {why} since.", node.title));
            self.kept_nodes.push(added.clone());
        } else {
            self.record(Change::NodeRemoved { node: node.clone() });
        }
    }

    fn restore_node(&mut self, node: &Node) {
        if self.graph.node(node.key).is_none() {
            let id = self.graph.free_id(&node.id, |_| false);
            self.record(Change::NodeAdded { node: Node { id, ..node.clone() } });
        }
    }

    fn remove_edge(&mut self, edge: &Edge) {
        if let Some(index) = self.graph.index_of(edge) {
            self.record(Change::EdgeRemoved { edge: edge.clone(), index });
        }
    }

    fn move_edge(&mut self, edge: &Edge, index: usize) {
        if let Some(before) = self.graph.index_of(edge) {
            self.record(Change::EdgeMoved {
                edge: edge.clone(),
                before,
                after: index.min(self.graph.incoming(edge.to).len() - 1),
            });
        }
    }

    fn restore_edge(&mut self, edge: &Edge, index: usize) {
        if self.graph.index_of(edge).is_some() {
            return;
        }
        let reason = match check_wire(self.graph, edge) {
            Ok(None) => {
                let index = index.min(self.graph.incoming(edge.to).len());
                return self.record(Change::EdgeAdded { edge: edge.clone(), index });
            }
            Ok(Some(_)) => "That input has another wire now.".to_owned(),
            Err(reason) => reason,
        };
        let title = |key| self.graph.node(key).map_or("a removed node", |node| &node.title);
        let wire = format!("{} → {}", title(edge.from), title(edge.to));
        self.result.kept.push(format!("Did not restore the wire {wire}. {reason}"));
    }

    /// Also returns the kept nodes' fields that were unwound all the way to their creation,
    /// which means that no one else's value lay under them.
    fn finish(self) -> (Reverted, Fields) {
        let unwound: Fields = (self.result.changes.iter())
            .filter_map(|change| match change {
                Change::FieldSet { node, field, .. } => Some((*node, field.clone())),
                _ => None,
            })
            .collect();
        let mut held = Fields::new();
        for added in &self.kept_nodes {
            let Some(node) = self.graph.node(added.key) else { continue };
            let settings = added.spec().settings.iter().map(|setting| Field::Setting(setting.name.to_owned()));
            held.extend(
                (settings.chain([Field::Title]))
                    .filter(|field| field.read(node) == field.read(added))
                    .map(|field| (added.key, field))
                    .filter(|field| unwound.contains(field) && !self.changed_since.contains(field)),
            );
        }
        (self.result, held)
    }
}
