//! A chat's call to a text model, within its time and the day's spending.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Listener, Prompt, Setback};
use crate::domain::assistant::tools::Tool;
use crate::domain::assistant::{Message, Reply};
use crate::domain::catalog::Task;
use crate::domain::protocol::Failure;
use crate::domain::run::MAX_OUTPUT_TOKENS;
use crate::server::App;
use crate::server::db::Statement;
use crate::server::spending::{Entry, Spender};

pub const OUT_OF_TIME: u16 = 504;

pub(in crate::server) struct Call<'a> {
    pub spender: Spender<'a>,
    pub model: &'a str,
    pub instructions: &'a str,
    pub tools: &'a [&'a Tool],
    pub messages: &'a [Message],
    pub stop: &'a CancellationToken,
    pub time: Duration,
}

pub(in crate::server) struct Made {
    pub answer: Result<Reply, Failure>,
    pub usd: f64,
    /// The call's cost, for the caller to commit. Until then the entry keeps its money set aside.
    pub writes: Vec<Statement>,
    pub entry: Option<Entry>,
}

impl From<Result<Reply, Failure>> for Made {
    fn from(answer: Result<Reply, Failure>) -> Self {
        Self { answer, usd: 0.0, writes: Vec::new(), entry: None }
    }
}

impl Call<'_> {
    pub async fn make(self, app: &App, listener: Listener<'_>) -> Made {
        let Self { spender, model, instructions, tools, messages, stop, time } = self;
        let capped = app.settings.budget().daily_cap_usd.is_some() || spender.purse.is_some();
        let price = app.settings.prices().of(model);
        let max_tokens = price.filter(|_| capped).map(|_| MAX_OUTPUT_TOKENS);
        let prompt = Prompt { instructions, tools, messages, max_tokens, pays_once: capped };
        let quote = price
            .map(|price| (price, prompt.size()))
            .and_then(|(price, (bytes, images))| price.quote(Task::Text, bytes, images));

        let mut entry = None;
        // A call that costs nothing known, under no cap, can wait to be recorded with its outcome.
        if capped || quote.is_some_and(|quote| quote.most > 0.0) {
            match Entry::reserve(app, spender, model, quote, stop).await {
                Ok(Some(reserved)) => entry = Some(reserved),
                Ok(None) => return Err(Failure::conflict("Stopped.")).into(),
                Err(failure) => return Err(failure).into(),
            }
        }
        let (outcome, code) = tokio::select! {
            biased;
            () = stop.cancelled() => (Err(Setback::charged("Stopped.".to_owned())), 409),
            outcome = super::reply(app, model, prompt, listener) => (outcome, 502),
            () = tokio::time::sleep(time) => (Err(Setback::too_slow()), OUT_OF_TIME),
        };

        let usage = outcome
            .as_ref()
            .map_or_else(|setback| setback.usage, |reply| Some(reply.usage))
            .filter(|usage| usage.output > 0);
        let unmetered = entry.as_ref().map_or(price.map(|_| 0.0), |entry| entry.set_aside);
        let usd = price.zip(usage).map(|(price, usage)| price.cost(usage)).or(unmetered);
        let charged = outcome.as_ref().map_or_else(|setback| setback.may_be_charged, |_| true);
        let write = match &entry {
            Some(entry) if charged => Some(entry.done(usd)),
            Some(entry) => Some(entry.failed("", false, usd)),
            None => charged.then(|| spender.record(model, usd)),
        };
        Made {
            answer: outcome.map_err(|setback| Failure::new(code, setback.message)),
            usd: usd.filter(|_| charged).unwrap_or(0.0),
            writes: Vec::from_iter(write),
            entry,
        }
    }
}
