//! The operations that group, tidy and reorder.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::{Edit, Obstacle, overtaken};
use crate::domain::graph::placement::tidy::tidy;
use crate::domain::graph::{Change, Edge, End, Field, GROUP_KIND, Node, Point, Settings, with_members};

impl Edit<'_> {
    pub(super) fn group(&mut self, id: &str, title: Option<&str>, nodes: &[String]) -> Result<(), Obstacle> {
        let members = nodes.iter().map(|id| self.changeable(id).cloned()).collect::<Result<Vec<Node>, _>>()?;
        if members.iter().any(Node::is_group) {
            return Err("A group cannot hold another group.".to_owned().into());
        }
        if self.graph.find(id).is_none_or(|group| !group.is_group()) {
            self.add(
                id,
                GROUP_KIND,
                title,
                &Settings::new(),
                Some(members.first().map(|node| node.position).unwrap_or_default()),
            )?;
        } else {
            self.update(id, title, &Settings::new(), None)?;
        }
        let group = json!(self.existing(id)?.key);
        members.iter().try_for_each(|node| self.set_fields(node.key, vec![(Field::Group, group.clone())]))
    }

    /// Takes nodes out of their groups. A group among them is removed, and its nodes stay.
    pub(super) fn ungroup(&mut self, nodes: &[String]) -> Result<(), Obstacle> {
        nodes.iter().try_for_each(|id| {
            if self.existing(id)?.is_group() { self.remove(id) } else { self.set_field(id, Field::Group, Value::Null) }
        })
    }

    /// No nodes means all of them. What may not move stays where it is.
    pub(super) fn tidy(&mut self, nodes: &[String]) -> Result<(), Obstacle> {
        self.place_new_nodes();
        nodes.iter().try_for_each(|id| self.existing(id).map(drop))?;
        let mut nodes = match nodes {
            [] => self.graph.nodes().collect(),
            named => with_members(self.graph, &named.iter().cloned().collect()),
        };
        nodes.retain(|node| !self.graph.is_pinned(node) && self.rules.check_changeable(self.graph, node).is_ok());
        let groups: BTreeSet<_> =
            nodes.iter().filter_map(|node| self.graph.group_of(node)).map(|group| group.key).collect();
        self.weight += nodes.len() * 2 * super::CHANGE_WEIGHT;
        let moves = tidy(self.graph, &nodes).into_iter().map(|(key, place)| (key, Field::Position, json!(place)));
        // A frame without a size fits its nodes.
        for (key, field, value) in moves.chain(groups.into_iter().map(|key| (key, Field::Size, json!(None::<Point>)))) {
            if !self.rules.field_overtaken(key, &field) {
                self.set_fields(key, vec![(field, value)])?;
            }
        }
        Ok(())
    }

    pub(super) fn reorder(&mut self, to: End, order: &[String]) -> Result<(), Obstacle> {
        let target = self.changeable(to.id)?;
        let inputs = target.inputs();
        let several = to.candidates(&inputs, "input")?.into_iter().find(|port| port.many);
        let input = &several.ok_or_else(|| format!("\"{}\" has no such input that takes several wires.", to.id))?.name;
        if self.rules.input_overtaken(target.key, input) {
            return Err(overtaken(&format!("rewired the {input} input of"), target));
        }
        let incoming = self.graph.incoming(target.key).iter().cloned().enumerate();
        let (places, mut edges): (Vec<usize>, Vec<Edge>) = incoming.filter(|(_, edge)| edge.input == *input).unzip();
        let mut ranks = HashMap::new();
        for end in order.iter().map(|end| End::parse(end)) {
            let source = self.existing(end.id)?.key;
            let edge = edges.iter().find(|edge| edge.from == source && end.allows(&edge.output));
            let edge = edge.ok_or_else(|| {
                Obstacle::Overtaken(format!("There is no wire from \"{}\" to {}.{input}.", end.id, to.id))
            })?;
            let rank = ranks.len();
            ranks.entry(edge.clone()).or_insert(rank);
        }
        edges.sort_by_key(|edge| ranks.get(edge).copied().unwrap_or(usize::MAX));
        // From the last back, each wire goes before the one that is to follow it, if it is not there yet.
        let mut limit = places.last().copied().unwrap_or(0) + 1;
        for edge in edges.into_iter().rev() {
            match self.graph.index_of(&edge) {
                Some(before) if before > limit => self.record(Change::EdgeMoved { edge, before, after: limit }),
                Some(before) => limit = before,
                None => {}
            }
        }
        Ok(())
    }
}
