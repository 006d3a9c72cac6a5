//! The main agent, which others are offered as Tools, and the owner's own.

use leptos::prelude::*;

use crate::api::settings::{delete_agent, save_agent, save_agents};
use crate::domain::assistant::{Agent, AgentCard, MAIN_AGENT_AS_TOOL, Roster};
use crate::domain::protocol::SettingsView;
use crate::ui::form::{self, Bound, Outcome, bound};
use crate::ui::parts::{alert, button, confirming_button, dialog};

pub fn form(settings: RwSignal<SettingsView>) -> AnyView {
    let (roster, outcome, editing) =
        (RwSignal::new(settings.get_untracked().setup.roster), Outcome::default(), RwSignal::new(None));
    let agents = Memo::new(move |_| settings.read().setup.agents.clone());
    let save = move |changed: Roster| {
        roster.set(changed.clone());
        if changed.tools.contains(&changed.main) {
            outcome.success.set(None);
            return outcome.error.set(Some(MAIN_AGENT_AS_TOOL.to_owned()));
        }
        outcome.follow(async move { save_agents(changed.main, changed.tools).await.map(|_| "Saved.") });
    };
    let main = Bound::new(move || roster.get().main, move |main| save(Roster { main, ..roster.get_untracked() }));
    let tools = Bound::new(move || roster.get().tools, move |tools| save(Roster { tools, ..roster.get_untracked() }));
    let row = move |AgentCard { id, name, description, .. }| {
        let own = settings.get_untracked().own_agents.into_iter().find(|agent| agent.id == id);
        let edit = own.map(|agent| button("link", "Edit", move || editing.set(Some(agent.clone()))));
        view! { <div class="row">{form::check(&name, form::ticked(tools, id))}<span class="quiet spacer">{description}</span>{edit}</div> }
    };
    let done = Callback::new(move |changed: Option<SettingsView>| {
        editing.set(None);
        changed.inspect(|view| roster.set(view.setup.roster.clone())).map(|view| settings.try_set(view));
    });
    view! {
        <div class="card form">
            {move || form::select("Main agent", agents.get().into_iter().map(|agent| (agent.id, agent.name)).collect(), main)}
            <fieldset><legend>"Tools"</legend>{move || settings.get().setup.agents.into_iter().map(row).collect_view()}</fieldset>
            <div class="row">{button("button", "New agent", move || editing.set(Some(Agent::default())))}</div>
            {outcome.view()}
        </div>
        {move || editing.get().map(|agent| own_agent(agent, settings.get_untracked().tools, done))}
    }
    .into_any()
}

fn own_agent(agent: Agent, tools: Vec<(String, String)>, done: Callback<Option<SettingsView>>) -> AnyView {
    let (is_new, draft, outcome) = (agent.id.is_empty(), RwSignal::new(agent), Outcome::default());
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let Agent { id, name, description, instructions, model, tools } = draft.get_untracked();
        let request =
            save_agent((!is_new).then_some(id), name, Some(description), Some(instructions), Some(model), tools);
        outcome.follow(async move { request.await.map(|view| done.run(Some(view))).map(|()| "") });
    };
    let delete = move || {
        outcome.follow(async move {
            delete_agent(draft.get_untracked().id).await.map(|view| done.run(Some(view))).map(|()| "")
        })
    };
    let tool = move |(name, help): (String, String)| view! { <div title=help>{form::check(&name.clone(), form::ticked(bound!(draft, tools), name))}</div> };
    let content = view! {
        <form class="form" on:submit=save>
            <div class="pair">{form::input("Name", "text", "Copy editor", bound!(draft, name))}{form::input("Model", "text", "The default text model", bound!(draft, model))}</div>
            {form::input("Description", "text", "Shown in the Tools menu", bound!(draft, description))}
            {form::area("Instructions", "What it is for, and how it should work", bound!(draft, instructions))}
            <fieldset><legend>"It may use only these tools"</legend><div class="pair">{tools.into_iter().map(tool).collect_view()}</div></fieldset>
            {alert(outcome.error)}
            <div class="row">
                {(!is_new).then(|| confirming_button("Delete agent", "Really delete?", delete))}<span class="spacer"></span>
                <button class="button primary" disabled=outcome.busy>"Save agent"</button>
            </div>
        </form>
    };
    dialog(if is_new { "New agent" } else { "Edit agent" }.to_owned(), "sheet", content.into_any(), move || {
        done.run(None)
    })
}
