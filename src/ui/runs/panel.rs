//! Past runs with their time, cost and errors, and spending by day.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::Runs;
use crate::api::runs::{get_spending, list_runs, stop_run};
use crate::domain::run::{Run, Spending, Spent, cost_words};
use crate::ui::icons;
use crate::ui::parts::{button, icon_button, never};

const SHOWN_ERRORS: usize = 5;

pub fn panel(runs: Runs) -> AnyView {
    let (list, spending) = (RwSignal::new(None::<Vec<Run>>), RwSignal::new(Spending::default()));
    Effect::new(move || {
        runs.status.track();
        spawn_local(async move {
            runs.doc.report(list_runs(runs.doc.id()).await.map(|found| _ = list.try_set(Some(found.runs))));
            runs.doc.report(get_spending().await.map(|days| _ = spending.try_set(days)));
        });
    });
    let day = |(date, Spent { usd, unknown_calls, .. }): (String, Spent)| view! { <li class="row"><span class="quiet spacer">{date}</span>{cost_words(usd, unknown_calls)}</li> };
    let can_download = move || runs.status.with(|status| status.total > 0 && status.out_of_date == 0);
    view! {
        <aside class="runs-panel" aria-label="Runs">
            <header class="row">
                <h2 class="spacer">"Runs"</h2>
                <a class="button small" download hidden=move || !can_download() href=format!("/w/{}/results.zip", runs.doc.id())>"Download all"</a>
                {icon_button(icons::CLOSE, "Close runs", never, move || runs.panel_open.set(false))}
            </header>
            <p class="blank">{move || list.read().as_ref().is_some_and(Vec::is_empty).then_some("No runs yet. Press Run.")}</p>
            <ul>
                <For each=move || list.get().unwrap_or_default() key=|run| (run.id.clone(), run.status.name()) children=move |run| row(runs, run) />
            </ul>
            <details hidden=move || spending.read().days.is_empty()>
                <summary>"Spending by day, in all workflows"</summary>
                <ul>{move || spending.get().days.into_iter().map(day).collect_view()}</ul>
            </details>
        </aside>
    }
    .into_any()
}

fn row(runs: Runs, run: Run) -> AnyView {
    let when = String::from(
        js_sys::Date::new(&JsValue::from_f64(run.started_at as f64)).to_locale_string("default", &JsValue::UNDEFINED),
    );
    let took = match run.milliseconds {
        0..1_000 => format!("{} ms", run.milliseconds),
        long => format!("{}.{} s", long / 1_000, long % 1_000 / 100),
    };
    let facts = format!("{took} · {}", run.tally());
    let more = (run.errors.len() > SHOWN_ERRORS).then(|| format!("and {} more", run.errors.len() - SHOWN_ERRORS));
    let id = run.id.clone();
    view! {
        <li class="run">
            <div class="row">
                <strong class=run.status.name()>{run.status.name()}</strong>
                <span class="quiet spacer">{when}{run.by_assistant.then_some(" · assistant")}</span>
                {(run.files > 0 && run.status.is_over()).then(|| view! { <a download href=format!("/runs/{}/results.zip", run.id)>"ZIP"</a> })}
                {(!run.status.is_over()).then(|| button("link", "Stop", move || runs.follow(None, stop_run(id.clone()))))}
            </div>
            <p class="quiet" hidden=!run.status.is_over()>{facts}</p>
            {run.errors.iter().take(SHOWN_ERRORS).map(|error| view! { <p class="bad">{error.words()}</p> }).collect_view()}
            <p class="quiet">{more}</p>
        </li>
    }
    .into_any()
}
