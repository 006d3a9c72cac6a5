//! One provider's address and key.

use leptos::prelude::*;

use crate::api::settings::{list_models, remove_provider, save_provider};
use crate::domain::protocol::{SettingsView, Source};
use crate::domain::providers::Provider;
use crate::domain::words::count;
use crate::ui::form::Outcome;

pub fn form(provider: &'static Provider, settings: RwSignal<SettingsView>) -> AnyView {
    let stored = Memo::new(move |_| settings.get().providers.into_iter().find(|view| view.id == provider.id));
    let source = move || stored.get().and_then(|view| view.source);
    let fixed = move || source() == Some(Source::Environment);
    let address = RwSignal::new(stored.get_untracked().map(|view| view.address).unwrap_or_default());
    let key = RwSignal::new(String::new());
    let outcome = Outcome::default();

    let typed = move || (provider.id.to_owned(), Some(address.get_untracked()), Some(key.get_untracked()));
    let save = move || async move {
        let (id, address, typed_key) = typed();
        settings.set(save_provider(id, address, typed_key).await?);
        key.set(String::new());
        Ok("Saved.".to_owned())
    };
    let test = move || async move {
        let (id, address, key) = typed();
        Ok(match list_models(id, address, key).await?.models.len() {
            0 => "The connection works.".to_owned(),
            models => format!("The connection works, with {}.", count(models, "model")),
        })
    };
    let remove = move || async move {
        settings.set(remove_provider(provider.id.to_owned()).await?);
        Ok("Removed.".to_owned())
    };
    let status = move || match source() {
        Some(Source::Environment) => "Set by the environment",
        Some(Source::Saved) => "Set up",
        None => "Not set up",
    };
    let key_hint = move || match stored.get().is_some_and(|view| view.has_key) {
        true => "A key is stored. Leave this blank to keep it.",
        false if provider.needs_key => "Paste the key",
        false => "Only if the server asks for one",
    };
    let (key_id, address_id) = (format!("{}-key", provider.id), format!("{}-address", provider.id));
    view! {
        <details class="provider" data-testid=format!("provider-{}", provider.id)>
            <summary><strong>{provider.name}</strong><span class="quiet" class:success=move || source().is_some()>{status}</span></summary>
            <form class="form" on:submit=move |event| {
                event.prevent_default();
                outcome.follow(save());
            }>
                <label for=key_id.clone()>"API key"</label>
                <input id=key_id type="password" autocomplete="off" placeholder=key_hint disabled=fixed bind:value=key />
                <label for=address_id.clone()>"Address"</label>
                <input id=address_id spellcheck="false" placeholder=provider.address disabled=fixed bind:value=address />
                <div class="row">
                    <button class="button primary" hidden=fixed disabled=outcome.busy>"Save"</button>
                    <button type="button" class="button" disabled=outcome.busy on:click=move |_| outcome.follow(test())>"Test connection"</button>
                    <span class="spacer"></span>
                    <button type="button" class="button danger" hidden=move || source() != Some(Source::Saved) disabled=outcome.busy
                        on:click=move |_| outcome.follow(remove())>"Remove"</button>
                </div>
                {outcome.view()}
            </form>
        </details>
    }
    .into_any()
}
