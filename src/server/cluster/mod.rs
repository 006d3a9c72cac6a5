//! What servers that share a PostgreSQL database tell each other, and what only one may do at a time.
//! With SQLite there is one server, and only `Exclusive` does anything.

mod exclusive;
mod link;
pub mod notices;
pub mod queue;

use std::collections::HashMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot};

use super::{Config, Result, new_id};
use crate::domain::assistant::Ending;
use crate::domain::graph::Key;
use crate::domain::protocol::Failure;
pub use exclusive::Exclusive;
use link::Request;

const LONGEST_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, Default)]
pub struct Cluster(Option<Link>);

#[derive(Clone)]
struct Link {
    /// This process's, to pass over its own notices.
    id: String,
    url: String,
    requests: mpsc::UnboundedSender<Request>,
}

#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// For the tabs of a workflow, or of one person in it. With no text they are to connect again.
    Event {
        workflow: String,
        to: Option<String>,
        text: Option<String>,
    },
    AbortHop {
        workflow: String,
        turn: String,
        ending: Ending,
    },
    StopRun(String),
    /// The calls done and in all, for each node at work.
    Progress {
        run: String,
        calls: HashMap<Key, (u32, u32)>,
    },
    Settings,
    Components,
}

/// Held until it is dropped, or until its server dies.
pub struct Claim(Option<(i64, mpsc::UnboundedSender<Request>)>);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.take().map(|(key, requests)| requests.send(Request::Release(key)));
    }
}

impl Cluster {
    /// `fingerprint` stands for the secret key, which all the servers must share.
    pub(super) async fn join(config: &Config, fingerprint: &str) -> anyhow::Result<Self> {
        let Some(url) = config.database_url() else { return Ok(Self(None)) };
        Ok(Self(Some(Link { id: new_id(), url: url.to_owned(), requests: link::open(url, fingerprint).await? })))
    }

    /// Other servers may change whatever this one remembers.
    pub fn is_shared(&self) -> bool {
        self.0.is_some()
    }

    pub async fn try_claim(&self, name: &str) -> Result<Option<Claim>> {
        let Some(Link { requests, .. }) = &self.0 else { return Ok(Some(Claim(None))) };
        let (key, (answer, answered)) = (
            i64::from_le_bytes(*blake3::hash(name.as_bytes()).as_bytes().first_chunk().unwrap_or(&[0; 8])),
            oneshot::channel(),
        );
        let _ = requests.send(Request::Claim { key, requests: requests.clone(), answer });
        Ok(answered.await.map_err(Failure::internal)??)
    }

    pub async fn claim(&self, name: &str) -> Result<Claim> {
        let mut pause = Duration::from_millis(1);
        loop {
            if let Some(claim) = self.try_claim(name).await? {
                return Ok(claim);
            }
            tokio::time::sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    pub async fn pause(&self) {
        tokio::time::sleep(LONGEST_PAUSE).await;
    }

    /// It reaches the others before any claim that this server gives up afterwards does.
    pub fn tell(&self, notice: impl FnOnce() -> Notice) {
        if let Some(Link { id, requests, .. }) = &self.0
            && let Ok(text) = serde_json::to_string(&(id, notice()))
        {
            let _ = requests.send(Request::Tell(text));
        }
    }
}
