//! Where the editor's conversations are kept.

use leptos::prelude::*;

use crate::api::settings::save_memory;
use crate::domain::protocol::SettingsView;
use crate::ui::form::{Outcome, bound};
use crate::ui::memory::fields;

pub fn form(settings: SettingsView) -> AnyView {
    let (draft, outcome) = (RwSignal::new((settings.memory, settings.short_term)), Outcome::default());
    view! {
        <form class="card form" aria-label="Memory" on:submit=move |event| {
            event.prevent_default();
            let (memory, short_term) = draft.get_untracked();
            outcome.follow(async move { save_memory(memory, Some(short_term)).await.map(|_| "Saved.") });
        }>
            {fields(settings.backends, bound!(draft, 0), bound!(draft, 1))}
            <div class="row"><button class="button" disabled=outcome.busy>"Save memory"</button>{outcome.view()}</div>
        </form>
    }
    .into_any()
}
