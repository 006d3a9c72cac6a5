//! What a node shows of its runs: its state, its results, its takes and its error.

use leptos::prelude::*;

use super::items::{shown, slider};
use super::{Runs, Viewing, Which};
use crate::domain::catalog::{Kind, Preview};
use crate::domain::graph::Operation;
use crate::domain::graph::placement::sizes::{TAKES_HEIGHT, preview_height};
use crate::domain::run::{Item, NodeState, NodeView, Takes, dollars};
use crate::domain::words::count;
use crate::ui::components::frame;
use crate::ui::icons;
use crate::ui::parts::{button, icon_button};

type State = Memo<Option<NodeView>>;

/// A class and its words.
pub fn badge(view: &NodeView, kind: &Kind) -> (&'static str, String) {
    let is_source = kind.inputs.iter().all(|port| !port.required) && kind.inputs_for.is_none();
    match view.state {
        NodeState::Running { done, total } if total > 1 => ("running", format!("{done} of {total}")),
        NodeState::Running { .. } => ("running", "running".into()),
        NodeState::Failed => ("failed", "failed".into()),
        NodeState::Unready => ("", String::new()),
        NodeState::Skipped => ("", "skipped".into()),
        _ if is_source && view.total > 1 => ("", count(view.total as usize, "item")),
        NodeState::Cached => ("", "cached".into()),
        NodeState::OutOfDate => ("stale", "out of date".into()),
    }
}

pub fn preview(runs: Runs, id: StoredValue<String>, kind: &'static Kind, state: State) -> AnyView {
    if kind.preview == Preview::None {
        return ().into_any();
    }
    let items =
        Memo::new(move |_| state.read().as_ref().map(|view| (view.preview.clone(), view.total)).unwrap_or_default());
    let content = move || {
        let (items, total) = items.get();
        let is_text = items.first().is_some_and(|item| item.as_text().is_some());
        let room = if is_text || kind.preview == Preview::Gallery { items.len().min(4) } else { 1 };
        let tiles = match &items[..] {
            [] => return view! { <span class="placeholder">"No result yet"</span> }.into_any(),
            [Item::Block(block), ..] => vec![frame::of_node(runs.doc.id(), id.get_value(), block.page.is_some())],
            [before, after, ..] if kind.name == "compare" => return slider(before, after, false),
            items => items.iter().take(room).map(|item| shown(item, false)).collect(),
        };
        view! { {tiles}{(total > 1).then(|| view! { <b>{total}</b> })} }.into_any()
    };
    view! {
        <button class="preview" class:stale=move || state.read().as_ref().is_some_and(|view| view.stale) title="View results"
            style:height=format!("{}px", preview_height(kind)) disabled=move || items.read().0.is_empty()
            on:click=move |_| runs.viewing.set(Some(Viewing::Node(id.get_value())))>
            {content}
        </button>
    }
    .into_any()
}

pub(super) fn take_arrows(runs: Runs, node: String, item: u32, Takes { chosen, count }: Takes) -> AnyView {
    let node = StoredValue::new(node);
    view! {
        <span class="takes">
            {icon_button(icons::LEFT, "Earlier take", move || chosen == 0, move || runs.choose(node.get_value(), item, chosen - 1))}
            {format!("{} of {count}", chosen + 1)}
            {icon_button(icons::RIGHT, "Later take", move || chosen + 1 == count, move || runs.choose(node.get_value(), item, chosen + 1))}
        </span>
    }
    .into_any()
}

pub fn takes_line(runs: Runs, id: StoredValue<String>, state: State) -> AnyView {
    let takes = Memo::new(move |_| state.read().as_ref().and_then(|view| view.takes));
    let price = move || {
        state.read().as_ref().filter(|view| !view.model.is_empty()).map(|view| match view.usd_each {
            Some(0.0) => "free".to_owned(),
            Some(usd) => format!("{} each", dollars(usd)),
            None => "price unknown".to_owned(),
        })
    };
    view! {
        <div class="takes-line" style:height=format!("{TAKES_HEIGHT}px")>
            {move || takes.get().map(|takes| take_arrows(runs, id.get_value(), 0, takes))}
            <span class="price" title=move || state.get().map(|view| view.model)>{price}</span>
        </div>
    }
    .into_any()
}

/// The node's error, with the way out of it.
pub fn remedies(runs: Runs, id: StoredValue<String>, state: State, combines: Memo<bool>) -> AnyView {
    let error = Memo::new(move |_| {
        state
            .read()
            .as_ref()
            .and_then(|view| Some((view.error.clone()?, view.state, view.offers_combinations, view.total)))
    });
    let set_lists = move |lists: &'static str| _ = runs.doc.edit(vec![Operation::set(&id.get_value(), "lists", lists)]);
    let shown = move |(error, state, offers_combinations, total): (String, NodeState, bool, u32)| {
        let failed = state == NodeState::Failed;
        view! {
            <span class:bad=failed title=error.clone()>{error.clone()}</span>
            {offers_combinations.then(|| button("button small", "Use every combination", move || set_lists("combine")))}
            {failed.then(|| button("button small", "Retry", move || runs.start(Which::UpTo(vec![id.get_value()]))))}
            {(failed && total > 1).then(|| button("button small", "See items", move || runs.viewing.set(Some(Viewing::Node(id.get_value())))))}
        }
    };
    let undo_combining =
        move || view! { <em>"Every combination. "{button("link", "Pair up instead", move || set_lists(""))}</em> };
    view! { {move || error.get().map(shown)}{move || combines.get().then(undo_combining)} }.into_any()
}
