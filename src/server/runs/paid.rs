//! One call to a model, in the ledger before it is made, so that a crash never pays for it twice.

use std::time::Duration;

use super::execute::{Execution, Made};
use super::extract::{as_item, json_in};
use crate::domain::assistant::Message;
use crate::domain::catalog::Task;
use crate::domain::protocol::Failure;
use crate::domain::providers::Provider;
use crate::domain::run::{CacheKey, Call, MAX_OUTPUT_TOKENS, Prepared, Produced, Row, Usage};
use crate::domain::words::listing;
use crate::server::models::generators::{Job, Order};
use crate::server::models::{self, Listener, Prompt, Setback};
use crate::server::spending::{self, Entry, Spender};
use crate::server::worth::Worth;
use crate::server::{App, Result};

const CALL_TIME: Duration = Duration::from_secs(15 * 60);
const SUBMIT_TIME: Duration = Duration::from_secs(120);
const UNCERTAIN: &str =
    "The server stopped during this call, so it may have been charged. It was not repeated; run again to make it.";

/// Returns nothing if the run was stopped, or has to ask before it spends more.
pub async fn call(
    execution: &Execution<'_>,
    prepared: &Prepared<'_>,
    row: &Row,
    key: CacheKey,
    task: Task,
) -> Result<Option<Made>> {
    let (app, prices, stop) = (execution.subject.app, &execution.subject.terms.prices, &execution.active.stop);
    let (provider, name) = Provider::of_model(&prepared.model).map_err(Failure::bad_request)?;
    let connection = app.settings.connection(provider).map_err(Failure::bad_request)?;
    let order = Order {
        app,
        connection: &connection,
        model: name,
        task,
        call: Call { node: prepared.node, inputs: &row.inputs },
    };
    let (quote, key) = (prepared.quote(prices, row), key.to_string());
    let guest = execution.subject.guest;
    let speaks = guest.filter(|guest| guest.speaker == Some(prepared.node.key) && prepared.rows.len() == 1);
    // A visitor's one reply does not queue behind other visitors or the owner's long lists.
    let turn =
        async { if guest.is_some() && prepared.rows.len() == 1 { None } else { app.runs.turn_at(provider).await } };
    let Some(_turn) = stop.run_until_cancelled(turn).await else { return Ok(None) };

    if app.busy.is_closed() && guest.is_none() {
        // The server that takes the run up next makes this call.
        stop.cancelled().await;
        return Ok(None);
    }
    let busy = app.busy.token();

    let price = quote.and(prices.of(&prepared.model));
    let cost = |entry: &Entry, usage: Option<Usage>| {
        let usd = price.zip(usage).map(|(price, usage)| price.cost(usage)).or(entry.set_aside);
        usd.zip(quote).inspect(|(usd, quote)| execution.note_cost(*usd, quote.likely));
        usd
    };
    let fail = async |entry: &Entry, Setback { message, may_be_charged, usage, .. }| {
        let usd = if may_be_charged { cost(entry, usage) } else { None };
        Worth::Paid.store(|| app.db.write([entry.failed(&message, may_be_charged, usd)])).await?;
        Err(Failure::new(502, message))
    };
    // Since this run began, another may have found and failed a call of its that a crash cut off.
    if let Some(reason) = spending::failure_in_run(app, execution.run_id, &key).await? {
        return Err(Failure::new(502, reason));
    }
    let (entry, mut job) = match Entry::left_pending(app, &key).await? {
        Some((entry, Some(job))) => (entry, Some(serde_json::from_str::<Job>(&job)?)),
        Some((entry, None)) if entry.set_aside == Some(0.0) => (entry, None),
        Some((entry, None)) => return fail(&entry, Setback::charged(UNCERTAIN.to_owned())).await,
        None if execution.must_ask_again() => return Ok(None),
        None => {
            let spender = Spender {
                run: Some(execution.run_id),
                key: Some(&key),
                turn: None,
                purse: guest.map(|guest| guest.purse).or(execution.job.purse.as_ref()),
            };
            match Entry::reserve(app, spender, &prepared.model, quote, stop).await? {
                Some(entry) => (entry, None),
                None => return Ok(None),
            }
        }
    };
    if stop.is_cancelled() && job.is_none() {
        return stopped(app, &entry, false).await;
    }
    if order.is_queued() && job.is_none() {
        // Not cut short by Stop, since only the answer tells which job to cancel.
        match within(SUBMIT_TIME, order.submit()).await {
            Ok(queued) => {
                let queued = entry.queued(serde_json::to_string(job.insert(queued))?);
                Worth::Paid.store(|| app.db.write([queued.clone()])).await?
            }
            Err(setback) => return fail(&entry, setback).await,
        }
    }
    let Some(outcome) = stop
        .run_until_cancelled(finish(
            order,
            &prepared.model,
            job.as_ref(),
            quote.is_some(),
            speaks.map_or(&|_| {}, |guest| guest.text),
        ))
        .await
    else {
        if let Some(job) = &job {
            order.cancel(job).await;
        }
        return stopped(app, &entry, true).await;
    };
    match outcome {
        Ok((produced, usage)) => {
            let settle = entry.done(cost(&entry, usage));
            Ok(Some(Made { produced, writes: vec![settle], _entry: Some((entry, busy)) }))
        }
        Err(setback) if setback.resumable && job.is_some() => {
            Err(Failure::new(502, format!("{} Running again takes up the same job.", setback.message)))
        }
        Err(setback) => fail(&entry, setback).await,
    }
}

/// A provider that keeps its connection alive would otherwise be waited on for ever.
async fn within<T>(time: Duration, call: impl Future<Output = Result<T, Setback>>) -> Result<T, Setback> {
    tokio::time::timeout(time, call).await.unwrap_or_else(|_| Err(Setback::too_slow()))
}

async fn stopped<T>(app: &App, entry: &Entry, may_be_charged: bool) -> Result<Option<T>> {
    app.db.write([entry.failed("Stopped.", may_be_charged, entry.set_aside)]).await?;
    Ok(None)
}

async fn finish(
    order: Order<'_>,
    model: &str,
    job: Option<&Job>,
    priced: bool,
    listener: Listener<'_>,
) -> Result<(Produced, Option<Usage>), Setback> {
    let made = match job {
        _ if order.task == Task::Text => return within(CALL_TIME, write(order, model, priced, listener)).await,
        Some(job) => order.wait_for(job).await?,
        None => within(CALL_TIME, order.make()).await?,
    };
    Ok((vec![order.keep(made.parts).await.map_err(|setback| Setback { usage: made.usage, ..setback })?], made.usage))
}

async fn write(
    Order { app, call, .. }: Order<'_>,
    model: &str,
    priced: bool,
    listener: Listener<'_>,
) -> Result<(Produced, Option<Usage>), Setback> {
    let outputs = call.node.outputs();
    let fields: Vec<&str> = outputs.iter().skip(1).map(|port| &*port.name).collect();
    let mut instructions = call.node.text("system").to_owned();
    if !fields.is_empty() {
        instructions +=
            &format!("\n\nAnswer with one JSON object and nothing else. Its keys are exactly: {}.", listing(&fields));
    }
    let texts: Vec<&str> =
        call.items("prompt").chain(call.items("context")).filter_map(|item| item.as_text()).collect();
    if texts.iter().all(|text| text.trim().is_empty()) {
        return Err("The prompt is empty.".to_owned().into());
    }
    let message = Message::User {
        text: texts.join("\n\n"),
        images: call.files("images").map(|file| file.asset.to_string()).collect(),
    };
    let prompt = Prompt {
        instructions: instructions.trim(),
        tools: &[],
        messages: &[message],
        max_tokens: priced.then_some(MAX_OUTPUT_TOKENS),
        pays_once: true,
    };
    let reply = models::reply(app, model, prompt, listener).await?;
    let usage = Some(reply.usage).filter(|usage| usage.output > 0);
    let produced =
        answer(reply.text.trim(), &fields).map_err(|message| Setback { usage, ..Setback::charged(message) })?;
    Ok((produced, usage))
}

/// The text, then each of its fields.
fn answer(text: &str, fields: &[&str]) -> Result<Produced, String> {
    if text.is_empty() {
        return Err("The model gave an empty answer.".to_owned());
    }
    let mut produced = vec![vec![text.into()]];
    if !fields.is_empty() {
        let object = json_in(text).map_err(|error| format!("The model did not answer with the fields. {error}"))?;
        for field in fields {
            let found =
                object.as_object().and_then(|object| object.iter().find(|(name, _)| name.eq_ignore_ascii_case(field)));
            produced
                .push(vec![as_item(found.ok_or_else(|| format!("The model's answer has no field \"{field}\"."))?.1)]);
        }
    }
    Ok(produced)
}
