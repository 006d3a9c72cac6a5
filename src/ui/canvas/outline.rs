//! The graph as a list, for keyboards, screen readers and finding a node.

use leptos::prelude::*;

use super::Stage;
use crate::domain::canvas::Hit;
use crate::domain::graph::problems;
use crate::domain::words::{clip, listing};

const MAX_ROWS: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Row {
    id: String,
    title: String,
    detail: String,
    problems: String,
}

pub fn outline(stage: Stage) -> AnyView {
    let (doc, query) = (stage.doc, RwSignal::new(String::new()));
    let rows = Memo::new(move |_| {
        doc.changed.track();
        let query = query.get().to_lowercase();
        doc.graph(|graph| {
            let found = graph.nodes().filter(|node| node.mentions(&query));
            let rows = found.take(MAX_ROWS).map(|node| {
                let sources: Vec<_> =
                    graph.sources(node.key).filter_map(|key| graph.node(key)).map(|source| &source.title).collect();
                let from =
                    if sources.is_empty() { String::new() } else { format!(", from {}", clip(&listing(sources), 120)) };
                let (detail, problems) = (format!("{}{from}", node.spec().label), problems(graph, node).join(" "));
                Row { id: node.id.clone(), title: node.title.clone(), detail, problems }
            });
            rows.collect::<Vec<_>>()
        })
    });
    let row = move |Row { id, title, detail, problems }| {
        let id = StoredValue::new(id);
        let choose = move |event: leptos::ev::MouseEvent| match event.shift_key() {
            true => stage.act(|board, _, _| board.click(Hit::Node(id.get_value()), true)),
            false => stage.go_to(id.get_value()),
        };
        view! {
            <li>
                <button aria-pressed=move || stage.selection.read().contains(&*id.read_value()).to_string() on:click=choose>
                    <strong>{title}</strong><span>{detail}</span><span class="warning">{problems}</span>
                </button>
            </li>
        }
    };
    let search = NodeRef::<leptos::html::Input>::new();
    Effect::new(move || _ = search.get().map(|input| crate::ui::browser::focus(&input)));
    let footnote = move || match rows.read().len() {
        0 => "No nodes.".to_owned(),
        MAX_ROWS => format!("The first {MAX_ROWS}. Search to find others."),
        _ => String::new(),
    };
    let walk = move |event: leptos::ev::KeyboardEvent| {
        let next = match &*event.key() {
            "ArrowDown" => "li:focus-within + li button, input:focus + ul button",
            "ArrowUp" => "li:has(+ li:focus-within) button",
            _ => return,
        };
        event.prevent_default();
        event.stop_propagation();
        let row = crate::ui::browser::within(&event, ".outline").and_then(|nav| nav.query_selector(next).ok()?);
        row.inspect(|row| crate::ui::browser::focus(wasm_bindgen::JsCast::unchecked_ref(row)));
    };
    view! {
        <nav class="outline overlay" aria-label="Outline" on:keydown=walk>
            <input type="search" node_ref=search placeholder="Find a node" aria-label="Find a node" bind:value=query />
            <ul><For each=move || rows.get() key=Clone::clone children=row /></ul>
            <p class="blank">{footnote}</p>
            <p class="quiet">"Enter selects a node. Then E edits its text, W its wires, I goes into it, and Ctrl+K lists the rest."</p>
        </nav>
    }
    .into_any()
}
