//! The settings page. Every change takes effect at once, in open editors too.

mod agents;
mod memory;
mod model;
mod provider;
mod spending;

use leptos::prelude::*;

use super::parts::section_bar;
use crate::domain::protocol::SettingsView;
use crate::domain::providers::PROVIDERS;

pub fn page(initial: SettingsView) -> AnyView {
    let settings = RwSignal::new(initial);
    view! {
        {section_bar("Settings")}
        <main class="page narrow">
            <h1>"Settings"</h1>
            <h2>"Providers"</h2>
            <p class="quiet">"Hopwire contacts a provider only once you set it up. Keys are stored encrypted and never shown again."</p>
            <div class="card list">{PROVIDERS.iter().map(|provider| provider::form(provider, settings)).collect_view()}</div>
            <h2>"Model"</h2>
            {model::form(settings)}
            <h2>"Agents"</h2>
            {agents::form(settings)}
            <h2>"The assistant's memory"</h2>
            {memory::form(settings.get_untracked())}
            <h2>"Spending"</h2>
            {spending::budget(settings)}
            {spending::prices(settings)}
        </main>
    }
    .into_any()
}
