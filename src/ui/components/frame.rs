//! A preview, in a frame that has no origin, runs no script and reaches no network.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::components::{preview_component, preview_result};
use crate::domain::components::Preview;
use crate::domain::protocol::Failure;

const WIDTHS: [(&str, u32); 3] = [("Phone", 390), ("Tablet", 820), ("Desktop", 1_280)];

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shown {
    Loading,
    Document(String),
    Words(String),
}

type Fetched = RwSignal<Shown>;

fn fetch(request: impl Future<Output = Result<Preview, Failure>> + 'static) -> Fetched {
    let (fetched, mut request) = (Fetched::new(Shown::Loading), Some(request));
    Effect::new(move |_: Option<()>| {
        let Some(request) = request.take() else { return };
        spawn_local(async move {
            _ = fetched.try_set(match request.await {
                Ok(Preview { html: Some(html), .. }) => Shown::Document(html),
                Ok(_) => Shown::Words("No result yet".into()),
                Err(failure) => Shown::Words(failure.message),
            })
        });
    });
    fetched
}

fn frame(fetched: Fetched, style: Signal<String>, interactive: bool) -> AnyView {
    let show = move |shown| {
        match shown {
        Shown::Loading => view! { <span class="placeholder">"Loading…"</span> }.into_any(),
        Shown::Words(words) => view! { <span class="placeholder">{words}</span> }.into_any(),
        // The sandbox comes first, so that it is in force when the document loads.
        Shown::Document(html) => view! { <iframe sandbox="" title="Preview" inert=!interactive style=move || style.get() srcdoc=html></iframe> }.into_any(),
    }
    };
    // A new frame for each document. Loading another into the old one would add a step to the Back button.
    view! { <For each=move || [fetched.get()] key=Shown::clone children=show /> }.into_any()
}

fn miniature(fetched: Fetched, scale: f64) -> AnyView {
    let style = format!("width:{0}%;height:{0}%;scale:{scale}", 100.0 / scale);
    view! { <span class="miniature">{frame(fetched, Signal::stored(style), false)}</span> }.into_any()
}

pub fn of_component(id: String, scale: f64) -> AnyView {
    miniature(fetch(preview_component(Some(id), None)), scale)
}

pub fn of_node(workflow: String, node: String, is_page: bool) -> AnyView {
    miniature(fetch(preview_result(workflow, node, 0, true)), if is_page { 0.2 } else { 0.3 })
}

pub fn of_result(workflow: String, node: String, item: u32) -> AnyView {
    at_widths(fetch(preview_result(workflow, node, item, false)), 2)
}

/// At a phone's, a tablet's or a desktop's width, shrunk if there is not the room.
pub fn at_widths(fetched: Fetched, first: usize) -> AnyView {
    let (width, room, holder) =
        (RwSignal::new(WIDTHS[first].1), RwSignal::new(WIDTHS[2].1), NodeRef::<leptos::html::Div>::new());
    Effect::new(move || {
        if let Some(holder) = holder.get() {
            crate::ui::browser::on_resize(&holder.clone(), move || {
                _ = room.try_set(holder.client_width().max(1) as u32)
            });
        }
    });
    let style = Signal::derive(move || {
        let scale = (f64::from(room.get()) / f64::from(width.get())).min(1.0);
        format!(
            "width:{}px;height:{}%;scale:{scale};left:{}px",
            width.get(),
            100.0 / scale,
            room.get().saturating_sub(width.get()) / 2
        )
    });
    let option = move |(name, pixels): (&'static str, u32)| {
        view! { <button type="button" class="button small" aria-pressed=move || (width.get() == pixels).to_string() on:click=move |_| width.set(pixels)>{name}</button> }
    };
    view! {
        <div class="device">
            <div class="row" role="group" aria-label="Width">{WIDTHS.map(option).collect_view()}<span class="quiet">"Links and scripts work in the download."</span></div>
            <div class="miniature" node_ref=holder>{frame(fetched, style, true)}</div>
        </div>
    }
    .into_any()
}
