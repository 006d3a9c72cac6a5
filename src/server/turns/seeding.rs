//! The earlier turns that a fresh agent is told of.

use super::store::Stored;
use crate::domain::assistant::{Agent, Earlier, Ending, Parked, Request, Turn};
use crate::domain::memory::{ChatMessage, Role, Strategy};
use crate::server::App;
use crate::server::rooms::State;

pub fn turns_wanted(app: &App) -> usize {
    let short_term = app.settings.short_term();
    if short_term.strategy == Strategy::Summary { usize::MAX } else { short_term.messages as usize / 2 }
}

pub fn stored(turns: Vec<Stored>) -> Vec<Earlier> {
    turns.into_iter().map(|stored| (stored.turn, stored.reverted)).collect()
}

/// Only the words of a history that the client kept.
pub fn sent(history: &[ChatMessage]) -> Vec<Earlier> {
    let mut turns: Vec<Earlier> = Vec::new();
    for ChatMessage { role, text, .. } in history {
        match (role, turns.last_mut()) {
            (Role::User, _) => turns.push((
                Turn { request: Request { text: text.clone(), ..Request::default() }, ..Turn::default() },
                None,
            )),
            (Role::Assistant, Some((turn, _))) => turn.end(text.clone(), Ending::Answered),
            (Role::Assistant, None) => {}
        }
    }
    turns
}

pub fn seed(app: &App, agent: &Agent, earlier: &[Earlier], turn: &Turn, state: &State) -> Parked {
    let exchange = |(turn, _): &Earlier| {
        [ChatMessage::new(Role::User, &turn.request.text), ChatMessage::new(Role::Assistant, turn.last_words())]
    };
    let (short_term, history) = (app.settings.short_term(), Vec::from_iter(earlier.iter().flat_map(exchange)));
    // The last exchange goes along even if it is long, since the agent's own bound cuts it short.
    let dropped =
        short_term.kept_from(&history).min(history.len().saturating_sub(short_term.messages.min(2) as usize / 2 * 2));
    let mut parked = Parked::seed(agent, &earlier[dropped / 2..], turn, &state.graph, state.revision);
    parked.introduce(agent, &app.components.library());
    parked.to_summarise = short_term.to_summarise(&history, history.len() + 1 - parked.messages.len());
    parked
}
