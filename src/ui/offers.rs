//! What is offered under a text box while something is being typed in it.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use super::parts::step_through;

#[derive(Clone)]
pub struct Offers<T> {
    items: RwSignal<Vec<T>>,
    active: RwSignal<usize>,
}

impl<T: Clone> Copy for Offers<T> {}

impl<T: Clone + Send + Sync + 'static> Offers<T> {
    pub fn none() -> Self {
        Self { items: RwSignal::default(), active: RwSignal::default() }
    }

    pub fn show(self, items: Vec<T>) {
        self.items.try_set(items);
        self.active.try_set(0);
    }

    pub fn close(self) {
        self.show(Vec::new());
    }

    pub fn key_down(self, event: &KeyboardEvent, accept: impl Fn(T) -> Option<()>) {
        let items = self.items.get_untracked();
        match event.key().as_str() {
            _ if items.is_empty() || event.is_composing() => return,
            _ if step_through(event, self.active, items.len()) => {}
            "Enter" | "Tab" => _ = items.get(self.active.get_untracked()).cloned().and_then(accept),
            "Escape" => self.close(),
            "ArrowLeft" | "ArrowRight" | "Home" | "End" => return self.close(),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }

    pub fn menu(
        self,
        (class, label): (&'static str, &'static str),
        row: fn(T) -> AnyView,
        accept: impl Fn(T) -> Option<()> + Copy + Send + 'static,
    ) -> AnyView {
        let option = move |(index, item): (usize, T)| {
            let shown = row(item.clone());
            view! {
                <li role="option" aria-selected=move || (self.active.get() == index).to_string() on:mousedown=move |event| {
                    event.prevent_default();
                    accept(item.clone());
                }>{shown}</li>
            }
        };
        let menu = move || view! { <ul class=class role="listbox" aria-label=label>{self.items.get().into_iter().enumerate().map(option).collect_view()}</ul> };
        (move || (!self.items.read().is_empty()).then(menu)).into_any()
    }
}
