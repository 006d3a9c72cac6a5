//! A workflow's history, as people read it.

use serde::{Deserialize, Serialize};

use super::{Batch, Origin, Receipt, ReceiptLine};
use crate::domain::graph::{Change, Graph};

const SHOWN_LINES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Timeline {
    /// Newest first.
    pub entries: Vec<Moment>,
    pub versions: Vec<Version>,
    /// The revision up to which there are earlier entries.
    pub earlier: Option<u64>,
}

/// The batches of one step that follow each other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Moment {
    /// The state after it.
    pub revision: u64,
    pub author: String,
    pub age_seconds: u32,
    pub changes: usize,
    pub lines: Vec<ReceiptLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Version {
    pub revision: u64,
    pub name: String,
    pub age_seconds: u32,
}

/// `graph` is the graph after `batches`, which are oldest first and come with their age.
pub fn moments(mut graph: Graph, batches: &[(Batch, u32)]) -> Vec<Moment> {
    let moment = |step: &[(Batch, u32)]| {
        let (last, age_seconds) = step.last()?;
        let mut changes: Vec<Change> = Vec::new();
        for change in step.iter().flat_map(|(batch, _)| batch.changes.iter().cloned()) {
            // A spell of typing reads as one change.
            match (changes.last_mut(), change) {
                (
                    Some(Change::FieldSet { node, field, after, .. }),
                    Change::FieldSet { node: same, field: again, after: newer, .. },
                ) if (*node, &*field) == (same, &again) => *after = newer,
                (_, change) => changes.push(change),
            }
        }
        let mut receipt = Receipt::default();
        receipt.record(&graph, &changes);
        graph.roll_back(&changes);
        let person = last.author.as_deref().unwrap_or("You");
        let author = match &last.origin {
            Origin::Person => person.to_owned(),
            Origin::Turn(_) => {
                last.author.as_ref().map_or("Assistant".to_owned(), |person| format!("Assistant, for {person}"))
            }
            Origin::Undo => format!("{person}, by undo"),
            Origin::Revert { .. } => format!("{person}, by revert"),
        };
        receipt.lines.truncate(SHOWN_LINES);
        Some(Moment {
            revision: last.revision,
            author,
            age_seconds: *age_seconds,
            changes: receipt.total,
            lines: receipt.lines,
        })
    };
    batches.chunk_by(|a, b| a.0.step == b.0.step).rev().filter_map(moment).collect()
}
