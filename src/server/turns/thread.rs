//! A workflow's conversation, as the editor and scripts read it.

use std::sync::Arc;

use super::seeding;
use super::store::{self, Stored};
use crate::domain::assistant::{Ending, Turn};
use crate::domain::protocol::{Event, Failure, History, HistoryMessage, Thread, TurnView};
use crate::server::db::sql;
use crate::server::rooms::{Room, Seat, State};
use crate::server::{App, Caller, Result, markdown, memory, new_id, now_ms};

const PAGE: usize = 40;
const ABANDONED_AFTER_MS: i64 = 10 * 60 * 1_000;

fn view(stored: &Stored, in_flight: bool) -> TurnView {
    TurnView {
        html: stored.turn.steps.iter().map(|step| markdown::render(&step.text)).collect(),
        reverted: stored.reverted.clone(),
        abandoned: stored.turn.ending.is_none() && !in_flight && now_ms() - stored.updated_at > ABANDONED_AFTER_MS,
        in_flight,
        turn: Turn { approval: stored.turn.approval.clone().filter(|_| !in_flight), ..stored.turn.clone() },
    }
}

/// To the turn's owner alone.
pub(in crate::server) fn announce(room: &Room, stored: &Stored, in_flight: bool) {
    room.send(Some(&stored.owner), || Event::Turn(Box::new(view(stored, in_flight))));
}

pub(in crate::server) async fn current(app: &App, room: &Seat) -> Result<Option<String>> {
    let found =
        sql!("SELECT thread_id FROM current_threads WHERE workflow_id = $1 AND owner = $2", &room.id, &room.caller.id);
    Ok(app.db.row(found).await?.map(|(id,)| id))
}

pub(in crate::server) async fn newest(app: &App, room: &Seat, state: &State, skip: u32) -> Result<Thread> {
    let turns = store::newest(app, room, PAGE, skip).await?;
    let has_earlier = turns.len() == PAGE && turns.first().is_some_and(|first| first.position > 0);
    let mut views = Vec::new();
    for stored in &turns {
        views.push(view(stored, stored.turn.ending.is_none() && room.is_flying(state, &stored.turn.id).await?));
    }
    Ok(Thread { has_earlier, turns: views })
}

/// Where the person's next turn goes, with the turns before it. A parked one is stopped.
pub(super) async fn next_place(app: &Arc<App>, room: &Seat, state: &State) -> Result<(Stored, Vec<Stored>)> {
    let (wanted, choice) = (seeding::turns_wanted(app).max(1), app.settings.memory());
    let mut rows = store::newest_rows(app, room, wanted, 0).await?;
    if let Some(last) = rows.last_mut().filter(|last| last.turn.ending.is_none()) {
        if room.is_flying(state, &last.turn.id).await? {
            return Err(Failure::conflict("The assistant is still answering. Wait for it, or stop it."));
        }
        super::end_parked(app, room, last, Ending::Stopped).await?;
    }
    let next = rows
        .last()
        .filter(|last| last.memory == choice.backend)
        .map(|last| (last.thread_id.clone(), last.position + 1));
    let earlier = store::recall(app, rows, wanted).await?;
    let ((thread_id, position), earlier) = match next {
        Some(next) if !(earlier.is_empty() && choice.remembers()) => (next, earlier),
        // There is no thread yet, it has expired, or it is in a backend that is no longer the chosen one.
        _ => {
            let thread_id = memory::open(app, &choice)?.create_thread().await?;
            switch(app, room, state, &thread_id).await?;
            ((Some(thread_id), 0), Vec::new())
        }
    };
    let place = Stored {
        workflow_id: Some(room.id.clone()),
        thread_id,
        memory: choice.backend,
        position,
        ..Stored::new(&room.caller, Turn::default())
    };
    Ok((place, earlier))
}

pub async fn page(app: &App, caller: &Caller, workflow_id: &str, skip: u32) -> Result<Thread> {
    let room = app.rooms.view(caller, workflow_id).await?;
    newest(app, &room, &*room.lock().await?, skip).await
}

pub async fn history(app: &App, caller: &Caller, workflow_id: &str) -> Result<History> {
    let room = app.rooms.view(caller, workflow_id).await?;
    let (_state, mut messages) = (room.lock().await?, Vec::new());
    for Stored { turn, .. } in store::newest(app, &room, usize::MAX, 0).await? {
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
pub async fn clear(app: &Arc<App>, caller: &Caller, workflow_id: &str) -> Result<()> {
    let room = app.rooms.open(caller, workflow_id).await?;
    switch(app, &room, &*super::lock_with_no_live_turn(app, &room).await?, &new_id()).await
}

pub(super) async fn switch(app: &App, room: &Seat, state: &State, thread_id: &str) -> Result<()> {
    let upsert =
        "INSERT INTO current_threads VALUES ($1, $2, $3) ON CONFLICT (workflow_id, owner) DO UPDATE SET thread_id = $3";
    app.db.write([sql!(upsert, &room.id, &room.caller.id, thread_id)]).await?;
    if room.has_listeners() {
        let thread = newest(app, room, state, 0).await?;
        room.tell(|| Event::Thread(thread));
    }
    Ok(())
}
