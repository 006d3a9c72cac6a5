//! One chatbot's settings, beside a preview that follows them as they are typed.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widget::widget;
use crate::api::chatbots::{delete_chatbot, publish_chatbot, update_chatbot};
use crate::api::workflows::list_workflows;
use crate::domain::catalog::Medium;
use crate::domain::chatbot::{BotSettings, Chatbot, Placement, Visit};
use crate::domain::memory::BackendForm;
use crate::domain::protocol::Failure;
use crate::domain::run::dollars;
use crate::ui::form::{self, Outcome, bound};
use crate::ui::parts::{button, confirming_button, top_bar};
use crate::ui::{browser, memory};

const PLACEMENTS: &[(Placement, &str)] =
    &[(Placement::BottomRight, "Bottom right"), (Placement::BottomLeft, "Bottom left"), (Placement::Inline, "Inline")];

#[derive(Clone, Copy)]
struct Editing {
    id: StoredValue<String>,
    saved: RwSignal<Chatbot>,
    draft: RwSignal<BotSettings>,
    outcome: Outcome,
}

pub fn page(chatbot: Chatbot, visit: Visit, backends: Vec<BackendForm>) -> AnyView {
    let (id, draft) = (StoredValue::new(chatbot.id.clone()), RwSignal::new(chatbot.settings.clone()));
    let editing @ Editing { saved, outcome, .. } =
        Editing { id, draft, saved: RwSignal::new(chatbot), outcome: Outcome::default() };
    let unsaved = Memo::new(move |_| *draft.read() != saved.read().settings);
    browser::warn_before_leaving(unsaved.into());
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        outcome.follow(async move {
            let chatbot =
                update_chatbot(id.get_value(), serde_json::to_value(draft.get_untracked()).unwrap_or_default()).await?;
            draft.set(chatbot.settings.clone());
            saved.set(chatbot);
            Ok("Saved.")
        });
    };
    let delete = move || {
        outcome.follow(async move {
            delete_chatbot(id.get_value()).await?;
            draft.set(saved.get_untracked().settings);
            browser::go_to("/chatbots");
            Ok("")
        })
    };
    let look = Signal::derive(move || draft.read().look.clone());
    let avatar = Signal::derive(move || {
        Some(look.get().avatar).filter(|asset| !asset.is_empty()).map(|asset| browser::thumbnail(&asset))
    });
    // The preview starts afresh when what it has to send with each message changes.
    let terms = Memo::new(move |_| {
        saved.with(|saved| (saved.settings.memory.remembers(), saved.settings.limits.message_chars))
    });
    let first_history = StoredValue::new(visit.messages.clone());
    let preview = move || {
        let (remembers, message_chars) = terms.get();
        untrack(|| {
            widget(
                Visit {
                    remembers,
                    message_chars,
                    messages: std::mem::take(&mut first_history.write_value()),
                    ..visit.clone()
                },
                look,
                avatar,
                NodeRef::new(),
            )
        })
    };
    let bar = view! {
        <a class="crumb" href="/chatbots">"Chatbots /"</a><h1>{move || saved.get().settings.look.name}</h1>
        <span class="spacer"></span>
        <span class="quiet" class:warning=unsaved role="status">{move || if unsaved.get() { Some("Not saved".to_owned()) } else { outcome.success.get() }}</span>
        <a class="button wide-only" href=format!("/c/{}", id.get_value()) target="_blank">"Open its page"</a>
        <button class="button primary" form="chatbot" disabled=outcome.busy>"Save"</button>
    };
    view! {
        {top_bar(bar.into_any())}
        <main class="split">
            <form id="chatbot" on:submit=save>
                <div class="sticky">{crate::ui::parts::alert(outcome.error)}</div>
                {move || saved.get().last_error.map(|error| view! { <p class="note warning">"A visitor last got no answer: "{error}</p> })}
                <h2>"Answers"</h2>{answers(editing)}
                <h2>"Put it on your site"</h2>{embedding(editing)}
                <h2>"Look"</h2>{appearance(editing)}
                <h2>"Memory"</h2>
                <div class="card form">{memory::fields(backends, bound!(draft, memory), bound!(draft, short_term))}</div>
                <h2>"Limits"</h2>{limits(editing)}
                <div class="row">{confirming_button("Delete chatbot", "Really delete it and its conversations?", delete)}</div>
            </form>
            <div class="bot-preview" role="region" aria-label="Preview" data-placement=move || PLACEMENTS.iter().find(|(place, _)| *place == look.read().placement).map(|(_, words)| *words)>
                {preview}
            </div>
        </main>
    }
    .into_any()
}

fn answers(Editing { id, saved, draft, outcome }: Editing) -> AnyView {
    let workflows = RwSignal::new(Vec::new());
    Effect::new(move || {
        spawn_local(async move { _ = list_workflows(None, None, None).await.map(|list| workflows.set(list.workflows)) })
    });
    let source = move || {
        let mut options = vec![(String::new(), "A model, with instructions".to_owned())];
        options
            .extend(workflows.get().into_iter().map(|workflow| (workflow.id, format!("Workflow: {}", workflow.name))));
        let unlisted = saved.get().settings.workflow_id.filter(|chosen| options.iter().all(|(id, _)| id != chosen));
        options.extend(unlisted.map(|id| (id, "The published workflow".to_owned())));
        form::select(
            "Answers with",
            options,
            bound!(draft, workflow_id).map(Option::unwrap_or_default, |id| Some(id).filter(|id| !id.is_empty())),
        )
    };
    let publish = move || {
        outcome.follow(async move {
            saved.set(publish_chatbot(id.get_value()).await?);
            Ok("Published.")
        })
    };
    let workflow = Memo::new(move |_| draft.read().workflow_id.clone());
    let details = move || {
        match workflow.get() {
        None => view! {
            {form::area("Instructions", "Who the chatbot is, what it knows, and how it should answer", bound!(draft, instructions))}
            {form::input("Model", "text", "The default text model", bound!(draft, model))}
        }
        .into_any(),
        Some(chosen) => {
            let (is_live, differs) = saved.with(|saved| (saved.settings.workflow_id.as_ref() == Some(&chosen), saved.draft_differs));
            let state = match (is_live, differs) {
                (false, _) => "Saving publishes it. It needs a Chat input node that leads to a Chat reply node.",
                (true, true) => "The workflow has changed. Visitors still get the published version.",
                (true, false) => "Visitors get the published version, whatever you change in the workflow.",
            };
            view! {
                <div class="row">
                    <p class="quiet spacer" class:warning=is_live && differs>{state}</p>
                    <a class="button small" href=format!("/w/{chosen}")>"Edit"</a>
                    {(is_live && differs).then(|| button("button small primary", "Publish changes", publish))}
                </div>
            }
            .into_any()
        }
    }
    };
    view! { <div class="card form">{source}{details}</div> }.into_any()
}

fn embedding(Editing { id, draft, .. }: Editing) -> AnyView {
    let tag = RwSignal::new(String::new());
    Effect::new(move || {
        let server = window().location().origin().unwrap_or_default();
        tag.set(format!("<script src=\"{server}/c/{}/embed.js\" async></script>", id.get_value()));
    });
    view! {
        <div class="card form">
            {form::area("Allowed origins", "https://example.com", bound!(draft, allowed_origins).lines())}
            <p class="quiet warning" hidden=move || draft.read().allowed_origins.iter().any(|origin| !origin.trim().is_empty())>"No site can show it until you list one."</p>
            <p class="quiet">"One site a line. Only these can show or call the chatbot. Paste this tag into their pages:"</p>
            {crate::ui::parts::copyable("embed-code", tag.into())}
        </div>
    }
    .into_any()
}

fn appearance(Editing { draft, outcome, .. }: Editing) -> AnyView {
    let upload = move |event| {
        let Some(file) = browser::chosen_files(&event).pop() else { return };
        outcome.follow(async move {
            let uploaded = browser::upload(&file, Medium::Image).await.map_err(|reason| Failure::new(400, reason))?;
            draft.write().look.avatar = uploaded.asset;
            Ok("")
        });
    };
    view! {
        <div class="card form">
            <div class="pair">{form::input("Name", "text", "", bound!(draft, look.name))}{form::choice("Placement", PLACEMENTS, bound!(draft, look.placement))}</div>
            <div class="pair">
                {form::input("Colour", "color", "", bound!(draft, look.colour))}
                <div class="labelled"><span>"Avatar"</span><div class="row">
                    <label class="button">"Choose a picture"<input type="file" class="unseen" accept="image/*" aria-label="Avatar" on:change=upload /></label>
                    {move || (!draft.read().look.avatar.is_empty()).then(|| button("link", "Remove", move || draft.write().look.avatar.clear()))}
                </div></div>
            </div>
            {form::area("First message", "", bound!(draft, look.first_message))}
            {form::area("Suggestions", "One a line", bound!(draft, look.suggestions).lines())}
            {form::check("Stream replies", bound!(draft, look.streaming))}
            {form::check("Show tool usage", bound!(draft, look.show_tools))}
            {form::check("Accept images from visitors", bound!(draft, look.accepts_images))}
        </div>
    }
    .into_any()
}

fn limits(Editing { saved, draft, .. }: Editing) -> AnyView {
    const COUNT: [u32; 2] = [1, 1_000_000];
    view! {
        <div class="card form">
            <div class="pair">
                {form::whole("Messages a minute from a visitor", COUNT, bound!(draft, limits.visitor_messages_a_minute))}
                {form::whole("Messages a minute from an address", COUNT, bound!(draft, limits.address_messages_a_minute))}
                {form::number("Daily cap ($)", [0.0, 1e6, 0.01], true, bound!(draft, limits.daily_usd).map(Some, Option::unwrap_or_default))}
                {form::whole("Calls of unknown price in a day", [0, COUNT[1]], bound!(draft, limits.daily_unknown_calls))}
                {form::whole("Characters in a message", COUNT, bound!(draft, limits.message_chars))}
            </div>
            <p class="quiet">{move || format!("Spent today: {}", dollars(saved.read().spent_today))}</p>
        </div>
    }
    .into_any()
}
