//! The log of committed batches, and what is made from it: reverts, undo and receipts.

mod receipt;
mod revert;
#[cfg(test)]
mod tests;
mod timeline;
mod undo;

use serde::{Deserialize, Serialize};

pub use receipt::{Mark, Receipt, ReceiptLine, mark};
pub use revert::{Reverted, revert};
pub use timeline::{Moment, Timeline, Version, moments};
pub use undo::UndoStack;

use super::graph::Change;

/// One entry of a workflow's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    pub revision: u64,
    /// The sender's idempotency key, where it gave one.
    pub request_id: Option<String>,
    /// Batches with the same step are undone together.
    pub step: String,
    pub origin: Origin,
    /// A person's name, where there are accounts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    /// That person's id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Person,
    Turn(String),
    /// Takes back a person's step, or brings it back.
    Undo,
    /// Takes back a turn, or with `reverted: false` brings it back.
    Revert {
        turn: String,
        reverted: bool,
    },
}

impl Origin {
    /// The origin of the batch that undoes a batch of this origin.
    pub fn undone(&self) -> Self {
        match self {
            Self::Person | Self::Undo => Self::Undo,
            Self::Turn(turn) => Self::Revert { turn: turn.clone(), reverted: true },
            Self::Revert { turn, reverted } => Self::Revert { turn: turn.clone(), reverted: !reverted },
        }
    }
}

/// The prefixes keep a client's own names from ever joining a turn's step.
pub fn turn_step(request_id: &str) -> String {
    format!("turn:{request_id}")
}

pub fn edit_step(name: &str) -> String {
    format!("edit:{name}")
}
