//! Turns in the database. A live turn is whole there. An ended one hands its words to the chat
//! memory and leaves a blank row, which keeps it ended and lets it be reverted.

use std::collections::HashMap;

use crate::domain::assistant::{Ending, Parked, Turn};
use crate::domain::memory::{ChatMessage, MemoryChoice, Role};
use crate::domain::protocol::Failure;
use crate::server::db::{Argument, Statement, sql};
use crate::server::memory::{self, ChatMemory};
use crate::server::rooms::Seat;
use crate::server::{App, Caller, Result, check_request_id, now_ms};

#[derive(Debug)]
pub struct Stored {
    pub turn: Turn,
    pub owner: String,
    /// Both are absent for a turn that was stopped before it began.
    pub workflow_id: Option<String>,
    pub thread_id: Option<String>,
    /// The thread's backend.
    pub memory: String,
    pub position: i64,
    /// What the revert kept.
    pub reverted: Option<Vec<String>>,
    pub updated_at: i64,
    pub parked: Option<Parked>,
}

type Row = (String, String, String, Option<String>, Option<String>, String, i64, Option<String>, i64, Option<String>);

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT request_id, record, owner, workflow_id, thread_id, memory, position, reverted, updated_at, parked FROM turns ",
            $rest
        )
    };
}

fn read(
    (id, record, owner, workflow_id, thread_id, memory, position, reverted, updated_at, parked): Row,
) -> Result<Stored> {
    let turn = match record.as_str() {
        "" => Turn { id, ending: Some(Ending::Stopped), ..Turn::default() },
        record => serde_json::from_str(record)?,
    };
    let (reverted, parked) =
        (reverted.as_deref().map(serde_json::from_str).transpose()?, parked.as_deref().and_then(Parked::read));
    Ok(Stored { turn, owner, workflow_id, thread_id, memory, position, reverted, updated_at, parked })
}

pub async fn find_any(app: &App, request_id: &str) -> Result<Option<Stored>> {
    check_request_id(request_id)?;
    app.db.row(sql!(select!("WHERE request_id = $1"), request_id)).await?.map(read).transpose()
}

/// Refuses another person's turn. An ended one is blank until it is recalled.
pub async fn find(app: &App, caller: &Caller, request_id: &str) -> Result<Option<Stored>> {
    match find_any(app, request_id).await? {
        Some(stored) if stored.owner != caller.id => Err(Failure::not_found("turn")),
        found => Ok(found),
    }
}

/// The current thread's newest rows, oldest first, after passing over `skip` of them.
pub async fn newest_rows(app: &App, room: &Seat, limit: usize, skip: u32) -> Result<Vec<Stored>> {
    let found = select!("WHERE workflow_id = $1 AND thread_id = (SELECT thread_id FROM current_threads WHERE workflow_id = $1 AND owner = $2)
        ORDER BY position DESC LIMIT $3 OFFSET $4");
    app.db.rows(sql!(found, &room.id, &room.caller.id, limit, skip)).await?.into_iter().rev().map(read).collect()
}

/// The same turns, whole, without those that the memory no longer has.
pub async fn newest(app: &App, room: &Seat, limit: usize, skip: u32) -> Result<Vec<Stored>> {
    recall(app, newest_rows(app, room, limit, skip).await?, limit.saturating_add(skip as usize)).await
}

/// Fills in rows of one thread, from among its last `turns`.
pub async fn recall(app: &App, mut rows: Vec<Stored>, turns: usize) -> Result<Vec<Stored>> {
    if let Some(blank) = rows.iter().find(|row| row.is_blank()) {
        let messages = blank.memory(app)?.recent(blank.thread(), turns.saturating_mul(2)).await?;
        let mut kept: HashMap<String, Box<Turn>> =
            messages.into_iter().filter_map(|message| message.turn).map(|turn| (turn.id.clone(), turn)).collect();
        rows.retain_mut(|row| !row.is_blank() || kept.remove(&row.turn.id).map(|turn| row.turn = *turn).is_some());
    }
    Ok(rows)
}

impl Stored {
    pub fn new(caller: &Caller, turn: Turn) -> Self {
        let (workflow_id, thread_id, memory, position, reverted, parked) = Default::default();
        Self {
            turn,
            owner: caller.id.clone(),
            workflow_id,
            thread_id,
            memory,
            position,
            reverted,
            updated_at: now_ms(),
            parked,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.turn.ending.is_some() && self.turn.steps.is_empty()
    }

    pub async fn recalled(self, app: &App) -> Result<Option<Self>> {
        let newest = sql!(
            "SELECT max(position) FROM turns WHERE workflow_id = $1 AND thread_id = $2",
            self.workflow_id.clone(),
            self.thread()
        );
        let newest = app.db.row(newest).await?.and_then(|(position,): (Option<i64>,)| position).unwrap_or(0);
        let turns = (newest - self.position).max(0) as usize + 1;
        Ok(recall(app, vec![self], turns).await?.pop())
    }

    fn thread(&self) -> &str {
        self.thread_id.as_deref().unwrap_or_default()
    }

    fn memory(&self, app: &App) -> Result<Box<dyn ChatMemory>> {
        let chosen = Some(app.settings.memory()).filter(|choice| choice.backend == self.memory);
        memory::open(app, &chosen.unwrap_or_else(|| MemoryChoice::named(&self.memory)))
    }

    fn record(&self) -> Result<Argument> {
        Ok(if self.turn.ending.is_some() { "".into() } else { Argument::json(&self.turn)? })
    }

    /// With the person's message.
    pub async fn insert(&self, app: &App) -> Result<Vec<Statement>> {
        let mut statements = vec![sql!(
            "INSERT INTO turns (request_id, owner, workflow_id, thread_id, memory, position, record, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            &self.turn.id,
            &self.owner,
            self.workflow_id.clone(),
            self.thread_id.clone(),
            &self.memory,
            self.position,
            self.record()?,
            self.updated_at,
        )];
        if let Some(thread) = &self.thread_id {
            let message = ChatMessage::new(Role::User, &self.turn.request.text);
            statements.extend(self.memory(app)?.append_in_commit(thread, &[message]).await?);
        }
        Ok(statements)
    }

    /// An ended turn keeps no parked state.
    pub async fn update(&mut self, app: &App) -> Result<Vec<Statement>> {
        self.updated_at = now_ms();
        let has_ended = self.turn.ending.is_some();
        let parked = self.parked.as_ref().filter(|_| !has_ended).map(serde_json::to_string).transpose()?;
        let update = "UPDATE turns SET record = $2, parked = $3, updated_at = $4 WHERE request_id = $1";
        let mut statements = vec![sql!(update, &self.turn.id, self.record()?, parked, self.updated_at)];
        if has_ended {
            statements
                .extend(self.memory(app)?.append_in_commit(self.thread(), &[ChatMessage::of_turn(&self.turn)]).await?);
        }
        Ok(statements)
    }
}

pub fn mark_reverted(request_id: &str, kept: Option<&Vec<String>>) -> Statement {
    sql!(
        "UPDATE turns SET reverted = $2 WHERE request_id = $1",
        request_id,
        kept.and_then(|kept| serde_json::to_string(kept).ok())
    )
}
