//! The loop that drives a turn's hops, and what interrupts it.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Chat;
use crate::api::chat::{chat_thread, stop_turn, take_hop};
use crate::api::runs::{approve_run, stop_run};
use crate::domain::assistant::{Ending, Request};
use crate::domain::protocol::TurnView;
use crate::domain::run::Estimate;
use crate::ui::browser::random_id;

impl Chat {
    /// Takes the newest turn's hops until it ends. A hop sent twice is only run once, so this also
    /// serves to retry and to continue.
    pub(super) fn drive(self) {
        let Some(view) = self.newest() else { return };
        let (turn, driver, doc) = (view.get_untracked().turn, Some(random_id()), self.stage.doc);
        self.driver.set_value(driver.clone());
        self.released.set(None);
        self.trouble.set(None);
        spawn_local(async move {
            doc.settled().await;
            let is_driver = || *self.driver.read_value() == driver;
            let mut hop = turn.next_hop();
            while is_driver() {
                let Request { text, images, selection, only_selection, tool } = turn.request.clone();
                let first = hop == 1;
                let (text, selection, images) =
                    (first.then_some(text), first.then_some(selection), first.then_some(images));
                let answer = take_hop(
                    doc.id(),
                    turn.id.clone(),
                    hop,
                    text,
                    tool,
                    selection,
                    first.then_some(only_selection),
                    images,
                    first.then(|| self.history_to_send()).flatten(),
                )
                .await;
                match answer {
                    _ if !is_driver() => return,
                    Ok(reply) if reply.should_continue => hop += 1,
                    Ok(reply) if reply.approval.is_some() => {
                        view.update(|view| view.turn.approval = reply.approval);
                        return self.let_go(&turn.id, None);
                    }
                    Ok(reply) => {
                        return self
                            .conclude(&view, Ending::Failed(reply.message.unwrap_or_default()), !reply.status)
                            .await;
                    }
                    Err(failure) => return self.let_go(&turn.id, Some(failure.message)),
                }
            }
        });
    }

    /// The socket usually brings the ended turn first. If not, fetch it; and a turn that the server
    /// never stored ends here, if `surely`.
    async fn conclude(self, view: &ArcRwSignal<TurnView>, ending: Ending, surely: bool) {
        let is_live = || view.read_untracked().turn.ending.is_none();
        let id = view.read_untracked().turn.id.clone();
        if is_live()
            && let Ok(thread) = chat_thread(self.stage.doc.id(), None).await
        {
            thread.turns.into_iter().filter(|stored| stored.turn.id == id).for_each(|stored| self.receive_turn(stored));
        }
        if is_live() && surely {
            view.update(|view| view.turn.ending = Some(ending));
        }
        if untrack(|| self.is_newest(&id)) {
            self.let_go(&id, None);
        }
    }

    pub(super) fn let_go(self, id: &str, trouble: Option<String>) {
        self.driver.set_value(None);
        self.released.set(Some(id.to_owned()));
        self.trouble.set(trouble);
    }

    pub(super) fn stop(self) {
        let Some(view) = self.newest() else { return };
        self.driver.set_value(None);
        spawn_local(async move {
            let id = view.read_untracked().turn.id.clone();
            match stop_turn(id.clone()).await {
                Ok(_) => self.conclude(&view, Ending::Stopped, true).await,
                Err(failure) => self.let_go(&id, Some(failure.message)),
            }
        });
    }

    /// Answers the approval card, and lets the assistant go on from the outcome.
    pub(super) fn decide(self, run: String, approved: Option<Estimate>) {
        spawn_local(async move {
            let decided = if approved.is_some() { approve_run(run, approved, None).await } else { stop_run(run).await };
            self.stage.doc.report(decided.map(|_| self.drive()));
        });
    }
}
