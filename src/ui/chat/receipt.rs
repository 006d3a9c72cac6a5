//! What a turn really changed, with Show and Revert.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Chat;
use crate::api::runs::compare_turn;
use crate::domain::assistant::Ending;
use crate::domain::history::{Mark, ReceiptLine};
use crate::domain::protocol::TurnView;
use crate::domain::words::count;
use crate::ui::components::frame;
use crate::ui::parts::button;
use crate::ui::runs::Viewing;

const FOLDED_LINES: usize = 6;
const COMPARED_TURNS: usize = 5;

pub fn receipt(chat: Chat, view: RwSignal<TurnView>) -> AnyView {
    let receipt = Memo::new(move |_| view.read().turn.receipt.clone());
    let reverted = move || view.read().reverted.is_some();
    let (unfolded, busy, obstacles) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(Vec::new()));
    let total = move || receipt.read().total;
    let shown =
        move || if unfolded.get() || total() == FOLDED_LINES + 1 { receipt.read().lines.len() } else { FOLDED_LINES };
    // With the count of changes, so that saving a component again draws it again.
    let shown_components = Memo::new(move |_| {
        (total(), receipt.get().components.into_iter().filter(|_| !reverted()).take(3).collect::<Vec<_>>())
    });
    let revert = move |_| {
        busy.set(true);
        spawn_local(async move {
            obstacles.try_set(chat.revert(view.get_untracked().turn.id).await);
            busy.try_set(false);
        });
    };
    let (runs, differences) = (chat.stage.runs, RwSignal::new(Vec::new()));
    // Asked when the results may have come to be there, and only for the last few turns.
    let out_of_date = Memo::new(move |_| {
        runs.status.with(|status| status.open_run.is_none().then_some((status.out_of_date, status.total)))
    });
    Effect::new(move || {
        let (id, ended) = view.with(|view| (view.turn.id.clone(), view.turn.ending.is_some()));
        let is_recent = untrack(|| chat.turns.read().iter().rev().take(COMPARED_TURNS).any(|(other, _)| *other == id));
        if out_of_date.get().is_some_and(|(stale, total)| stale < total)
            && ended
            && is_recent
            && total() > 0
            && differences.read_untracked().is_empty()
        {
            spawn_local(async move { _ = compare_turn(id).await.map(|found| differences.try_set(found.differences)) });
        }
    });
    let compare = move || {
        button("button small", "Compare", move || {
            runs.viewing.set(Some(Viewing::Differences(differences.get_untracked())))
        })
    };
    let previews = move || {
        let preview = |id: String| view! { <figure>{frame::of_component(id.clone(), 0.6)}<a href=format!("/components/{id}") target="_blank">"Open the component"</a></figure> };
        shown_components.get().1.into_iter().map(preview).collect_view()
    };
    let remarks = move || {
        let skipped = receipt.get().skipped.into_iter().map(|reason| format!("Skipped: {reason}"));
        let kept = view.read().reverted.clone().unwrap_or_else(|| obstacles.get());
        skipped
            .chain(kept)
            .map(|remark| view! { <li class="warning"><b>"!"</b><span>{remark}</span></li> })
            .collect_view()
    };
    view! {
        <Show when=move || total() != 0 || !receipt.read().skipped.is_empty()>
            <section class="receipt" class:reverted=reverted data-testid="turn-receipt" aria-label="Changes">
                <header>
                    <strong>{move || if total() == 0 { "No changes".to_owned() } else { count(total(), "change") }}</strong>
                    {move || (!differences.read().is_empty()).then(compare)}
                    <Show when=move || total() != 0 && !reverted() fallback=move || reverted().then(|| view! { <span class="quiet">"Reverted"</span> })>
                        <button class="button small" hidden=move || receipt.read().nodes.is_empty() on:click=move |_| chat.stage.show(&receipt.get_untracked().nodes)>"Show"</button>
                        <button class="button small" data-testid="turn-revert" on:click=revert
                            disabled=move || busy.get() || (chat.running.get() && view.read().turn.ending.is_none())>"Revert"</button>
                    </Show>
                </header>
                <ul>
                    {move || receipt.get().lines.into_iter().take(shown()).map(line).collect_view()}
                    <li hidden=move || total() <= shown()>
                        <b></b>
                        <button class="link quiet" disabled=unfolded on:click=move |_| unfolded.set(true)>
                            {move || format!("and {} more", total().saturating_sub(shown()))}
                        </button>
                    </li>
                    {remarks}
                </ul>
                {previews}
            </section>
        </Show>
    }
    .into_any()
}

/// Says so when an agent that could have edited did not, whatever its answer claims.
pub fn no_changes(chat: Chat, view: RwSignal<TurnView>) -> AnyView {
    let unchanged = move || {
        let turn = &view.read().turn;
        turn.ending == Some(Ending::Answered)
            && turn.receipt == Default::default()
            && chat.setup.read().agent(&turn.agent).is_some_and(|agent| agent.can_change)
    };
    (move || unchanged().then(|| view! { <span class="quiet">"No changes"</span> })).into_any()
}

pub fn line(ReceiptLine { mark, subject, before, after }: ReceiptLine) -> AnyView {
    let class = match mark {
        Mark::Added => "added",
        Mark::Changed => "changed",
        Mark::Removed => "removed",
    };
    let values = (!before.is_empty() || !after.is_empty()).then(|| view! { ": "<del>{before}</del>" "{after} });
    view! { <li><b class=class>{mark.symbol()}</b><span>{subject}{values}</span></li> }.into_any()
}
