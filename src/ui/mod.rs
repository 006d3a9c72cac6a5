//! Leptos components. They hold no rules: those are in `domain`.

mod browser;
mod canvas;
mod chat;
mod chatbots;
mod components;
mod conversation;
mod editor;
mod form;
mod home;
mod icons;
mod import;
mod memory;
mod offers;
mod parts;
mod runs;
mod settings;
mod team;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::domain::chatbot::{Chatbot, Chatbots, Visit};
use crate::domain::components::{Components, StoredComponent};
use crate::domain::memory::BackendForm;
use crate::domain::protocol::{Editor, SettingsView, Setup, WorkflowList};
use crate::domain::publishing::Form;
use crate::domain::team::{Me, People, Tokens};

/// Runs before the first paint, which the wasm would be too late for.
#[cfg(feature = "ssr")]
const THEME_SCRIPT: &str =
    "try{document.documentElement.dataset.theme=JSON.parse(localStorage['hopwire.theme'])}catch{}";
const DATA_ELEMENT: &str = "page-data";

/// A page and the data that the server rendered it from, which the browser hydrates it with.
#[derive(Clone, Serialize, Deserialize)]
pub enum Page {
    // A release has a front end for each of these, so that a page downloads little that it does not use.
    #[cfg(any(not(split), part = "editor"))]
    Editor(Box<Editor>),
    #[cfg(any(not(split), part = "visitor"))]
    Visitor(VisitorPage),
    #[cfg(any(not(split), part = "hopwire"))]
    Other(OtherPage),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum VisitorPage {
    Chat(Box<Visit>),
    Error(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub enum OtherPage {
    Home { list: WorkflowList, setup: Setup },
    Settings(Box<SettingsView>),
    Components(Components),
    Component(Box<StoredComponent>),
    Chatbots(Chatbots),
    Chatbot { chatbot: Box<Chatbot>, visit: Box<Visit>, backends: Vec<BackendForm> },
    SignIn { next: String, has_oidc: bool },
    Join { invitation: String, email: Option<String>, is_reset: bool, has_oidc: bool },
    Account { tokens: Tokens, people: Option<People> },
    Form(Form),
    Error(String),
}

/// Call while a view is being built.
fn me() -> Me {
    use_context().unwrap_or_default()
}

impl Page {
    fn view(self) -> AnyView {
        match self {
            #[cfg(any(not(split), part = "editor"))]
            Self::Editor(editor) => {
                #[cfg(feature = "hydrate")]
                crate::domain::components::kinds::install(editor.components.iter());
                editor::page(*editor)
            }
            #[cfg(any(not(split), part = "visitor"))]
            Self::Visitor(page) => page.view(),
            #[cfg(any(not(split), part = "hopwire"))]
            Self::Other(page) => page.view(),
        }
    }
}

impl VisitorPage {
    fn view(self) -> AnyView {
        match self {
            Self::Chat(visit) => chatbots::visit_page(*visit),
            Self::Error(message) => parts::visitors_error_page(message),
        }
    }
}

impl OtherPage {
    #[cfg(feature = "ssr")]
    fn title(&self) -> &str {
        match self {
            Self::Settings(_) => "Settings · Hopwire",
            Self::Chatbots(_) | Self::Chatbot { .. } => "Chatbots · Hopwire",
            Self::Components(_) | Self::Component(_) => "Components · Hopwire",
            Self::Form(form) => &form.name,
            _ => "Hopwire",
        }
    }

    fn view(self) -> AnyView {
        match self {
            Self::Home { list, setup } => home::page(list, setup),
            Self::Settings(view) => settings::page(*view),
            Self::Components(list) => components::library_page(list),
            Self::Component(stored) => components::editor_page(*stored),
            Self::Chatbots(list) => chatbots::list_page(list),
            Self::Chatbot { chatbot, visit, backends } => chatbots::settings_page(*chatbot, *visit, backends),
            Self::SignIn { next, has_oidc } => team::sign_in::sign_in_page(next, has_oidc),
            Self::Join { invitation, email, is_reset, has_oidc } => {
                team::sign_in::join_page(invitation, email, is_reset, has_oidc)
            }
            Self::Account { tokens, people } => team::account::page(tokens, people),
            Self::Form(form) => team::filling::page(form),
            Self::Error(message) => parts::error_page(message),
        }
    }
}

#[cfg(feature = "ssr")]
pub fn shell(page: Page, mut options: LeptosOptions) -> impl IntoView {
    let (title, part) = match &page {
        Page::Editor(editor) => (format!("{} · Hopwire", editor.name), "editor"),
        Page::Visitor(VisitorPage::Chat(visit)) => (visit.look.name.clone(), "visitor"),
        Page::Visitor(VisitorPage::Error(_)) => ("Hopwire".to_owned(), "visitor"),
        Page::Other(page) => (page.title().to_owned(), "hopwire"),
    };
    if cfg!(feature = "bundle") {
        options.output_name = part.into();
    }
    // With no `<` in it, no text can close the script element.
    let data = serde_json::to_string(&(&page, me())).unwrap_or_default().replace('<', "\\u003c");
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title}</title>
                <link rel="icon" href="/favicon.svg" />
                <link rel="stylesheet" href="/pkg/hopwire.css" />
                <script nonce=leptos::nonce::use_nonce() inner_html=THEME_SCRIPT></script>
                <AutoReload options=options.clone() />
                <HydrationScripts options />
                <script type="application/json" id=DATA_ELEMENT inner_html=data></script>
            </head>
            <body>{page.view()}</body>
        </html>
    }
}

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() -> Result<(), wasm_bindgen::JsError> {
    console_error_panic_hook::set_once();
    let data = document().get_element_by_id(DATA_ELEMENT).and_then(|element| element.text_content());
    let (page, me): (Page, Me) = serde_json::from_str(&data.unwrap_or_default())?;

    leptos::mount::hydrate_body(move || {
        provide_context(me);
        let view = page.view();
        Effect::new(|| _ = document().body().map(|body| body.set_attribute("data-hydrated", "")));
        view
    });
    Ok(())
}
