//! A hop's model call, within the turn's time and the day's spending.

use std::time::{Duration, Instant};

use super::flight::Flight;
use crate::domain::assistant::{Agent, Parked, Reply, Turn, offline};
use crate::domain::catalog::Task;
use crate::domain::run::MAX_OUTPUT_TOKENS;
use crate::server::App;
use crate::server::db::Statement;
use crate::server::models::generators::Setback;
use crate::server::models::{self, Prompt};
use crate::server::rooms::Room;
use crate::server::spending::{Entry, Spender};

const MAX_MINUTES: u64 = 15;

pub struct Asked {
    pub answer: Result<Reply, String>,
    /// The call's cost, to commit with the hop. Until then the entry keeps its money set aside.
    pub writes: Vec<Statement>,
    pub entry: Option<Entry>,
}

impl From<Result<Reply, String>> for Asked {
    fn from(answer: Result<Reply, String>) -> Self {
        Self { answer, writes: Vec::new(), entry: None }
    }
}

pub async fn ask(
    app: &App,
    room: &Room,
    flight: &Flight,
    agent: &Agent,
    turn: &mut Turn,
    parked: &mut Parked,
) -> Asked {
    if turn.model == offline::MODEL || flight.abort_reason().is_some() {
        let state = room.lock().await.map_err(|failure| failure.message);
        return state.map(|state| offline::reply(agent, &turn.request, &parked.messages, &state.graph)).into();
    }
    let (price, capped) = (app.settings.prices().of(&turn.model), app.settings.budget().daily_cap_usd.is_some());
    let max_tokens = price.filter(|_| capped).map(|_| MAX_OUTPUT_TOKENS);
    let prompt = Prompt {
        instructions: &agent.instructions(),
        tools: agent.tools,
        messages: &parked.messages,
        max_tokens,
        pays_once: capped,
    };
    let quote = price
        .map(|price| (price, prompt.size()))
        .and_then(|(price, (bytes, images))| price.quote(Task::Text, bytes, images));
    let (spender, mut entry) = (Spender::Turn(&turn.id), None);
    // A call that costs nothing known, under no cap, can wait to be recorded with its hop.
    if capped || quote.is_some_and(|quote| quote.most > 0.0) {
        match Entry::reserve(app, spender, &turn.model, quote, &flight.aborted).await {
            Ok(Some(reserved)) => entry = Some(reserved),
            Ok(None) => return Err(String::new()).into(),
            Err(failure) => return Err(failure.message).into(),
        }
    }

    let (started, listener) = (Instant::now(), |progress: models::Progress| flight.note(progress));
    let time_left = Duration::from_secs(60 * MAX_MINUTES).saturating_sub(Duration::from_millis(parked.busy_ms));
    let outcome = tokio::select! {
        biased;
        () = flight.aborted.cancelled() => Err(Setback::charged(String::new())),
        outcome = models::reply(app, &turn.model, prompt, &listener) => outcome,
        () = tokio::time::sleep(time_left) => Err(Setback::charged(format!(
            "The turn reached its limit of {MAX_MINUTES} minutes. Its changes are kept; send another message to go on."
        ))),
    };
    parked.busy_ms += started.elapsed().as_millis() as u64;

    let usage = outcome
        .as_ref()
        .map_or_else(|setback| setback.usage, |reply| Some(reply.usage))
        .filter(|usage| usage.output > 0);
    let unmetered = entry.as_ref().map_or(price.map(|_| 0.0), |entry| entry.set_aside);
    let usd = price.zip(usage).map(|(price, usage)| price.cost(usage)).or(unmetered);
    let charged = outcome.as_ref().map_or_else(|setback| setback.may_be_charged, |_| true);
    let write = match &entry {
        Some(entry) if charged => Some(entry.done(usd)),
        Some(entry) => Some(entry.failed("", false, usd)),
        None => charged.then(|| spender.record(&turn.model, usd)),
    };
    turn.cost_usd += usd.filter(|_| charged).unwrap_or(0.0);
    Asked { answer: outcome.map_err(|setback| setback.message), writes: Vec::from_iter(write), entry }
}
