//! A room's log in the database: appending a batch, and reading back to any revision.

use super::{Locked, Room, State};
use crate::domain::graph::{Change, Graph};
use crate::domain::history::{Batch, Origin, edit_step, turn_step};
use crate::domain::protocol::{Event, Failure};
use crate::server::db::{Statement, sql};
use crate::server::media::holders;
use crate::server::{Caller, Result, now_ms};

const MIN_LOG_BYTES_PER_SNAPSHOT: usize = 64 << 10;

/// A batch before it has its place in the log.
pub struct Draft {
    pub request_id: Option<String>,
    pub step: String,
    pub origin: Origin,
    pub changes: Vec<Change>,
    /// What a repeat of the request is told.
    pub reply: Option<String>,
}

impl Draft {
    pub fn of_turn(turn: &str, changes: Vec<Change>) -> Self {
        Self { request_id: None, step: turn_step(turn), origin: Origin::Turn(turn.to_owned()), changes, reply: None }
    }

    /// A person's, in the step named `group` or else in one of its own.
    pub fn of_request(
        request_id: String,
        group: Option<&str>,
        changes: Vec<Change>,
        reply: &impl serde::Serialize,
    ) -> Self {
        let (step, reply) = (edit_step(group.unwrap_or(&request_id)), serde_json::to_string(reply).ok());
        Self { request_id: Some(request_id), step, origin: Origin::Person, changes, reply }
    }
}

impl Room {
    pub(super) fn log_after(&self, revision: u64) -> Statement {
        sql!("SELECT batch FROM batches WHERE workflow_id = $1 AND revision > $2 ORDER BY revision", &self.id, revision)
    }

    pub(super) async fn read(&self, statement: Statement) -> Result<Vec<(Batch, usize)>> {
        let rows: Vec<(String,)> = self.db.rows(statement).await?;
        rows.iter().map(|(text,)| Ok((serde_json::from_str(text)?, text.len()))).collect()
    }

    pub async fn batches_after(&self, state: &State, revision: u64) -> Result<Vec<Batch>> {
        if revision >= state.revision {
            return Ok(Vec::new());
        }
        Ok(self.read(self.log_after(revision)).await?.into_iter().map(|(batch, _)| batch).collect())
    }

    /// Empty if no batch made that revision.
    pub async fn step_at(&self, revision: u64) -> Result<String> {
        let found = sql!("SELECT step FROM batches WHERE workflow_id = $1 AND revision = $2", &self.id, revision);
        let owned = self.db.row::<(String,)>(found).await?.unwrap_or_default().0;
        Ok(Caller::disown(&owned).to_owned())
    }

    /// At `revision`, or as it is now; and which revision that is.
    pub async fn graph_at(&self, state: Locked<'_>, revision: Option<u64>) -> Result<(Graph, u64)> {
        let (mut graph, mut present) = (state.graph.clone(), state.revision);
        drop(state);
        let revision = Some(revision.unwrap_or(present))
            .filter(|revision| *revision <= present)
            .ok_or_else(|| Failure::not_found("revision"))?;
        if revision < present {
            let nearest = "SELECT revision, graph FROM checkpoints WHERE workflow_id = $1 AND revision >= $2 ORDER BY revision LIMIT 1";
            if let Some((at, text)) = self.db.row::<(i64, String)>(sql!(nearest, &self.id, revision)).await? {
                (graph, present) = (serde_json::from_str(&text)?, at as u64);
            }
            let later = sql!(
                "SELECT batch FROM batches WHERE workflow_id = $1 AND revision > $2 AND revision <= $3 ORDER BY revision DESC",
                &self.id,
                revision,
                present
            );
            let mut readable = Ok(());
            self.db
                .each(later, |(text,): (String,)| match serde_json::from_str::<Batch>(&text) {
                    Ok(batch) => graph.roll_back(&batch.changes),
                    Err(error) => readable = Err(error),
                })
                .await?;
            readable?;
        }
        Ok((graph, revision))
    }

    pub(super) async fn append(
        &self,
        caller: &Caller,
        state: &mut State,
        draft: Draft,
        mut also: Vec<Statement>,
    ) -> Result<()> {
        if draft.changes.is_empty() {
            let remember = "INSERT INTO idle_requests VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            also.extend(
                draft.request_id.map(|request_id| sql!(remember, &self.id, caller.own(&request_id), draft.reply)),
            );
            return Ok(self.db.write(also).await?);
        }
        let node_count = state.graph.len();
        state.graph.roll_back(&draft.changes);
        let Draft { request_id, step, origin, changes, reply } = draft;
        let (author, by) = (caller.name.clone(), caller.name.as_ref().map(|_| caller.id.clone()));
        let batch = Batch { revision: state.revision + 1, request_id, step, origin, author, by, changes };
        let (text, now) = (serde_json::to_string(&batch)?, now_ms());
        let bytes = text.len();
        if batch.by.is_some() {
            also.extend(holders::holding(&self.id, &text));
        }
        also.push(sql!(
            "INSERT INTO batches (workflow_id, revision, request_id, step, batch, reply, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &self.id,
            batch.revision,
            batch.request_id.as_ref().map(|id| caller.own(id)),
            caller.own(&batch.step),
            text,
            reply,
            now,
        ));
        also.push(sql!(
            "UPDATE workflows SET node_count = $2, updated_at = $3 WHERE id = $1",
            &self.id,
            node_count,
            now
        ));
        // A snapshot costs as much as the graph is large, so it waits for as much log.
        if state.log_bytes_since_snapshot > state.snapshot_bytes.max(MIN_LOG_BYTES_PER_SNAPSHOT) {
            let graph = serde_json::to_string(&state.graph)?;
            (state.snapshot_bytes, state.log_bytes_since_snapshot) = (graph.len(), 0);
            let keep = "INSERT INTO checkpoints SELECT * FROM snapshots WHERE workflow_id = $1 ON CONFLICT DO NOTHING";
            also.push(sql!(keep, &self.id));
            also.push(sql!(
                "UPDATE snapshots SET revision = $2, graph = $3 WHERE workflow_id = $1",
                &self.id,
                state.revision,
                graph
            ));
        }
        state.doubtful = true;
        self.db.write(also).await?;
        state.doubtful = false;
        state.accept(&batch, bytes);
        self.announce(|| Event::Batch(batch));
        Ok(())
    }
}
