//! What a batch may touch. A person may touch anything; the assistant is held to locks, to its
//! scope, and to what people changed after it read the graph.

use std::collections::{BTreeSet, HashSet};

use super::{Change, Field, Graph, Key, Node};

#[derive(Debug, Default)]
pub struct Rules {
    assistant: bool,
    importer: bool,
    /// Only these nodes, and those that are not older than the key, may change.
    scope: Option<(BTreeSet<Key>, Key)>,
    fields: HashSet<(Key, Field)>,
    inputs: HashSet<(Key, String)>,
    worked_on: HashSet<Key>,
    removed: HashSet<String>,
}

impl Rules {
    pub fn person() -> Self {
        Self::default()
    }

    /// As a person, but what a saved workflow may hold is taken as it is.
    pub fn importer() -> Self {
        Self { importer: true, ..Self::default() }
    }

    pub(super) fn is_importer(&self) -> bool {
        self.importer
    }

    /// `unseen` is what others changed after the model read the graph.
    pub fn assistant<'a>(unseen: impl IntoIterator<Item = &'a Change>) -> Self {
        let mut rules = Self { assistant: true, ..Self::default() };
        for change in unseen {
            match change {
                Change::FieldSet { node, field, .. } => drop(rules.fields.insert((*node, field.clone()))),
                Change::EdgeAdded { edge, .. } => {
                    rules.inputs.insert((edge.to, edge.input.clone()));
                    rules.worked_on.insert(edge.from);
                }
                Change::EdgeRemoved { edge, .. } | Change::EdgeMoved { edge, .. } => {
                    _ = rules.inputs.insert((edge.to, edge.input.clone()))
                }
                Change::NodeRemoved { node } => drop(rules.removed.insert(node.id.clone())),
                Change::NodeAdded { .. } => {}
            }
            if !change.is_move() {
                rules.worked_on.insert(change.subject());
            }
        }
        rules
    }

    /// Limits changes to `nodes` and to nodes added from `next_key` on.
    pub fn within(self, nodes: BTreeSet<Key>, next_key: Key) -> Self {
        Self { scope: Some((nodes, next_key)), ..self }
    }

    pub(super) fn is_assistant(&self) -> bool {
        self.assistant
    }

    pub(super) fn check_unlocked(&self, graph: &Graph, node: &Node) -> Result<(), String> {
        if self.assistant && (node.locked || graph.is_pinned(node)) {
            return Err(format!("\"{}\" is locked, as are the wires into it. Only the person can unlock it.", node.id));
        }
        Ok(())
    }

    pub(super) fn is_in_scope(&self, node: &Node) -> bool {
        self.scope.as_ref().is_none_or(|(nodes, first_new)| nodes.contains(&node.key) || node.key >= *first_new)
    }

    pub(super) fn check_changeable(&self, graph: &Graph, node: &Node) -> Result<(), String> {
        self.check_unlocked(graph, node)?;
        if self.is_in_scope(node) {
            return Ok(());
        }
        Err(format!(
            "\"{}\" is outside the selection. Only selected and new nodes, and the wires into them, may change. \
             A wire that leaves them may be replaced with one connect.",
            node.id
        ))
    }

    pub(super) fn field_overtaken(&self, key: Key, field: &Field) -> bool {
        !self.fields.is_empty() && self.fields.contains(&(key, field.clone()))
    }

    pub(super) fn input_overtaken(&self, key: Key, input: &str) -> bool {
        self.inputs.contains(&(key, input.to_owned()))
    }

    pub(super) fn was_worked_on(&self, key: Key) -> bool {
        self.worked_on.contains(&key)
    }

    pub(super) fn was_removed(&self, id: &str) -> bool {
        self.removed.contains(id)
    }
}
