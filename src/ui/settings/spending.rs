//! The threshold, the daily cap and the prices.

use leptos::prelude::*;

use crate::api::settings::{save_budget, save_price};
use crate::domain::protocol::{Failure, SettingsView};
use crate::domain::run::Price;
use crate::ui::form::Outcome;

fn save(
    outcome: Outcome,
    settings: RwSignal<SettingsView>,
    request: Result<impl Future<Output = Result<SettingsView, Failure>> + 'static, String>,
) {
    let request = request.map_err(|unfit| Failure::new(400, unfit));
    outcome.follow(async move { request?.await.map(|view| settings.set(view)).map(|()| "Saved.") });
}

fn field(amount: Option<f64>) -> RwSignal<String> {
    RwSignal::new(amount.map(|amount| amount.to_string()).unwrap_or_default())
}

/// Blank is none. Anything else that is not a number is an error, never a removed cap.
fn amount(field: RwSignal<String>) -> Result<Option<f64>, String> {
    match field.get_untracked().trim().trim_start_matches('$') {
        "" => Ok(None),
        typed => typed
            .parse()
            .ok()
            .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
            .map(Some)
            .ok_or_else(|| format!("\"{typed}\" is not an amount such as 2.50.")),
    }
}

pub fn budget(settings: RwSignal<SettingsView>) -> AnyView {
    let (outcome, budget) = (Outcome::default(), settings.get_untracked().budget);
    let [threshold, cap, calls] =
        [Some(budget.threshold_usd), budget.daily_cap_usd, Some(budget.daily_unknown_calls.into())].map(field);
    let request =
        move || Ok(save_budget(amount(threshold)?.unwrap_or(0.0), amount(cap)?, amount(calls)?.unwrap_or(0.0) as u32));
    view! {
        <div class="card form" on:change=move |_| save(outcome, settings, request())>
            <label for="threshold">"Ask before a run that costs more than ($)"</label>
            <input id="threshold" inputmode="decimal" bind:value=threshold />
            <label for="cap">"Daily cap ($)"</label>
            <input id="cap" inputmode="decimal" placeholder="No cap" bind:value=cap />
            <label for="calls">"With a cap, calls of unknown price in a day"</label>
            <input id="calls" inputmode="numeric" bind:value=calls />
            {outcome.view()}
        </div>
    }
    .into_any()
}

pub fn prices(settings: RwSignal<SettingsView>) -> AnyView {
    let (outcome, new_model) = (Outcome::default(), RwSignal::new(String::new()));
    let row = move |model: String, price: Price| {
        let (is_new, [input, output, call]) = (model.is_empty(), [price.input, price.output, price.call].map(field));
        let name = if is_new { new_model } else { RwSignal::new(model.clone()) };
        let request = move || {
            let price = Price { input: amount(input)?, output: amount(output)?, call: amount(call)? };
            Ok(save_price(name.get_untracked(), Some(price).filter(|price| is_new || *price != Price::default())))
        };
        let cell = |value, what: &str| view! { <td><input inputmode="decimal" aria-label=format!("{what} price {model}") bind:value=value /></td> };
        let head = match is_new {
            true => view! {
                <div class="row">
                    <input class="spacer" aria-label="Another model" placeholder="provider/name" bind:value=new_model />
                    <button class="button small" on:click=move |_| save(outcome, settings, request())>"Add"</button>
                </div>
            }
            .into_any(),
            false => model.clone().into_any(),
        };
        view! { <tr on:change=move |_| if !is_new { save(outcome, settings, request()) }><th scope="row">{head}</th>{cell(input, "Input")}{cell(output, "Output")}{cell(call, "Call")}</tr> }.into_any()
    };
    view! {
        <details class="card provider">
            <summary><strong>"Prices"</strong><span class="quiet">{move || format!("As of {}", settings.read().prices.date)}</span></summary>
            <div class="form">
                <p class="quiet">"In dollars. Input and output are for a million tokens, or for speech a million characters. Clear a row to make its price unknown."</p>
                {outcome.view()}
                <table class="prices">
                    <thead><tr><th>"Model"</th><th>"Input"</th><th>"Output"</th><th>"Call"</th></tr></thead>
                    <tbody>
                        {row(String::new(), Price::default())}
                        <For each=move || settings.get().prices.models key=|(model, _)| model.clone() children=move |(model, price)| row(model, price) />
                    </tbody>
                </table>
            </div>
        </details>
    }
    .into_any()
}
