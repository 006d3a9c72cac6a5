//! The chat that a visitor sees, and that its owner previews.

use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use web_sys::File;

use super::session::Session;
use crate::domain::chatbot::{Bubble, Link, Look, Visit};
use crate::domain::memory::Role;
use crate::ui::icons::{self, icon};
use crate::ui::parts::{alert, button, icon_button, never};
use crate::ui::{browser, conversation};

pub fn widget(visit: Visit, look: Signal<Look>, avatar: Signal<Option<String>>, area: NodeRef<Textarea>) -> AnyView {
    let (most, session, following) = (visit.message_chars, Session::new(visit), StoredValue::new(true));
    let picker = NodeRef::<Input>::new();
    let (draft, files) = (RwSignal::new(String::new()), RwSignal::new(Vec::<SendWrapper<File>>::new()));
    Effect::new(move || untrack(|| session.resume()));
    Effect::new(move || _ = area.get().map(|area| draft.set(area.value())));

    let set_draft = move |text: String| {
        area.get_untracked().inspect(|area| area.set_value(&text));
        draft.set(text);
    };
    let say = move |text: String| {
        following.set_value(true);
        let give_back = move |text, sent: Vec<File>| {
            if draft.with_untracked(String::is_empty) {
                set_draft(text);
            }
            files.write().extend(sent.into_iter().map(SendWrapper::new));
        };
        let sent = files.write().drain(..).map(SendWrapper::take).collect();
        session.say(text, sent, give_back);
    };
    let excess = conversation::excess(draft, most as usize);
    let cannot_send = Signal::derive(move || {
        session.reply.read().is_some()
            || excess.read().is_some()
            || (draft.read().trim().is_empty() && files.read().is_empty())
    });
    let send = Callback::new(move |()| {
        if !cannot_send.get_untracked() {
            let text = draft.get_untracked();
            set_draft(String::new());
            say(text.trim().to_owned());
        }
    });
    let suggestions = move || {
        let offered = look
            .get()
            .suggestions
            .into_iter()
            .filter(|text| !text.trim().is_empty() && session.messages.read().is_empty());
        let suggestion =
            |text: String| view! { <button class="button" on:click=move |_| say(text.clone())>{text.clone()}</button> };
        offered.map(suggestion).collect_view()
    };
    let face = move || match avatar.get() {
        Some(source) => view! { <img class="avatar" src=source alt="" /> }.into_any(),
        None => view! { <span class="avatar" aria-hidden="true">{look.read().name.chars().next()}</span> }.into_any(),
    };
    let unanswered = move || {
        let last =
            session.messages.read().last().cloned().filter(|last| last.role == Role::User && last.files.is_empty());
        last.filter(|_| session.reply.read().is_none()).map(|last| last.text)
    };
    let log = view! {
        <p class="greeting">{move || look.get().first_message}</p>
        <div class="welcome">{suggestions}</div>
        {move || session.messages.get().into_iter().map(bubble).collect_view()}
        {move || session.reply.get().map(|reply| view! { {bubble(Bubble { role: Role::Assistant, ..reply })}{conversation::working("Writing…".to_owned())} })}
        {alert(session.error)}
        {move || unanswered().map(|text| button("button small", "Retry", move || {
            session.messages.write().pop();
            say(text.clone());
        }))}
    };
    view! {
        <section class="chat bot" aria-label=move || look.get().name style=move || look.with(|look| format!("--primary:{};--on-primary:{}", look.colour, look.ink()))>
            <header>
                {face}<h2>{move || look.get().name}</h2>
                {icon_button(icons::TRASH, "Clear History", move || session.messages.read().is_empty(), move || session.clear())}
            </header>
            {conversation::log(following, log.into_any())}
            <div class="chat-foot">
                {alert(excess)}
                <div class="chips">
                    {move || files.read().iter().map(|file| file.name()).enumerate().map(|(index, name)| view! {
                        <span class="chip"><span>{name}</span>{icon_button(icons::CLOSE, "Remove image", never, move || _ = files.write().remove(index))}</span>
                    }).collect_view()}
                </div>
                <div class="composer row">
                    <input type="file" hidden multiple accept="image/*" node_ref=picker on:change=move |event| files.write().extend(browser::chosen_files(&event).into_iter().map(SendWrapper::new)) />
                    {move || look.read().accepts_images.then(|| icon_button(icons::PLUS, "Attach images", never, move || _ = picker.get().map(|picker| picker.click())))}
                    {conversation::message_box(area, "Write a message", Callback::new(move |text| draft.set(text)), send, Callback::new(drop))}
                    {conversation::send_button(cannot_send, send)}
                </div>
            </div>
        </section>
    }
    .into_any()
}

fn bubble(Bubble { role, text, html, files, steps }: Bubble) -> AnyView {
    if role == Role::User {
        return conversation::said(text, files.into_iter().map(|link| link.url).collect());
    }
    let step = |step: String| view! { <p class="call">{icon(icons::CHECK)}<span>{step}</span></p> };
    let file = |Link { url, mime }| match mime.split('/').next() {
        Some("video") => view! { <video src=url controls></video> }.into_any(),
        Some("audio") => view! { <audio src=url controls></audio> }.into_any(),
        _ => view! { <a href=url.clone() target="_blank"><img src=url.clone() alt="A picture in the reply" /></a> }
            .into_any(),
    };
    view! { <article class="turn reply">{steps.into_iter().map(step).collect_view()}{conversation::prose(html)}{files.into_iter().map(file).collect_view()}</article> }.into_any()
}
