//! A person's library of workflows.

use std::sync::Arc;

use super::db::sql;
use super::{App, Caller, Result, age_seconds, new_id, now_ms, runs, turns};
use crate::domain::graph::{Graph, Node, problems};
use crate::domain::protocol::{
    Editor, Event, Failure, Workflow, WorkflowEdge, WorkflowList, WorkflowNode, WorkflowSummary,
};
use crate::domain::team::Role;
use crate::domain::templates::Template;
use crate::domain::words::clip;
use crate::server::media::holders;

const MAX_NAME_CHARS: usize = 200;
const PAGE: usize = 60;

pub(super) fn checked_name(name: &str) -> Result<String> {
    let name = name.replace(char::is_control, " ");
    match name.trim() {
        "" => Ok("Untitled workflow".to_owned()),
        name if name.chars().count() <= MAX_NAME_CHARS => Ok(name.to_owned()),
        _ => Err(Failure::bad_request(format!("A name has at most {MAX_NAME_CHARS} characters."))),
    }
}

pub async fn create(app: &App, caller: &Caller, name: &str, template: Option<&str>) -> Result<String> {
    let graph = match template {
        Some(name) => {
            Template::named(name).ok_or_else(|| Failure::not_found("template"))?.build().map_err(Failure::internal)?
        }
        None => Graph::default(),
    };
    insert(app, caller, name, &graph, None).await
}

/// With `copy_of`, it starts with that workflow's chosen takes and last results.
pub async fn insert(app: &App, caller: &Caller, name: &str, graph: &Graph, copy_of: Option<&str>) -> Result<String> {
    let id = new_id();
    let workflow = sql!(
        "INSERT INTO workflows (id, owner, name, node_count, deleted, updated_at) VALUES ($1, $2, $3, $4, 0, $5)",
        &id,
        &caller.id,
        checked_name(name)?,
        graph.len(),
        now_ms(),
    );
    let snapshot = sql!(
        "INSERT INTO snapshots (workflow_id, revision, graph) VALUES ($1, 0, $2)",
        &id,
        serde_json::to_string(graph)?
    );
    let notes = copy_of.into_iter().flat_map(|original| runs::notes::copy(original, &id));
    app.db.write(Vec::from_iter([workflow, snapshot].into_iter().chain(notes))).await?;
    Ok(id)
}

pub async fn duplicate(app: &App, caller: &Caller, id: &str) -> Result<String> {
    let room = app.rooms.view(caller, id).await?;
    let state = room.lock().await?;
    insert(app, caller, &format!("{} copy", clip(&state.name, MAX_NAME_CHARS - 6)), &state.graph, Some(id)).await
}

pub async fn list(app: &App, caller: &Caller, deleted: bool, search: &str, offset: u32) -> Result<WorkflowList> {
    let literal = search.trim().replace('!', "!!").replace('%', "!%").replace('_', "!_").replace('\0', " ");
    let found = sql!(
        // In two parts, so that each is read in its index's order and no further than the page.
        "SELECT * FROM (SELECT id, name, node_count, updated_at, 'owner' AS role FROM workflows
            WHERE owner = $1 AND deleted = $2 AND lower(name) LIKE lower($3) ESCAPE '!' ORDER BY updated_at DESC LIMIT $4 + $5) AS own
         UNION ALL SELECT id, name, node_count, updated_at, role FROM shares JOIN workflows ON id = workflow_id
            WHERE user_id = $1 AND deleted = 0 AND $2 = 0 AND lower(name) LIKE lower($3) ESCAPE '!'
         ORDER BY updated_at DESC LIMIT $4 OFFSET $5",
        &caller.id,
        deleted,
        format!("%{}%", clip(&literal, 1_000)),
        PAGE + 1,
        offset,
    );
    let rows: Vec<(String, String, i64, i64, String)> = app.db.rows(found).await?;

    let summary = |(id, name, nodes, updated_at, role): (String, String, i64, i64, String)| WorkflowSummary {
        id,
        name,
        nodes: nodes as u32,
        age_seconds: age_seconds(updated_at),
        shared: role != Role::Owner.name(),
        view_only: role == Role::Viewer.name(),
    };
    Ok(WorkflowList { has_more: rows.len() > PAGE, workflows: rows.into_iter().take(PAGE).map(summary).collect() })
}

pub async fn get(app: &App, caller: &Caller, id: &str) -> Result<Workflow> {
    let room = app.rooms.view(caller, id).await?;
    let state = room.lock().await?;
    let graph = &state.graph;
    let node = |node: &Node| {
        let Node { id, kind, title, position, locked, settings, size, bypassed, comment, .. } = node.clone();
        let group = graph.group_of(node).map(|group| group.id.clone());
        WorkflowNode {
            id,
            kind,
            title,
            position,
            settings,
            locked,
            size,
            group,
            bypassed,
            comment,
            problems: problems(graph, node),
        }
    };
    let workflow = Workflow {
        id: room.id.clone(),
        name: state.name.clone(),
        revision: state.revision,
        nodes: graph.nodes().map(node).collect(),
        edges: graph.edges().map(|edge| graph.ends(edge)).map(|(from, to)| WorkflowEdge { from, to }).collect(),
    };
    holders::shown(app, id, workflow).await
}

/// All that the editor starts from.
pub async fn editor(app: &App, caller: &Caller, id: &str) -> Result<Editor> {
    app.components.catch_up().await?;
    let room = app.rooms.view(caller, id).await?;
    let state = room.lock_even_if_deleted().await?;
    let editor = Editor {
        role: room.role,
        id: room.id.clone(),
        name: state.name.clone(),
        deleted: state.deleted,
        revision: state.revision,
        step: room.step_at(state.revision).await?,
        graph: state.graph.clone(),
        thread: turns::thread::newest(app, &room, &state, 0).await?,
        setup: app.settings.setup(),
        components: super::components::list(app).components,
    };
    holders::shown(app, id, editor).await
}

pub async fn rename(app: &App, caller: &Caller, id: &str, name: &str) -> Result<()> {
    let (room, name) = (app.rooms.open(caller, id).await?, checked_name(name)?);
    let mut state = room.lock().await?;
    app.db.write([sql!("UPDATE workflows SET name = $2 WHERE id = $1", id, &name)]).await?;
    state.name.clone_from(&name);
    room.announce(|| Event::Named(name));
    Ok(())
}

/// Moves a workflow to the trash, or back.
pub async fn set_deleted(app: &Arc<App>, caller: &Caller, id: &str, deleted: bool) -> Result<()> {
    let room = app.rooms.open_as(caller, id, Role::Owner).await?;
    runs::stop_all_in(app, caller, id).await?;
    let mut state = turns::lock_with_no_ones_turn(app, &room).await?;
    app.db
        .write([sql!("UPDATE workflows SET deleted = $2, updated_at = $3 WHERE id = $1", id, deleted, now_ms())])
        .await?;
    state.deleted = deleted;
    room.announce(|| Event::Deleted(deleted));
    Ok(())
}

pub async fn purge(app: &App, caller: &Caller, id: &str) -> Result<()> {
    let room = app.rooms.open_as(caller, id, Role::Owner).await?;
    let state = room.lock_even_if_deleted().await?;
    if !state.deleted {
        return Err(Failure::conflict("Only a workflow in the trash can be deleted for good."));
    }
    turns::conversations::delete_all(app, &room).await?;
    app.db.write([sql!("DELETE FROM workflows WHERE id = $1", id)]).await?;
    app.rooms.close(id);
    Ok(())
}
