//! The component library: saving, deleting, finding uses, and taking back a step's changes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, MutexGuard, watch};

use super::cluster::{Claim, Cluster, Notice};
use super::db::{Argument, Db, Statement, sql};
use super::rooms::Seat;
use super::{App, Caller, Result, markdown, pages};
use crate::domain::components::{
    Compiled, Component, ComponentChange, Components, Fault, Interface, Library, Preview, StoredComponent, kinds,
};
use crate::domain::graph::Graph;
use crate::domain::history::Origin;
use crate::domain::protocol::Failure;
use crate::domain::words::{clip, first_free, listing};

pub struct Shelf {
    db: Db,
    cluster: Cluster,
    library: watch::Sender<Library>,
    /// Taken after a room's lock, never before one.
    saving: Mutex<()>,
}

/// A copy of the library that only its holder may change.
pub(super) struct Editing<'a> {
    shelf: &'a Shelf,
    pub library: Library,
    _alone: Option<(Claim, MutexGuard<'a, ()>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Logged {
    pub origin: Origin,
    changes: Vec<ComponentChange>,
}

impl Shelf {
    pub(super) async fn load(db: Db, cluster: Cluster) -> Result<Self> {
        Ok(Self { library: watch::Sender::new(Self::read(&db).await?), saving: Mutex::new(()), db, cluster })
    }

    pub(super) async fn reload(&self) -> Result<()> {
        let _alone = self.saving.lock().await;
        self.library.send_replace(Self::read(&self.db).await?);
        Ok(())
    }

    /// `hopwire import` may have added one from another process.
    async fn is_behind(&self) -> Result<bool> {
        let (stored, library) = (self.db.rows::<(String,)>(sql!("SELECT id FROM components")).await?, self.library());
        Ok(stored.iter().any(|(id,)| library.get(id).is_none()))
    }

    pub(super) async fn catch_up(&self) -> Result<()> {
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

    pub(super) fn library(&self) -> Library {
        self.library.borrow().clone()
    }

    pub(super) fn changes(&self) -> watch::Receiver<Library> {
        self.library.subscribe()
    }

    /// Waits for others only if it `will_change` anything.
    pub(super) async fn edit(&self, will_change: bool) -> Result<Editing<'_>> {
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

pub(super) async fn logged(app: &App, room: &Seat, step: &str) -> Result<Vec<Logged>> {
    app.db
        .records(sql!(
            "SELECT record FROM component_changes WHERE workflow_id = $1 AND step = $2 ORDER BY position",
            &room.id,
            room.caller.own(step)
        ))
        .await
}

/// The workflows and chatbots that have the component, in words that name only the caller's. It takes no room's lock.
async fn uses(app: &App, caller: &Caller, id: &str, held: Option<(&Seat, &Graph)>) -> Result<Option<String>> {
    let kind = kinds::name_of(id);
    let mention = format!("\"kind\":\"{kind}\"");
    let candidates = sql!(
        "SELECT id, name, deleted, owner FROM workflows WHERE owner <> $2 AND id IN (
            SELECT workflow_id FROM snapshots WHERE replace(graph, $1, '') <> graph
            UNION SELECT workflow_id FROM batches WHERE replace(batch, $1, '') <> batch)",
        &mention,
        &Caller::command_line().id
    );
    let mut places = Vec::new();
    for (workflow, name, deleted, owner) in app.db.rows::<(String, String, i64, String)>(candidates).await? {
        let titles = |graph: &Graph| {
            Vec::from_iter(graph.nodes().filter(|node| node.kind == kind).map(|node| node.title.clone()))
        };
        let titles = match held.filter(|(room, _)| room.id == workflow) {
            Some((_, graph)) => titles(graph),
            None => titles(&app.rooms.stored_graph(&workflow).await?),
        };
        let trash = if deleted == 0 { "" } else { " in the trash" };
        places.extend((!titles.is_empty()).then(|| {
            if owner == caller.id {
                format!("“{name}”{trash} ({})", clip(&listing(titles), 80))
            } else {
                "someone else's workflow".to_owned()
            }
        }));
    }
    let bots = sql!("SELECT settings, owner FROM chatbots WHERE replace(published, $1, '') <> published", &mention);
    for (settings, owner) in app.db.rows::<(String, String)>(bots).await? {
        let name = serde_json::from_str::<crate::domain::chatbot::BotSettings>(&settings)?.look.name;
        places.push(if owner == caller.id {
            format!("the chatbot “{name}”")
        } else {
            "someone else's chatbot".to_owned()
        });
    }
    let form = sql!("SELECT id FROM endpoints WHERE replace(published, $1, '') <> published LIMIT 1", &mention);
    places.extend(app.db.row::<(String,)>(form).await?.map(|_| "a workflow that is published as a form".to_owned()));
    Ok((!places.is_empty()).then(|| clip(&listing(places), 1_000)))
}

pub fn list(app: &App) -> Components {
    Components { components: app.components.library().interfaces().cloned().collect() }
}

pub fn get(app: &App, id: &str) -> Result<StoredComponent> {
    let library = app.components.library();
    let entry = library.find(id).map_err(|_| Failure::not_found("component"))?;
    Ok(StoredComponent { component: entry.component().clone(), revision: entry.revision, shipped: entry.is_shipped() })
}

/// An unsaved copy of a component, or a small one to start from.
pub fn draft(app: &App, original: Option<&str>) -> Result<StoredComponent> {
    let mut component: Component = match original {
        Some(id) => get(app, id)?.component,
        None => serde_json::from_str(include_str!("../domain/components/starter.json"))?,
    };
    let (library, Interface { id, name, .. }) = (app.components.library(), &mut component.interface);
    if original.is_some() {
        (*id, *name) = (format!("{id}_copy"), format!("{name} copy"));
    }
    *id = first_free(id, "_", |id| library.get(id).is_none());
    Ok(StoredComponent { component, revision: 0, shipped: false })
}

/// With `revision`, only if that is still the component's; 0 means that there must be none yet.
pub async fn save(app: &App, component: Component, revision: Option<u64>) -> Result<StoredComponent> {
    let (id, mut editing) = (component.interface.id.clone(), app.components.edit(true).await?);
    match revision.zip(editing.library.get(&id)) {
        Some((0, _)) => {
            return Err(Failure::conflict(format!("There is a component \"{id}\" already. Choose another id.")));
        }
        Some((revision, entry)) if revision != entry.revision => {
            return Err(Failure::conflict(
                "This component was changed elsewhere meanwhile. Copy your changes, and reload the page.",
            ));
        }
        _ => {}
    }
    editing.library.save(component).map_err(|faults| Failure::bad_request(Fault::all_words(&faults)))?;
    app.db.write(editing.writes()?).await?;
    editing.publish();
    get(app, &id)
}

pub async fn delete(app: &App, caller: &Caller, id: &str) -> Result<()> {
    let mut editing = app.components.edit(true).await?;
    let StoredComponent { component: Component { interface, .. }, shipped, .. } = get(app, id)?;
    if shipped {
        return Err(Failure::conflict(format!("{} is shipped with Hopwire and cannot be deleted.", interface.name)));
    }
    if let Some(places) = uses(app, caller, &interface.id, None).await? {
        return Err(Failure::conflict(format!("{} is used in {places}. Remove it there first.", interface.name)));
    }
    editing.library.remove(&interface.id);
    app.db.write(editing.writes()?).await?;
    editing.publish();
    Ok(())
}

/// With its examples. It need not be saved.
pub async fn preview(app: &App, component: Component) -> Result<Preview> {
    match Compiled::new(component).and_then(|compiled| compiled.example(markdown::render).map_err(|fault| vec![fault]))
    {
        Ok(block) => Ok(Preview { html: Some(pages::preview(app, &block, true).await?), faults: Vec::new() }),
        Err(faults) => Ok(Preview { html: None, faults }),
    }
}
