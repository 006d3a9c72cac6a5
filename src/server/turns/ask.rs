//! A hop's model call.

use std::time::{Duration, Instant};

use super::flight::Flight;
use crate::domain::assistant::{Agent, Parked, Turn, offline};
use crate::domain::protocol::Failure;
use crate::server::App;
use crate::server::memory::summary;
use crate::server::models::metered::{Call, Made, OUT_OF_TIME};
use crate::server::rooms::Seat;
use crate::server::spending::Spender;

const MAX_MINUTES: u64 = 15;

pub async fn ask(app: &App, room: &Seat, flight: &Flight, agent: &Agent, turn: &mut Turn, parked: &mut Parked) -> Made {
    if turn.model == offline::MODEL || flight.abort_reason().is_some() {
        return room
            .lock()
            .await
            .map(|state| offline::reply(agent, &turn.request, &parked.messages, &state.graph))
            .into();
    }
    let purse = room.caller.purse();
    let (spender, started) =
        (Spender { turn: Some(&turn.id), purse: purse.as_ref(), ..Spender::default() }, Instant::now());
    if let Some(older) = parked.to_summarise.take() {
        match summary::note(app, spender, &turn.model, older, &flight.aborted).await {
            Ok((note, usd)) => {
                parked.open_with(&note);
                turn.cost_usd += usd;
            }
            Err(failure) => return Err(failure).into(),
        }
    }
    let call = Call {
        spender,
        model: &turn.model,
        instructions: &agent.all_instructions(),
        tools: &agent.allowed_tools(),
        messages: &parked.messages,
        stop: &flight.aborted,
        time: Duration::from_secs(60 * MAX_MINUTES).saturating_sub(Duration::from_millis(parked.busy_ms)),
    };
    let mut made = call.make(app, &|progress| flight.note(progress)).await;
    if let Err(Failure { code: OUT_OF_TIME, message, .. }) = &mut made.answer {
        *message = format!(
            "The turn reached its limit of {MAX_MINUTES} minutes. Its changes are kept; send another message to go on."
        );
    }
    parked.busy_ms += started.elapsed().as_millis() as u64;
    turn.cost_usd += made.usd;
    made
}
