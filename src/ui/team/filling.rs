//! The form of a published workflow.

use std::collections::BTreeMap;

use leptos::prelude::*;

use crate::api::team::run_published;
use crate::domain::catalog::Medium;
use crate::domain::protocol::Failure;
use crate::domain::publishing::{Filled, Form, FormInput};
use crate::domain::run::Item;
use crate::ui::browser;
use crate::ui::form::{self, Bound, Outcome};
use crate::ui::parts::top_bar;
use crate::ui::runs::shown;

pub fn page(Form { id, name, inputs }: Form) -> AnyView {
    let (values, filled, outcome) =
        (RwSignal::new(BTreeMap::<String, String>::new()), RwSignal::new(Filled::default()), Outcome::default());
    let field = move |FormInput { id, title, medium }| {
        let own = id.clone();
        let value = Bound::new(
            move || values.read().get(&own).cloned().unwrap_or_default(),
            move |text| _ = values.write().insert(id.clone(), text),
        );
        if medium != Medium::Image {
            return form::area(&title, "", value);
        }
        let upload = move |event| {
            let Some(file) = browser::chosen_files(&event).pop() else { return };
            outcome.follow(async move {
                browser::upload(&file, medium)
                    .await
                    .map(|uploaded| value.set.run(uploaded.asset))
                    .map(|()| "")
                    .map_err(|reason| Failure::new(400, reason))
            });
        };
        let chosen = move || {
            Some(value.get.get())
                .filter(|asset| !asset.is_empty())
                .map(|asset| view! { <img height="64" src=browser::thumbnail(&asset) alt="The chosen picture" /> })
        };
        view! {
            <div class="labelled"><span>{title.clone()}</span>
                <div class="row">{chosen}<label class="button">"Choose a picture"<input type="file" class="unseen" accept="image/*" aria-label=title.clone() on:change=upload /></label></div>
            </div>
        }
        .into_any()
    };
    let run = move || {
        let request = run_published(id.clone(), values.get_untracked());
        outcome.follow(async move { request.await.map(|answer| filled.set(answer)).map(|()| "") });
    };
    let results = move || {
        let Filled { outputs, titles } = filled.get();
        let item = |item: &Item| {
            match item.as_file() {
            Some(file) => view! { <li>{shown(item, file.medium != Medium::Image)}<a download href=browser::original(&file.asset)>"Download"</a></li> }.into_any(),
            None => view! { <li class="card">{shown(item, true)}</li> }.into_any(),
        }
        };
        outputs.iter().map(|(id, items)| view! { <h2>{titles.get(id).cloned()}</h2><ul class="filled">{items.iter().map(item).collect_view()}</ul> }).collect_view()
    };
    let fields = view! {
        {inputs.into_iter().map(field).collect_view()}
        <div class="row"><button class="button primary" disabled=outcome.busy>{move || if outcome.busy.get() { "Working…" } else { "Run" }}</button></div>
        {outcome.view()}
    };
    view! { {top_bar(().into_any())}<main class="page narrow"><h1>{name}</h1>{form::card(fields.into_any(), run)}{results}</main> }.into_any()
}
