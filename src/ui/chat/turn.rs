//! One turn in the thread: the message, each step, the receipt and how it ended.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Chat, receipt};
use crate::domain::assistant::{Approval, Call, Ending, Request, offline};
use crate::domain::mentions;
use crate::domain::protocol::TurnView;
use crate::domain::run::dollars;
use crate::domain::words::count;
use crate::ui::icons::{self, icon};
use crate::ui::parts::{alert, button, icon_button};
use crate::ui::runs::price;
use crate::ui::{browser, conversation};

pub fn turn(chat: Chat, view: RwSignal<TurnView>) -> AnyView {
    let (id, request) = view.with_untracked(|view| (view.turn.id.clone(), view.turn.request.clone()));
    let newest = Memo::new(move |_| chat.is_newest(&id));
    let ending = Memo::new(move |_| view.read().turn.ending.clone());
    let approval = Memo::new(move |_| view.read().turn.approval.clone());
    let cost = move || Some(view.read().turn.cost_usd).filter(|usd| *usd > 0.0).map(dollars);
    let step = move |index: usize| {
        let (html, calls) =
            view.with_untracked(|view| (view.html[index].clone(), view.turn.steps[index].calls.clone()));
        view! { {conversation::prose(chat.stage.doc.graph(|graph| mentions::linked(&html, graph)))}{calls.into_iter().map(call).collect_view()} }
    };
    let retry = move |_| chat.begin(view.get_untracked().turn.request);
    let status = move || match (ending.get(), newest.get()) {
        (None, true) if chat.running.get() => progress(chat, view),
        (None, true) => match approval.get().filter(|_| chat.trouble.read().is_none()) {
            Some(approval) => approval_card(chat, approval),
            None => interrupted(chat),
        },
        (None, false) => view! { <p class="quiet">"Not finished."</p> }.into_any(),
        (Some(Ending::Answered), _) => ().into_any(),
        (Some(Ending::Stopped), _) => view! { <p class="quiet">"Stopped."</p> }.into_any(),
        (Some(Ending::Failed(reason)), newest) => {
            view! { <p class="alert" role=newest.then_some("alert")>{reason}</p> }.into_any()
        }
    };
    // Repeating a turn that succeeded in changing something would make the changes twice.
    let can_retry = move || {
        let repeatable = view.with(|view| {
            view.turn.model != offline::MODEL && (view.turn.receipt.total == 0 || view.reverted.is_some())
        });
        newest.get() && ending.get().is_some_and(|ending| ending != Ending::Answered || repeatable)
    };
    view! {
        <article class="turn">
            {message(chat, request)}
            <For each=move || 0..view.read().html.len() key=|index| *index children=step />
            {receipt::receipt(chat, view)}
            {status}
            <div class="turn-actions" hidden=move || ending.read().is_none()>
                {copy_button(view)}
                <Show when=can_retry><button class="link quiet" on:click=retry>{icon(icons::RETRY)}"Retry"</button></Show>
                <span class="spacer"></span>
                {receipt::no_changes(chat, view)}
                <span class="quiet">{cost}</span>
            </div>
        </article>
    }
    .into_any()
}

fn message(chat: Chat, request: Request) -> AnyView {
    let tool = request.tool.as_deref().and_then(|id| Some(chat.setup.read_untracked().agent(id)?.name.clone()));
    let scope = if request.only_selection { "only" } else { "about" };
    let selection =
        (!request.selection.is_empty()).then(|| format!("{scope} {}", count(request.selection.len(), "selected node")));
    let context = tool.into_iter().chain(selection).collect::<Vec<_>>().join(" · ");
    let images = request.images.iter().map(|hash| browser::thumbnail(hash)).collect();
    view! {
        {conversation::said(request.text, images)}
        {(!context.is_empty()).then(|| view! { <p class="said-with">{context}</p> })}
    }
    .into_any()
}

fn call(Call { tool, label, arguments, error }: Call) -> AnyView {
    let (state, mark) = if error.is_some() { ("failed", icons::CLOSE) } else { ("done", icons::CHECK) };
    let first_line = arguments.lines().next().unwrap_or_default().to_owned();
    view! {
        <details class="call" data-tool=tool.clone() data-state=state>
            <summary>{icon(mark)}<span>{label}</span><code>{tool.clone()}</code><small>{first_line}</small></summary>
            <pre>{arguments}</pre>
            {error.map(|error| view! { <pre class="warning">{error}</pre> })}
        </details>
    }
    .into_any()
}

fn progress(chat: Chat, view: RwSignal<TurnView>) -> AnyView {
    let streaming = Memo::new(move |_| {
        let is_current = |turn: &str, hop| view.with(|view| view.turn.id == turn && view.turn.next_hop() == hop);
        chat.streaming.get().filter(|streaming| is_current(&streaming.turn, streaming.hop)).unwrap_or_default()
    });
    let tools = Memo::new(move |_| streaming.read().tools.clone());
    let waiting = Memo::new(move |_| streaming.read().waiting.clone());
    let running_call = |(name, label): (String, String)| {
        view! { <p class="call" data-tool=name.clone() data-state="running"><i class="pulse"></i><span>{label}"…"</span><code>{name.clone()}</code></p> }
    };
    view! {
        {conversation::prose(Signal::derive(move || streaming.read().html.clone()))}
        {move || tools.get().into_iter().map(running_call).collect_view()}
        {move || tools.read().is_empty().then(|| conversation::working(waiting.get().unwrap_or("Working…".to_owned())))}
    }
    .into_any()
}

fn approval_card(chat: Chat, Approval { run, estimate }: Approval) -> AnyView {
    let run = StoredValue::new(run);
    view! {
        <section class="approval" data-testid="run-approval" aria-label="Approval">
            {price(estimate)}
            <div class="row">
                {button("button primary small", "Approve and run", move || chat.decide(run.get_value(), Some(estimate)))}
                {button("button small", "Decline", move || chat.decide(run.get_value(), None))}
            </div>
        </section>
    }
    .into_any()
}

/// A live turn that this tab is not driving.
fn interrupted(chat: Chat) -> AnyView {
    let failed = move || chat.trouble.read().is_some();
    view! {
        {alert(chat.trouble)}
        <p class="quiet" hidden=failed>"This turn was left unfinished."</p>
        <div class="row">
            <button class="button small" on:click=move |_| chat.drive()>{move || if failed() { "Retry" } else { "Continue" }}</button>
            <button class="button small" on:click=move |_| chat.stop()>"Stop"</button>
        </div>
    }
    .into_any()
}

fn copy_button(view: RwSignal<TurnView>) -> AnyView {
    let copied = RwSignal::new(false);
    let copy = move || {
        browser::copy(view.read_untracked().turn.last_words());
        copied.set(true);
        spawn_local(async move {
            browser::sleep(1_500).await;
            copied.try_set(false);
        });
    };
    let nothing_said = move || view.read().turn.last_words().is_empty();
    view! { {icon_button(icons::COPY, "Copy answer", nothing_said, copy)}<span class="success" role="status">{move || copied.get().then_some("Copied")}</span> }.into_any()
}
