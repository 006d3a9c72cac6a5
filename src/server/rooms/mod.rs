//! A room is an open workflow: its graph in memory, the lock that orders its log, and its
//! listeners. It is only a cache; everything in it can be read back from the database.

mod log;
mod seat;

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use tokio::sync::{Mutex, MutexGuard, OnceCell, broadcast};

pub use log::Draft;
pub use seat::{Seat, shared_role};

use super::cluster::{Claim, Cluster, Notice};
use super::db::{Db, sql};
use super::runs::notes::Notes;
use super::turns::Flight;
use super::{Caller, Result};
use crate::domain::graph::Graph;
use crate::domain::history::Batch;
use crate::domain::protocol::{Event, Failure};
use crate::domain::team::Role;

const IDLE_SWEEP: Duration = Duration::from_secs(20);
/// A listener that falls this far behind is dropped, and resumes from the log.
const EVENT_BACKLOG: usize = 128;

pub struct Rooms {
    db: Db,
    cluster: Cluster,
    open: parking_lot::Mutex<HashMap<String, Arc<Room>>>,
}

pub struct Room {
    pub id: String,
    pub notes: OnceCell<Arc<Notes>>,
    owner: String,
    db: Db,
    cluster: Cluster,
    state: Mutex<State>,
    events: broadcast::Sender<Addressed>,
    used: AtomicBool,
}

pub struct State {
    pub name: String,
    pub deleted: bool,
    pub graph: Graph,
    pub revision: u64,
    flights: Vec<Arc<Flight>>,
    snapshot_bytes: usize,
    log_bytes_since_snapshot: usize,
    /// A write failed, and may or may not have been committed.
    doubtful: bool,
}

/// The state, up to date, which no other task or server can change meanwhile.
pub struct Locked<'a> {
    _claim: Claim,
    state: MutexGuard<'a, State>,
}

impl Deref for Locked<'_> {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Locked<'_> {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

/// An event for one person or for all. With no text, their sockets are to close.
#[derive(Clone)]
pub struct Addressed {
    pub to: Option<Arc<str>>,
    pub text: Option<Utf8Bytes>,
}

impl Rooms {
    pub fn new(db: Db, cluster: Cluster) -> Arc<Self> {
        let rooms = Arc::new(Self { db, cluster, open: parking_lot::Mutex::default() });
        let watched = Arc::downgrade(&rooms);
        tokio::spawn(async move {
            while let Some(rooms) = watched.upgrade() {
                rooms
                    .open
                    .lock()
                    .retain(|_, room| room.used.swap(false, Ordering::Relaxed) || Arc::strong_count(room) > 1);
                drop(rooms);
                tokio::time::sleep(IDLE_SWEEP).await;
            }
        });
        rooms
    }

    /// To change or run it.
    pub async fn open(&self, caller: &Caller, id: &str) -> Result<Seat> {
        self.open_as(caller, id, Role::Editor).await
    }

    /// To look at it.
    pub async fn view(&self, caller: &Caller, id: &str) -> Result<Seat> {
        self.open_as(caller, id, Role::Viewer).await
    }

    /// A stranger is not told that the workflow exists.
    pub async fn open_as(&self, caller: &Caller, id: &str, needed: Role) -> Result<Seat> {
        let room = self.open_for_server(id).await?;
        let role = if room.owner == caller.id { Role::Owner } else { seat::role(&self.db, id, caller).await? };
        match needed {
            _ if role >= needed => Ok(Seat { room, caller: caller.clone(), role }),
            Role::Owner => Err(Failure::new(403, "Only the workflow's owner may do this.")),
            _ => Err(Failure::new(403, crate::domain::team::VIEW_ONLY)),
        }
    }

    pub fn if_open(&self, id: &str) -> Option<Arc<Room>> {
        self.open.lock().get(id).cloned()
    }

    pub fn dismiss_everyone(&self) {
        self.open.lock().values().for_each(|room| room.send_here(None, None));
    }

    /// Checks no one's right to it.
    pub async fn open_for_server(&self, id: &str) -> Result<Arc<Room>> {
        let room = match self.if_open(id) {
            Some(room) => room,
            None => {
                let loaded = Arc::new(self.load(id).await?);
                self.open.lock().entry(id.to_owned()).or_insert(loaded).clone()
            }
        };
        room.used.store(true, Ordering::Relaxed);
        Ok(room)
    }

    /// As it was last committed, read without waiting for the room.
    pub async fn stored_graph(&self, id: &str) -> Result<Graph> {
        let room = self.load(id).await?;
        let mut state = room.state.lock().await;
        room.catch_up(&mut state).await?;
        Ok(std::mem::take(&mut state.graph))
    }

    pub fn close(&self, id: &str) {
        self.open.lock().remove(id);
    }

    async fn load(&self, id: &str) -> Result<Room> {
        let found = sql!(
            "SELECT owner, name, deleted, revision, graph FROM workflows
             JOIN snapshots ON workflow_id = id WHERE id = $1",
            id.replace('\0', " "),
        );
        let (owner, name, deleted, revision, graph): (String, String, i64, i64, String) =
            self.db.row(found).await?.ok_or_else(|| Failure::not_found("workflow"))?;
        let state = State {
            name,
            deleted: deleted != 0,
            graph: serde_json::from_str(&graph)?,
            revision: revision as u64,
            flights: Vec::new(),
            snapshot_bytes: graph.len(),
            log_bytes_since_snapshot: 0,
            doubtful: true,
        };
        let (db, events) = (self.db.clone(), broadcast::Sender::new(EVENT_BACKLOG));
        Ok(Room {
            id: id.to_owned(),
            notes: OnceCell::new(),
            owner,
            db,
            cluster: self.cluster.clone(),
            state: Mutex::new(state),
            events,
            used: AtomicBool::new(true),
        })
    }
}

impl State {
    fn accept(&mut self, batch: &Batch, bytes: usize) {
        self.graph.replay(&batch.changes);
        self.revision = batch.revision;
        self.log_bytes_since_snapshot += bytes;
    }

    /// The turn's hop, if this server is carrying one out.
    pub fn flight(&self, turn: &str) -> Option<&Arc<Flight>> {
        self.flights.iter().find(|flight| flight.turn == turn && !flight.is_over())
    }

    pub fn set_flight(&mut self, turn: &str, flight: Option<Arc<Flight>>) {
        self.flights.retain(|other| other.turn != turn && !other.is_over());
        self.flights.extend(flight);
    }
}

impl Room {
    /// See `Terms::owner`.
    pub fn cache_owner(&self) -> Option<String> {
        Some(self.owner.clone()).filter(|owner| ![Caller::local().id, Caller::command_line().id].contains(owner))
    }

    /// Refuses a workflow that is in the trash.
    pub async fn lock(&self) -> Result<Locked<'_>> {
        let state = self.lock_even_if_deleted().await?;
        if state.deleted {
            return Err(Failure::new(Failure::DELETED, "This workflow was deleted. Restore it to go on."));
        }
        Ok(state)
    }

    pub async fn lock_even_if_deleted(&self) -> Result<Locked<'_>> {
        let mut state = self.state.lock().await;
        let claim = self.cluster.claim(&format!("room {}", self.id)).await?;
        if state.doubtful || self.cluster.is_shared() {
            self.catch_up(&mut state).await?;
        }
        Ok(Locked { _claim: claim, state })
    }

    /// Passes on to its listeners what a server that died had committed and not told.
    pub async fn refresh(&self) -> Result<()> {
        let mut state = self.state.lock().await;
        if state.doubtful || self.cluster.is_shared() { self.catch_up(&mut state).await } else { Ok(()) }
    }

    async fn catch_up(&self, state: &mut State) -> Result<()> {
        let found = self.db.row(sql!("SELECT name, deleted FROM workflows WHERE id = $1", &self.id)).await?;
        let (name, deleted): (String, i64) = found.ok_or_else(|| Failure::not_found("workflow"))?;
        (state.name, state.deleted) = (name, deleted != 0);
        for (batch, bytes) in self.read(self.log_after(state.revision)).await? {
            state.accept(&batch, bytes);
            if self.events.receiver_count() > 0 {
                self.send_here(None, Some(serde_json::to_string(&Event::Batch(batch))?.into()));
            }
        }
        state.doubtful = false;
        Ok(())
    }

    /// On this server or another.
    pub async fn is_flying(&self, state: &State, turn: &str) -> Result<bool> {
        Ok(state.flight(turn).is_some() || self.cluster.try_claim(&Flight::claim_name(turn)).await?.is_none())
    }

    pub fn listen(&self) -> broadcast::Receiver<Addressed> {
        self.events.subscribe()
    }

    pub fn has_listeners(&self) -> bool {
        self.events.receiver_count() > 0 || self.cluster.is_shared()
    }

    pub fn announce(&self, event: impl FnOnce() -> Event) {
        self.send(None, event);
    }

    /// The event is made only if someone may be listening.
    pub fn send(&self, to: Option<&str>, event: impl FnOnce() -> Event) {
        if self.has_listeners()
            && let Ok(text) = serde_json::to_string(&event())
        {
            self.send_everywhere(to, Some(text));
        }
    }

    /// Has a person's tabs connect again, with whatever right they now have.
    pub fn dismiss(&self, person: &str) {
        self.send_everywhere(Some(person), None);
    }

    fn send_everywhere(&self, to: Option<&str>, text: Option<String>) {
        self.cluster.tell(|| Notice::Event {
            workflow: self.id.clone(),
            to: to.map(str::to_owned),
            text: text.clone(),
        });
        self.send_here(to.map(str::to_owned), text.map(Into::into));
    }

    pub fn send_here(&self, to: Option<String>, text: Option<Utf8Bytes>) {
        let _ = self.events.send(Addressed { to: to.map(Into::into), text });
    }
}
