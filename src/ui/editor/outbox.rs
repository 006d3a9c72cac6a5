//! Sends a document's edits in order, and keeps them in the browser's storage until the server has
//! answered. Sending one twice is harmless, so any tab may finish what another left.

use leptos::ev::beforeunload;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Document;
use crate::api::workflows::{edit_workflow, undo_step};
use crate::domain::protocol::Failure;
use crate::domain::replica::{Action, Edit};
use crate::ui::browser::{Storage, random_id, sleep};

/// Lets a burst of keystrokes collapse into one edit.
const PAUSE_MS: u64 = 120;
const RETRY_MS: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Done,
    Sending,
    Stalled,
}

#[derive(Default)]
pub struct Outbox {
    storage_key: String,
    /// The browser's storage is full or off.
    only_in_memory: bool,
}

impl Document {
    pub(super) fn adopt_unsaved(self) {
        let prefix = format!("hopwire.unsaved.{}.", self.id());
        let mut left = Storage::Device.keys(&prefix);
        left.sort();
        self.outbox.write_value().storage_key = format!("{prefix}{}.{}", js_sys::Date::now(), random_id());
        for edit in left.iter().filter_map(|key| Storage::Device.get::<Vec<Edit>>(key)).flatten() {
            self.replica.write_value().adopt(edit);
        }
        self.signal_touched(false);
        if !left.is_empty() {
            self.send_unsaved();
        }
        if !self.outbox.read_value().only_in_memory {
            left.iter().for_each(|key| Storage::Device.remove(key));
        }
        window_event_listener(beforeunload, move |event| {
            if self.outbox.read_value().only_in_memory {
                event.prevent_default();
            }
        });
    }

    /// Call before an edit is queued. A tab that adopts this one's edits takes them out of the storage.
    pub(super) fn notice_adoption(self) {
        let outbox = self.outbox.read_value();
        if !outbox.only_in_memory && Storage::Device.keys(&outbox.storage_key).is_empty() {
            self.replica.write_value().seal();
        }
    }

    fn store_unsaved(self) {
        let (replica, mut outbox) = (self.replica.read_value(), self.outbox.write_value());
        let unsaved: Vec<&Edit> = replica.unsaved().collect();
        if unsaved.is_empty() {
            Storage::Device.remove(&outbox.storage_key);
        }
        outbox.only_in_memory = !unsaved.is_empty() && !Storage::Device.set(&outbox.storage_key, &unsaved);
    }

    pub(super) fn send_unsaved(self) {
        self.store_unsaved();
        if self.saving.get_untracked() != Saving::Done {
            return;
        }
        self.saving.set(Saving::Sending);
        spawn_local(async move {
            let next = move || self.replica.write_value().next_to_send();
            while let Some(edit) = next() {
                let request_id = edit.request_id.clone();
                let (revision, remark) = match self.send(edit).await {
                    Ok(answer) => answer,
                    Err(failure) if failure.is_final() => (0, Some(failure.message)),
                    Err(_) => {
                        self.saving.set(Saving::Stalled);
                        sleep(RETRY_MS).await;
                        continue;
                    }
                };
                self.saving.set(Saving::Sending);
                self.notice_adoption();
                self.replica.write_value().answered(&request_id, revision);
                self.store_unsaved();
                self.signal_touched(false);
                remark.into_iter().for_each(|remark| self.tell(remark));
                if self.replica.read_value().unsaved().count() == 1 {
                    sleep(PAUSE_MS).await;
                }
            }
            self.saving.set(Saving::Done);
        });
    }

    /// Returns the server's revision, and anything that did not go as asked.
    async fn send(self, Edit { request_id, group, action }: Edit) -> Result<(u64, Option<String>), Failure> {
        Ok(match action {
            Action::Apply(operations) => {
                let reply = edit_workflow(self.id(), request_id, Some(group), operations).await?;
                (reply.revision, reply.skipped.first().map(|note| format!("An edit was not applied. {}", note.reason)))
            }
            Action::Undo { step } => {
                let reply = undo_step(self.id(), request_id, step).await?;
                (reply.revision, reply.kept.into_iter().next())
            }
        })
    }

    /// Resolves once the server has the edits made so far, or cannot be reached.
    pub async fn settled(self) {
        for _ in 0..250 {
            if self.saving.get_untracked() != Saving::Sending {
                return;
            }
            sleep(20).await;
        }
    }
}
