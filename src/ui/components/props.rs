//! The props and slots of the component that is being edited.

use leptos::prelude::*;

use crate::domain::components::{Component, Prop, PropType};
use crate::ui::form::{self, Bound, bound};
use crate::ui::icons;
use crate::ui::parts::{button, icon_button, never};

fn with_commas(names: Bound<Vec<String>>) -> Bound<String> {
    let typed = RwSignal::new(names.get.get_untracked().join(", "));
    Bound::new(
        move || typed.get(),
        move |text: String| {
            names.set.run(text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect());
            typed.set(text);
        },
    )
}

pub fn form(draft: RwSignal<Component>) -> AnyView {
    let length = Memo::new(move |_| draft.read().interface.props.len());
    let row = move |index: usize| {
        macro_rules! part {
            ($field:ident) => {
                Bound::new(
                    move || draft.read().interface.props.get(index).map(|prop| prop.$field.clone()).unwrap_or_default(),
                    move |value| draft.write().interface.props[index].$field = value,
                )
            };
        }
        let kind: Bound<PropType> = part!(kind);
        let (is_choice, options) =
            (Memo::new(move |_| kind.get.get() == PropType::Choice), untrack(|| with_commas(part!(options))));
        view! {
            <li class="card form" data-testid="prop">
                <div class="pair">{form::input("Prop", "text", "label", part!(name))}{form::choice("Type", PropType::ALL, kind)}</div>
                {move || is_choice.get().then(|| form::input("Options", "text", "small, large", options))}
                {form::input("Example", "text", "", part!(example))}
                <div class="row">
                    {form::check("Required", part!(required))}<span class="spacer"></span>
                    {icon_button(icons::TRASH, "Remove prop", never, move || _ = draft.write().interface.props.remove(index))}
                </div>
            </li>
        }
    };
    let add = move || {
        draft
            .write()
            .interface
            .props
            .push(Prop { name: format!("prop{}", length.get_untracked() + 1), ..Prop::default() })
    };
    view! {
        <h2>"Props"</h2>
        <ul class="props">{move || (0..length.get()).map(row).collect_view()}</ul>
        <div class="row">{button("button small", "Add a prop", add)}</div>
        {form::input("Slots for other components", "text", "items, actions", with_commas(bound!(draft, interface.slots)))}
    }
    .into_any()
}
