//! One tool call of an outside agent. If it changes anything it becomes a turn in its owner's
//! conversation, with a receipt, and can be reverted like any other.

use std::sync::Arc;
use std::time::Duration;

use super::errands::Errands;
use super::store::{self, Stored};
use super::{Flight, thread};
use crate::domain::assistant::tools::Effect;
use crate::domain::assistant::{Agent, Ending, Message, Parked, Reply, Request, ToolCall, Turn};
use crate::domain::protocol::Failure;
use crate::domain::team::{Access, Role};
use crate::server::rooms::{Draft, Locked, Seat};
use crate::server::{App, Caller, Result, new_id, now_ms};

/// A turn that was touched this recently is still being driven, and is waited for.
const LIVE_MS: i64 = 30_000;
const PAUSE: Duration = Duration::from_millis(200);
const PAUSES: usize = 200;

pub struct Answer {
    pub text: String,
    pub failed: bool,
    pub pictures: Vec<String>,
}

async fn lock_between_turns<'a>(app: &App, room: &'a Seat) -> Result<Locked<'a>> {
    for _ in 0..PAUSES {
        let state = room.lock().await?;
        match store::newest_rows(app, room, 1, 0).await?.pop().filter(|last| last.turn.ending.is_none()) {
            Some(live) if now_ms() - live.updated_at < LIVE_MS || room.is_flying(&state, &live.turn.id).await? => {
                drop(state)
            }
            _ => return Ok(state),
        }
        tokio::time::sleep(PAUSE).await;
    }
    Err(Failure::conflict("The person's own assistant is at work in this workflow. Try again when it has finished."))
}

pub async fn call(app: &Arc<App>, caller: &Caller, workflow: &str, call: ToolCall) -> Result<Answer> {
    let (access, agent) =
        (Effect::of(&call.name).access(), Agent::built_in("assistant").ok_or_else(|| Failure::not_found("agent"))?);
    caller.require(access)?;
    let room =
        app.rooms.open_as(caller, workflow, if access == Access::Read { Role::Viewer } else { Role::Editor }).await?;
    let mut state = if access == Access::Edit { lock_between_turns(app, &room).await? } else { room.lock().await? };
    let request = Request {
        text: format!("{}, over MCP", caller.token.as_ref().map_or("An outside agent", |token| &token.name)),
        ..Request::default()
    };
    let mut turn = Turn {
        id: new_id(),
        agent: agent.id.clone(),
        model: crate::domain::assistant::offline::MODEL.to_owned(),
        request,
        ..Turn::default()
    };
    let place = if access == Access::Edit { Some(thread::next_place(app, &room, &state).await?.0) } else { None };

    let mut components = app.components.edit(Effect::of(&call.name) == Effect::SavesComponent).await?;
    let mut parked = Parked::new(agent, Vec::new(), state.revision);
    parked.introduce(agent, &components.library);
    let changes = parked.advance(
        agent,
        &mut turn,
        Reply { calls: vec![call], ..Reply::default() },
        &mut state.graph,
        &mut components.library,
        &[],
    );
    if let Some(place) = place.filter(|_| turn.receipt.total > 0) {
        let draft = Draft::of_turn(&turn.id, changes);
        let mut stored = Stored { turn: turn.clone(), ..place };
        stored.turn.end(String::new(), Ending::Answered);
        let writes = stored.insert(app).await.inspect_err(|_| state.graph.roll_back(&draft.changes))?;
        super::hop::commit_step(app, &room, &mut state, &mut stored, (draft, components), writes).await?;
    } else {
        state.graph.roll_back(&changes);
        drop(components);
    }
    drop(state);

    // No one is there to approve a run, so the token's cap is its limit.
    let (flight, _landing) = Flight::new(&turn.id, 1);
    Errands { app, caller, workflow, flight: &flight, is_unattended: true }.perform(&mut turn, &mut parked).await;
    let mut answer = Answer { text: String::new(), failed: false, pictures: Vec::new() };
    for message in parked.messages {
        match message {
            Message::Results(results) => {
                results.into_iter().for_each(|result| (answer.text, answer.failed) = (result.text, result.failed))
            }
            Message::User { images, .. } => answer.pictures = images,
            Message::Assistant(_) => {}
        }
    }
    Ok(answer)
}
