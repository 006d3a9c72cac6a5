//! Nodes, wires and the indexes over them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Change;
use super::Point;
use crate::domain::catalog::{Control, Kind, Port};
use crate::domain::words::first_free;

pub type Settings = BTreeMap<String, Value>;

/// A node's identity for its whole life. An id can be used again; a key never is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Key(u32);

impl Key {
    pub fn number(self) -> u32 {
        self.0
    }
}

impl From<u32> for Key {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

pub const GROUP_KIND: &str = "group";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub key: Key,
    pub id: String,
    pub kind: String,
    pub title: String,
    pub position: Point,
    /// The assistant may not change a locked node.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub locked: bool,
    /// At least this large. A group without one fits its nodes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<Point>,
    /// It may name a group that was removed, and so counts again if that is undone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Key>,
    /// Does no work, and passes on an input that fits.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub bypassed: bool,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub comment: String,
    pub settings: Settings,
}

impl Node {
    pub fn spec(&self) -> &'static Kind {
        Kind::named(&self.kind).unwrap_or(&Kind::BLANK)
    }

    /// `words` is in lower case.
    pub fn mentions(&self, words: &str) -> bool {
        let texts =
            [&*self.title, &self.id, &self.comment].into_iter().chain(self.settings.values().filter_map(Value::as_str));
        texts.into_iter().any(|text| text.to_lowercase().contains(words))
    }

    pub fn is_group(&self) -> bool {
        self.kind == GROUP_KIND
    }

    pub fn inputs(&self) -> Cow<'static, [Port]> {
        let kind = self.spec();
        kind.inputs_for.map_or(kind.inputs.into(), |ports| ports(self).into())
    }

    pub fn outputs(&self) -> Cow<'static, [Port]> {
        let kind = self.spec();
        kind.outputs_for.map_or(kind.outputs.into(), |ports| ports(self).into())
    }

    /// The setting's value, or else its default.
    pub fn number(&self, setting: &str) -> Option<i64> {
        self.settings
            .get(setting)
            .and_then(Value::as_i64)
            .or_else(|| self.spec().setting(setting)?.default_value().as_i64())
    }

    /// The option or the colour that is set, or else the default.
    pub fn choice(&self, setting: &str) -> &str {
        match (self.text(setting), self.spec().setting(setting).map(|setting| &setting.control)) {
            ("", Some(Control::Choice([default, ..]) | Control::Colour { default })) => default,
            (chosen, _) => chosen,
        }
    }

    pub fn text(&self, setting: &str) -> &str {
        self.settings.get(setting).and_then(Value::as_str).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edge {
    pub from: Key,
    pub output: String,
    pub to: Key,
    pub input: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Entry {
    node: Node,
    incoming: Vec<Edge>,
    /// How many wires lead to each node that this one feeds.
    feeds: BTreeMap<Key, u32>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Graph {
    entries: BTreeMap<Key, Entry>,
    ids: HashMap<String, Key>,
    next_key: Key,
}

impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Oldest first.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.entries.values().map(|entry| &entry.node)
    }

    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.entries.values().flat_map(|entry| &entry.incoming)
    }

    pub fn node(&self, key: Key) -> Option<&Node> {
        self.entries.get(&key).map(|entry| &entry.node)
    }

    pub fn find(&self, id: &str) -> Option<&Node> {
        self.node(*self.ids.get(id)?)
    }

    pub fn group_of(&self, node: &Node) -> Option<&Node> {
        self.node(node.group?)
    }

    /// It is a locked group or in one, so the pointer cannot move it either.
    pub fn is_pinned(&self, node: &Node) -> bool {
        if node.is_group() { node.locked } else { self.group_of(node).is_some_and(|group| group.locked) }
    }

    pub fn incoming(&self, key: Key) -> &[Edge] {
        self.entries.get(&key).map_or(&[], |entry| &entry.incoming)
    }

    pub fn sources(&self, key: Key) -> impl Iterator<Item = Key> {
        self.incoming(key).iter().map(|edge| edge.from)
    }

    pub fn targets(&self, key: Key) -> impl Iterator<Item = Key> {
        self.feeds(key).map(|(target, _)| target)
    }

    /// Each target, with the number of wires that lead to it.
    pub fn feeds(&self, key: Key) -> impl Iterator<Item = (Key, usize)> {
        self.entries
            .get(&key)
            .into_iter()
            .flat_map(|entry| &entry.feeds)
            .map(|(target, wires)| (*target, *wires as usize))
    }

    pub fn neighbours(&self, key: Key) -> impl Iterator<Item = Key> {
        self.sources(key).chain(self.targets(key))
    }

    /// Every wire into or out of a node.
    pub fn wires(&self, key: Key) -> impl Iterator<Item = &Edge> {
        let outgoing = self.targets(key).flat_map(|target| self.incoming(target));
        self.incoming(key).iter().chain(outgoing.filter(move |edge| edge.from == key))
    }

    /// A wire's place among those into the same node.
    pub fn index_of(&self, edge: &Edge) -> Option<usize> {
        self.incoming(edge.to).iter().position(|other| other == edge)
    }

    /// A wire's ends, as `node.port`.
    pub fn ends(&self, edge: &Edge) -> (String, String) {
        let end = |key, port| format!("{}.{port}", self.node(key).map_or("", |node| &node.id));
        (end(edge.from, &edge.output), end(edge.to, &edge.input))
    }

    /// Whether wires lead from `start` to `goal`. Searches from both ends, so that growing a long
    /// chain is cheap in either direction.
    pub fn reaches(&self, start: Key, goal: Key) -> bool {
        let (mut down, mut up) = (vec![start], vec![goal]);
        let (mut below, mut above) = (HashSet::from([start]), HashSet::from([goal]));
        while let (Some(lower), Some(upper)) = (down.pop(), up.pop()) {
            if above.contains(&lower) || below.contains(&upper) {
                return true;
            }
            down.extend(self.targets(lower).filter(|key| below.insert(*key)));
            up.extend(self.sources(upper).filter(|key| above.insert(*key)));
        }
        false
    }

    /// `wanted`, or the first of `wanted_2`, `wanted_3`… that neither the graph nor `taken` uses.
    pub fn free_id(&self, wanted: &str, taken: impl Fn(&str) -> bool) -> String {
        let is_free = |id: &str| !self.ids.contains_key(id) && !taken(id);
        if is_free(wanted) {
            wanted.to_owned()
        } else {
            first_free(&wanted.chars().take(56).collect::<String>(), "_", is_free)
        }
    }

    /// Those nodes, and the wires among them.
    pub fn only(&self, keys: &BTreeSet<Key>) -> Self {
        let nodes = keys.iter().filter_map(|key| self.node(*key)).cloned().collect();
        let edges = keys.iter().flat_map(|key| self.incoming(*key)).filter(|edge| keys.contains(&edge.from));
        Stored { nodes, edges: edges.cloned().collect(), next_key: self.next_key }.into()
    }

    pub fn next_key(&self) -> Key {
        self.next_key
    }

    /// Carries out a change that was already checked against this very graph.
    pub fn enact(&mut self, change: &Change) {
        match change {
            Change::NodeAdded { node } => self.insert(node.clone()),
            Change::NodeRemoved { node } => {
                self.entries.remove(&node.key);
                self.ids.remove(&node.id);
            }
            Change::FieldSet { node, field, after, .. } => {
                if let Some(entry) = self.entries.get_mut(node) {
                    field.write(&mut entry.node, after);
                }
            }
            Change::EdgeAdded { edge, index } => self.attach(edge.clone(), *index),
            Change::EdgeMoved { edge, after, .. } => {
                self.detach(edge);
                self.attach(edge.clone(), *after);
            }
            Change::EdgeRemoved { edge, .. } => self.detach(edge),
        }
    }

    pub fn replay(&mut self, changes: &[Change]) {
        changes.iter().for_each(|change| self.enact(change));
    }

    /// Takes back the most recent changes exactly.
    pub fn roll_back(&mut self, changes: &[Change]) {
        changes.iter().rev().for_each(|change| self.enact(&change.inverse()));
    }

    pub(super) fn set_position(&mut self, key: Key, position: Point) {
        if let Some(entry) = self.entries.get_mut(&key) {
            entry.node.position = position;
        }
    }

    fn insert(&mut self, node: Node) {
        self.next_key = self.next_key.max(Key(node.key.0 + 1));
        self.ids.insert(node.id.clone(), node.key);
        self.entries.insert(node.key, Entry { node, incoming: Vec::new(), feeds: BTreeMap::new() });
    }

    fn attach(&mut self, edge: Edge, index: usize) {
        if let Some(source) = self.entries.get_mut(&edge.from) {
            *source.feeds.entry(edge.to).or_default() += 1;
        }
        if let Some(target) = self.entries.get_mut(&edge.to) {
            target.incoming.insert(index.min(target.incoming.len()), edge);
        }
    }

    fn detach(&mut self, edge: &Edge) {
        if let Some(source) = self.entries.get_mut(&edge.from)
            && let Some(wires) = source.feeds.remove(&edge.to)
            && wires > 1
        {
            source.feeds.insert(edge.to, wires - 1);
        }
        if let Some(target) = self.entries.get_mut(&edge.to) {
            target.incoming.retain(|other| other != edge);
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    next_key: Key,
}

impl From<Graph> for Stored {
    fn from(graph: Graph) -> Self {
        let mut stored = Self { nodes: Vec::new(), edges: Vec::new(), next_key: graph.next_key };
        for entry in graph.entries.into_values() {
            stored.nodes.push(entry.node);
            stored.edges.extend(entry.incoming);
        }
        stored
    }
}

impl From<Stored> for Graph {
    fn from(stored: Stored) -> Self {
        let mut graph = Self { next_key: stored.next_key, ..Self::default() };
        stored.nodes.into_iter().for_each(|node| graph.insert(node));
        stored.edges.into_iter().for_each(|edge| graph.attach(edge, usize::MAX));
        graph
    }
}
