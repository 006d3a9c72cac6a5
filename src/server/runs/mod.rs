//! Runs: starting, pausing, stopping and resuming them.

mod cache;
pub(super) mod carried;
mod charge;
pub mod download;
mod execute;
mod extract;
mod lookup;
pub(super) mod notes;
mod paid;
mod pictures;
mod plan;
mod published;
mod runner;
mod store;
mod sweep;
pub mod views;

use std::sync::Arc;

pub use charge::{resume, take_up};
pub use plan::{Scope, plan};
pub(super) use published::{Guest, Published};
pub use runner::Progress;
pub(super) use runner::Runner;
pub use store::Allowance;

use super::rooms::Room;
use super::{App, Caller, Result, new_id, now_ms};
use crate::domain::catalog::Work;
use crate::domain::protocol::{Event, Failure};
use crate::domain::run::{Candidate, Estimate, Run, RunStatus, Runs};
use crate::domain::team::{Access, Role};
use crate::server::media::holders;
use cache::Take;
use charge::Charge;
use plan::{Subject, is_stored};
use runner::Active;
use store::{Job, Stored};

const MAX_ERRORS: usize = 200;
const LISTED_RUNS: usize = 50;
const STOP_WAIT: std::time::Duration = std::time::Duration::from_secs(30);
/// An estimate is not exact, so an approval covers a little more.
const APPROVAL_MARGIN: f64 = 1.25;

pub struct Start {
    pub scope: Scope,
    pub allowance: Allowance,
    pub wait: bool,
    /// The assistant names its runs, so that a hop taken again finds the one it started.
    pub assistants_id: Option<String>,
}

/// What a person's run may spend unasked. Scripts are not asked about calls of unknown price.
pub fn allowance(app: &App, usd: Option<f64>, unknown_calls: Option<u32>) -> Allowance {
    Allowance {
        usd: usd.unwrap_or(app.settings.budget().threshold_usd),
        unknown_calls: unknown_calls.unwrap_or(u32::MAX),
    }
}

pub async fn start(app: &Arc<App>, caller: &Caller, workflow: &str, start: Start) -> Result<Run> {
    // The assistant's runs come here from a hop, which needs only the scope to edit.
    caller.require(Access::Run)?;
    let room = app.rooms.open(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let job = Job {
        revision: subject.revision,
        reach: start.scope.resolve(&subject.graph)?,
        allowance: start.allowance,
        purse: caller.purse(),
    };
    let by_assistant = start.assistants_id.is_some();
    let run =
        Run { id: start.assistants_id.unwrap_or_else(new_id), started_at: now_ms(), by_assistant, ..Run::default() };
    let charge = Charge::of_new(app, &run.id, workflow).await?;
    let mut stored = Stored { owner: caller.id.clone(), workflow_id: room.id.clone(), job, run, results: Vec::new() };
    let has = |wanted: fn(Work) -> bool| subject.graph.nodes().any(|node| wanted(node.spec().work));
    if !has(is_stored) {
        // It is over at once, so one commit records it.
        return holders::shown(app, workflow, charge.carry_out(&room, &subject, stored).await?).await;
    }
    if has(|work| matches!(work, Work::Model(_))) {
        let estimate = subject.plan(&stored.job.reach).await?.evaluation.estimate();
        if !stored.job.allowance.clone().take(&estimate) {
            (stored.job.allowance.usd, stored.job.allowance.unknown_calls) =
                (0.0, if by_assistant { 0 } else { start.allowance.unknown_calls });
            // The assistant's free nodes run meanwhile; a person is asked first.
            if !by_assistant {
                (stored.run.status, stored.run.approval) = (RunStatus::Paused, Some(estimate));
                app.db.write([stored.save()?]).await?;
                room.announce(|| Event::Runs);
                return Ok(stored.run);
            }
        }
    }
    holders::shown(app, workflow, charge.launch(room.room(), stored, start.wait).await?).await
}

/// With `wait`, answers once the run has ended or paused.
pub async fn get(app: &App, caller: &Caller, id: &str, wait: bool) -> Result<Run> {
    let (room, stored) = store::find(app, caller, id, Role::Viewer).await?;
    holders::shown(app, &room.id, if wait { awaited(app, id).await? } else { stored.into_run() }).await
}

async fn awaited(app: &App, id: &str) -> Result<Run> {
    loop {
        let (active, stored) = (app.runs.find(id), store::find_any(app, id).await?);
        match active.or_else(|| app.runs.find(id)) {
            Some(active) => active.finished.cancelled().await,
            None if stored.run.status == RunStatus::Running => app.cluster.pause().await,
            None => return Ok(stored.into_run()),
        }
    }
}

/// For an editor. What the run spends from here on is paid by the caller's token, if there is one.
async fn take_charge(app: &Arc<App>, caller: &Caller, id: &str, stopping: bool) -> Result<(Charge, Arc<Room>, Stored)> {
    store::find(app, caller, id, Role::Editor).await?;
    let (charge, room, mut stored) = Charge::of(app, id, stopping).await?;
    stored.job.purse = caller.purse().or(stored.job.purse);
    Ok((charge, room, stored))
}

pub fn progress(app: &App, id: &str) -> Option<Progress> {
    app.runs.find(id).map(|active| active.progress.lock().clone())
}

pub async fn list(app: &App, caller: &Caller, workflow: &str) -> Result<Runs> {
    let room = app.rooms.view(caller, workflow).await?;
    Ok(Runs { runs: store::newest(app, &room.id, LISTED_RUNS).await? })
}

pub async fn stop(app: &Arc<App>, caller: &Caller, id: &str) -> Result<Run> {
    let slow = |_| {
        Failure::new(
            503,
            "The run is stopping, but still waits for its provider or to store a result. Check the server's disk space and its log.",
        )
    };
    let (_charge, room, mut stored) =
        tokio::time::timeout(STOP_WAIT, take_charge(app, caller, id, true)).await.map_err(slow)??;
    if !stored.run.status.is_over() {
        (stored.run.status, stored.run.approval, stored.run.reviews) = (RunStatus::Stopped, None, Vec::new());
        app.db.write([stored.save()?]).await?;
        room.announce(|| Event::Runs);
    }
    holders::shown(app, &room.id, stored.into_run()).await
}

pub(super) async fn stop_all_in(app: &Arc<App>, caller: &Caller, workflow: &str) -> Result<()> {
    for run in store::open_in(app, workflow).await? {
        stop(app, caller, &run.id).await?;
    }
    Ok(())
}

/// Lets a paused run spend what it asked for, if that is still what the person was `shown`.
/// No tool of the assistant's leads here.
pub async fn approve(app: &Arc<App>, caller: &Caller, id: &str, shown: Option<Estimate>, wait: bool) -> Result<Run> {
    let asked = store::find(app, caller, id, Role::Editor)
        .await?
        .1
        .run
        .approval
        .filter(|asked| shown.is_none_or(|shown| shown == *asked));
    let Some(estimate) = asked else { return get(app, caller, id, wait).await };
    let (charge, room, mut stored) = take_charge(app, caller, id, false).await?;
    // A second click must not approve what the run has come to ask since.
    if stored.run.approval != asked {
        return holders::shown(app, &room.id, stored.into_run()).await;
    }
    let allowance = &mut stored.job.allowance;
    (allowance.usd, allowance.unknown_calls) =
        (estimate.usd * APPROVAL_MARGIN, allowance.unknown_calls.max(estimate.unknown_calls));
    holders::shown(app, &room.id, charge.launch(room.clone(), stored, wait).await?).await
}

/// Decides on every item that one review node is waiting on, and goes on with the run.
pub async fn review(
    app: &Arc<App>,
    caller: &Caller,
    id: &str,
    node: &str,
    approved: &[String],
    wait: bool,
) -> Result<Run> {
    let (charge, room, mut stored) = take_charge(app, caller, id, false).await?;
    // The assistant's turn ended at the pause, so from here on the run asks in the editor.
    stored.run.by_assistant = false;
    let waiting =
        stored.run.reviews.iter().find(|review| review.node == node && stored.run.status == RunStatus::Paused);
    let review = waiting.ok_or_else(|| Failure::conflict("The run is not waiting on that review."))?;
    let subject = Subject::open(app, &room, Some(stored.job.revision)).await?;
    let node = subject.graph.find(node).ok_or_else(|| Failure::not_found("node"))?.key;
    let approved: std::collections::HashSet<&String> = approved.iter().collect();
    if !approved.is_subset(&review.items.iter().map(|candidate| &candidate.key).collect()) {
        return Err(Failure::bad_request("approved must hold keys of the review's items."));
    }
    let decide = async |candidate: &Candidate| {
        let key = candidate.key.parse().map_err(Failure::internal)?;
        let (_claim, takes) = app.runs.cache.claim(key).await?;
        let passed = approved.contains(&candidate.key).then(|| candidate.item.clone());
        let take = Take { produced: vec![Vec::from_iter(passed)].into(), run_id: id.into() };
        subject
            .notes
            .choose(app, node, key, takes.len(), vec![cache::insert(key, takes.len(), &take, Some(&room.id))?])
            .await?;
        app.runs.cache.remember(key, takes.iter().cloned().chain([take]).collect());
        Ok::<_, Failure>(())
    };
    for some in review.items.chunks(execute::CALLS_IN_HAND) {
        futures::future::try_join_all(some.iter().map(decide)).await?;
    }
    holders::shown(app, &room.id, charge.launch(room.clone(), stored, wait).await?).await
}
