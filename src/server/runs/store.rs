//! Runs in the database.

use serde::{Deserialize, Serialize};

use super::download::Folder;
use super::plan::Reach;
use crate::domain::protocol::Failure;
use crate::domain::run::{Estimate, Run};
use crate::server::db::{Statement, sql};
use crate::server::{App, Caller, Result};

/// What was asked for. With the cache, it is all that going on with a run needs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    pub revision: u64,
    pub(super) reach: Reach,
    pub allowance: Allowance,
}

/// What a run may still spend without asking.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Allowance {
    pub usd: f64,
    pub unknown_calls: u32,
}

impl Allowance {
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
    pub owner: Caller,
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
            &self.run.id, &self.owner.0, &self.workflow_id, !self.run.status.is_over(), self.run.started_at,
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

pub async fn find(app: &App, caller: &Caller, id: &str) -> Result<Stored> {
    let found = sql!(
        "SELECT workflow_id, job, summary, results FROM runs WHERE id = $1 AND owner = $2",
        id.replace('\0', " "),
        &caller.0
    );
    let (workflow_id, job, run, results): (String, String, String, String) =
        app.db.row(found).await?.ok_or_else(|| Failure::not_found("run"))?;
    Ok(Stored {
        owner: caller.clone(),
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

/// Each with its owner.
pub async fn all_open(app: &App) -> Result<Vec<(String, String)>> {
    Ok(app.db.rows(sql!("SELECT id, owner FROM runs WHERE is_open = 1")).await?)
}
