//! Turns: carrying out hops, parking the agent between them, and ending them.
//!
//! Every change to a turn happens under its room's lock.

mod ask;
pub mod conversations;
mod errands;
mod flight;
mod hop;
pub mod outside;
mod seeding;
pub(super) mod store;
pub mod thread;

use std::sync::Arc;

pub(super) use flight::Flight;
pub use hop::{Hop, hop};

use super::cluster::Notice;
use super::db::sql;
use super::rooms::{Locked, Room, Seat};
use super::{App, Caller, Result, new_id, runs, workflows};
use crate::domain::assistant::{Ending, HopReply, Request, Turn};
use crate::domain::protocol::Quickstarted;
use crate::domain::words::name_for;
use store::Stored;

pub async fn stop(app: &Arc<App>, caller: &Caller, request_id: &str) -> Result<()> {
    loop {
        if let Some(stored) = store::find(app, caller, request_id).await? {
            return match stored.workflow_id.filter(|_| stored.turn.ending.is_none()) {
                Some(workflow_id) => {
                    end(app, &*app.rooms.open_for_server(&workflow_id).await?, request_id, Ending::Stopped).await
                }
                None => Ok(()),
            };
        }
        // Stop has overtaken the first hop, which must find the turn ended.
        let mut turn = Turn { id: request_id.to_owned(), ..Turn::default() };
        turn.end(String::new(), Ending::Stopped);
        match app.db.write(Stored::new(caller, turn).insert(app).await?).await {
            Err(error) if error.is_duplicate => {}
            written => return Ok(written?),
        }
    }
}

/// Ends a turn, whether it is parked or in flight, unless it has ended already.
async fn end(app: &Arc<App>, room: &Room, request_id: &str, ending: Ending) -> Result<()> {
    let _state = lock_after_aborting(app, room, request_id, &ending).await?;
    match store::find_any(app, request_id).await? {
        Some(mut stored) => end_parked(app, room, &mut stored, ending).await,
        None => Ok(()),
    }
}

/// Stops the person's own turn.
async fn lock_with_no_live_turn<'a>(app: &Arc<App>, room: &'a Seat) -> Result<Locked<'a>> {
    lock_after_stopping(app, room, Some(&room.caller.id)).await
}

/// Stops everyone's.
pub(super) async fn lock_with_no_ones_turn<'a>(app: &Arc<App>, room: &'a Room) -> Result<Locked<'a>> {
    lock_after_stopping(app, room, None).await
}

async fn lock_after_stopping<'a>(app: &Arc<App>, room: &'a Room, owner: Option<&str>) -> Result<Locked<'a>> {
    loop {
        let state = room.lock_even_if_deleted().await?;
        let live = "SELECT request_id FROM turns WHERE workflow_id = $1 AND record <> '' AND ($2 IS NULL OR owner = $2) LIMIT 1";
        let Some((turn,)) = app.db.row::<(String,)>(sql!(live, &room.id, owner.map(str::to_owned))).await? else {
            return Ok(state);
        };
        drop(state);
        end(app, room, &turn, Ending::Stopped).await?;
    }
}

async fn lock_after_aborting<'a>(app: &App, room: &'a Room, turn: &str, ending: &Ending) -> Result<Locked<'a>> {
    loop {
        let state = room.lock_even_if_deleted().await?;
        if let Some(flight) = state.flight(turn).cloned() {
            flight.abort(ending.clone());
            drop(state);
            flight.outcome().await?;
        } else if room.is_flying(&state, turn).await? {
            app.cluster.tell(|| Notice::AbortHop {
                workflow: room.id.clone(),
                turn: turn.to_owned(),
                ending: ending.clone(),
            });
            drop(state);
            app.cluster.pause().await;
        } else {
            return Ok(state);
        }
    }
}

/// Call under the room's lock.
async fn end_parked(app: &Arc<App>, room: &Room, stored: &mut Stored, ending: Ending) -> Result<()> {
    if stored.turn.ending.is_none() {
        if let Some(approval) = stored.turn.approval.take() {
            // On a task of its own, since a run may be waiting for the lock that is held here.
            let (app, owner) = (app.clone(), Caller::named(&stored.owner));
            tokio::spawn(async move { runs::stop(&app, &owner, &approval.run).await });
        }
        stored.turn.end(String::new(), ending);
        app.db.write(stored.update(app).await?).await?;
        thread::announce(room, stored, false);
    }
    Ok(())
}

/// Makes a workflow and has the main agent build it, with the server driving the hops.
pub async fn quickstart(app: &Arc<App>, caller: &Caller, description: String) -> Result<Quickstarted> {
    let request = Request { text: description, ..Request::default() };
    hop::check(app, &request).await?;
    let id = workflows::create(app, caller, &name_for(&request.text), None).await?;
    let (_, reply) = drive(app, caller, &id, request).await?;
    Ok(Quickstarted { id, message: reply.message.unwrap_or_default(), status: reply.status })
}

/// Takes a new turn's hops until it ends or asks for approval. Returns its id and the last reply.
pub async fn drive(app: &Arc<App>, caller: &Caller, workflow: &str, request: Request) -> Result<(String, HopReply)> {
    let mut next =
        Hop { workflow_id: workflow.to_owned(), request_id: new_id(), number: 1, request, history: Vec::new() };
    loop {
        let reply = hop(app, caller, &next).await?;
        if !reply.should_continue {
            return Ok((next.request_id, reply));
        }
        next.number += 1;
    }
}
