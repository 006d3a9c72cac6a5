//! Run and Stop, with what a run would do and cost.

use std::collections::BTreeSet;

use leptos::prelude::*;

use super::{Runs, Which};
use crate::api::runs::stop_run;
use crate::domain::catalog::Work;
use crate::domain::graph::Graph;
use crate::domain::graph::downstream;
use crate::domain::run::{Order, RunStatus};
use crate::domain::words::count;
use crate::ui::icons::{self, icon};
use crate::ui::parts::{button, icon_button, never};

pub fn bar(runs: Runs) -> AnyView {
    let open = Memo::new(move |_| {
        runs.status.read().open_run.as_ref().map(|run| (run.id.clone(), run.status, !run.reviews.is_empty()))
    });
    let summary = move || {
        let status = runs.status.read();
        let running = matches!(*open.read(), Some((_, RunStatus::Running, _)));
        match (status.total, status.out_of_date) {
            (0, _) => String::new(),
            (_, 0) if !running => "Up to date".to_owned(),
            (total, stale) if running => {
                format!("Running · {} of {} done", total - stale, count(total as usize, "node"))
            }
            (total, stale) => {
                let price = if status.unpriced && status.estimate.is_free() {
                    "price unknown".to_owned()
                } else {
                    status.estimate.words()
                };
                format!("{stale} of {} out of date · {price}", count(total as usize, "node"))
            }
        }
    };
    let action = move || {
        match open.get() {
        Some((id, RunStatus::Running, _)) => {
            view! { <button class="button" data-testid="run-stop" on:click=move |_| runs.follow(None, stop_run(id.clone()))><i class="square"></i>"Stop run"</button> }.into_any()
        }
        Some((_, _, true)) => button("button primary", "Review", move || runs.review_open.set(true)),
        _ => view! {
            <button class="button primary" data-testid="run" title="Ctrl+Enter" disabled=move || runs.status.read().total == 0 on:click=move |_| runs.start(Which::All)>
                {icon(icons::PLAY)}"Run"
            </button>
        }
        .into_any(),
    }
    };
    view! {
        <button class="button" aria-expanded=move || runs.panel_open.get().to_string() on:click=move |_| runs.panel_open.update(|open| *open = !*open)>"Runs"</button>
        <span class="quiet run-summary" data-testid="run-summary">{summary}</span>
        {action}
    }
    .into_any()
}

/// The generators that the person meant by a run.
fn generators(graph: &Graph, which: &Which) -> Vec<String> {
    let keys =
        |ids: &[String]| ids.iter().filter_map(|id| graph.find(id)).map(|node| node.key).collect::<BTreeSet<_>>();
    let targets = match which {
        Which::All => None,
        Which::UpTo(ids) | Which::Again(ids) | Which::Afresh(_, ids) => Some(keys(ids)),
        Which::From(node) | Which::Item { node, .. } => Some(downstream(graph, keys(std::slice::from_ref(node)))),
    };
    let covered = Order::new(graph, targets.as_ref())
        .covered()
        .filter(|key| !matches!(which, Which::From(_)) || targets.iter().any(|all| all.contains(key)))
        .collect::<Vec<_>>();
    covered
        .into_iter()
        .filter_map(|key| graph.node(key))
        .filter(|node| matches!(node.spec().work, Work::Model(_)))
        .map(|node| node.id.clone())
        .collect()
}

pub fn nothing_changed(runs: Runs) -> AnyView {
    Effect::new(move || {
        runs.doc.changed.track();
        runs.unchanged.set(None);
    });
    let offer = move |which: Which| {
        let again = runs.doc.graph(|graph| generators(graph, &which));
        view! {
            <div class="unchanged" role="status">
                "Nothing has changed since the last run."
                {(!again.is_empty()).then(|| button("button small", "Generate again", move || runs.start(Which::Afresh(which.clone().into(), again.clone()))))}
                {icon_button(icons::CLOSE, "Dismiss", never, move || runs.unchanged.set(None))}
            </div>
        }
    };
    (move || runs.unchanged.get().map(offer)).into_any()
}
