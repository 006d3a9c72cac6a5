//! The library as this process holds it, and changing it as one step that can be taken back.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, MutexGuard, watch};

use super::uses;
use crate::domain::components::{ComponentChange, Library, kinds};
use crate::domain::graph::Graph;
use crate::domain::history::Origin;
use crate::server::cluster::{Claim, Cluster, Notice};
use crate::server::db::{Argument, Db, Statement, sql};
use crate::server::rooms::Seat;
use crate::server::{App, Result};

pub struct Shelf {
    db: Db,
    cluster: Cluster,
    library: watch::Sender<Library>,
    /// Taken after a room's lock, never before one.
    saving: Mutex<()>,
}

/// A copy of the library that only its holder may change.
pub(in crate::server) struct Editing<'a> {
    shelf: &'a Shelf,
    pub library: Library,
    _alone: Option<(Claim, MutexGuard<'a, ()>)>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::server) struct Logged {
    pub origin: Origin,
    changes: Vec<ComponentChange>,
}

impl Shelf {
    pub(in crate::server) async fn load(db: Db, cluster: Cluster) -> Result<Self> {
        Ok(Self { library: watch::Sender::new(Self::read(&db).await?), saving: Mutex::new(()), db, cluster })
    }

    pub(in crate::server) async fn reload(&self) -> Result<()> {
        let _alone = self.saving.lock().await;
        self.library.send_replace(Self::read(&self.db).await?);
        Ok(())
    }

    /// `hopwire import` may have added one from another process.
    async fn is_behind(&self) -> Result<bool> {
        let (stored, library) = (self.db.rows::<(String,)>(sql!("SELECT id FROM components")).await?, self.library());
        Ok(stored.iter().any(|(id,)| library.get(id).is_none()))
    }

    pub(in crate::server) async fn catch_up(&self) -> Result<()> {
        if self.is_behind().await? { self.reload().await } else { Ok(()) }
    }

    /// Also makes its components known as kinds of node.
    async fn read(db: &Db) -> Result<Library> {
        let rows: Vec<(String, i64)> = db.rows(sql!("SELECT definition, revision FROM components")).await?;
        let stored =
            rows.into_iter().map(|(definition, revision)| Ok((serde_json::from_str(&definition)?, revision as u64)));
        let library = Library::default().with(stored.collect::<Result<Vec<_>>>()?.into_iter());
        kinds::install(library.interfaces());
        Ok(library)
    }

    pub(in crate::server) fn library(&self) -> Library {
        self.library.borrow().clone()
    }

    pub(in crate::server) fn changes(&self) -> watch::Receiver<Library> {
        self.library.subscribe()
    }

    /// Waits for others only if it `will_change` anything.
    pub(in crate::server) async fn edit(&self, will_change: bool) -> Result<Editing<'_>> {
        if !will_change {
            return Ok(Editing { shelf: self, library: self.library(), _alone: None });
        }
        let (here, claim) = (self.saving.lock().await, self.cluster.claim("components").await?);
        let library = if self.cluster.is_shared() || self.is_behind().await? {
            Self::read(&self.db).await?
        } else {
            self.library()
        };
        Ok(Editing { shelf: self, library, _alone: Some((claim, here)) })
    }
}

impl Editing<'_> {
    pub fn writes(&self) -> Result<Vec<Statement>> {
        let upsert = "INSERT INTO components (id, definition, revision) VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET definition = $2, revision = $3";
        let write = |ComponentChange { id, .. }: &ComponentChange| match self.library.get(id) {
            Some(entry) => Ok(sql!(upsert, id, Argument::json(entry.component())?, entry.revision)),
            None => Ok(sql!("DELETE FROM components WHERE id = $1", id)),
        };
        self.library.changes.iter().map(write).collect()
    }

    /// As part of a step of a workflow's log.
    pub fn writes_in(&self, room: &Seat, step: &str, origin: &Origin) -> Result<Vec<Statement>> {
        let mut writes = self.writes()?;
        if !writes.is_empty() {
            writes.push(sql!(
                "INSERT INTO component_changes SELECT $1, $2, count(*), $3 FROM component_changes WHERE workflow_id = $1 AND step = $2",
                &room.id, room.caller.own(step), Argument::json(&Logged { origin: origin.clone(), changes: self.library.changes.clone() })?
            ));
        }
        Ok(writes)
    }

    /// Call once the writes are committed.
    pub fn publish(mut self) {
        if !std::mem::take(&mut self.library.changes).is_empty() {
            kinds::install(self.library.interfaces());
            self.shelf.library.send_replace(self.library);
            self.shelf.cluster.tell(|| Notice::Components);
        }
    }

    /// `graph` is the room's, with the step's nodes already taken back. Returns what was kept.
    pub async fn revert(&mut self, app: &App, room: (&Seat, &Graph), logged: Vec<Logged>) -> Result<Vec<String>> {
        let (changes, mut places): (Vec<_>, _) =
            (logged.into_iter().flat_map(|logged| logged.changes).collect(), HashMap::new());
        for made in changes.iter().filter(|change| change.before.is_none()) {
            places.insert(made.id.clone(), uses(app, &room.0.caller, &made.id, Some(room)).await?);
        }
        Ok(self.library.revert(&changes, |id| places.get(id).cloned().flatten()))
    }
}

pub(in crate::server) async fn logged(app: &App, room: &Seat, step: &str) -> Result<Vec<Logged>> {
    app.db
        .records(sql!(
            "SELECT record FROM component_changes WHERE workflow_id = $1 AND step = $2 ORDER BY position",
            &room.id,
            room.caller.own(step)
        ))
        .await
}
