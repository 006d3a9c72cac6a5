//! The operations that make and cut wires.

use super::{Edit, Note, Obstacle, overtaken};
use crate::domain::graph::wiring::{self, End};
use crate::domain::graph::{Change, Edge, Node};

impl Edit<'_> {
    fn wire_end(&self, end: End) -> Result<&Node, Obstacle> {
        match self.existing(end.id) {
            Err(_) if !self.rules.was_removed(end.id) => {
                Err(format!("{} Add it first, or use the id of one that exists.", self.absence(end.id)).into())
            }
            found => found,
        }
    }

    pub(super) fn connect(&mut self, from: End, to: End) -> Result<(), Obstacle> {
        let (source, target) = (self.wire_end(from)?, self.wire_end(to)?);
        let waiting = wiring::waiting(source, from, target, to).filter(|_| self.rules.is_importer());
        let edge = waiting.map_or_else(|| wiring::resolve(source, from, target, to), Ok)?;
        if self.graph.index_of(&edge).is_some() {
            return Ok(());
        }
        let occupant = wiring::check_wire(self.graph, &edge)?.cloned();
        // A wire that leaves the scope may be replaced, so that a node can be inserted after the selection.
        match occupant.as_ref().and_then(|wire| self.graph.node(wire.from)) {
            Some(old) if [old, source].iter().all(|node| self.rules.is_in_scope(node)) => {
                self.rules.check_unlocked(self.graph, target)?
            }
            _ => self.rules.check_changeable(self.graph, target)?,
        }
        if self.rules.input_overtaken(edge.to, &edge.input) {
            return Err(overtaken(&format!("rewired the {} input of", edge.input), target));
        }
        if let Some(occupant) = occupant {
            let (from, to) = self.graph.ends(&occupant);
            let reason = format!("It replaced the wire from {from} to {to}.");
            self.result.notes.push(Note { index: self.index, reason });
            self.cut(occupant);
        }
        self.record(Change::EdgeAdded { index: self.graph.incoming(edge.to).len(), edge });
        Ok(())
    }

    pub(super) fn disconnect(&mut self, from: End, to: End) -> Result<(), Obstacle> {
        let (source, target) = (self.existing(from.id)?, self.changeable(to.id)?);
        let named = |edge: &&Edge| edge.from == source.key && from.allows(&edge.output) && to.allows(&edge.input);
        let edges: Vec<Edge> = self.graph.incoming(target.key).iter().filter(named).cloned().collect();
        if edges.is_empty() {
            from.candidates(&source.outputs(), "output")?;
            to.candidates(&target.inputs(), "input")?;
            let was_it = |change: &Change| matches!(change, Change::EdgeRemoved { edge, .. } if edge.to == target.key && named(&edge));
            if self.result.changes.iter().rev().take(100).any(was_it) {
                // An earlier wire of this batch replaced it.
                return Ok(());
            }
            return Err(Obstacle::Overtaken(format!("There is no such wire from \"{}\" to \"{}\".", from.id, to.id)));
        }
        if let Some(edge) = edges.iter().find(|edge| self.rules.input_overtaken(edge.to, &edge.input)) {
            return Err(overtaken(&format!("rewired the {} input of", edge.input), target));
        }
        edges.into_iter().for_each(|edge| self.cut(edge));
        Ok(())
    }

    pub(super) fn cut(&mut self, edge: Edge) {
        if let Some(index) = self.graph.index_of(&edge) {
            self.record(Change::EdgeRemoved { edge, index });
        }
    }
}
