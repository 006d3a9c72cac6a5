//! The main agent, and which others are offered as Tools.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::settings::save_agents;
use crate::domain::assistant::{AGENTS, Agent, Roster};
use crate::domain::protocol::SettingsView;
use crate::ui::parts::alert;

pub fn form(settings: RwSignal<SettingsView>) -> AnyView {
    let roster = RwSignal::new(settings.get_untracked().setup.roster);
    let (error, saved) = (RwSignal::new(None), RwSignal::new(false));
    let save = move || {
        let Roster { main, tools } = roster.get_untracked();
        saved.set(false);
        error.set(roster.get_untracked().check().err());
        if error.get_untracked().is_none() {
            spawn_local(async move {
                match save_agents(main, tools).await {
                    Ok(_) => saved.set(true),
                    Err(failure) => error.set(Some(failure.message)),
                }
            });
        }
    };
    let option = move |agent: &Agent| view! { <option value=agent.id selected=roster.get_untracked().main == agent.id>{agent.name}</option> };
    let checkbox = move |agent: &'static Agent| {
        let toggle = move |event| {
            roster.update(|roster| {
                roster.tools.retain(|id| id != agent.id);
                roster.tools.extend(event_target_checked(&event).then(|| agent.id.to_owned()));
            });
            save();
        };
        view! {
            <label class="check">
                <input type="checkbox" checked=roster.get_untracked().offered().any(|offered| offered.id == agent.id) on:change=toggle />
                {agent.name}<span class="quiet">{agent.description}</span>
            </label>
        }
    };
    view! {
        <div class="card form">
            <label for="main-agent">"Main agent"</label>
            <select id="main-agent" on:change=move |event| {
                roster.update(|roster| roster.main = event_target_value(&event));
                save();
            }>{AGENTS.iter().map(option).collect_view()}</select>
            <fieldset><legend>"Tools"</legend>{AGENTS.iter().map(checkbox).collect_view()}</fieldset>
            {alert(error)}
            <p class="success" role="status">{move || saved.get().then_some("Saved.")}</p>
        </div>
    }
    .into_any()
}
