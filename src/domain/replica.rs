//! A tab's copy of a workflow: the server's log, with the unconfirmed edits replayed over it.
//! Owns no socket and no clock.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::graph::{Change, GROUP_KIND, Graph, Operation, Refusal, Rules, apply};
use super::history::{Batch, edit_step, revert};

/// How many recent batches are kept so that an undo shows before the server answers.
const REMEMBERED_BATCHES: usize = 1_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub request_id: String,
    /// Edits of one group are one undo step.
    pub group: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Apply(Vec<Operation>),
    Undo { step: String },
}

#[derive(Debug)]
struct Pending {
    edit: Edit,
    changes: Vec<Change>,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Progress {
    Waiting,
    Sent,
    /// The server dealt with it at or before this revision.
    Answered(u64),
}

/// What the view must redraw.
#[derive(Debug, Default)]
pub struct Touched {
    pub ids: BTreeSet<String>,
    /// A node or a wire came, went or moved.
    pub geometry: bool,
}

/// A batch arrived out of order; resume from [`Replica::revision`].
#[derive(Debug, PartialEq)]
pub struct Gap;

#[derive(Debug, Default)]
pub struct Replica {
    graph: Graph,
    revision: u64,
    pending: Vec<Pending>,
    recent: VecDeque<Batch>,
    touched: Touched,
}

impl Replica {
    pub fn new(graph: Graph, revision: u64) -> Self {
        Self { graph, revision, ..Self::default() }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Of the newest batch that it has received.
    pub fn step(&self) -> Option<&str> {
        self.recent.back().map(|batch| batch.step.as_str())
    }

    pub fn take_touched(&mut self) -> Touched {
        std::mem::take(&mut self.touched)
    }

    /// The edits that the server has not answered, oldest first.
    pub fn unsaved(&self) -> impl Iterator<Item = &Edit> {
        self.pending.iter().filter(|pending| !pending.is_answered()).map(|pending| &pending.edit)
    }

    /// Shows an edit at once and queues it. Returns false if there is nothing to send.
    pub fn submit(&mut self, edit: Edit) -> Result<bool, Refusal> {
        let changes = self.preview(&edit.action)?;
        if changes.is_empty() && matches!(edit.action, Action::Apply(_)) {
            return Ok(false);
        }
        match self.pending.last_mut().filter(|last| last.is_replaced_by(&edit)) {
            Some(last) => {
                last.edit = edit;
                last.changes.extend(changes);
            }
            None => self.pending.push(Pending { edit, changes, progress: Progress::Waiting }),
        }
        Ok(true)
    }

    /// Queues an edit that an earlier page left unsaved, and may well have sent.
    pub fn adopt(&mut self, edit: Edit) {
        let changes = self.preview(&edit.action).unwrap_or_default();
        self.pending.push(Pending { edit, changes, progress: Progress::Sent });
    }

    /// Call when another tab has adopted the unsaved edits. It may send any of them, so none may be replaced.
    pub fn seal(&mut self) {
        self.pending
            .iter_mut()
            .filter(|pending| !pending.is_answered())
            .for_each(|pending| pending.progress = Progress::Sent);
    }

    /// The edit to send, or to send again. One at a time keeps them in order.
    pub fn next_to_send(&mut self) -> Option<Edit> {
        let next = self.pending.iter_mut().find(|pending| !pending.is_answered())?;
        next.progress = Progress::Sent;
        Some(next.edit.clone())
    }

    pub fn answered(&mut self, request_id: &str, revision: u64) {
        if let Some(pending) = self.pending.iter_mut().find(|pending| pending.edit.request_id == request_id) {
            pending.progress = Progress::Answered(revision);
            if revision <= self.revision {
                self.rebase(None);
            }
        }
    }

    pub fn receive(&mut self, batch: Batch) -> Result<(), Gap> {
        if batch.revision > self.revision + 1 {
            return Err(Gap);
        }
        if batch.revision > self.revision {
            self.rebase(Some(batch));
        }
        Ok(())
    }

    fn rebase(&mut self, batch: Option<Batch>) {
        let mut pending = std::mem::take(&mut self.pending);
        for pending in pending.iter().rev() {
            self.touch(&pending.changes);
            self.graph.roll_back(&pending.changes);
        }
        if let Some(batch) = batch {
            self.graph.replay(&batch.changes);
            self.touch(&batch.changes);
            self.revision = batch.revision;
            pending.retain(|pending| batch.request_id.as_ref() != Some(&pending.edit.request_id));
            self.recent.push_back(batch);
            if self.recent.len() > REMEMBERED_BATCHES {
                self.recent.pop_front();
            }
        }
        for mut pending in pending {
            if !matches!(pending.progress, Progress::Answered(revision) if revision <= self.revision) {
                pending.changes = self.preview(&pending.edit.action).unwrap_or_default();
                self.pending.push(pending);
            }
        }
    }

    fn preview(&mut self, action: &Action) -> Result<Vec<Change>, Refusal> {
        let changes = match action {
            Action::Apply(operations) => apply(&mut self.graph, operations, &Rules::person())?.changes,
            Action::Undo { step } => {
                let confirmed = self.recent.iter().filter(|batch| batch.step == *step).map(|batch| &batch.changes);
                let pending = self.pending.iter().filter(|pending| edit_step(&pending.edit.group) == *step);
                let done: Vec<Change> =
                    confirmed.chain(pending.map(|pending| &pending.changes)).flatten().cloned().collect();
                revert(&mut self.graph, &done).changes
            }
        };
        self.touch(&changes);
        Ok(changes)
    }

    /// Call while `changes` are in effect.
    fn touch(&mut self, changes: &[Change]) {
        for change in changes {
            let node = match change {
                Change::NodeAdded { node } | Change::NodeRemoved { node } => Some(node),
                _ => self.graph.node(change.subject()),
            };
            self.touched.ids.extend(node.map(|node| node.id.clone()));
            let kind = node.map(|node| node.spec());
            let ports_may_change =
                kind.is_some_and(|kind| kind.inputs_for.or(kind.outputs_for).is_some() || kind.name == GROUP_KIND);
            self.touched.geometry |= ports_may_change || change.is_move() || !matches!(change, Change::FieldSet { .. });
            if kind.is_some_and(|kind| kind.outputs_for.is_some()) {
                let targets = self.graph.targets(change.subject()).filter_map(|key| self.graph.node(key));
                self.touched.ids.extend(targets.map(|node| node.id.clone()));
            }
        }
    }
}

impl Pending {
    fn is_answered(&self) -> bool {
        matches!(self.progress, Progress::Answered(_))
    }

    /// Keystrokes in one field collapse into one edit until it is sent.
    fn is_replaced_by(&self, next: &Edit) -> bool {
        fn typed_field(edit: &Edit) -> Option<(&String, Vec<&String>)> {
            match &edit.action {
                Action::Apply(operations) => match &operations[..] {
                    [Operation::UpdateNode { id, settings, title: None, locked: None }] => {
                        Some((id, settings.keys().collect()))
                    }
                    _ => None,
                },
                Action::Undo { .. } => None,
            }
        }
        self.progress == Progress::Waiting
            && self.edit.group == next.group
            && typed_field(next).is_some_and(|field| typed_field(&self.edit) == Some(field))
    }
}

#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;
