//! One tab's undo and redo, as names of steps in the log. Redo undoes an undo.

use serde::{Deserialize, Serialize};

const DEPTH: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UndoStack {
    done: Vec<String>,
    undone: Vec<String>,
}

impl UndoStack {
    /// A step that grows, such as a turn or a spell of typing, moves back to the top.
    pub fn push(&mut self, step: &str) {
        self.forget(step);
        self.undone.clear();
        self.done.push(step.to_owned());
        if self.done.len() > DEPTH {
            self.done.remove(0);
        }
    }

    pub fn forget(&mut self, step: &str) {
        self.done.retain(|other| other != step);
    }

    /// The step to take back. The batch that does so must belong to the step `by`.
    pub fn undo(&mut self, by: &str) -> Option<String> {
        self.done.pop().inspect(|_| self.undone.push(by.to_owned()))
    }

    pub fn redo(&mut self, by: &str) -> Option<String> {
        self.undone.pop().inspect(|_| self.done.push(by.to_owned()))
    }

    pub fn can_undo(&self) -> bool {
        !self.done.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }
}
