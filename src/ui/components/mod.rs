//! Code components: the library page, their editor, and previews.

mod editor;
pub mod frame;
mod props;

pub use editor::page as editor_page;
use leptos::prelude::*;

use super::parts::section_bar;
use crate::domain::components::{Components, Interface};

const SHOWN: usize = 60;

pub fn library_page(Components { components }: Components) -> AnyView {
    let search = RwSignal::new(String::new());
    let found = Memo::new(move |_| {
        let words = search.get().to_lowercase();
        let has_words =
            |found: &&Interface| format!("{} {}", found.name, found.description).to_lowercase().contains(words.trim());
        components.iter().filter(has_words).take(SHOWN).cloned().collect::<Vec<_>>()
    });
    let card = |Interface { id, name, description, .. }| {
        view! {
            <li class="template">
                {frame::of_component(id.clone(), 0.42)}
                <a href=format!("/components/{id}")><strong>{name}</strong></a><span>{description}</span>
            </li>
        }
    };
    let footnote = move || match found.read().len() {
        0 => Some("No component has those words."),
        SHOWN => Some("Search to find the others."),
        _ => None,
    };
    view! {
        {section_bar("Components")}
        <main class="page">
            <div class="row">
                <h1 class="spacer">"Components"</h1>
                <input type="search" placeholder="Search" aria-label="Search components" bind:value=search />
                <a class="button primary" href="/new-component">"New component"</a>
            </div>
            <p class="quiet">"Each is a node that a workflow can fill and a Page node can stack. The Component Agent writes them too."</p>
            <ul class="templates components"><For each=move || found.get() key=|interface| interface.id.clone() children=card /></ul>
            {move || footnote().map(|words| view! { <p class="blank">{words}</p> })}
        </main>
    }
    .into_any()
}
