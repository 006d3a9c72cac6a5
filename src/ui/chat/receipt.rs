//! What a turn really changed, with Show and Revert.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Chat;
use crate::domain::assistant::{Agent, Ending};
use crate::domain::history::{Mark, ReceiptLine};
use crate::domain::protocol::TurnView;
use crate::domain::words::count;

const FOLDED_LINES: usize = 6;

pub fn receipt(chat: Chat, view: RwSignal<TurnView>) -> AnyView {
    let receipt = Memo::new(move |_| view.read().turn.receipt.clone());
    let reverted = move || view.read().reverted.is_some();
    let (unfolded, busy, obstacles) = (RwSignal::new(false), RwSignal::new(false), RwSignal::new(Vec::new()));
    let total = move || receipt.read().total;
    let shown =
        move || if unfolded.get() || total() == FOLDED_LINES + 1 { receipt.read().lines.len() } else { FOLDED_LINES };
    let revert = move |_| {
        busy.set(true);
        spawn_local(async move {
            obstacles.try_set(chat.revert(view.get_untracked().turn.id).await);
            busy.try_set(false);
        });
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
                    <Show when=move || total() != 0 && !reverted() fallback=move || reverted().then(|| view! { <span class="quiet">"Reverted"</span> })>
                        <button class="button small" on:click=move |_| chat.stage.show(&receipt.get_untracked().nodes)>"Show"</button>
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
            </section>
        </Show>
    }
    .into_any()
}

/// Says so when an agent that could have edited did not, whatever its answer claims.
pub fn no_changes(view: RwSignal<TurnView>) -> AnyView {
    let unchanged = move || {
        let turn = &view.read().turn;
        turn.ending == Some(Ending::Answered)
            && turn.receipt == Default::default()
            && Agent::named(&turn.agent).is_some_and(Agent::can_edit)
    };
    (move || unchanged().then(|| view! { <span class="quiet no-changes">"No changes"</span> })).into_any()
}

fn line(ReceiptLine { mark, subject, before, after }: ReceiptLine) -> AnyView {
    let class = match mark {
        Mark::Added => "added",
        Mark::Changed => "changed",
        Mark::Removed => "removed",
    };
    let values = (!before.is_empty() || !after.is_empty()).then(|| view! { ": "<del>{before}</del>" "{after} });
    view! { <li><b class=class>{mark.symbol()}</b><span>{subject}{values}</span></li> }.into_any()
}
