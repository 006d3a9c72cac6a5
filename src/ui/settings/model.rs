//! Chooses the assistant's model from what the connected providers list.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::settings::{list_models, save_model};
use crate::domain::assistant::offline;
use crate::domain::catalog::Task;
use crate::domain::protocol::{ProviderView, SettingsView};
use crate::domain::providers::Provider;
use crate::ui::form::Outcome;

pub fn form(settings: RwSignal<SettingsView>) -> AnyView {
    let (listed, outcome) = (RwSignal::new(Vec::<String>::new()), Outcome::default());
    let connected = Memo::new(move |_| {
        settings.get().providers.into_iter().filter(|provider| provider.source.is_some()).collect::<Vec<_>>()
    });
    Effect::new(move || {
        listed.set(Vec::new());
        let writes = |view: &ProviderView| {
            Provider::named(&view.id).is_some_and(|provider| provider.model_for(Task::Text).is_some())
        };
        for provider in connected.get().into_iter().filter(writes) {
            spawn_local(async move {
                // Why a listing fails is for that provider's Test connection to say.
                let models = list_models(provider.id, None, None).await.map(|listing| listing.models);
                listed.update(|listed| listed.extend(models.unwrap_or_default()));
            });
        }
    });
    let current = move || settings.get().setup.model.unwrap_or_else(|| offline::MODEL.to_owned());
    let fixed = settings.get_untracked().model_is_fixed;
    let save = move |event| {
        let model = event_target_value(&event);
        outcome.follow(async move { save_model(model).await.map(|view| settings.set(view)).map(|()| "Saved.") });
    };
    let options = move || {
        let mut models = listed.get();
        models.extend([current(), offline::MODEL.to_owned()]);
        models.sort();
        models.dedup();
        let option = |model: String| {
            let label = match model.strip_suffix('/') {
                _ if model == offline::MODEL => format!("{} (no AI model)", offline::LABEL),
                Some(provider) => format!("{provider}, its first model"),
                None => model.clone(),
            };
            view! { <option selected=model == current() prop:selected=model == current() value=model.clone()>{label}</option> }.into_any()
        };
        models.into_iter().map(option).collect_view()
    };
    view! {
        <div class="card form">
            <label for="model">"Text model"</label>
            <select id="model" disabled=fixed on:change=save>{options}</select>
            {fixed.then(|| view! { <p class="quiet">"HOPWIRE_MODEL decides the model."</p> })}
            <label for="other-model" hidden=fixed>"Or one that is not listed"</label>
            <input id="other-model" hidden=fixed placeholder="provider/name" spellcheck="false" on:change=save />
            {outcome.view()}
        </div>
    }
    .into_any()
}
