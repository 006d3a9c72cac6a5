//! The thread as this tab knows it, and the lock.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::chat::{chat_thread, clear_chat, revert_turn};
use crate::domain::assistant::{Request, Turn};
use crate::domain::history::{edit_step, turn_step};
use crate::domain::memory::{ChatMessage, Role};
use crate::domain::protocol::{Setup, Streaming, Thread, TurnView};
use crate::ui::browser::{Storage, random_id, sleep};
use crate::ui::canvas::Stage;

/// A parked turn that no one continues for this long is offered to this tab.
const UNDRIVEN_MS: u64 = 5_000;

/// Where the home page leaves a description for the editor to send.
pub fn first_message_key(workflow: &str) -> String {
    format!("hopwire.first-message.{workflow}")
}

type Entry = (String, ArcRwSignal<TurnView>);

#[derive(Clone, Copy)]
pub struct Chat {
    pub open: RwSignal<bool>,
    pub setup: RwSignal<Setup>,
    pub streaming: RwSignal<Option<Streaming>>,
    pub(super) stage: Stage,
    pub(super) turns: RwSignal<Vec<Entry>>,
    pub(super) has_earlier: RwSignal<bool>,
    pub(super) following: StoredValue<bool>,
    pub(super) tool: RwSignal<Option<String>>,
    pub(super) only_selection: RwSignal<bool>,
    pub(super) selection_dismissed: RwSignal<bool>,
    /// The ids and titles of the nodes that were picked after an `@`.
    pub(super) mentioned: StoredValue<Vec<(String, String)>>,
    /// The lock: true while the newest turn is live and this tab has not let go of it.
    pub(super) running: Memo<bool>,
    /// A request of the newest turn that got no proper answer.
    pub(super) trouble: RwSignal<Option<String>>,
    pub(super) released: RwSignal<Option<String>>,
    /// Names the hop loop that this tab is running, so that an older one knows to stop.
    pub(super) driver: StoredValue<Option<String>>,
}

fn entry(view: TurnView) -> Entry {
    (view.turn.id.clone(), ArcRwSignal::new(view))
}

impl Chat {
    pub fn new(stage: Stage, thread: Thread, setup: Setup) -> Self {
        let live = thread.turns.last().filter(|view| view.turn.ending.is_none());
        let tool = RwSignal::new(live.and_then(|view| view.turn.request.tool.clone()));
        let released = RwSignal::new(
            live.filter(|view| view.abandoned || view.turn.approval.is_some()).map(|view| view.turn.id.clone()),
        );
        let turns: RwSignal<Vec<Entry>> = RwSignal::new(thread.turns.into_iter().map(entry).collect());
        let is_running =
            move |(id, view): &Entry| view.read().turn.ending.is_none() && released.read().as_ref() != Some(id);
        Self {
            open: RwSignal::new(true),
            setup: RwSignal::new(setup),
            streaming: RwSignal::default(),
            stage,
            turns,
            has_earlier: RwSignal::new(thread.has_earlier),
            following: StoredValue::new(true),
            tool,
            only_selection: RwSignal::default(),
            selection_dismissed: RwSignal::default(),
            mentioned: StoredValue::default(),
            running: Memo::new(move |_| turns.read().last().is_some_and(is_running)),
            trouble: RwSignal::default(),
            released,
            driver: StoredValue::default(),
        }
    }

    /// Continues a turn that a reload interrupted, or sends the quickstart's description.
    pub fn resume(self) {
        self.keep_in_tab();
        let key = first_message_key(&self.stage.doc.id());
        if self.running.get_untracked() {
            self.drive();
        } else if let Some(description) = Storage::Tab.get(&key) {
            self.say(description, Vec::new());
        }
        Storage::Tab.remove(&key);
    }

    /// While the server keeps no conversation, this tab does.
    fn keep_in_tab(self) {
        let key = format!("hopwire.thread.{}", self.stage.doc.id());
        if self.setup.read_untracked().forgetful {
            let kept: Vec<TurnView> = Storage::Tab.get(&key).unwrap_or_default();
            self.turns.write().splice(..0, kept.into_iter().filter(|view| view.turn.ending.is_some()).map(entry));
        }
        Effect::new(move || match self.setup.read().forgetful {
            true => {
                _ = Storage::Tab.set(&key, &self.turns.read().iter().map(|(_, view)| view.get()).collect::<Vec<_>>())
            }
            false => Storage::Tab.remove(&key),
        });
    }

    pub(super) fn history_to_send(self) -> Option<Vec<ChatMessage>> {
        let exchange = |(_, view): &Entry| {
            let turn = &view.read_untracked().turn;
            let said = [
                ChatMessage::new(Role::User, &turn.request.text),
                ChatMessage::new(Role::Assistant, turn.last_words()),
            ];
            turn.ending.is_some().then_some(said)
        };
        self.setup
            .read_untracked()
            .forgetful
            .then(|| self.turns.read_untracked().iter().filter_map(exchange).flatten().collect())
    }

    pub(super) fn newest(self) -> Option<ArcRwSignal<TurnView>> {
        self.turns.with_untracked(|turns| turns.last().map(|(_, view)| view.clone()))
    }

    pub(super) fn is_newest(self, id: &str) -> bool {
        self.turns.with(|turns| turns.last().is_some_and(|(newest, _)| newest == id))
    }

    /// The Tool of the running turn, or else the one picked for the next.
    pub(super) fn shown_tool(self) -> Option<String> {
        match self.running.get() {
            true => self.turns.with(|turns| turns.last().and_then(|(_, view)| view.read().turn.request.tool.clone())),
            false => self.tool.get().filter(|tool| self.setup.read().roster.tools.contains(tool)),
        }
    }

    pub fn receive_thread(self, thread: Thread) {
        if self.setup.read_untracked().forgetful && thread.turns.iter().all(|view| view.turn.ending.is_none()) {
            return thread.turns.into_iter().for_each(|view| self.receive_turn(view));
        }
        let is_stored = |id: &String| thread.turns.iter().any(|view| view.turn.id == *id);
        let unconfirmed = self
            .turns
            .get_untracked()
            .pop()
            .filter(|(id, view)| view.read_untracked().turn.agent.is_empty() && !is_stored(id));
        let known = self.turns.get_untracked();
        let keep = |view: &TurnView| {
            known.iter().find(|(id, _)| *id == view.turn.id).cloned().unwrap_or_else(|| entry(view.clone()))
        };
        self.turns.set(thread.turns.iter().map(keep).chain(unconfirmed).collect());
        self.has_earlier.set(thread.has_earlier);
        thread.turns.into_iter().for_each(|view| self.receive_turn(view));
    }

    pub fn receive_turn(self, view: TurnView) {
        let known = self
            .turns
            .with_untracked(|turns| turns.iter().rfind(|(id, _)| *id == view.turn.id).map(|(_, known)| known.clone()));
        let (id, live, in_flight) = (view.turn.id.clone(), view.turn.ending.is_none(), view.in_flight);
        let signal = match known {
            Some(known)
                if known.with_untracked(|known| *known == view || known.turn.steps.len() > view.turn.steps.len()) =>
            {
                return;
            }
            Some(known) => known,
            // News of a turn that is older than those shown.
            None if !live && view.reverted.is_some() => return,
            None => {
                let (id, signal) = entry(view.clone());
                self.trouble.set(None);
                self.turns.update(|turns| turns.push((id, signal.clone())));
                signal
            }
        };
        signal.set(view.clone());
        if in_flight && self.trouble.read_untracked().is_none() {
            self.released.set(None);
        } else if view.turn.approval.is_some() {
            self.released.set(Some(id));
        } else if live && !in_flight {
            spawn_local(async move {
                sleep(UNDRIVEN_MS).await;
                if self.driver.read_value().is_none() && *signal.read_untracked() == view {
                    self.released.set(Some(id));
                }
            });
        }
    }

    /// Captures the Tool and the selection, once for the whole turn.
    pub(super) fn say(self, text: String, images: Vec<String>) {
        let mut selection: Vec<String> = self.stage.selection.get_untracked().into_iter().collect();
        if self.selection_dismissed.get_untracked() {
            selection.clear();
        }
        let mentioned = std::mem::take(&mut *self.mentioned.write_value());
        selection
            .extend(mentioned.into_iter().filter(|(_, title)| text.contains(&format!("@{title}"))).map(|(id, _)| id));
        selection.sort();
        selection.dedup();
        let only_selection = self.only_selection.get_untracked() && !selection.is_empty();
        self.begin(Request { text, images, selection, only_selection, tool: untrack(|| self.shown_tool()) });
    }

    /// Through the Tool that is made for it, where that is offered.
    pub(super) fn ask_about_selection(self, question: &str, may_change: bool) {
        self.open.set(true);
        if self.running.get() {
            return self.stage.doc.tell("The assistant is still answering.".to_owned());
        }
        let tool = Some(if may_change { "run_doctor" } else { "ask" }.to_owned())
            .filter(|tool| self.setup.read().roster.tools.contains(tool));
        self.begin(Request {
            text: question.to_owned(),
            selection: self.stage.selection.get().into_iter().collect(),
            tool,
            ..Request::default()
        });
    }

    pub(super) fn begin(self, request: Request) {
        if self.running.get_untracked() {
            return;
        }
        let turn = Turn { id: random_id(), request, ..Turn::default() };
        self.turns.update(|turns| turns.push(entry(TurnView { turn, ..TurnView::default() })));
        self.stage.marks.update(|marks| marks.clear());
        self.following.set_value(true);
        self.drive();
    }

    pub(super) fn close(self) {
        self.open.set(false);
        if self.running.get_untracked() {
            self.stop();
        }
    }

    pub(super) fn clear(self) {
        spawn_local(async move {
            let doc = self.stage.doc;
            doc.report(clear_chat(doc.id()).await.map(|_| self.turns.set(Vec::new())));
        });
    }

    pub(super) fn load_earlier(self) {
        spawn_local(async move {
            let (doc, shown) = (self.stage.doc, self.turns.get_untracked());
            let stored = shown.iter().filter(|(_, view)| !view.read_untracked().turn.agent.is_empty()).count();
            doc.report(chat_thread(doc.id(), Some(stored as u32)).await.map(|thread| {
                self.following.set_value(false);
                self.has_earlier.set(thread.has_earlier);
                self.turns.update(|turns| {
                    let earlier: Vec<_> = thread
                        .turns
                        .into_iter()
                        .map(entry)
                        .filter(|(id, _)| turns.iter().all(|(other, _)| other != id))
                        .collect();
                    turns.splice(..0, earlier);
                });
            }));
        });
    }

    /// Returns what stood in the way, if nothing could be taken back.
    pub(super) async fn revert(self, turn: String) -> Vec<String> {
        let (doc, revert_id) = (self.stage.doc, random_id());
        doc.settled().await;
        match revert_turn(turn.clone(), Some(revert_id.clone())).await {
            Ok(reply) if reply.reverted > 0 => {
                self.stage.marks.update(|marks| marks.clear());
                doc.history.update(|history| {
                    history.forget(&turn_step(&turn));
                    history.push(&edit_step(&revert_id));
                });
                Vec::new()
            }
            Ok(reply) => ["Nothing was left to revert.".to_owned()].into_iter().chain(reply.kept).collect(),
            Err(failure) => vec![failure.message],
        }
    }
}
