//! Sharing a workflow with people, and publishing it as a form and an endpoint.

use leptos::prelude::*;

use crate::api::team::{get_sharing, publish_workflow, share_workflow, unpublish_workflow};
use crate::domain::publishing::FormInput;
use crate::domain::team::{Role, Share, Sharing};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::form::{self, Bound, Outcome, bound};
use crate::ui::parts::{button, copyable};

const ROLES: &[(Role, &str)] = &[(Role::Viewer, "Viewer"), (Role::Editor, "Editor")];
const MOST_INPUTS: usize = 60;

pub fn dialog(doc: Document) -> AnyView {
    let (sharing, inputs, outcome) =
        (RwSignal::new(Sharing::default()), RwSignal::new((Vec::<String>::new(),)), Outcome::default());
    outcome.follow(async move {
        let found = get_sharing(doc.id()).await?;
        inputs.try_set((found.form.iter().flat_map(|form| &form.inputs).map(|input| input.id.clone()).collect(),));
        sharing.try_set(found);
        Ok("")
    });
    let has_accounts = doc.me.read_value().name.is_some();
    let offered: Vec<FormInput> =
        doc.graph(|graph| graph.nodes().filter_map(|node| FormInput::of(graph, &node.id)).take(MOST_INPUTS).collect());
    let ids = Vec::from_iter(offered.iter().map(|input| input.id.clone()));
    let publish = move || {
        let chosen: Vec<String> = ids.iter().filter(|id| inputs.read_untracked().0.contains(id)).cloned().collect();
        outcome.follow(async move {
            doc.settled().await;
            let form = publish_workflow(doc.id(), chosen).await?;
            sharing.try_update(|sharing| sharing.form = Some(form));
            Ok("Published. Later edits stay out of it until you publish again.")
        })
    };
    let unpublish = move || {
        outcome.follow(async move {
            unpublish_workflow(doc.id())
                .await
                .map(|_| sharing.try_update(|sharing| sharing.form = None))
                .map(|_| "Unpublished.")
        })
    };
    let published = move || {
        let form = sharing.get().form?;
        let body = serde_json::json!({"id": form.id, "inputs": serde_json::Map::from_iter(form.inputs.into_iter().map(|input| (input.id, "…".into())))});
        Some(view! {
            {copyable("form-link", Signal::stored(browser::own_url(&format!("/f/{}", form.id))))}
            {copyable("endpoint", Signal::stored(format!("POST /api/published/run {body}")))}
            <div class="row">{button("link", "Unpublish", unpublish)}</div>
        })
    };
    let publishing = view! {
        <h3>"As a form and an endpoint"</h3>
        <p class="quiet">"Colleagues and scripts fill in the nodes that you tick and get the results. They never see the workflow."</p>
        {offered.into_iter().map(|input| form::check(&input.title, form::ticked(bound!(inputs, 0), input.id))).collect_view()}
        <div class="row"><button class="button primary" disabled=outcome.busy>{move || if sharing.read().form.is_some() { "Publish again" } else { "Publish" }}</button></div>
        {published}
    };
    view! { <div class="scrolling stack">{has_accounts.then(|| people(doc, sharing, outcome))}{form::card(publishing.into_any(), publish)}</div>{outcome.view()} }.into_any()
}

fn people(doc: Document, sharing: RwSignal<Sharing>, outcome: Outcome) -> AnyView {
    let draft = RwSignal::new((String::new(), Role::Viewer));
    let set = move |email: String, role| {
        outcome.follow(async move {
            share_workflow(doc.id(), email, role).await.map(|now| sharing.try_set(now)).map(|_| "Saved.")
        })
    };
    let row = move |Share { email, name, role }| {
        let email = StoredValue::new(email);
        view! {
            <li class="row">
                <strong>{name}</strong><span class="quiet spacer">{email.get_value()}</span>
                {form::choice("Role", ROLES, Bound::new(move || role, move |role| set(email.get_value(), Some(role))))}
                {button("link", "Remove", move || set(email.get_value(), None))}
            </li>
        }
    };
    let fields = view! {
        <h3>"With people"</h3>
        <p class="quiet">"They see the workflow and its results, but not your conversation. Editors can change and run it."</p>
        <ul class="stack shares">{move || sharing.get().shares.into_iter().map(row).collect_view()}</ul>
        <div class="pair">{form::input("E-mail", "email", "colleague@example.com", bound!(draft, 0))}{form::choice("As", ROLES, bound!(draft, 1))}</div>
        <div class="row"><button class="button" disabled=outcome.busy>"Share"</button></div>
    };
    form::card(fields.into_any(), move || set(draft.get_untracked().0, Some(draft.get_untracked().1)))
}
