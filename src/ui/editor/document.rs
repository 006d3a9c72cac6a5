//! The open workflow. The graph stays outside the reactive system; only the ids that an edit
//! touched are signalled.

use std::collections::HashMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::outbox::{Outbox, Saving};
use crate::domain::graph::{Graph, Operation, Refusal};
use crate::domain::history::{Batch, Origin, UndoStack, edit_step};
use crate::domain::protocol::Failure;
use crate::domain::replica::{Action, Edit, Gap, Replica};
use crate::domain::team::{Me, Role, VIEW_ONLY};
use crate::ui::browser::{self, Storage, random_id};

const NOTICE_MS: u64 = 6_000;

#[derive(Clone, Copy)]
pub struct Document {
    id: StoredValue<String>,
    pub name: RwSignal<String>,
    pub deleted: RwSignal<bool>,
    pub me: StoredValue<Me>,
    pub role: RwSignal<Role>,
    pub(super) replica: StoredValue<Replica>,
    pub(super) outbox: StoredValue<Outbox>,
    pub(super) saving: RwSignal<Saving>,
    pub(super) connected: RwSignal<bool>,
    pub history: RwSignal<UndoStack>,
    pub notice: RwSignal<Option<String>>,
    /// Fires on any change; `geometry` only when something came, went or moved.
    pub changed: Trigger,
    pub geometry: Trigger,
    /// Whether the latest change was the assistant's.
    pub by_assistant: StoredValue<bool>,
    watchers: StoredValue<HashMap<String, ArcTrigger>>,
}

impl Document {
    pub(super) fn new(id: String, name: String, deleted: bool, role: Role, graph: Graph, revision: u64) -> Self {
        Self {
            id: StoredValue::new(id),
            name: RwSignal::new(name),
            deleted: RwSignal::new(deleted),
            me: StoredValue::new(crate::ui::me()),
            role: RwSignal::new(role),
            replica: StoredValue::new(Replica::new(graph, revision)),
            outbox: StoredValue::default(),
            saving: RwSignal::new(Saving::Done),
            connected: RwSignal::new(true),
            history: RwSignal::default(),
            notice: RwSignal::default(),
            changed: Trigger::new(),
            geometry: Trigger::new(),
            by_assistant: StoredValue::new(false),
            watchers: StoredValue::default(),
        }
    }

    /// Takes up the undo history and the unsaved edits that an earlier page left.
    pub(super) fn resume(self) {
        let key = format!("hopwire.undo.{}", self.id());
        self.history.set(Storage::Tab.get(&key).unwrap_or_default());
        Effect::new(move || _ = self.history.with(|history| Storage::Tab.set(&key, history)));
        self.adopt_unsaved();
    }

    pub fn id(self) -> String {
        self.id.get_value()
    }

    /// The server is there, and the workflow is not in the trash.
    pub fn is_open(self) -> bool {
        self.connected.get_untracked() && !self.deleted.get_untracked()
    }

    pub fn graph<T>(self, read: impl FnOnce(&Graph) -> T) -> T {
        self.replica.with_value(|replica| read(replica.graph()))
    }

    /// Subscribes the running effect to one node and its inputs.
    pub fn watch(self, id: &str) {
        self.watchers.write_value().entry(id.to_owned()).or_default().track();
    }

    /// Returns whether the edit was taken.
    pub fn edit(self, operations: Vec<Operation>) -> bool {
        self.edit_in(&random_id(), operations)
    }

    /// Edits of one group are one undo step.
    pub fn edit_in(self, group: &str, operations: Vec<Operation>) -> bool {
        let taken =
            self.submit(Edit { request_id: random_id(), group: group.to_owned(), action: Action::Apply(operations) });
        if taken {
            self.history.update(|history| history.push(&edit_step(group)));
        }
        taken
    }

    pub fn undo(self) {
        self.take_back(UndoStack::undo);
    }

    pub fn redo(self) {
        self.take_back(UndoStack::redo);
    }

    fn take_back(self, next: fn(&mut UndoStack, &str) -> Option<String>) {
        let request_id = random_id();
        if let Some(step) = self.history.try_update(|history| next(history, &edit_step(&request_id))).flatten() {
            self.submit(Edit { group: request_id.clone(), request_id, action: Action::Undo { step } });
        }
    }

    fn submit(self, edit: Edit) -> bool {
        if self.role.get_untracked() == Role::Viewer {
            self.tell(VIEW_ONLY.to_owned());
            return false;
        }
        self.notice_adoption();
        let submitted = self.replica.write_value().submit(edit);
        self.signal_touched(false);
        match submitted {
            Ok(true) => self.send_unsaved(),
            Ok(false) => {}
            Err(Refusal(ref wrong)) => self.tell(wrong.first().map(|note| note.reason.clone()).unwrap_or_default()),
        }
        submitted.unwrap_or(false)
    }

    pub(super) fn is_mine(self, batch: &Batch) -> bool {
        batch.by.as_ref().is_none_or(|person| *person == self.me.read_value().id)
    }

    pub(super) fn receive(self, batch: Batch) -> Result<(), Gap> {
        let by_assistant = matches!(batch.origin, Origin::Turn(_));
        let is_new = batch.revision > self.replica.read_value().revision();
        if by_assistant && is_new && self.is_mine(&batch) {
            self.history.update(|history| history.push(&batch.step));
        }
        self.replica.write_value().receive(batch)?;
        self.signal_touched(by_assistant);
        Ok(())
    }

    pub(super) fn signal_touched(self, by_assistant: bool) {
        let touched = self.replica.write_value().take_touched();
        if touched.ids.is_empty() {
            return;
        }
        self.by_assistant.set_value(by_assistant);
        self.watchers
            .with_value(|watchers| touched.ids.iter().filter_map(|id| watchers.get(id)).for_each(ArcTrigger::notify));
        self.changed.notify();
        if touched.geometry {
            self.geometry.notify();
        }
    }

    /// Shows a passing message over the canvas.
    pub fn tell(self, message: String) {
        self.notice.set(Some(message.clone()));
        spawn_local(async move {
            browser::sleep(NOTICE_MS).await;
            self.notice.update(|notice| drop(notice.take_if(|shown| *shown == message)));
        });
    }

    pub fn report<T>(self, outcome: Result<T, Failure>) {
        if let Err(failure) = outcome {
            self.tell(failure.message);
        }
    }
}
