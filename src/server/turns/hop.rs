//! One hop: restore the agent, make one model call, carry out its tool calls, then park or finish.

use std::sync::Arc;

use super::ask::ask;
use super::errands::Errands;
use super::flight::Flight;
use super::store::{self, Stored};
use super::{end, seeding, thread};
use crate::domain::assistant::tools::Effect;
use crate::domain::assistant::{Agent, Ending, HopReply, Parked, Request, TOOL_CHANGED, Turn, offline};
use crate::domain::graph::Change;
use crate::domain::history::turn_step;
use crate::domain::memory::ChatMessage;
use crate::domain::protocol::{Failure, MAX_ATTACHMENTS, MAX_MESSAGE_CHARS};
use crate::domain::words::too_long;
use crate::server::components::Editing;
use crate::server::db::Statement;
use crate::server::rooms::{Draft, Seat, State};
use crate::server::{App, Caller, Result};

pub struct Hop {
    pub workflow_id: String,
    pub request_id: String,
    /// Counts from 1.
    pub number: u32,
    /// After hop 1 only its Tool is read, to check that the agent is the same.
    pub request: Request,
    /// Read only while the editor's memory is off.
    pub history: Vec<ChatMessage>,
}

pub async fn hop(app: &Arc<App>, caller: &Caller, hop: &Hop) -> Result<HopReply> {
    if hop.number == 0 {
        return Err(Failure::bad_request("hop counts from 1."));
    }
    let room = app.rooms.open(caller, &hop.workflow_id).await?;
    let mut state = room.lock().await?;
    let known = match store::find(app, caller, &hop.request_id).await? {
        Some(ended) if ended.is_blank() && ended.workflow_id.as_ref() == Some(&room.id) => {
            match ended.recalled(app).await? {
                None => return Ok(HopReply::failure("This turn has ended.")),
                recalled => recalled,
            }
        }
        known => known,
    };
    let same_tool = known.as_ref().map(|stored| &stored.turn).filter(|turn| turn.request.tool == hop.request.tool);
    // An ended turn has dropped its agent, and only repeats its replies.
    let ended =
        same_tool.filter(|turn| turn.ending.is_some()).map(|turn| Agent { id: turn.agent.clone(), ..Agent::default() });
    let resolved = match same_tool.and_then(|turn| turn.own_agent.clone()).or(ended) {
        Some(as_it_began) => Ok(as_it_began),
        None => app.settings.agent(hop.request.tool.as_deref()),
    };
    let resolved = resolved.as_ref().map_err(|refusal| *refusal);
    let (agent, mut stored) = match (known, resolved) {
        (None, Err(refusal)) => return Ok(HopReply::failure(refusal)),
        (None, Ok(agent)) => (agent, begin(app, &room, &state, agent, hop).await?),
        (Some(Stored { workflow_id: None, .. }), _) => return Ok(HopReply::failure("The turn was stopped.")),
        (Some(stored), _) if stored.workflow_id.as_ref() != Some(&room.id) => {
            return Err(Failure::conflict(
                "This request_id belongs to a turn in another workflow. Use a new one for each turn.",
            ));
        }
        (Some(stored), Ok(agent)) if agent.id == stored.turn.agent => (agent, stored),
        (Some(_), other) => {
            let refusal = other.err().unwrap_or(TOOL_CHANGED);
            drop(state);
            end(app, &room, &hop.request_id, Ending::Failed(refusal.to_owned())).await?;
            return Ok(HopReply::failure(refusal));
        }
    };
    if let Some(reply) = stored.turn.reply(hop.number) {
        return Ok(reply);
    }
    if hop.number != stored.turn.next_hop() {
        return Err(Failure::conflict(format!(
            "This turn's next hop is {}, not {}.",
            stored.turn.next_hop(),
            hop.number
        )));
    }
    if let Some(twin) = state.flight(&hop.request_id).cloned() {
        drop(state);
        return twin.outcome().await;
    }

    let name = Flight::claim_name(&hop.request_id);
    let Some(_claim) = app.cluster.try_claim(&name).await? else {
        // Its twin is on another server, which stores the reply or dies.
        drop(state);
        drop(app.cluster.claim(&name).await?);
        return Box::pin(self::hop(app, caller, hop)).await;
    };

    let _busy = app.busy.token();
    let parked = restore(app, &room, &state, agent, &mut stored).await?;
    let (flight, landing) = Flight::new(&hop.request_id, hop.number);
    let flight = Arc::new(flight);
    state.set_flight(&hop.request_id, Some(flight.clone()));
    thread::announce(&room, &stored, true);
    drop(state);
    let outcome = fly(app, &room, &flight, agent, stored, parked).await;
    landing.send_replace(Some(outcome.clone()));
    outcome
}

pub(super) async fn check(app: &App, request: &Request) -> Result<()> {
    if request.text.trim().is_empty() && request.images.is_empty() {
        return Err(Failure::bad_request("The message is empty. Say what you want."));
    }
    if let Some(reason) = too_long("A message", &request.text, MAX_MESSAGE_CHARS) {
        return Err(Failure::bad_request(reason));
    }
    if request.images.len() > MAX_ATTACHMENTS {
        return Err(Failure::bad_request(format!("A message has at most {MAX_ATTACHMENTS} images.")));
    }
    for hash in &request.images {
        if !app.media.describe(hash).await?.0.starts_with("image/") {
            return Err(Failure::bad_request("Only images can be attached."));
        }
    }
    Ok(())
}

/// Fixes the turn's agent, model and selection, and stores the message before any model sees it.
async fn begin(app: &Arc<App>, room: &Seat, state: &State, agent: &Agent, hop: &Hop) -> Result<Stored> {
    if hop.number != 1 {
        return Err(Failure::new(404, "There is no turn with this request_id. A turn begins with hop 1."));
    }
    check(app, &hop.request).await?;
    let (place, earlier) = thread::next_place(app, room, state).await?;
    let earlier =
        if app.settings.memory().remembers() { seeding::stored(earlier) } else { seeding::sent(&hop.history) };

    let mut request = hop.request.clone();
    request.selection.retain(|id| state.graph.find(id).is_some());
    let selected = request.selection.iter().filter_map(|id| state.graph.find(id)).map(|node| node.key);
    let turn = Turn {
        id: hop.request_id.clone(),
        agent: agent.id.clone(),
        own_agent: Agent::built_in(&agent.id).is_none().then(|| agent.clone()),
        model: app.settings.model_or_default(&agent.model).unwrap_or_else(|| offline::MODEL.to_owned()),
        scope: request.only_selection.then(|| selected.collect()),
        request,
        ..Turn::default()
    };

    let stored = Stored { parked: Some(seeding::seed(app, agent, &earlier, &turn, state)), turn, ..place };
    match app.db.write_ahead(stored.insert(app).await?).await {
        Err(error) if error.is_duplicate => Err(Failure::conflict("The turn was stopped.")),
        written => Ok(written.map(|()| stored)?),
    }
}

async fn restore(app: &App, room: &Seat, state: &State, agent: &Agent, stored: &mut Stored) -> Result<Parked> {
    let Some(mut parked) = stored.parked.take().filter(|parked| parked.agent == agent.id) else {
        let earlier = seeding::stored(store::newest(app, room, seeding::turns_wanted(app), 1).await?);
        return Ok(seeding::seed(app, agent, &earlier, &stored.turn, state));
    };
    let unseen = unseen(room, state, &stored.turn, &parked).await?;
    parked.catch_up(&stored.turn, &state.graph, state.revision, &unseen);
    Ok(parked)
}

/// What others changed since the model read the graph.
async fn unseen(room: &Seat, state: &State, turn: &Turn, parked: &Parked) -> Result<Vec<Change>> {
    let (batches, own) = (room.batches_after(state, parked.read_revision).await?, turn_step(&turn.id));
    Ok(batches.into_iter().filter(|batch| batch.step != own).flat_map(|batch| batch.changes).collect())
}

async fn fly(
    app: &Arc<App>,
    room: &Seat,
    flight: &Flight,
    agent: &Agent,
    mut stored: Stored,
    mut parked: Parked,
) -> Result<HopReply> {
    let (number, turn) = (stored.turn.next_hop(), &mut stored.turn);
    let errands = Errands { app, caller: &room.caller, workflow: &room.id, flight, is_unattended: false };
    let work = async {
        turn.approval = errands.perform(turn, &mut parked).await;
        match turn.approval {
            Some(_) => None,
            None => Some(ask(app, room, flight, agent, turn, &mut parked).await),
        }
    };
    let asked = tokio::select! {
        biased;
        asked = work => asked,
        () = flight.relay_to(room) => None,
    };

    let mut state = room.lock_even_if_deleted().await?;
    let (answer, writes, _entry) =
        asked.map_or((None, Vec::new(), None), |asked| (Some(asked.answer), asked.writes, asked.entry));
    let saves = answer
        .iter()
        .flatten()
        .flat_map(|reply| &reply.calls)
        .any(|call| Effect::of(&call.name) == Effect::SavesComponent);
    let (mut changes, mut components) = (Vec::new(), app.components.edit(saves).await?);
    match (flight.abort_reason(), answer) {
        (Some(ending), _) => turn.end(flight.text(), ending),
        // The storage failed before the model was called, so the hop can be taken again.
        (None, Some(Err(failure))) if failure.code == 500 => return Err(failure),
        (None, Some(Err(failure))) => turn.end(flight.text(), Ending::Failed(failure.message)),
        (None, Some(Ok(reply))) => {
            let unseen = unseen(room, &state, turn, &parked).await?;
            changes = parked.advance(agent, turn, reply, &mut state.graph, &mut components.library, &unseen);
            if unseen.is_empty() {
                parked.read_revision = state.revision + u64::from(!changes.is_empty());
            }
        }
        (None, None) => {}
    }
    let draft = Draft::of_turn(&turn.id, changes);
    stored.parked = Some(parked);
    state.set_flight(&flight.turn, None);
    commit_step(app, room, &mut state, &mut stored, (draft, components), writes).await?;
    stored.turn.reply(number).or_else(|| stored.turn.awaiting()).ok_or_else(|| Failure::internal("A hop left no step"))
}

/// Commits a turn's step with what its tools did, which is taken back if that fails.
pub(super) async fn commit_step(
    app: &App,
    room: &Seat,
    state: &mut State,
    stored: &mut Stored,
    (draft, components): (Draft, Editing<'_>),
    mut writes: Vec<Statement>,
) -> Result<()> {
    let own =
        stored.update(app).await.and_then(|turn| Ok([turn, components.writes_in(room, &draft.step, &draft.origin)?]));
    writes.extend(own.inspect_err(|_| state.graph.roll_back(&draft.changes))?.into_iter().flatten());
    room.commit(state, draft, writes).await?;
    components.publish();
    thread::announce(room, stored, false);
    Ok(())
}
