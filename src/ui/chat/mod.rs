//! The chat panel.

mod composer;
mod driver;
mod mentions;
mod past;
mod receipt;
mod state;
mod tool_menu;
mod turn;

use leptos::prelude::*;

pub use receipt::line as receipt_line;
pub use state::{Chat, first_message_key};

use super::conversation;
use super::icons;
use super::parts::{icon_button, never};
use crate::domain::assistant::offline;
use crate::domain::run::dollars;

const COMMANDS: [&str; 3] = ["start from the offer cards template", "add a resize node", "how do I undo?"];
const REQUESTS: [&str; 3] =
    ["Turn a prompt into a picture and a thumbnail", "Write a caption for a photo", "What can Hopwire do?"];

pub fn panel(chat: Chat) -> AnyView {
    let offline = move || chat.setup.read().model.is_none();
    let model = move || {
        chat.setup.get().model.map_or(offline::LABEL.to_owned(), |model| model.trim_end_matches('/').to_owned())
    };
    let spent = move || {
        Some(chat.stage.runs.status.read().spent_today)
            .filter(|usd| *usd > 0.0)
            .map(|usd| format!("· {} today", dollars(usd)))
    };
    let past_open = RwSignal::new(false);
    Effect::new(move || _ = chat.running.get().then(|| past_open.set(false)));
    let follow_link = move |event: leptos::ev::MouseEvent| {
        let link =
            super::browser::within(&event, "[data-node-link]").and_then(|link| link.get_attribute("data-node-link"));
        link.into_iter().for_each(|id| chat.stage.go_to(id));
    };
    Effect::new(move || {
        _ = chat
            .stage
            .question
            .get()
            .map(|(question, may_change)| untrack(|| chat.ask_about_selection(question, may_change)))
    });
    let cannot_clear = move || chat.running.get() || chat.turns.read().is_empty();
    view! {
        <aside class="chat" aria-label="Assistant" on:click=follow_link hidden=move || !chat.open.get()>
            <header>
                <h2>"Assistant"</h2>
                <a class="model" href="/settings" title="Choose the model">{model}</a>
                <span class="model">{spent}</span>
                {icon_button(icons::CLOCK, "Past conversations", never, move || past_open.update(|open| *open = !*open))}
                {icon_button(icons::TRASH, "Clear History", cannot_clear, move || chat.clear())}
                {icon_button(icons::CLOSE, "Close the assistant", never, move || chat.close())}
            </header>
            <p class="offline" hidden=move || !offline()>
                "No AI model is connected. Offline commands still work. "<a href="/settings">"Connect a model"</a>
            </p>
            {move || past_open.get().then(|| past::list(chat, past_open))}
            {thread(chat, Signal::derive(offline))}
            {composer::composer(chat)}
        </aside>
    }
    .into_any()
}

fn thread(chat: Chat, offline: Signal<bool>) -> AnyView {
    let suggestion = move |text: &'static str| view! { <button class="button" on:click=move |_| chat.say(text.to_owned(), Vec::new())>{text}</button> };
    let welcome = move || {
        view! {
            <div class="welcome">
                <p>"Say what to build or change. Every change comes with a receipt that you can revert."</p>
                {move || if offline.get() { COMMANDS } else { REQUESTS }.into_iter().map(suggestion).collect_view()}
            </div>
        }
    };
    let turns = view! {
        <button class="button small" hidden=move || !chat.has_earlier.get() on:click=move |_| chat.load_earlier()>"Show earlier messages"</button>
        <Show when=move || chat.turns.read().is_empty()>{welcome}</Show>
        <For each=move || chat.turns.get() key=|(id, _)| id.clone() children=move |(_, view)| turn::turn(chat, view.into()) />
    };
    conversation::log(chat.following, turns.into_any())
}
