//! Offers the canvas's nodes after an `@` in the message box.

use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::Chat;
use crate::domain::mentions::offered;
use crate::ui::offers::Offers;

#[derive(Clone, Copy)]
pub struct Mentions {
    chat: Chat,
    area: NodeRef<Textarea>,
    set_draft: Callback<String>,
    /// Ids and titles.
    offered: Offers<(String, String)>,
}

impl Mentions {
    pub fn new(chat: Chat, area: NodeRef<Textarea>, set_draft: Callback<String>) -> Self {
        Self { chat, area, set_draft, offered: Offers::none() }
    }

    pub fn update(self) {
        let before =
            self.area.get_untracked().and_then(|area| crate::ui::browser::around_caret(&area)).unwrap_or_default().0;
        self.offered.show(self.chat.stage.doc.graph(|graph| offered(&before, graph)).unwrap_or_default().1);
    }

    fn accept(self, (id, title): (String, String)) -> Option<()> {
        let area = self.area.get_untracked()?;
        let (before, after) = crate::ui::browser::around_caret(&area)?;
        crate::ui::browser::set_around_caret(&area, &format!("{}@{title} ", before.rsplit_once('@')?.0), &after);
        self.set_draft.run(area.value());
        self.chat.mentioned.write_value().push((id, title));
        self.offered.close();
        Some(())
    }

    pub fn key_down(self, event: &KeyboardEvent) {
        self.offered.key_down(event, |chosen| self.accept(chosen));
    }

    pub fn menu(self) -> AnyView {
        let row = |(id, title): (String, String)| view! { <span>{title}</span><kbd>{id}</kbd> }.into_any();
        self.offered.menu(("tool-menu choices", "Nodes"), row, move |chosen| self.accept(chosen))
    }
}
