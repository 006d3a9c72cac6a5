//! Chatbots: the owner's list and settings, and the chat that visitors see.

mod session;
mod settings;
mod widget;

use leptos::ev;
use leptos::html::Textarea;
use leptos::prelude::*;
pub use settings::page as settings_page;

use super::browser;
use super::form::Outcome;
use super::parts::section_bar;
use crate::api::chatbots::{create_chatbot, list_chatbots, publish_chatbot};
use crate::domain::chatbot::{ChatbotSummary, Chatbots, Visit};
use crate::domain::protocol::Failure;

pub fn visit_page(visit: Visit) -> AnyView {
    let (look, avatar) = (Signal::stored(visit.look.clone()), Signal::stored(visit.avatar_url.clone()));
    let area = NodeRef::new();
    Effect::new(move || join_launcher(area));
    view! { <main class="visit">{widget::widget(visit, look, avatar, area)}</main> }.into_any()
}

/// The other half of `embed.js`, whose page sees none of this frame's keys.
fn join_launcher(area: NodeRef<Textarea>) {
    let tell = |word: &str| _ = window().parent().ok().flatten().map(|site| site.post_message(&word.into(), "*"));
    window_event_listener(ev::message, move |event| {
        area.get_untracked().filter(|_| event.data() == "hopwire:focus").inspect(|area| browser::focus(area));
    });
    window_event_listener(ev::keydown, move |event| {
        if event.key() == "Escape" && !event.is_composing() {
            tell("hopwire:close");
        }
    });
    tell("hopwire:ready");
}

/// Publishes the workflow to its chatbot, which is made if there is none, and goes there.
pub async fn open_for(workflow: String, name: String) -> Result<(), Failure> {
    let existing = list_chatbots().await?.chatbots.into_iter().find(|bot| bot.workflow_id.as_ref() == Some(&workflow));
    let id = match existing {
        Some(bot) => publish_chatbot(bot.id).await?.id,
        None => create_chatbot(name.chars().take(100).collect(), None, Some(workflow), None, None).await?.id,
    };
    browser::go_to(&format!("/chatbots/{id}"));
    Ok(())
}

pub fn list_page(Chatbots { chatbots }: Chatbots) -> AnyView {
    let outcome = Outcome::default();
    let create = move |_| {
        outcome.follow(async {
            browser::go_to(&format!(
                "/chatbots/{}",
                create_chatbot("Chatbot".to_owned(), None, None, None, None).await?.id
            ));
            Ok("")
        })
    };
    let row = |ChatbotSummary { id, name, workflow_id }| {
        let source = if workflow_id.is_some() { "Answers with a workflow" } else { "Answers with a model" };
        view! { <li><a href=format!("/chatbots/{id}")>{name}</a><span class="quiet">{source}</span></li> }
    };
    view! {
        {section_bar("Chatbots")}
        <main class="page">
            <div class="row"><h1 class="spacer">"Chatbots"</h1><button class="button primary" disabled=outcome.busy on:click=create>"New chatbot"</button></div>
            {outcome.view()}
            {chatbots.is_empty().then(|| view! {
                <p class="blank">"No chatbots yet. A chatbot answers your site's visitors, with a model and your instructions or with a workflow."</p>
            })}
            <ul class="workflows">{chatbots.into_iter().map(row).collect_view()}</ul>
        </main>
    }
    .into_any()
}
