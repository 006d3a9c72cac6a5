//! A room is an open workflow: its graph in memory, the lock that orders its log, and its
//! listeners. It is only a cache; everything in it can be read back from the database.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::extract::ws::Utf8Bytes;
use tokio::sync::{Mutex, MutexGuard, OnceCell, broadcast};

use super::db::{Db, Statement, sql};
use super::runs::notes::Notes;
use super::turns::Flight;
use super::{Caller, Result, now_ms};
use crate::domain::graph::{Change, Graph};
use crate::domain::history::{Batch, Origin};
use crate::domain::protocol::{Event, Failure};

const IDLE_SWEEP: Duration = Duration::from_secs(20);
/// A listener that falls this far behind is dropped, and resumes from the log.
const EVENT_BACKLOG: usize = 128;
const MIN_LOG_BYTES_PER_SNAPSHOT: usize = 64 << 10;

pub struct Rooms {
    db: Db,
    open: parking_lot::Mutex<HashMap<String, Arc<Room>>>,
}

pub struct Room {
    pub id: String,
    pub notes: OnceCell<Notes>,
    owner: String,
    db: Db,
    state: Mutex<State>,
    events: broadcast::Sender<Utf8Bytes>,
    used: AtomicBool,
}

pub struct State {
    pub name: String,
    pub thread_id: String,
    pub deleted: bool,
    pub graph: Graph,
    pub revision: u64,
    flight: Option<Arc<Flight>>,
    snapshot_bytes: usize,
    log_bytes_since_snapshot: usize,
    /// A write failed, and may or may not have been committed.
    doubtful: bool,
}

/// A batch before it has its place in the log.
pub struct Draft {
    pub request_id: Option<String>,
    pub step: String,
    pub origin: Origin,
    pub changes: Vec<Change>,
    /// What a repeat of the request is told.
    pub reply: Option<String>,
}

impl Rooms {
    pub fn new(db: Db) -> Arc<Self> {
        let rooms = Arc::new(Self { db, open: parking_lot::Mutex::default() });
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

    pub async fn open(&self, caller: &Caller, id: &str) -> Result<Arc<Room>> {
        let cached = self.open.lock().get(id).cloned();
        let room = match cached {
            Some(room) => room,
            None => {
                let loaded = Arc::new(self.load(id).await?);
                self.open.lock().entry(id.to_owned()).or_insert(loaded).clone()
            }
        };
        room.used.store(true, Ordering::Relaxed);
        if room.owner == caller.0 { Ok(room) } else { Err(Failure::not_found("workflow")) }
    }

    /// As it was last committed, read without waiting for the room.
    pub async fn stored_graph(&self, id: &str) -> Result<Graph> {
        Ok(std::mem::take(&mut self.load(id).await?.lock_even_if_deleted().await?.graph))
    }

    pub fn close(&self, id: &str) {
        self.open.lock().remove(id);
    }

    async fn load(&self, id: &str) -> Result<Room> {
        let found = sql!(
            "SELECT owner, name, thread_id, deleted, revision, graph FROM workflows
             JOIN snapshots ON workflow_id = id WHERE id = $1",
            id.replace('\0', " "),
        );
        let (owner, name, thread_id, deleted, revision, graph): (String, String, String, i64, i64, String) =
            self.db.row(found).await?.ok_or_else(|| Failure::not_found("workflow"))?;
        let state = State {
            name,
            thread_id,
            deleted: deleted != 0,
            graph: serde_json::from_str(&graph)?,
            revision: revision as u64,
            flight: None,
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
            state: Mutex::new(state),
            events,
            used: AtomicBool::new(true),
        })
    }
}

impl State {
    /// The hop that is under way.
    pub fn flight(&self) -> Option<&Arc<Flight>> {
        self.flight.as_ref().filter(|flight| !flight.is_over())
    }

    pub fn set_flight(&mut self, flight: Option<Arc<Flight>>) {
        self.flight = flight;
    }
}

impl Room {
    /// Refuses a workflow that is in the trash.
    pub async fn lock(&self) -> Result<MutexGuard<'_, State>> {
        let state = self.lock_even_if_deleted().await?;
        if state.deleted {
            return Err(Failure::new(Failure::DELETED, "This workflow was deleted. Restore it to go on."));
        }
        Ok(state)
    }

    pub async fn lock_even_if_deleted(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock().await;
        if state.doubtful {
            for (batch, bytes) in self.read(self.log_after(state.revision)).await? {
                self.accept(&mut state, batch, bytes);
            }
            state.doubtful = false;
        }
        Ok(state)
    }

    pub fn listen(&self) -> broadcast::Receiver<Utf8Bytes> {
        self.events.subscribe()
    }

    pub fn has_listeners(&self) -> bool {
        self.events.receiver_count() > 0
    }

    /// The event is made only if someone listens.
    pub fn announce(&self, event: impl FnOnce() -> Event) {
        if self.has_listeners()
            && let Ok(text) = serde_json::to_string(&event())
        {
            let _ = self.events.send(text.into());
        }
    }

    fn log_after(&self, revision: u64) -> Statement {
        sql!("SELECT batch FROM batches WHERE workflow_id = $1 AND revision > $2 ORDER BY revision", &self.id, revision)
    }

    async fn read(&self, statement: Statement) -> Result<Vec<(Batch, usize)>> {
        let rows: Vec<(String,)> = self.db.rows(statement).await?;
        rows.iter().map(|(text,)| Ok((serde_json::from_str(text)?, text.len()))).collect()
    }

    pub async fn batches_after(&self, state: &State, revision: u64) -> Result<Vec<Batch>> {
        if revision >= state.revision {
            return Ok(Vec::new());
        }
        Ok(self.read(self.log_after(revision)).await?.into_iter().map(|(batch, _)| batch).collect())
    }

    /// At `revision`, or as it is now; and which revision that is.
    pub async fn graph_at(&self, state: MutexGuard<'_, State>, revision: Option<u64>) -> Result<(Graph, u64)> {
        let (mut graph, present) = (state.graph.clone(), state.revision);
        drop(state);
        let revision = Some(revision.unwrap_or(present))
            .filter(|revision| *revision <= present)
            .ok_or_else(|| Failure::not_found("revision"))?;
        if revision < present {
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

    pub async fn batches_of(&self, step: &str) -> Result<Vec<Batch>> {
        let found =
            sql!("SELECT batch FROM batches WHERE workflow_id = $1 AND step = $2 ORDER BY revision", &self.id, step);
        Ok(self.read(found).await?.into_iter().map(|(batch, _)| batch).collect())
    }

    /// Commits `draft`, whose changes the caller has just applied to the graph, together with
    /// `also`. The graph keeps the changes only if the commit succeeds.
    pub async fn commit(&self, state: &mut State, draft: Draft, mut also: Vec<Statement>) -> Result<()> {
        if draft.changes.is_empty() {
            let remember = "INSERT INTO idle_requests VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
            also.extend(draft.request_id.map(|request_id| sql!(remember, &self.id, request_id, draft.reply)));
            return Ok(self.db.write(also).await?);
        }
        let node_count = state.graph.len();
        state.graph.roll_back(&draft.changes);
        let Draft { request_id, step, origin, changes, reply } = draft;
        let batch = Batch { revision: state.revision + 1, request_id, step, origin, author: None, changes };
        let (text, now) = (serde_json::to_string(&batch)?, now_ms());
        let bytes = text.len();
        also.push(sql!(
            "INSERT INTO batches (workflow_id, revision, request_id, step, batch, reply, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &self.id,
            batch.revision,
            batch.request_id.clone(),
            &batch.step,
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
        self.accept(state, batch, bytes);
        Ok(())
    }

    fn accept(&self, state: &mut State, batch: Batch, bytes: usize) {
        state.graph.replay(&batch.changes);
        state.revision = batch.revision;
        state.log_bytes_since_snapshot += bytes;
        self.announce(|| Event::Batch(batch));
    }
}
