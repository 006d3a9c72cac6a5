//! Runs in the database.

use serde::{Deserialize, Serialize};

use super::download::Folder;
use super::plan::Reach;
use crate::domain::protocol::Failure;
use crate::domain::run::{Estimate, Run, RunStatus};
use crate::domain::team::Role;
use crate::server::db::{Statement, sql};
use crate::server::rooms::Seat;
use crate::server::spending::Purse;
use crate::server::{App, Caller, Result};

/// What was asked for. With the cache, it is all that going on with a run needs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub revision: u64,
    pub(super) reach: Reach,
    pub allowance: Allowance,
    /// Of the token that set it going.
    #[serde(default)]
    pub(super) purse: Option<Purse>,
}

/// What a run may still spend without asking.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Allowance {
    pub usd: f64,
    pub unknown_calls: u32,
}

impl Allowance {
    /// For where a purse is the limit, since no one is there to ask.
    pub const UNLIMITED: Self = Self { usd: 1e12, unknown_calls: u32::MAX };

    pub fn take(&mut self, estimate: &Estimate) -> bool {
        let covered = estimate.usd <= self.usd.max(0.0) + 1e-9 && estimate.unknown_calls <= self.unknown_calls;
        if covered {
            *self = Self { usd: self.usd - estimate.usd, unknown_calls: self.unknown_calls - estimate.unknown_calls };
        }
        covered
    }
}

#[derive(Clone)]
pub struct Stored {
    pub owner: String,
    pub workflow_id: String,
    pub job: Job,
    pub run: Run,
    pub results: Vec<Folder>,
}

impl Stored {
    pub fn save(&self) -> Result<Statement> {
        Ok(sql!(
            "INSERT INTO runs (id, owner, workflow_id, is_open, started_at, job, summary, results) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (id) DO UPDATE SET is_open = $4, job = $6, summary = $7, results = $8",
            &self.run.id, &self.owner, &self.workflow_id, !self.run.status.is_over(), self.run.started_at,
            serde_json::to_string(&self.job)?, serde_json::to_string(&self.run)?, serde_json::to_string(&self.results)?,
        ))
    }

    pub fn into_run(self) -> Run {
        let outputs = self.results.into_iter().filter(|folder| folder.is_result_node);
        Run {
            outputs: outputs
                .map(|folder| (folder.id, folder.items.into_iter().map(|(_, item)| item).collect()))
                .collect(),
            ..self.run
        }
    }
}

/// A run is for whoever has the role in its workflow.
pub async fn find(app: &App, caller: &Caller, id: &str, role: Role) -> Result<(Seat, Stored)> {
    let stored = find_any(app, id).await?;
    match app.rooms.open_as(caller, &stored.workflow_id, role).await {
        Err(failure) if failure.code == 404 => Err(Failure::not_found("run")),
        room => Ok((room?, stored)),
    }
}

pub async fn find_any(app: &App, id: &str) -> Result<Stored> {
    let found = sql!("SELECT owner, workflow_id, job, summary, results FROM runs WHERE id = $1", id.replace('\0', " "));
    let (owner, workflow_id, job, run, results): (String, String, String, String, String) =
        app.db.row(found).await?.ok_or_else(|| Failure::not_found("run"))?;
    Ok(Stored {
        owner,
        workflow_id,
        job: serde_json::from_str(&job)?,
        run: serde_json::from_str(&run)?,
        results: serde_json::from_str(&results)?,
    })
}

pub async fn newest(app: &App, workflow: &str, limit: usize) -> Result<Vec<Run>> {
    app.db
        .records(sql!(
            "SELECT summary FROM runs WHERE workflow_id = $1 ORDER BY started_at DESC LIMIT $2",
            workflow,
            limit
        ))
        .await
}

pub async fn open_in(app: &App, workflow: &str) -> Result<Vec<Run>> {
    app.db
        .records(sql!("SELECT summary FROM runs WHERE workflow_id = $1 AND is_open = 1 ORDER BY started_at", workflow))
        .await
}

pub async fn newest_open(app: &App, workflow: &str) -> Result<Option<Run>> {
    let newest = sql!(
        "SELECT summary FROM runs WHERE workflow_id = $1 AND is_open = 1 ORDER BY started_at DESC LIMIT 1",
        workflow
    );
    Ok(app.db.records(newest).await?.pop())
}

/// Except those of `hopwire run`, which only that command carries out.
pub async fn all_running(app: &App) -> Result<Vec<Run>> {
    let open: Vec<Run> = app
        .db
        .records(sql!("SELECT summary FROM runs WHERE is_open = 1 AND owner <> $1", Caller::command_line().id))
        .await?;
    Ok(open.into_iter().filter(|run| run.status == RunStatus::Running).collect())
}
