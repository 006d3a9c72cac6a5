//! Turns in the database.

use crate::domain::assistant::{Parked, Turn};
use crate::domain::protocol::Failure;
use crate::server::db::{Statement, sql};
use crate::server::rooms::{Room, State};
use crate::server::{App, Caller, Result, check_request_id, now_ms};

#[derive(Debug)]
pub struct Stored {
    pub turn: Turn,
    pub owner: String,
    /// Both are absent for a turn that was stopped before it began.
    pub workflow_id: Option<String>,
    pub thread_id: Option<String>,
    pub position: i64,
    /// What the revert kept.
    pub reverted: Option<Vec<String>>,
    pub updated_at: i64,
    pub parked: Option<Parked>,
}

type Row = (String, String, Option<String>, Option<String>, i64, Option<String>, i64, Option<String>);

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT record, owner, workflow_id, thread_id, position, reverted, updated_at, parked FROM turns ",
            $rest
        )
    };
}

fn read((record, owner, workflow_id, thread_id, position, reverted, updated_at, parked): Row) -> Result<Stored> {
    let (turn, parked) = (serde_json::from_str(&record)?, parked.as_deref().and_then(Parked::read));
    let reverted = reverted.as_deref().map(serde_json::from_str).transpose()?;
    Ok(Stored { turn, owner, workflow_id, thread_id, position, reverted, updated_at, parked })
}

pub async fn find_any(app: &App, request_id: &str) -> Result<Option<Stored>> {
    check_request_id(request_id)?;
    app.db.row(sql!(select!("WHERE request_id = $1"), request_id)).await?.map(read).transpose()
}

/// Refuses another person's turn.
pub async fn find(app: &App, caller: &Caller, request_id: &str) -> Result<Option<Stored>> {
    match find_any(app, request_id).await? {
        Some(stored) if stored.owner != caller.0 => Err(Failure::not_found("turn")),
        found => Ok(found),
    }
}

/// The current thread's newest turns, oldest first, after passing over `skip` of them.
pub async fn newest(app: &App, room: &Room, state: &State, limit: usize, skip: u32) -> Result<Vec<Stored>> {
    let found = select!("WHERE workflow_id = $1 AND thread_id = $2 ORDER BY position DESC LIMIT $3 OFFSET $4");
    app.db.rows(sql!(found, &room.id, &state.thread_id, limit, skip)).await?.into_iter().rev().map(read).collect()
}

impl Stored {
    pub fn new(caller: &Caller, turn: Turn) -> Self {
        let owner = caller.0.clone();
        Self {
            turn,
            owner,
            workflow_id: None,
            thread_id: None,
            position: 0,
            reverted: None,
            updated_at: now_ms(),
            parked: None,
        }
    }

    pub fn insert(&self) -> Result<Statement> {
        Ok(sql!(
            "INSERT INTO turns (request_id, owner, workflow_id, thread_id, position, record, updated_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &self.turn.id,
            &self.owner,
            self.workflow_id.clone(),
            self.thread_id.clone(),
            self.position,
            serde_json::to_string(&self.turn)?,
            self.updated_at,
        ))
    }

    /// An ended turn keeps no parked state.
    pub fn update(&mut self) -> Statement {
        self.updated_at = now_ms();
        let parked = self
            .parked
            .as_ref()
            .filter(|_| self.turn.ending.is_none())
            .and_then(|parked| serde_json::to_string(parked).ok());
        let record = serde_json::to_string(&self.turn).ok();
        sql!(
            "UPDATE turns SET record = $2, parked = $3, updated_at = $4 WHERE request_id = $1",
            &self.turn.id,
            record,
            parked,
            self.updated_at
        )
    }
}

pub fn mark_reverted(request_id: &str, kept: Option<&Vec<String>>) -> Statement {
    sql!(
        "UPDATE turns SET reverted = $2 WHERE request_id = $1",
        request_id,
        kept.and_then(|kept| serde_json::to_string(kept).ok())
    )
}
