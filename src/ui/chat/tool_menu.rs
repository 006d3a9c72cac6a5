//! The Tool selector and its pill. Both are natively disabled while a turn runs.

use leptos::ev::{keydown, pointerdown};
use leptos::html::Button;
use leptos::prelude::*;

use super::Chat;
use crate::domain::assistant::{AgentCard, TOOLS_LOCKED};
use crate::ui::browser::{self, within};
use crate::ui::icons::{self, icon};
use crate::ui::parts::icon_button;

pub fn pill(chat: Chat) -> AnyView {
    let tool = Memo::new(move |_| chat.shown_tool());
    let pill = move |agent: AgentCard| {
        view! {
            <span class="chip tool" data-testid="active-tool">
                <span>{agent.name}</span>
                {icon_button(icons::CLOSE, "Remove tool", move || chat.running.get(), move || chat.tool.set(None))}
            </span>
        }
    };
    (move || tool.get().and_then(|id| chat.setup.read().agent(&id).cloned()).map(pill)).into_any()
}

pub fn menu(chat: Chat) -> AnyView {
    let (open, button) = (RwSignal::new(false), NodeRef::<Button>::new());
    let close = move || {
        open.set(false);
        button.get_untracked().inspect(|button| browser::focus(button));
    };
    Effect::new(move || {
        window_event_listener(pointerdown, move |event| {
            if open.get_untracked() && within(&event, ".tool-menu, .tool-menu-button").is_none() {
                open.set(false);
            }
        });
        window_event_listener(keydown, move |event| {
            if open.get_untracked() && event.key() == "Escape" {
                close();
            }
        });
    });
    let row = move |agent: AgentCard| {
        let id = StoredValue::new(agent.id.clone());
        let chosen = move || chat.shown_tool() == Some(id.get_value());
        let pick = move |_| {
            chat.tool.set(Some(id.get_value()));
            close();
        };
        view! {
            <button data-testid=format!("tool-option-{}", agent.id) aria-pressed=move || chosen().to_string() disabled=chat.running on:click=pick>
                <strong>{agent.name}</strong><span>{agent.description}</span>{icon(icons::CHECK)}
            </button>
        }
    };
    view! {
        <Show when=move || !chat.setup.read().roster.tools.is_empty()>
            <button class="icon-button tool-menu-button" data-testid="tool-menu-button" title="Tools" aria-label="Tools" node_ref=button
                aria-expanded=move || open.get().to_string() on:click=move |_| open.update(|open| *open = !*open)>
                {icon(icons::SLIDERS)}
            </button>
            <Show when=move || open.get()>
                <div class="tool-menu" role="group" aria-labelledby="tool-menu-title">
                    <h3 id="tool-menu-title">"Available tools"</h3>
                    {move || chat.running.get().then(|| view! { <p class="warning">{TOOLS_LOCKED}</p> })}
                    {move || chat.setup.get().agents.into_iter().filter(|agent| chat.setup.read().roster.tools.contains(&agent.id)).map(row).collect_view()}
                </div>
            </Show>
        </Show>
    }
    .into_any()
}
