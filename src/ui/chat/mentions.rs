//! Offers the canvas's nodes after an `@` in the message box.

use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::Chat;
use crate::domain::mentions::offered;
use crate::ui::parts::step_through;

#[derive(Clone, Copy)]
pub struct Mentions {
    chat: Chat,
    area: NodeRef<Textarea>,
    set_draft: Callback<String>,
    /// Ids and titles.
    offered: RwSignal<Vec<(String, String)>>,
    active: RwSignal<usize>,
}

impl Mentions {
    pub fn new(chat: Chat, area: NodeRef<Textarea>, set_draft: Callback<String>) -> Self {
        Self { chat, area, set_draft, offered: RwSignal::default(), active: RwSignal::default() }
    }

    pub fn update(self) {
        let before =
            self.area.get_untracked().and_then(|area| crate::ui::browser::around_caret(&area)).unwrap_or_default().0;
        self.offered.set(self.chat.stage.doc.graph(|graph| offered(&before, graph)).unwrap_or_default().1);
        self.active.set(0);
    }

    fn accept(self, index: usize) -> Option<()> {
        let ((id, title), area) = (self.offered.read_untracked().get(index)?.clone(), self.area.get_untracked()?);
        let (before, after) = crate::ui::browser::around_caret(&area)?;
        crate::ui::browser::set_around_caret(&area, &format!("{}@{title} ", before.rsplit_once('@')?.0), &after);
        self.set_draft.run(area.value());
        self.chat.mentioned.write_value().push((id, title));
        self.offered.set(Vec::new());
        Some(())
    }

    pub fn key_down(self, event: &KeyboardEvent) {
        let length = self.offered.read_untracked().len();
        match event.key().as_str() {
            _ if length == 0 || event.is_composing() || step_through(event, self.active, length) => return,
            "Enter" | "Tab" => _ = self.accept(self.active.get_untracked()),
            "Escape" => self.offered.set(Vec::new()),
            _ => return,
        }
        event.prevent_default();
    }

    pub fn menu(self) -> AnyView {
        let option = move |(index, (id, title)): (usize, (String, String))| {
            view! {
                <li role="option" aria-selected=move || (self.active.get() == index).to_string() on:mousedown=move |event| {
                    event.prevent_default();
                    self.accept(index);
                }><span>{title}</span><kbd>{id}</kbd></li>
            }
        };
        let menu = move || view! { <ul class="tool-menu choices" role="listbox" aria-label="Nodes">{self.offered.get().into_iter().enumerate().map(option).collect_view()}</ul> };
        (move || (!self.offered.read().is_empty()).then(menu)).into_any()
    }
}
