//! The choice of a memory backend, drawn from the registry, and of short-term memory.

use leptos::prelude::*;

use super::form::{self, Bound};
use crate::domain::memory::{BackendField, BackendForm, MemoryChoice, ShortTerm, Strategy};

const STRATEGIES: &[(Strategy, &str)] =
    &[(Strategy::Last, "Leave them out"), (Strategy::Summary, "Summarise them with the model")];

pub fn fields(backends: Vec<BackendForm>, choice: Bound<MemoryChoice>, short_term: Bound<ShortTerm>) -> AnyView {
    let options = backends.iter().map(|form| (form.id.clone(), form.label.clone())).collect();
    let backend = Memo::new(move |_| choice.get.get().backend);
    let field = move |BackendField { name, label, min, max, default }| {
        let own = name.clone();
        let value = Bound::new(
            move || choice.get.get().number(&own).or(default).map(f64::from),
            move |number: Option<f64>| {
                let mut changed = choice.get.get_untracked();
                changed.settings.insert(name.clone(), number.map(|number| number as u32).into());
                choice.set.run(changed);
            },
        );
        form::number(&label, [min.into(), max.into(), 1.0], false, value)
    };
    let revealed = move || {
        let form = backends.iter().find(|form| form.id == *backend.read())?.clone();
        Some(
            view! { <p class="quiet">{form.help}</p><div class="pair">{form.fields.into_iter().map(field).collect_view()}</div> },
        )
    };
    macro_rules! part {
        ($field:ident) => {
            Bound::new(
                move || short_term.get.get().$field,
                move |$field| short_term.set.run(ShortTerm { $field, ..short_term.get.get_untracked() }),
            )
        };
    }
    view! {
        {form::select("Chat Memory", options, choice.map(|choice| choice.backend, |id| MemoryChoice::named(&id)))}
        {revealed}
        <div class="pair">
            {form::whole("Last messages that the model sees", [0, 1_000], part!(messages))}
            {form::choice("Older messages", STRATEGIES, part!(strategy))}
        </div>
        {form::whole("Room for earlier messages (tokens)", [500, 1_000_000], part!(window_tokens))}
    }
    .into_any()
}
