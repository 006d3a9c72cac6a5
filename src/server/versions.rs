//! A workflow's history: reading it, naming a state, and going back to one.

use super::db::sql;
use super::rooms::Draft;
use super::{App, Caller, Result, age_seconds, edits, now_ms, workflows};
use crate::domain::history::{Batch, Timeline, Version, moments};
use crate::domain::protocol::{Failure, RevertReply};

const PAGE_BATCHES: u64 = 200;

/// The entries up to revision `until`, or the newest.
pub async fn timeline(app: &App, caller: &Caller, id: &str, until: Option<u64>) -> Result<Timeline> {
    let room = app.rooms.view(caller, id).await?;
    let (graph, until) = room.graph_at(room.lock().await?, until).await?;
    let after = until.saturating_sub(PAGE_BATCHES);
    let rows = sql!(
        "SELECT batch, created_at FROM batches WHERE workflow_id = $1 AND revision > $2 AND revision <= $3 ORDER BY revision",
        id,
        after,
        until
    );
    // What was done before there were accounts is the first administrator's.
    let first: Option<(String,)> = app.db.row(sql!("SELECT name FROM users WHERE id = $1", Caller::local().id)).await?;
    let batch = |(batch, created_at): (String, i64)| {
        let mut batch: Batch = serde_json::from_str(&batch)?;
        batch.author = batch.author.or_else(|| Some(first.clone()?.0));
        Ok((batch, age_seconds(created_at)))
    };
    let batches: Vec<_> = app.db.rows(rows).await?.into_iter().map(batch).collect::<Result<_>>()?;
    let versions = app
        .db
        .rows(sql!("SELECT revision, name, created_at FROM versions WHERE workflow_id = $1 ORDER BY revision DESC", id))
        .await?;
    let version = |(revision, name, created_at): (i64, String, i64)| Version {
        revision: revision as u64,
        name,
        age_seconds: age_seconds(created_at),
    };
    Ok(Timeline {
        entries: moments(graph, &batches),
        versions: versions.into_iter().map(version).collect(),
        earlier: (after > 0).then_some(after),
    })
}

/// A blank name takes the name away. With no revision it names the present state.
pub async fn name(app: &App, caller: &Caller, id: &str, revision: Option<u64>, name: &str) -> Result<()> {
    let room = app.rooms.open(caller, id).await?;
    let present = room.lock().await?.revision;
    let revision = Some(revision.unwrap_or(present))
        .filter(|revision| *revision <= present)
        .ok_or_else(|| Failure::not_found("revision"))?;
    let write = match name.trim() {
        "" => sql!("DELETE FROM versions WHERE workflow_id = $1 AND revision = $2", id, revision),
        name => sql!(
            "INSERT INTO versions VALUES ($1, $2, $3, $4) ON CONFLICT (workflow_id, revision) DO UPDATE SET name = $3",
            id,
            revision,
            workflows::checked_name(name)?,
            now_ms()
        ),
    };
    Ok(app.db.write([write]).await?)
}

/// Appends the changes that lead back, as the step `edit:REQUEST_ID`, which can be undone.
pub async fn restore(app: &App, caller: &Caller, id: &str, request_id: String, revision: u64) -> Result<RevertReply> {
    let room = app.rooms.open(caller, id).await?;
    let (target, _) = room.graph_at(room.lock().await?, Some(revision)).await?;
    let mut state = room.lock().await?;
    if let Some(reply) = edits::earlier_reply(app, &room, &request_id).await? {
        return Ok(reply);
    }
    let changes = state.graph.become_like(&target);
    let reply = RevertReply {
        revision: state.revision + u64::from(!changes.is_empty()),
        reverted: changes.len() as u32,
        kept: Vec::new(),
    };
    let draft = Draft::of_request(request_id, None, changes, &reply);
    room.commit(&mut state, draft, Vec::new()).await.map(|()| reply)
}
