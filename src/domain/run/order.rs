//! Which nodes a run covers, and when each may start.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::domain::catalog::{Kind, Work};
use crate::domain::graph::{Graph, Key, Node, upstream};

/// A kind that this build lacks counts, so that it fails instead of being passed over.
pub fn runnable(node: &Node) -> bool {
    Kind::named(&node.kind).is_none_or(|kind| !matches!(kind.work, Work::Nothing))
}

/// Hands out nodes as their sources finish.
pub struct Order<'a> {
    graph: &'a Graph,
    /// How many wires each node still waits on.
    unmet: BTreeMap<Key, usize>,
    ready: Vec<&'a Node>,
}

impl<'a> Order<'a> {
    /// Covers `targets` and all that they need, or the whole graph.
    pub fn new(graph: &'a Graph, targets: Option<&BTreeSet<Key>>) -> Self {
        let needed = targets.map(|targets| upstream(graph, targets.iter().copied()));
        let is_needed = |node: &&Node| needed.as_ref().is_none_or(|needed| needed.contains(&node.key));
        let covered = Vec::from_iter(graph.nodes().filter(is_needed).filter(|node| runnable(node)));
        let keys: HashSet<Key> = covered.iter().map(|node| node.key).collect();
        let wires = |key| graph.incoming(key).iter().filter(|edge| keys.contains(&edge.from)).count();
        let unmet: BTreeMap<Key, usize> = covered.iter().map(|node| (node.key, wires(node.key))).collect();
        Self { graph, ready: covered.into_iter().filter(|node| unmet[&node.key] == 0).collect(), unmet }
    }

    pub fn covered(&self) -> impl ExactSizeIterator<Item = Key> {
        self.unmet.keys().copied()
    }

    pub fn take_ready(&mut self) -> Vec<&'a Node> {
        std::mem::take(&mut self.ready)
    }

    pub fn finished(&mut self, key: Key) {
        for (target, wires) in self.graph.feeds(key) {
            if let Some(unmet) = self.unmet.get_mut(&target) {
                *unmet -= wires;
                self.ready.extend(self.graph.node(target).filter(|_| *unmet == 0));
            }
        }
    }
}
