//! A workflow's conversation, as the editor and scripts read it.

use super::store::{self, Stored};
use crate::domain::assistant::{Ending, Turn};
use crate::domain::protocol::{Event, History, HistoryMessage, Thread, TurnView};
use crate::server::db::sql;
use crate::server::rooms::{Room, State};
use crate::server::{App, Caller, Result, markdown, new_id, now_ms};

const PAGE: usize = 40;
const ABANDONED_AFTER_MS: i64 = 10 * 60 * 1_000;

fn view(state: &State, stored: &Stored) -> TurnView {
    let in_flight = state.flight().is_some_and(|flight| flight.turn == stored.turn.id);
    TurnView {
        html: stored.turn.steps.iter().map(|step| markdown::render(&step.text)).collect(),
        reverted: stored.reverted.clone(),
        abandoned: stored.turn.ending.is_none() && !in_flight && now_ms() - stored.updated_at > ABANDONED_AFTER_MS,
        in_flight,
        turn: Turn { approval: stored.turn.approval.clone().filter(|_| !in_flight), ..stored.turn.clone() },
    }
}

pub(in crate::server) fn announce(room: &Room, state: &State, stored: &Stored) {
    if stored.thread_id.as_ref() == Some(&state.thread_id) {
        room.announce(|| Event::Turn(Box::new(view(state, stored))));
    }
}

pub(in crate::server) async fn newest(app: &App, room: &Room, state: &State, skip: u32) -> Result<Thread> {
    let turns = store::newest(app, room, state, PAGE, skip).await?;
    let has_earlier = turns.len() == PAGE && turns.first().is_some_and(|first| first.position > 0);
    Ok(Thread { has_earlier, turns: turns.iter().map(|stored| view(state, stored)).collect() })
}

pub async fn page(app: &App, caller: &Caller, workflow_id: &str, skip: u32) -> Result<Thread> {
    let room = app.rooms.open(caller, workflow_id).await?;
    newest(app, &room, &*room.lock().await?, skip).await
}

pub async fn history(app: &App, caller: &Caller, workflow_id: &str) -> Result<History> {
    let room = app.rooms.open(caller, workflow_id).await?;
    let mut messages = Vec::new();
    for Stored { turn, .. } in store::newest(app, &room, &*room.lock().await?, usize::MAX, 0).await? {
        let message = |role: &str, text: &str| HistoryMessage {
            role: role.to_owned(),
            text: text.to_owned(),
            request_id: turn.id.clone(),
            stopped: false,
            error: None,
        };
        messages.push(message("user", &turn.request.text));
        let said = message("assistant", turn.last_words());
        messages.extend(match &turn.ending {
            None => None,
            Some(Ending::Answered) => Some(said),
            Some(Ending::Stopped) => {
                Some(HistoryMessage { stopped: true, ..said }).filter(|said| !said.text.is_empty())
            }
            Some(Ending::Failed(reason)) if said.text.is_empty() => {
                Some(HistoryMessage { error: Some(reason.clone()), ..message("assistant", reason) })
            }
            Some(Ending::Failed(reason)) => Some(HistoryMessage { error: Some(reason.clone()), ..said }),
        });
    }
    Ok(History { messages })
}

/// Starts a new conversation. The old one stays among the past ones.
pub async fn clear(app: &std::sync::Arc<App>, caller: &Caller, workflow_id: &str) -> Result<()> {
    let room = app.rooms.open(caller, workflow_id).await?;
    switch(app, &room, &mut *super::lock_with_no_live_turn(app, &room).await?, new_id()).await
}

pub(super) async fn switch(app: &App, room: &Room, state: &mut State, thread_id: String) -> Result<()> {
    app.db.write([sql!("UPDATE workflows SET thread_id = $2 WHERE id = $1", &room.id, &thread_id)]).await?;
    state.thread_id = thread_id;
    if room.has_listeners() {
        let thread = newest(app, room, state, 0).await?;
        room.announce(|| Event::Thread(thread));
    }
    Ok(())
}
