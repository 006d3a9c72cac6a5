//! What a paused run asks: leave to spend, or a review.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::*;

use super::Runs;
use super::items::shown;
use crate::api::runs::{approve_run, review_run, stop_run};
use crate::domain::run::{Candidate, Estimate, Review};
use crate::domain::words::count;
use crate::ui::parts::{button, dialog};

pub fn dialogs(runs: Runs) -> AnyView {
    // The assistant's runs ask in the chat.
    let spending = Memo::new(move |_| {
        runs.status
            .read()
            .open_run
            .as_ref()
            .filter(|run| !run.by_assistant)
            .and_then(|run| Some((run.id.clone(), run.approval?)))
    });
    let reviewing = Memo::new(move |_| {
        let open =
            runs.status.read().open_run.as_ref().and_then(|run| Some((run.id.clone(), run.reviews.first()?.clone())));
        open.filter(|_| runs.review_open.get() && spending.read().is_none())
    });
    view! {
        {move || spending.get().map(|(id, estimate)| approval(runs, id, estimate))}
        {move || reviewing.get().map(|(id, asked)| review(runs, id, asked))}
    }
    .into_any()
}

pub fn price(estimate: Estimate) -> AnyView {
    view! { <p>{format!("This run makes {}: ", count(estimate.calls as usize, "model call"))}<strong>{estimate.words()}</strong>"."</p> }.into_any()
}

fn approval(runs: Runs, id: String, estimate: Estimate) -> AnyView {
    let id = StoredValue::new(id);
    let cancel = move || runs.follow(None, stop_run(id.get_value()));
    let content = view! {
        {price(estimate)}
        <p class="quiet">"Hopwire asks above the threshold in Settings, and before many calls of unknown price."</p>
        <footer class="row">
            <span class="spacer"></span>
            {button("button", "Cancel", cancel)}
            {button("button primary", "Approve and run", move || runs.follow(None, approve_run(id.get_value(), Some(estimate), None)))}
        </footer>
    };
    dialog("Go ahead with this run?".to_owned(), "question", content.into_any(), cancel)
}

fn review(runs: Runs, id: String, Review { node, title, mut items }: Review) -> AnyView {
    // Equal items have one key, and so one decision.
    let mut copies: BTreeMap<String, usize> = BTreeMap::new();
    items.retain(|candidate| *copies.entry(candidate.key.clone()).and_modify(|copies| *copies += 1).or_insert(1) == 1);
    let (all, copies) = (StoredValue::new(copies.keys().cloned().collect::<BTreeSet<_>>()), StoredValue::new(copies));
    let (ticked, id, node) = (RwSignal::new(all.get_value()), StoredValue::new(id), StoredValue::new(node));
    let candidate = move |Candidate { key, label, item }: Candidate| {
        let label = match copies.read_value()[&key] {
            1 if label.is_empty() || item.as_text() == Some(&label) => "Approve".to_owned(),
            1 => label,
            copies => format!("{copies} equal items"),
        };
        let key = StoredValue::new(key);
        let toggle = move |event| {
            _ = if event_target_checked(&event) {
                ticked.write().insert(key.get_value())
            } else {
                ticked.write().remove(&key.get_value())
            }
        };
        view! {
            <label>
                {shown(&item, item.medium() != crate::domain::catalog::Medium::Image)}
                <span class="check"><input type="checkbox" prop:checked=move || ticked.read().contains(&key.get_value()) on:change=toggle />{label}</span>
            </label>
        }
    };
    let go_on = move |_| {
        runs.follow(
            None,
            review_run(id.get_value(), node.get_value(), ticked.get_untracked().into_iter().collect(), None),
        )
    };
    let content = view! {
        <p class="quiet">"The run is paused. The items that you leave ticked go on."</p>
        <div class="candidates">{items.into_iter().map(candidate).collect_view()}</div>
        <footer class="row">
            {button("link", "All", move || ticked.set(all.get_value()))}
            {button("link", "None", move || ticked.set(BTreeSet::new()))}
            <span class="spacer"></span>
            {button("button", "Stop run", move || runs.follow(None, stop_run(id.get_value())))}
            <button class="button primary" on:click=go_on>{move || format!("Continue with {}", ticked.read().iter().map(|key| copies.read_value()[key]).sum::<usize>())}</button>
        </footer>
    };
    dialog(title, "review", content.into_any(), move || runs.review_open.set(false))
}
