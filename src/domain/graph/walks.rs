//! The nodes that go with some others: by wires, or by groups.

use std::collections::BTreeSet;

use super::{Graph, Key, Node};

fn reach<I: Iterator<Item = Key>>(start: impl IntoIterator<Item = Key>, next: impl Fn(Key) -> I) -> BTreeSet<Key> {
    let mut found: BTreeSet<Key> = start.into_iter().collect();
    let mut waiting: Vec<Key> = found.iter().copied().collect();
    while let Some(key) = waiting.pop() {
        waiting.extend(next(key).filter(|key| found.insert(*key)));
    }
    found
}

/// The nodes and all that they feed.
pub fn downstream(graph: &Graph, nodes: impl IntoIterator<Item = Key>) -> BTreeSet<Key> {
    reach(nodes, |key| graph.targets(key))
}

/// The nodes and all that they need.
pub fn upstream(graph: &Graph, nodes: impl IntoIterator<Item = Key>) -> BTreeSet<Key> {
    reach(nodes, |key| graph.sources(key))
}

/// The nodes, and the members of those that are groups.
pub fn with_members<'g>(graph: &'g Graph, ids: &BTreeSet<String>) -> Vec<&'g Node> {
    let named: Vec<&Node> = ids.iter().filter_map(|id| graph.find(id)).collect();
    if !named.iter().any(|node| node.is_group()) {
        return named;
    }
    graph
        .nodes()
        .filter(|node| ids.contains(&node.id) || graph.group_of(node).is_some_and(|group| ids.contains(&group.id)))
        .collect()
}
