//! The editor page: the top bar, the canvas and the chat, over one live document.

mod document;
mod history;
mod live;
mod outbox;

use leptos::prelude::*;
use leptos::task::spawn_local;

pub(super) use document::Document;
use outbox::Saving;

use super::canvas::{Dialog, Stage, canvas};
use super::chat::{Chat, panel};
use super::icons::{self, icon};
use super::parts::{button, icon_button, rename_input, theme_button, top_bar};
use super::runs;
use crate::api::workflows::{rename_workflow, restore_workflow};
use crate::domain::chatbot::REPLY_KIND;
use crate::domain::protocol::Editor;
use crate::domain::team::{Role, VIEW_ONLY};

pub fn page(editor: Editor) -> AnyView {
    let Editor { id, name, deleted, revision, step, graph, thread, setup, role, .. } = editor;
    let doc = Document::new(id, name, deleted, role, graph, revision);
    let stage = Stage::new(doc);
    let chat = Chat::new(stage, thread, setup);
    Effect::new(move || {
        untrack(|| {
            doc.resume();
            chat.resume();
        });
        spawn_local(live::follow(stage, chat, step.clone()));
    });
    Effect::new(move || leptos::prelude::document().set_title(&format!("{} · Hopwire", doc.name.get())));

    // The two panels share one place.
    Effect::new(move || _ = stage.history_open.get().then(|| stage.runs.panel_open.set(false)));
    Effect::new(move || _ = stage.runs.panel_open.get().then(|| stage.history_open.set(false)));
    let restore = move |_| spawn_local(async move { doc.report(restore_workflow(doc.id()).await) });
    view! {
        <div class="editor" class:viewing=move || doc.role.get() == Role::Viewer>
            {top_bar(bar(stage, chat))}
            <p class="banner" hidden=move || !doc.deleted.get()>
                "This workflow is in the trash. "<button class="link" on:click=restore>"Restore it"</button>
            </p>
            {move || (doc.role.get() == Role::Viewer).then(|| view! { <p class="banner">{VIEW_ONLY}</p> })}
            <main><div class="workspace">{canvas(stage)}{runs::overlays(stage.runs)}{move || stage.history_open.get().then(|| history::panel(doc, stage.history_open))}</div>{panel(chat)}</main>
        </div>
    }
    .into_any()
}

fn bar(stage: Stage, chat: Chat) -> AnyView {
    let doc = stage.doc;
    let renaming = RwSignal::new(false);
    let renamed = Callback::new(move |name: Option<String>| {
        renaming.set(false);
        if let Some(name) = name.filter(|name| *name != doc.name.get_untracked()) {
            spawn_local(async move { doc.report(rename_workflow(doc.id(), name).await) });
        }
    });
    let name = move || match renaming.get() {
        true => rename_input(doc.name.get_untracked(), renamed),
        false => view! { <button class="name" title="Rename" on:click=move |_| renaming.set(true)>{doc.name}</button> }
            .into_any(),
    };
    let answers_chat = Memo::new(move |_| {
        doc.geometry.track();
        doc.graph(|graph| graph.nodes().any(|node| node.kind == REPLY_KIND))
    });
    let publish = move |_| {
        spawn_local(async move {
            doc.settled().await;
            doc.report(super::chatbots::open_for(doc.id(), doc.name.get_untracked()).await);
        })
    };
    let saving = move || match (doc.saving.get(), doc.connected.get()) {
        (Saving::Done, true) => "Saved",
        (Saving::Done, false) => "Reconnecting…",
        (Saving::Sending, _) => "Saving…",
        (Saving::Stalled, _) => "Not saved yet. Your edits are kept and will be sent.",
    };
    view! {
        <a class="crumb wide-only" href="/">"Workflows /"</a>
        <h1>{name}</h1>
        <span class="quiet" role="status" data-testid="save-state" class:warning=move || doc.saving.get() == Saving::Stalled>{saving}</span>
        <span class="spacer"></span>
        {icon_button(icons::UNDO, "Undo", move || !doc.history.with(|history| history.can_undo()), move || doc.undo())}
        {icon_button(icons::REDO, "Redo", move || !doc.history.with(|history| history.can_redo()), move || doc.redo())}
        <span class="row wide-only">{theme_button()}</span>
        <a class="icon-button" href="/settings" hidden=!doc.me.read_value().admin title="Settings" aria-label="Settings">{icon(icons::GEAR)}</a>
        <button class="button" hidden=chat.open on:click=move |_| chat.open.set(true)>{icon(icons::CHAT)}"Assistant"</button>
        <button class="button" hidden=move || !answers_chat.get() || doc.role.get() != Role::Owner on:click=publish>"Publish as a chatbot"</button>
        <button class="button" aria-expanded=move || stage.history_open.get().to_string() on:click=move |_| stage.history_open.update(|open| *open = !*open)>"History"</button>
        {move || (doc.role.get() == Role::Owner).then(|| button("button", "Share", move || stage.dialog.set(Some(Dialog::Share))))}
        {button("button", "Export", move || stage.dialog.set(Some(Dialog::Export)))}
        {runs::bar(stage.runs)}
    }
    .into_any()
}
