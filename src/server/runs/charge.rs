//! Which task, on which server, may change a run; and handing a run to whoever carries it out.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;

use super::plan::Subject;
use super::store::{self, Stored};
use super::{Active, execute, sweep};
use crate::domain::protocol::{Event, Failure};
use crate::domain::run::{NodeError, Run, RunStatus};
use crate::server::cluster::{Claim, Notice};
use crate::server::rooms::Room;
use crate::server::{App, Caller, Result};

/// A run whose holder keeps it for longer than this is being carried out, not handed over.
const HANDOVER: Duration = Duration::from_secs(2);
const ORPHAN_SEARCH_PAUSE: Duration = Duration::from_secs(5);

/// The right to change a run. Whoever else wants it waits for `finished`.
pub(super) struct Charge {
    app: Arc<App>,
    id: String,
    active: Arc<Active>,
    claim: Option<Claim>,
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
        app.runs.elsewhere.lock().remove(id);
        Ok(Self { app: app.clone(), id: id.to_owned(), active, claim: None })
    }

    /// Of a run that is not stored yet.
    pub async fn of_new(app: &Arc<App>, id: &str, workflow_id: &str) -> Result<Self> {
        let begun = || Failure::conflict("That run has begun already.");
        let mut charge = Self::take(app, id, workflow_id).map_err(|_| begun())?;
        charge.claim = Some(app.cluster.try_claim(&claim_name(id)).await?.ok_or_else(begun)?);
        Ok(charge)
    }

    /// Takes charge of a stored run once no one else has it, stopping them if told to.
    pub async fn of(app: &Arc<App>, id: &str, stopping: bool) -> Result<(Self, Arc<Room>, Stored)> {
        let room = app.rooms.open_for_server(&store::find_any(app, id).await?.workflow_id).await?;
        loop {
            match Self::take(app, id, &room.id) {
                Ok(mut charge) => {
                    charge.claim = app.cluster.try_claim(&claim_name(id)).await?;
                    if charge.claim.is_some() {
                        return Ok((charge, room, store::find_any(app, id).await?));
                    }
                    drop(charge);
                    if stopping {
                        app.cluster.tell(|| Notice::StopRun(id.to_owned()));
                    }
                    app.cluster.pause().await;
                }
                Err(holder) if stopping => {
                    holder.stop.cancel();
                    holder.finished.cancelled().await;
                }
                Err(holder) => holder.finished.cancelled().await,
            }
        }
    }

    /// A run that cannot be carried out or recorded ends as failed.
    pub async fn carry_out(self, room: &Room, subject: &Subject<'_>, mut stored: Stored) -> Result<Run> {
        let execution =
            std::panic::AssertUnwindSafe(execute::execute(subject, &self.active, &mut stored)).catch_unwind();
        let outcome = tokio::select! {
            biased;
            outcome = execution => outcome.unwrap_or_else(|_| Err(Failure::internal("A run panicked"))),
            () = self.active.relay_to(&self.app, room, &self.id) => Ok(()),
        };
        if let Err(Failure { message, .. }) = outcome {
            // What it noted on the way was to be stored at its end.
            subject.notes.doubt();
            self.app.runs.cache.forget_all();
            stored.run.status = RunStatus::Failed;
            stored.run.errors =
                vec![NodeError { node: String::new(), title: "The run".to_owned(), item: None, message }];
            self.app.db.write([stored.save()?]).await?;
        }
        self.app.cluster.tell(|| Notice::Progress { run: self.id.clone(), calls: Default::default() });
        drop(self);
        room.announce(|| Event::Runs);
        Ok(stored.into_run())
    }

    async fn go_on(self, room: &Room, stored: Stored) -> Result<Run> {
        let app = self.app.clone();
        self.carry_out(room, &Subject::open(&app, room, Some(stored.job.revision)).await?, stored).await
    }

    /// Records the run as running, and has the queue or a task of its own carry it out.
    pub async fn launch(self, room: Arc<Room>, mut stored: Stored, wait: bool) -> Result<Run> {
        let (app, run) = (self.app.clone(), &mut stored.run);
        (run.status, run.approval, run.reviews) = (RunStatus::Running, None, Vec::new());
        app.db.write([stored.save()?]).await?;
        let begun = stored.run.clone();
        if let Some(queue) = app.queue.as_ref().filter(|_| stored.owner != Caller::command_line().id) {
            drop(self);
            queue.push(&begun.id).await?;
            return if wait { super::awaited(&app, &begun.id).await } else { Ok(begun) };
        }
        let task = tokio::spawn(async move { self.go_on(&room, stored).await });
        if wait { task.await? } else { Ok(begun) }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.app.runs.active.lock().remove(&self.id);
        self.active.finished.cancel();
    }
}

fn claim_name(run: &str) -> String {
    format!("run {run}")
}

/// Carries out a run from the queue, unless it has ended or someone else is at it.
pub async fn take_up(app: &Arc<App>, id: &str) -> Result<()> {
    match tokio::time::timeout(HANDOVER, Charge::of(app, id, false)).await {
        Ok(Ok((charge, room, stored))) if stored.run.status == RunStatus::Running => {
            charge.go_on(&room, stored).await.map(drop)
        }
        Ok(Err(failure)) if failure.code != 404 => Err(failure),
        _ => Ok(()),
    }
}

/// Takes up the runs that a dead server or a storage fault left going, and starts the daily sweep.
pub async fn resume(app: &Arc<App>) {
    adopt_orphans(app).await;
    let searching = app.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(ORPHAN_SEARCH_PAUSE).await;
            adopt_orphans(&searching).await;
        }
    });
    tokio::spawn(sweep::daily(app.clone()));
}

/// The queue notices dead workers itself, but not a server that died between storing a run and queueing it.
async fn adopt_orphans(app: &Arc<App>) {
    for Run { id, .. } in store::all_running(app).await.unwrap_or_default() {
        if app.runs.find(&id).is_some()
            || !app.cluster.try_claim(&claim_name(&id)).await.is_ok_and(|free| free.is_some())
        {
            continue;
        }
        let shared = app.clone();
        match &app.queue {
            Some(queue) => drop(queue.push(&id).await),
            None => drop(tokio::spawn(async move { take_up(&shared, &id).await })),
        }
    }
    if let Some(queue) = &app.queue {
        let _ = queue.forget_finished().await;
    }
}
