//! What this process remembers of the runs that are going.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;

use super::cache::Cache;
use crate::domain::graph::Key;
use crate::domain::protocol::Event;
use crate::domain::providers::{PROVIDERS, Provider};
use crate::domain::run::{Run, RunStatus};
use crate::server::cluster::{Cluster, Notice};
use crate::server::db::Db;
use crate::server::rooms::Room;
use crate::server::{App, Config};

const PROGRESS_PAUSE: Duration = Duration::from_millis(150);
const PARALLEL_CALLS: usize = 4;

pub(super) type Calls = HashMap<Key, (u32, u32)>;

pub(in crate::server) struct Runner {
    pub(super) cache: Cache,
    pub(super) active: Mutex<HashMap<String, Arc<Active>>>,
    /// The progress of other servers' runs.
    pub(super) elsewhere: Mutex<HashMap<String, Calls>>,
    provider_turns: HashMap<&'static str, Semaphore>,
}

/// A run that this process is carrying out.
#[derive(Default)]
pub(super) struct Active {
    pub(super) workflow_id: String,
    pub(super) stop: CancellationToken,
    pub(super) finished: CancellationToken,
    pub(super) progress: Mutex<Progress>,
    pub(super) changed: Notify,
}

#[derive(Clone, Default)]
pub struct Progress {
    /// Done and in all.
    pub nodes: (usize, usize),
    /// The same, for the calls of each node at work.
    pub calls: Calls,
}

impl Active {
    pub(super) fn note(&self, change: impl FnOnce(&mut Progress)) {
        change(&mut self.progress.lock());
        self.changed.notify_one();
    }

    /// Never returns.
    pub(super) async fn relay_to(&self, app: &App, room: &Room, run: &str) {
        loop {
            self.changed.notified().await;
            app.cluster.tell(|| Notice::Progress { run: run.to_owned(), calls: self.progress.lock().calls.clone() });
            room.announce(|| Event::Runs);
            tokio::time::sleep(PROGRESS_PAUSE).await;
        }
    }
}

impl Runner {
    pub fn new(db: Db, cluster: Cluster, config: &Config) -> anyhow::Result<Self> {
        let parallel = config
            .variable("HOPWIRE_PARALLEL_CALLS")
            .map(|calls| calls.parse().ok().filter(|calls| (1..=1_000).contains(calls)));
        let parallel = parallel
            .unwrap_or(Some(PARALLEL_CALLS))
            .ok_or_else(|| anyhow::anyhow!("HOPWIRE_PARALLEL_CALLS must be a number from 1 to 1000."))?;
        let provider_turns = PROVIDERS.iter().map(|provider| (provider.id, Semaphore::new(parallel))).collect();
        Ok(Self {
            cache: Cache::new(db, cluster),
            elsewhere: Mutex::default(),
            active: Mutex::default(),
            provider_turns,
        })
    }

    pub(super) async fn turn_at(&self, provider: &Provider) -> Option<SemaphorePermit<'_>> {
        self.provider_turns.get(provider.id)?.acquire().await.ok()
    }

    pub(super) fn find(&self, id: &str) -> Option<Arc<Active>> {
        self.active.lock().get(id).cloned()
    }

    pub fn active_count(&self) -> usize {
        self.active.lock().len()
    }

    pub fn stop_here(&self, id: &str) {
        self.find(id).inspect(|active| active.stop.cancel());
    }

    pub fn note_progress_elsewhere(&self, run: String, calls: Calls) {
        let mut all = self.elsewhere.lock();
        if calls.is_empty() {
            all.remove(&run)
        } else {
            all.insert(run, calls)
        };
    }

    pub(super) fn progress_elsewhere(&self, run: &Run) -> Calls {
        self.elsewhere.lock().get(&run.id).filter(|_| run.status == RunStatus::Running).cloned().unwrap_or_default()
    }

    pub(super) fn progress_in(&self, workflow: &str) -> Calls {
        let active = self.active.lock();
        active
            .values()
            .filter(|run| run.workflow_id == workflow)
            .flat_map(|run| run.progress.lock().calls.clone())
            .collect()
    }
}
