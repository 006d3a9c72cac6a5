//! Results at full size: one node's, or a turn's before and after.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::items::{shown, slider};
use super::preview::take_arrows;
use super::{Runs, Which};
use crate::api::runs::node_results;
use crate::domain::catalog::Work;
use crate::domain::run::{Difference, Item, ResultRow, Results};
use crate::domain::words::{clip, file_name};
use crate::ui::browser;
use crate::ui::components::frame;
use crate::ui::icons;
use crate::ui::parts::{button, dialog, icon_button};

/// How many thumbnails the strip holds at once.
const STRIP: usize = 12;

#[derive(Clone, PartialEq)]
pub enum Viewing {
    Node(String),
    Differences(Vec<Difference>),
}

pub fn viewer(runs: Runs, viewing: Viewing) -> AnyView {
    let close = move || runs.viewing.set(None);
    match viewing {
        Viewing::Node(id) => {
            let title = runs.doc.graph(|graph| graph.find(&id).map(|node| node.title.clone())).unwrap_or_default();
            dialog(title.clone(), "viewer", results(runs, id, title), close)
        }
        Viewing::Differences(differences) => {
            let pair = |change: &Difference| view! { <h3>{change.title.clone()}</h3>{slider(&change.before, &change.after, true)} };
            dialog(
                "Before and after".to_owned(),
                "viewer",
                view! { <div class="differences">{differences.iter().map(pair).collect_view()}</div> }.into_any(),
                close,
            )
        }
    }
}

fn results(runs: Runs, id: String, title: String) -> AnyView {
    let kind = runs.doc.graph(|graph| graph.find(&id).map(|node| node.spec()));
    let (is_pair, generates) =
        (kind.is_some_and(|kind| kind.name == "compare"), kind.is_some_and(|kind| matches!(kind.work, Work::Model(_))));
    let (id, fetched, at) = (StoredValue::new(id), RwSignal::new(None::<Results>), RwSignal::new(0_usize));
    Effect::new(move || {
        runs.status.track();
        let node = id.get_value();
        spawn_local(async move {
            runs.doc.report(node_results(runs.doc.id(), node).await.map(|results| _ = fetched.try_set(Some(results))))
        });
    });
    // A call that made several items gets a page for each.
    let pages = Memo::new(move |_| {
        let apart = |row: ResultRow| match row.items.len() {
            2.. if !is_pair => row
                .items
                .iter()
                .map(|item| ResultRow { items: vec![item.clone()], label: row.label.clone(), error: None, ..row })
                .collect(),
            _ => vec![row],
        };
        fetched.get().unwrap_or_default().rows.into_iter().flat_map(apart).collect::<Vec<_>>()
    });
    let page = Memo::new(move |_| pages.with(|pages| pages.get(at.get()).or(pages.last()).cloned()));
    let turn = move |by: isize| {
        at.update(|at| *at = at.saturating_add_signed(by).min(pages.read_untracked().len().saturating_sub(1)))
    };
    let is_stale = move || fetched.read().as_ref().is_some_and(|results| results.stale);

    let stage = move || {
        match page.get() {
        None => view! { <p class="blank">{move || if fetched.read().is_some() { "No result yet." } else { "Loading…" }}</p> }.into_any(),
        Some(ResultRow { error: Some(error), .. }) => view! { <p class="alert">{error}</p> }.into_any(),
        Some(ResultRow { items, .. }) if items[0].as_block().is_some() => frame::of_result(runs.doc.id(), id.get_value(), at.get() as u32),
        Some(ResultRow { items, .. }) if items.len() == 2 => slider(&items[0], &items[1], true),
        Some(ResultRow { items, .. }) => items.iter().map(|item| shown(item, true)).collect_view().into_any(),
    }
    };
    let actions = move |ResultRow { index, label, items, error, takes }: ResultRow| {
        let run = move |again| runs.start(Which::Item { node: id.get_value(), item: index, again });
        let save = items.last().cloned().map(|item| match item {
            Item::File(file) => {
                let name = file_name(&format!("{title} {label}")).replace('.', " ");
                view! { <a class="button" href=browser::original(&file.asset) download=name>"Download"</a> }.into_any()
            }
            Item::Block(_) => {
                let address = |extension: &str| {
                    format!("/w/{}/page.{extension}?node={}&item={}", runs.doc.id(), id.get_value(), at.get())
                };
                view! {
                    <a class="button" download hidden=is_stale href=address("zip")>"Download as a folder"</a>
                    <a class="button primary" download hidden=is_stale href=address("html")>"Download one HTML file"</a>
                }
                .into_any()
            }
            Item::Text(text) => button("button", "Copy", move || browser::copy(&text)),
        });
        view! {
            <span class="quiet label">{label}</span>
            {takes.map(|takes| take_arrows(runs, id.get_value(), index, takes))}
            {error.is_some().then(|| button("button", "Retry this item", move || run(false)))}
            {(generates && takes.is_some()).then(|| button("button", "Generate again", move || run(true)))}
            {save}
        }
    };
    let strip = move || {
        let (pages, first) = (pages.read(), at.get() / STRIP * STRIP);
        let tile = |(index, row): (usize, &ResultRow)| {
            let face = match row.items.last() {
                Some(Item::Text(text)) => shown(&clip(text, 40).as_str().into(), false),
                Some(Item::Block(_)) => shown(&clip(&row.label, 40).as_str().into(), false),
                Some(item) => shown(item, false),
                None => view! { <p class="text-item bad">"Failed"</p> }.into_any(),
            };
            view! { <button aria-label=format!("Item {}", index + 1) aria-pressed=(index == at.get()).to_string() on:click=move |_| at.set(index)>{face}</button> }
        };
        (pages.len() > 1).then(|| pages.iter().enumerate().skip(first).take(STRIP).map(tile).collect_view())
    };
    let keys = window_event_listener(leptos::ev::keydown, move |event: KeyboardEvent| match event.key().as_str() {
        _ if browser::within(&event, "input, video, audio").is_some() => {}
        "ArrowLeft" => turn(-1),
        "ArrowRight" => turn(1),
        _ => {}
    });
    on_cleanup(move || keys.remove());
    let several = move || pages.read().len() > 1;
    view! {
        <div class="stage">{stage}</div>
        <div class="strip">{strip}</div>
        <footer class="row">
            <span class="takes" hidden=move || !several()>
                {icon_button(icons::LEFT, "Previous item", move || at.get() == 0, move || turn(-1))}
                {move || format!("Item {} of {}", at.get() + 1, pages.read().len())}
                {icon_button(icons::RIGHT, "Next item", move || at.get() + 1 >= pages.read().len(), move || turn(1))}
            </span>
            <span class="warning" hidden=move || !is_stale()>"Out of date"</span>
            {move || is_stale().then(|| button("button", "Run up to here", move || runs.start(Which::UpTo(vec![id.get_value()]))))}
            {move || page.get().map(&actions)}
            <a class="button" download hidden=move || !several() || is_stale()
                href=format!("/w/{}/results.zip?node={}", runs.doc.id(), id.get_value())>"Download all"</a>
        </footer>
    }
    .into_any()
}
