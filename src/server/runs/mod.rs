//! Runs: starting, pausing, stopping and resuming them.

mod cache;
pub(super) mod carried;
pub mod download;
mod execute;
mod lookup;
pub(super) mod notes;
mod paid;
mod plan;
mod published;
mod store;
mod sweep;
pub mod views;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, RwLock, Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

pub use plan::{Scope, plan};
pub(super) use published::{Guest, Published};
pub use store::Allowance;

use super::db::Db;
use super::rooms::Room;
use super::{App, Caller, Config, Result, new_id, now_ms};
use crate::domain::catalog::Work;
use crate::domain::graph::Key;
use crate::domain::protocol::{Event, Failure};
use crate::domain::providers::{PROVIDERS, Provider};
use crate::domain::run::{Estimate, NodeError, Run, RunStatus, Runs};
use cache::{Cache, Take};
use plan::{Subject, is_stored};
use store::{Job, Stored};

const MAX_ERRORS: usize = 200;
const LISTED_RUNS: usize = 50;
const PARALLEL_CALLS: usize = 4;
const PROGRESS_PAUSE: Duration = Duration::from_millis(150);
/// An estimate is not exact, so an approval covers a little more.
const APPROVAL_MARGIN: f64 = 1.25;

pub(super) struct Runner {
    cache: Cache,
    active: Mutex<HashMap<String, Arc<Active>>>,
    provider_turns: HashMap<&'static str, Semaphore>,
    sweeping: RwLock<()>,
}

/// A run that this process is carrying out.
#[derive(Default)]
struct Active {
    workflow_id: String,
    stop: CancellationToken,
    finished: CancellationToken,
    progress: Mutex<Progress>,
    changed: Notify,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// Done and in all.
    pub nodes: (usize, usize),
    /// The same, for the calls of each node at work.
    pub calls: HashMap<Key, (u32, u32)>,
}

pub struct Start {
    pub scope: Scope,
    pub allowance: Allowance,
    pub wait: bool,
    /// The assistant names its runs, so that a hop taken again finds the one it started.
    pub assistants_id: Option<String>,
}

impl Active {
    fn note(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.progress.lock());
        self.changed.notify_one();
    }

    /// Never returns.
    async fn relay_to(&self, room: &Room) {
        loop {
            self.changed.notified().await;
            room.announce(|| Event::Runs);
            tokio::time::sleep(PROGRESS_PAUSE).await;
        }
    }
}

impl Runner {
    pub fn new(db: Db, config: &Config) -> anyhow::Result<Self> {
        let parallel = config
            .variable("HOPWIRE_PARALLEL_CALLS")
            .map(|calls| calls.parse().ok().filter(|calls| (1..=1_000).contains(calls)));
        let parallel = parallel
            .unwrap_or(Some(PARALLEL_CALLS))
            .ok_or_else(|| anyhow::anyhow!("HOPWIRE_PARALLEL_CALLS must be a number from 1 to 1000."))?;
        let provider_turns = PROVIDERS.iter().map(|provider| (provider.id, Semaphore::new(parallel))).collect();
        Ok(Self { cache: Cache::new(db), active: Mutex::default(), provider_turns, sweeping: RwLock::new(()) })
    }

    async fn turn_at(&self, provider: &Provider) -> Option<SemaphorePermit<'_>> {
        self.provider_turns.get(provider.id)?.acquire().await.ok()
    }

    fn find(&self, id: &str) -> Option<Arc<Active>> {
        self.active.lock().get(id).cloned()
    }

    fn progress_in(&self, workflow: &str) -> HashMap<Key, (u32, u32)> {
        let active = self.active.lock();
        active
            .values()
            .filter(|run| run.workflow_id == workflow)
            .flat_map(|run| run.progress.lock().calls.clone())
            .collect()
    }
}

/// The right to change a run. Whoever else wants it waits for `finished`.
struct Charge {
    app: Arc<App>,
    id: String,
    active: Arc<Active>,
}

impl Charge {
    /// Or else the run's present holder.
    fn take(app: &Arc<App>, id: &str, workflow_id: &str) -> Result<Self, Arc<Active>> {
        let mut all = app.runs.active.lock();
        if let Some(holder) = all.get(id) {
            return Err(holder.clone());
        }
        let active = Arc::new(Active { workflow_id: workflow_id.to_owned(), ..Active::default() });
        all.insert(id.to_owned(), active.clone());
        Ok(Self { app: app.clone(), id: id.to_owned(), active })
    }

    /// Takes charge of a stored run once no one else has it, stopping them if told to.
    async fn of(app: &Arc<App>, caller: &Caller, id: &str, stopping: bool) -> Result<(Self, Arc<Room>, Stored)> {
        let room = app.rooms.open(caller, &store::find(app, caller, id).await?.workflow_id).await?;
        loop {
            match Self::take(app, id, &room.id) {
                Ok(charge) => return Ok((charge, room, store::find(app, caller, id).await?)),
                Err(holder) if stopping => {
                    holder.stop.cancel();
                    holder.finished.cancelled().await;
                }
                Err(holder) => holder.finished.cancelled().await,
            }
        }
    }

    /// A run that cannot be carried out or recorded ends as failed.
    async fn carry_out(self, room: &Room, subject: &Subject<'_>, mut stored: Stored) -> Result<Run> {
        let execution =
            std::panic::AssertUnwindSafe(execute::execute(subject, &self.active, &mut stored)).catch_unwind();
        let outcome = tokio::select! {
            biased;
            outcome = execution => outcome.unwrap_or_else(|_| Err(Failure::internal("A run panicked"))),
            () = self.active.relay_to(room) => Ok(()),
        };
        if let Err(Failure { message, .. }) = outcome {
            stored.run.status = RunStatus::Failed;
            stored.run.errors =
                vec![NodeError { node: String::new(), title: "The run".to_owned(), item: None, message }];
            self.app.db.write([stored.save()?]).await?;
        }
        drop(self);
        room.announce(|| Event::Runs);
        Ok(stored.into_run())
    }

    /// Records the run as running, and carries it out on a task of its own.
    async fn launch(self, room: Arc<Room>, mut stored: Stored, wait: bool) -> Result<Run> {
        let (app, run) = (self.app.clone(), &mut stored.run);
        (run.status, run.approval, run.reviews) = (RunStatus::Running, None, Vec::new());
        app.db.write([stored.save()?]).await?;
        let begun = stored.run.clone();
        let task = tokio::spawn(async move {
            self.carry_out(&room, &Subject::open(&app, &room, Some(stored.job.revision)).await?, stored).await
        });
        if wait { task.await? } else { Ok(begun) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.app.runs.active.lock().remove(&self.id);
        self.active.finished.cancel();
    }
}

/// What a person's run may spend unasked. Scripts are not asked about calls of unknown price.
pub fn allowance(app: &App, usd: Option<f64>, unknown_calls: Option<u32>) -> Allowance {
    Allowance {
        usd: usd.unwrap_or(app.settings.budget().threshold_usd),
        unknown_calls: unknown_calls.unwrap_or(u32::MAX),
    }
}

pub async fn start(app: &Arc<App>, caller: &Caller, workflow: &str, start: Start) -> Result<Run> {
    let room = app.rooms.open(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let job =
        Job { revision: subject.revision, reach: start.scope.resolve(&subject.graph)?, allowance: start.allowance };
    let by_assistant = start.assistants_id.is_some();
    let run =
        Run { id: start.assistants_id.unwrap_or_else(new_id), started_at: now_ms(), by_assistant, ..Run::default() };
    let charge = Charge::take(app, &run.id, workflow).map_err(|_| Failure::conflict("That run has begun already."))?;
    let mut stored = Stored { owner: caller.clone(), workflow_id: room.id.clone(), job, run, results: Vec::new() };
    let has = |wanted: fn(Work) -> bool| subject.graph.nodes().any(|node| wanted(node.spec().work));
    if !has(is_stored) {
        // It is over at once, so one commit records it.
        return charge.carry_out(&room, &subject, stored).await;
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
    charge.launch(room.clone(), stored, start.wait).await
}

/// With `wait`, answers once the run has ended or paused.
pub async fn get(app: &App, caller: &Caller, id: &str, wait: bool) -> Result<Run> {
    loop {
        let (active, stored) = (app.runs.find(id), store::find(app, caller, id).await?);
        match active.or_else(|| app.runs.find(id)).filter(|_| wait) {
            Some(active) => active.finished.cancelled().await,
            None => return Ok(stored.into_run()),
        }
    }
}

pub fn progress(app: &App, id: &str) -> Option<Progress> {
    app.runs.find(id).map(|active| active.progress.lock().clone())
}

pub async fn list(app: &App, caller: &Caller, workflow: &str) -> Result<Runs> {
    let room = app.rooms.open(caller, workflow).await?;
    Ok(Runs { runs: store::newest(app, &room.id, LISTED_RUNS).await? })
}

pub async fn stop(app: &Arc<App>, caller: &Caller, id: &str) -> Result<Run> {
    let (_charge, room, mut stored) = Charge::of(app, caller, id, true).await?;
    if !stored.run.status.is_over() {
        (stored.run.status, stored.run.approval, stored.run.reviews) = (RunStatus::Stopped, None, Vec::new());
        app.db.write([stored.save()?]).await?;
        room.announce(|| Event::Runs);
    }
    Ok(stored.into_run())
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
    let asked =
        store::find(app, caller, id).await?.run.approval.filter(|asked| shown.is_none_or(|shown| shown == *asked));
    let Some(estimate) = asked else { return get(app, caller, id, wait).await };
    let (charge, room, mut stored) = Charge::of(app, caller, id, false).await?;
    // A second click must not approve what the run has come to ask since.
    if stored.run.approval != asked {
        return Ok(stored.into_run());
    }
    let allowance = &mut stored.job.allowance;
    (allowance.usd, allowance.unknown_calls) =
        (estimate.usd * APPROVAL_MARGIN, allowance.unknown_calls.max(estimate.unknown_calls));
    charge.launch(room, stored, wait).await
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
    let (charge, room, mut stored) = Charge::of(app, caller, id, false).await?;
    // The assistant's turn ended at the pause, so from here on the run asks in the editor.
    stored.run.by_assistant = false;
    let waiting =
        stored.run.reviews.iter().find(|review| review.node == node && stored.run.status == RunStatus::Paused);
    let review = waiting.ok_or_else(|| Failure::conflict("The run is not waiting on that review."))?;
    let subject = Subject::open(app, &room, Some(stored.job.revision)).await?;
    let node = subject.graph.find(node).ok_or_else(|| Failure::not_found("node"))?.key;
    let approved: std::collections::HashSet<&String> = approved.iter().collect();
    if approved.iter().any(|key| review.items.iter().all(|candidate| candidate.key != **key)) {
        return Err(Failure::bad_request("approved must hold keys of the review's items."));
    }
    let decisions = review.items.iter().map(async |candidate| {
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
    });
    futures::future::try_join_all(decisions).await?;
    charge.launch(room.clone(), stored, wait).await
}

/// Takes up the runs that the last server left going, and starts the daily sweep.
pub async fn resume(app: &Arc<App>) -> Result<()> {
    for (id, owner) in store::all_open(app).await?.into_iter().filter(|(_, owner)| *owner != Caller::command_line().0) {
        let (charge, room, stored) = Charge::of(app, &Caller(owner), &id, false).await?;
        if stored.run.status == RunStatus::Running {
            charge.launch(room, stored, false).await?;
        }
    }
    tokio::spawn(sweep::daily(app.clone()));
    Ok(())
}
