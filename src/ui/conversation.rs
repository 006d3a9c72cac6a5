//! What the editor's chat and a chatbot are both made of.

use leptos::html::{Div, Textarea};
use leptos::prelude::*;

use super::browser;
use super::icons::{self, icon};
use super::parts::is_submit;

/// How near the end still counts as being at it.
const FOLLOW_PIXELS: i32 = 24;

/// Stays at its end while `following`.
pub fn log(following: StoredValue<bool>, children: AnyView) -> AnyView {
    let (scroller, content) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let last_top = StoredValue::new(0);
    Effect::new(move || {
        let (Some(scroller), Some(content)) = (scroller.get(), content.get()) else { return };
        for element in [&content, &scroller] {
            let scroller = scroller.clone();
            browser::on_resize(element, move || {
                if following.try_get_value() == Some(true) {
                    scroller.set_scroll_top(scroller.scroll_height());
                }
            });
        }
    });
    // Only scrolling up stops the following: text that grows must not.
    let on_scroll = move |_| {
        let Some(scroller) = scroller.get_untracked() else { return };
        let top = scroller.scroll_top();
        let at_end = scroller.scroll_height() - top - scroller.client_height() <= FOLLOW_PIXELS;
        if at_end || top < last_top.get_value() {
            following.set_value(at_end);
        }
        last_top.set_value(top);
    };
    view! {
        <div class="thread" node_ref=scroller on:scroll=on_scroll tabindex="0" role="log" aria-label="Conversation">
            <div node_ref=content>{children}</div>
        </div>
    }
    .into_any()
}

/// A person's message, with the addresses of its pictures.
pub fn said(text: String, images: Vec<String>) -> AnyView {
    let image = |source: String| view! { <img src=source alt="Attached image" /> };
    view! { <div class="said">{images.into_iter().map(image).collect_view()}<p>{text}</p></div> }.into_any()
}

/// `html` was sanitised by the server.
pub fn prose(html: impl Into<Signal<String>>) -> AnyView {
    let html = html.into();
    view! { <div class="prose" inner_html=move || html.get()></div> }.into_any()
}

pub fn working(words: String) -> AnyView {
    view! { <p class="call"><i class="pulse"></i><span>{words}</span></p> }.into_any()
}

/// The box has no `maxlength`, which would cut a pasted text without a word.
pub fn excess(draft: RwSignal<String>, most: usize) -> Memo<Option<String>> {
    Memo::new(move |_| crate::domain::words::too_long("A message", draft.read().trim(), most))
}

pub fn message_box(
    area: NodeRef<Textarea>,
    placeholder: &'static str,
    typed: Callback<String>,
    send: Callback<()>,
    before_key: Callback<leptos::ev::KeyboardEvent>,
) -> AnyView {
    view! {
        <textarea data-testid="chat-input" aria-label="Message" placeholder=placeholder rows="1" node_ref=area
            on:input=move |event| typed.run(event_target_value(&event))
            on:keydown=move |event| {
                before_key.run(event.clone());
                if is_submit(&event) && !event.default_prevented() {
                    event.prevent_default();
                    send.run(());
                }
            }
        ></textarea>
    }
    .into_any()
}

pub fn send_button(disabled: Signal<bool>, send: Callback<()>) -> AnyView {
    view! { <button class="button primary" data-testid="chat-send" disabled=disabled on:click=move |_| send.run(())>{icon(icons::SEND)}"Send"</button> }.into_any()
}
