//! The component library: saving, deleting and previewing, and finding where one is used.

mod shelf;

pub(super) use shelf::{Editing, Shelf, logged};

use super::db::sql;
use super::rooms::Seat;
use super::{App, Caller, Result, markdown, pages};
use crate::domain::components::{Compiled, Component, Components, Fault, Interface, Preview, StoredComponent, kinds};
use crate::domain::graph::Graph;
use crate::domain::protocol::Failure;
use crate::domain::words::{clip, first_free, listing};

/// The workflows and chatbots that have the component, in words that name only the caller's. It takes no room's lock.
async fn uses(app: &App, caller: &Caller, id: &str, held: Option<(&Seat, &Graph)>) -> Result<Option<String>> {
    let kind = kinds::name_of(id);
    let mention = format!("\"kind\":\"{kind}\"");
    let candidates = sql!(
        "SELECT id, name, deleted, owner FROM workflows WHERE owner <> $2 AND id IN (
            SELECT workflow_id FROM snapshots WHERE replace(graph, $1, '') <> graph
            UNION SELECT workflow_id FROM snapshots JOIN batches USING (workflow_id)
            WHERE batches.revision > snapshots.revision AND replace(batch, $1, '') <> batch)",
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
        None => serde_json::from_str(include_str!("../../domain/components/starter.json"))?,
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
