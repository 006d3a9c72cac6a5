//! Offers the canvas's texts while a variable is typed, and wires the one that is chosen.

use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::domain::catalog::variables::{Suggestion, being_typed, suggestions};
use crate::domain::graph::{Node, Operation};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::parts::step_through;

#[derive(Clone, Copy)]
pub struct Completion {
    doc: Document,
    node: Memo<Node>,
    area: NodeRef<Textarea>,
    offered: RwSignal<Vec<Suggestion>>,
    active: RwSignal<usize>,
    /// Takes the new text, and then the operations that belong to the same undo step.
    commit: Callback<(String, Vec<Operation>)>,
}

impl Completion {
    pub fn new(
        doc: Document,
        node: Memo<Node>,
        area: NodeRef<Textarea>,
        commit: Callback<(String, Vec<Operation>)>,
    ) -> Self {
        Self { doc, node, area, commit, offered: RwSignal::default(), active: RwSignal::default() }
    }

    fn halves(self) -> Option<(String, String)> {
        browser::around_caret(&self.area.get_untracked()?)
    }

    pub fn update(self) {
        let node = self.node.get_untracked();
        let typed = self
            .halves()
            .filter(|_| node.spec().has_variables())
            .and_then(|(before, _)| being_typed(&before).map(str::to_owned));
        self.offered
            .set(typed.map(|typed| self.doc.graph(|graph| suggestions(graph, &node, &typed))).unwrap_or_default());
        self.active.set(0);
    }

    pub fn close(self) {
        self.offered.try_set(Vec::new());
    }

    fn accept(self, index: usize) -> Option<()> {
        let (Suggestion { name, source, .. }, (before, after)) =
            (self.offered.read_untracked().get(index)?.clone(), self.halves()?);
        let before = format!("{}{name}", before.strip_suffix(being_typed(&before)?)?);
        let area = self.area.get_untracked()?;
        browser::set_around_caret(&area, &before, &after);
        let wire =
            source.map(|source| Operation::connect(&source, &format!("{}.{name}", self.node.read_untracked().id)));
        self.commit.run((area.value(), Vec::from_iter(wire)));
        self.close();
        Some(())
    }

    pub fn key_down(self, event: &KeyboardEvent) {
        let length = self.offered.read_untracked().len();
        match event.key().as_str() {
            _ if length == 0 || event.is_composing() => return,
            _ if step_through(event, self.active, length) => {}
            "Enter" | "Tab" => _ = self.accept(self.active.get_untracked()),
            "Escape" => self.close(),
            "ArrowLeft" | "ArrowRight" | "Home" | "End" => return self.close(),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }

    pub fn menu(self) -> AnyView {
        let option = move |(index, suggestion): (usize, Suggestion)| {
            view! {
                <li role="option" aria-selected=move || (self.active.get() == index).to_string() on:mousedown=move |event| {
                    event.prevent_default();
                    self.accept(index);
                }>"@"{suggestion.name}<span class="quiet">{suggestion.detail}</span></li>
            }
        };
        let menu = move || view! { <ul class="completions overlay" role="listbox" aria-label="Variables">{self.offered.get().into_iter().enumerate().map(option).collect_view()}</ul> };
        (move || (!self.offered.read().is_empty()).then(menu)).into_any()
    }
}
