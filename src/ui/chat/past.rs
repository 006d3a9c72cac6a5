//! The workflow's past conversations.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Chat;
use crate::api::chat::{delete_conversation, list_conversations, reopen_conversation};
use crate::domain::memory::{Conversation, Conversations};
use crate::domain::words::{age, count};
use crate::ui::parts::{alert, button, confirming_button};

pub fn list(chat: Chat, open: RwSignal<bool>) -> AnyView {
    let doc = chat.stage.doc;
    let (search, found, error) =
        (RwSignal::new(String::new()), RwSignal::new(None::<Conversations>), RwSignal::new(None));
    let load = move |offset: Option<u32>| {
        let Some(words) = search.try_get_untracked() else { return };
        spawn_local(async move {
            match list_conversations(doc.id(), Some(words.clone()), offset).await {
                _ if search.try_get_untracked() != Some(words) => {}
                Ok(mut page) => {
                    page.conversations.splice(
                        ..0,
                        found.get_untracked().filter(|_| offset.is_some()).unwrap_or_default().conversations,
                    );
                    found.set(Some(page));
                }
                Err(failure) => error.set(Some(failure.message)),
            }
        });
    };
    Effect::new(move || {
        search.track();
        load(None);
    });
    let row = move |Conversation { thread_id, title, excerpt, turns, age_seconds, current }| {
        let (export, thread) = (format!("/w/{}/conversations/{thread_id}", doc.id()), StoredValue::new(thread_id));
        let reopen = move |_| {
            let request = reopen_conversation(doc.id(), thread.get_value());
            spawn_local(async move { doc.report(if current { Ok(()) } else { request.await.map(drop) }) });
            open.set(false);
        };
        let delete = move || {
            let request = delete_conversation(doc.id(), thread.get_value());
            spawn_local(async move { doc.report(request.await.map(|_| load(None))) });
        };
        view! {
            <li>
                <button disabled=chat.running on:click=reopen><strong>{title}</strong><span>{excerpt}</span></button>
                <div class="row quiet">
                    <span class="spacer">{format!("{}{} · {}", if current { "Current · " } else { "" }, count(turns as usize, "turn"), age(age_seconds))}</span>
                    <a class="button small" download href=export>"Export"</a>
                    {confirming_button("Delete", "Really delete?", delete)}
                </div>
            </li>
        }
    };
    let emptiness = move || match found.read().as_ref().map(|found| found.conversations.is_empty()) {
        None => "Loading…",
        Some(false) => "",
        Some(true) if !search.read().is_empty() => "No conversation has those words.",
        Some(true) if chat.setup.read().forgetful => "Memory is off, so conversations are not kept.",
        Some(true) => "No conversations yet.",
    };
    view! {
        <section class="past" aria-label="Past conversations">
            <div class="row"><h3 class="spacer">"Past conversations"</h3>{button("button small", "Back", move || open.set(false))}</div>
            <input type="search" placeholder="Search conversations" aria-label="Search conversations" bind:value=search />
            {alert(error)}
            <ul>{move || found.get().unwrap_or_default().conversations.into_iter().map(row).collect_view()}</ul>
            <p class="blank">{move || Some(emptiness()).filter(|words| !words.is_empty())}</p>
            {move || found.get().and_then(|found| found.next_offset).map(|offset| button("button small", "Show more", move || load(Some(offset))))}
        </section>
    }
    .into_any()
}
