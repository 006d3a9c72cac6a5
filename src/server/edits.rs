//! A person's edits, undos and reverts, each appended to the log as one batch.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::db::sql;
use super::rooms::{Draft, Seat, State};
use super::{App, Caller, Result, check_request_id, components, turns};
use crate::domain::graph::{Operation, Refusal, Rules, apply};
use crate::domain::history::{self, Origin, edit_step, turn_step};
use crate::domain::protocol::{EditReply, Failure, RevertReply};

pub(super) async fn earlier_reply<T: DeserializeOwned>(app: &App, room: &Seat, request_id: &str) -> Result<Option<T>> {
    check_request_id(request_id)?;
    let found = sql!(
        "SELECT reply FROM batches WHERE workflow_id = $1 AND request_id = $2
         UNION ALL SELECT reply FROM idle_requests WHERE workflow_id = $1 AND request_id = $2",
        &room.id,
        room.caller.own(request_id)
    );
    let row: Option<(String,)> = app.db.row(found).await?;
    let reused = |_| Failure::conflict("This request_id was already used for another kind of request.");
    row.map(|(reply,)| serde_json::from_str(&reply).map_err(reused)).transpose()
}

/// Edits with the same `group` are one undo step.
pub async fn edit(
    app: &App,
    caller: &Caller,
    id: &str,
    request_id: String,
    group: Option<&str>,
    operations: &[Operation],
) -> Result<EditReply> {
    group
        .map(check_request_id)
        .transpose()
        .map_err(|unfit| Failure::bad_request(unfit.message.replace("request_id", "group")))?;
    let room = app.rooms.open(caller, id).await?;
    let mut state = room.lock().await?;
    if let Some(reply) = earlier_reply(app, &room, &request_id).await? {
        return Ok(reply);
    }
    let applied = match apply(&mut state.graph, operations, &Rules::person()) {
        Ok(applied) => applied,
        Err(Refusal(skipped)) => {
            return Ok(EditReply { revision: state.revision, skipped, refused: true, ..EditReply::default() });
        }
    };
    let reply = EditReply {
        revision: state.revision + u64::from(!applied.changes.is_empty()),
        applied: applied.applied as u32,
        skipped: applied.skipped,
        refused: false,
        notes: applied.notes,
    };
    let draft = Draft::of_request(request_id, group, applied.changes, &reply);
    room.commit(&mut state, draft, Vec::new()).await?;
    Ok(reply)
}

/// Takes back one step of the log. The undo is itself the step `edit:REQUEST_ID`.
pub async fn undo(app: &Arc<App>, caller: &Caller, id: &str, request_id: String, step: &str) -> Result<RevertReply> {
    let room = app.rooms.open(caller, id).await?;
    if let Some(turn) = step.strip_prefix(&turn_step("")) {
        turns::stop(app, caller, turn).await?;
    }
    let mut state = room.lock().await?;
    match earlier_reply(app, &room, &request_id).await? {
        Some(reply) => Ok(reply),
        None => take_back(app, &room, &mut state, Some(request_id), &step.replace('\0', " ")).await,
    }
}

/// Reverts a turn, stopping it first if it is still going. A second revert does nothing.
pub async fn revert(app: &Arc<App>, caller: &Caller, turn: &str, request_id: Option<String>) -> Result<RevertReply> {
    request_id.as_deref().map(check_request_id).transpose()?;
    let workflow_id = turns::store::find(app, caller, turn).await?.and_then(|stored| stored.workflow_id);
    let room = app.rooms.open(caller, &workflow_id.ok_or_else(|| Failure::not_found("turn"))?).await?;
    turns::stop(app, caller, turn).await?;
    let mut state = room.lock().await?;
    match turns::store::find(app, caller, turn).await?.and_then(|stored| stored.reverted) {
        Some(kept) => Ok(RevertReply { revision: state.revision, reverted: 0, kept }),
        None => take_back(app, &room, &mut state, request_id, &turn_step(turn)).await,
    }
}

async fn take_back(
    app: &App,
    room: &Seat,
    state: &mut State,
    request_id: Option<String>,
    step: &str,
) -> Result<RevertReply> {
    let batches = room.batches_of(step).await?;
    let logged = components::logged(app, room, step).await?;
    let Some(origin) =
        batches.first().map(|batch| &batch.origin).or(logged.first().map(|logged| &logged.origin)).map(Origin::undone)
    else {
        return Ok(RevertReply { revision: state.revision, ..RevertReply::default() });
    };
    let done: Vec<_> = batches.into_iter().flat_map(|batch| batch.changes).collect();
    let history::Reverted { changes, mut kept } = history::revert(&mut state.graph, &done);
    let mut components =
        app.components.edit(!logged.is_empty()).await.inspect_err(|_| state.graph.roll_back(&changes))?;
    let kept_components = components.revert(app, (room, &state.graph), logged).await;
    kept.extend(kept_components.inspect_err(|_| state.graph.roll_back(&changes))?);
    let count = changes.len() + components.library.changes.len();
    let reply = RevertReply { revision: state.revision + u64::from(!changes.is_empty()), reverted: count as u32, kept };

    // A revert that could take nothing back leaves the turn open to another try.
    let turn = match &origin {
        Origin::Revert { turn, reverted } if !(*reverted && count == 0) => Some((turn.clone(), *reverted)),
        _ => None,
    };
    let mut writes: Vec<_> = turn
        .iter()
        .map(|(turn, reverted)| turns::store::mark_reverted(turn, reverted.then_some(&reply.kept)))
        .collect();
    let step = edit_step(&request_id.clone().unwrap_or_else(super::new_id));
    writes.extend(components.writes_in(room, &step, &origin)?);
    room.commit(state, Draft { request_id, step, origin, changes, reply: serde_json::to_string(&reply).ok() }, writes)
        .await?;
    components.publish();
    if let Some((turn, _)) = turn
        && room.has_listeners()
        && let Some(stored) = turns::store::find_any(app, &turn).await?
        && let Some(stored) = stored.recalled(app).await?
        && stored.thread_id == turns::thread::current(app, room).await?
    {
        turns::thread::announce(room, &stored, false);
    }
    Ok(reply)
}
