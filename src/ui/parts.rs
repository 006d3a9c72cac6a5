//! Small pieces that several pages use.

use leptos::ev::KeyboardEvent;
use leptos::html::{Dialog, Input};
use leptos::prelude::*;

use super::browser;
use super::icons::{self, icon};

pub fn icon_button(
    path: &'static str,
    label: impl Into<String>,
    disabled: impl Fn() -> bool + Send + Sync + 'static,
    action: impl Fn() + Send + 'static,
) -> AnyView {
    // Boxed, so that the view is compiled once and not for each caller.
    fn button(path: &'static str, label: String, disabled: Signal<bool>, action: Box<dyn Fn() + Send>) -> AnyView {
        view! {
            <button type="button" class="icon-button" title=label.clone() aria-label=label disabled=disabled on:click=move |_| action()>
                {icon(path)}
            </button>
        }
        .into_any()
    }
    button(path, label.into(), Signal::derive(disabled), Box::new(action))
}

pub fn button(class: &'static str, label: &'static str, action: impl Fn() + Send + 'static) -> AnyView {
    fn boxed(class: &'static str, label: &'static str, action: Box<dyn Fn() + Send>) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| action()>{label}</button> }.into_any()
    }
    boxed(class, label, Box::new(action))
}

/// Modal for as long as it is mounted. Escape and its close button both call `close`.
pub fn dialog(
    title: String,
    class: &'static str,
    content: AnyView,
    close: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    fn boxed(title: String, class: &'static str, content: AnyView, close: Callback<()>) -> AnyView {
        let element = NodeRef::<Dialog>::new();
        Effect::new(move || {
            let Some(dialog) = element.get() else { return };
            let _ = dialog.show_modal();
            let first = dialog.query_selector("textarea, input:not([type]), input[type=text]").ok().flatten();
            first.inspect(|first| browser::focus(wasm_bindgen::JsCast::unchecked_ref(first)));
        });
        view! {
            <dialog class=class aria-label=title.clone() node_ref=element on:cancel=move |_: leptos::ev::Event| close.run(())>
                <header class="row"><h2 class="spacer">{title.clone()}</h2>{icon_button(icons::CLOSE, "Close", never, move || close.run(()))}</header>
                {content}
            </dialog>
        }
        .into_any()
    }
    boxed(title, class, content, Callback::new(move |()| close()))
}

pub fn never() -> bool {
    false
}

/// Enter, but not Shift+Enter, and not the Enter that confirms an input method's choice.
pub fn is_submit(event: &KeyboardEvent) -> bool {
    event.key() == "Enter" && !event.shift_key() && !event.is_composing()
}

/// A focused input that finishes with the new name on Enter or blur, and with `None` on Escape.
pub fn rename_input(name: String, finish: Callback<Option<String>>) -> AnyView {
    let input = NodeRef::<Input>::new();
    let finished = StoredValue::new(false);
    let finish = move |name| {
        if finished.try_update_value(|finished| std::mem::replace(finished, true)) == Some(false) {
            finish.run(name);
        }
    };
    Effect::new(move || {
        if let Some(input) = input.get() {
            browser::focus(&input);
            input.select();
        }
    });
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" => finish(None),
        _ if is_submit(&event) => finish(Some(event_target_value(&event))),
        _ => {}
    };
    view! {
        <input class="rename" aria-label="Name" node_ref=input value=name
            on:keydown=on_key on:blur=move |event| finish(Some(event_target_value(&event))) />
    }
    .into_any()
}

pub fn alert(message: impl Into<Signal<Option<String>>>) -> AnyView {
    let message = message.into();
    (move || message.get().map(|message| view! { <p class="alert" role="alert">{message}</p> })).into_any()
}

pub fn top_bar(rest: AnyView) -> AnyView {
    view! { <header class="top-bar"><a class="brand" href="/">"Hopwire"</a>{rest}</header> }.into_any()
}

pub fn visitors_error_page(message: String) -> AnyView {
    view! { <main class="page empty"><h1>{message}</h1></main> }.into_any()
}

pub fn error_page(message: String) -> AnyView {
    view! {
        {top_bar(().into_any())}
        <main class="page empty">
            <h1>{message}</h1>
            <a class="button" href="/">"Go to your workflows"</a>
        </main>
    }
    .into_any()
}

/// The top bar of the pages that list things.
pub fn section_bar(current: &'static str) -> AnyView {
    let link = |(path, name): (&'static str, &'static str)| view! { <a href=path aria-current=(name == current).then_some("page")>{name}</a> };
    let me = super::me();
    let account = if me.name.is_some() { "Account" } else { "API tokens" };
    let sections = [
        ("/", "Workflows"),
        ("/components", "Components"),
        ("/chatbots", "Chatbots"),
        ("/settings", "Settings"),
        ("/account", account),
    ];
    let links = sections.into_iter().filter(|(path, _)| me.admin || *path != "/settings").map(link).collect_view();
    top_bar(view! { <nav aria-label="Sections">{links}</nav><span class="spacer"></span>{theme_button()} }.into_any())
}

pub fn copyable(test_id: &'static str, text: Signal<String>) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move |_| {
        browser::copy(&text.get_untracked());
        copied.set(true);
    };
    view! {
        <div class="row">
            <code class="snippet spacer" data-testid=test_id>{text}</code>
            <button type="button" class="button" on:click=copy>{move || if copied.get() { "Copied" } else { "Copy" }}</button>
        </div>
    }
    .into_any()
}

/// For what cannot be undone: the first click only asks.
pub fn confirming_button(
    label: &'static str,
    question: &'static str,
    action: impl Fn() + Send + Sync + 'static,
) -> AnyView {
    let (sure, action) = (RwSignal::new(false), Callback::new(move |()| action()));
    view! {
        <button type="button" class="button small danger" on:blur=move |_| _ = sure.try_set(false)
            on:click=move |_| if sure.get() { action.run(()) } else { sure.set(true) }>
            {move || if sure.get() { question } else { label }}
        </button>
    }
    .into_any()
}

pub fn theme_button() -> AnyView {
    icon_button(icons::CONTRAST, "Switch between light and dark", never, browser::switch_theme)
}

/// Moves through a list on the up and down keys, and returns whether it was one of them.
pub fn step_through(event: &KeyboardEvent, active: RwSignal<usize>, length: usize) -> bool {
    let by = match event.key().as_str() {
        "ArrowDown" => 1,
        "ArrowUp" => length.saturating_sub(1),
        _ => return false,
    };
    event.prevent_default();
    active.update(|active| *active = (*active + by) % length.max(1));
    true
}
