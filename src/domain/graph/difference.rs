//! The changes that turn one state of a workflow into another.

use std::collections::BTreeSet;

use super::{Change, Field, Graph, Node};

impl Graph {
    /// Makes it equal to `target`, an earlier state of the same workflow, and returns how.
    pub fn become_like(&mut self, target: &Self) -> Vec<Change> {
        let (before, mut changes) = (self.clone(), Vec::new());
        let mut record = |graph: &mut Self, change: Change| {
            graph.enact(&change);
            changes.push(change);
        };
        // A node that came back under another id is replaced, since an id is not a field.
        let stays = |key| before.node(key).zip(target.node(key)).is_some_and(|(now, then)| now.id == then.id);
        for edge in
            before.edges().filter(|edge| !(stays(edge.from) && stays(edge.to) && target.index_of(edge).is_some()))
        {
            record(self, Change::EdgeRemoved { edge: edge.clone(), index: self.index_of(edge).unwrap_or(0) });
        }
        for node in before.nodes().filter(|node| !stays(node.key)) {
            record(self, Change::NodeRemoved { node: node.clone() });
        }
        for then in target.nodes() {
            match before.node(then.key).filter(|_| stays(then.key)) {
                None => record(self, Change::NodeAdded { node: then.clone() }),
                Some(now) => differing_fields(now, then).for_each(|change| record(self, change)),
            }
        }
        for (after, edge) in target.nodes().flat_map(|node| target.incoming(node.key).iter().cloned().enumerate()) {
            match self.index_of(&edge) {
                None => record(self, Change::EdgeAdded { edge, index: after }),
                Some(before) if before != after => record(self, Change::EdgeMoved { edge, before, after }),
                Some(_) => {}
            }
        }
        changes
    }
}

fn differing_fields<'a>(now: &'a Node, then: &'a Node) -> impl Iterator<Item = Change> + 'a {
    let settings: BTreeSet<&String> = now.settings.keys().chain(then.settings.keys()).collect();
    let fields = Field::OF_EVERY_NODE.into_iter().chain(settings.into_iter().map(|name| Field::Setting(name.clone())));
    fields.filter(move |field| now != then && field.read(now) != field.read(then)).map(|field| Change::FieldSet {
        node: now.key,
        before: field.read(now),
        after: field.read(then),
        field,
    })
}
