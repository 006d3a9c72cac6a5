//! Offers the canvas's texts while a variable is typed, and wires the one that is chosen.

use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use crate::domain::catalog::variables::{Suggestion, being_typed, suggestions};
use crate::domain::graph::{Node, Operation};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::offers::Offers;

#[derive(Clone, Copy)]
pub struct Completion {
    doc: Document,
    node: Memo<Node>,
    area: NodeRef<Textarea>,
    offered: Offers<Suggestion>,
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
        Self { doc, node, area, commit, offered: Offers::none() }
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
            .show(typed.map(|typed| self.doc.graph(|graph| suggestions(graph, &node, &typed))).unwrap_or_default());
    }

    pub fn close(self) {
        self.offered.close();
    }

    fn accept(self, Suggestion { name, source, .. }: Suggestion) -> Option<()> {
        let (before, after) = self.halves()?;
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
        self.offered.key_down(event, |chosen| self.accept(chosen));
    }

    pub fn menu(self) -> AnyView {
        let row = |Suggestion { name, detail, .. }| view! { "@"{name}<span class="quiet">{detail}</span> }.into_any();
        self.offered.menu(("completions overlay", "Variables"), row, move |chosen| self.accept(chosen))
    }
}
