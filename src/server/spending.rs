//! The ledger of model calls, and the daily cap.
//!
//! A call sets aside the most that it can cost, in the one statement that checks the cap, before
//! it is made. So calls that run at once cannot pass the cap together.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::db::{Statement, sql};
use super::{App, Result, new_id, now_ms};
use crate::domain::protocol::Failure;
use crate::domain::run::{Quote, Spending, Spent, dollars};

const DAY_MS: i64 = 86_400_000;
const SETTLE_POLL: Duration = Duration::from_millis(100);

/// Calls of this process that hold money which they may yet give back.
static UNSETTLED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub(super) enum Spender<'a> {
    Run { id: &'a str, key: &'a str },
    Turn(&'a str),
}

/// A call's row in the ledger.
pub(super) struct Entry {
    id: String,
    /// What it counts as if it may have been charged and its usage is not known.
    pub set_aside: Option<f64>,
}

fn today() -> i64 {
    now_ms() / DAY_MS
}

pub(super) fn date_of(milliseconds: i64) -> String {
    chrono::DateTime::from_timestamp_millis(milliseconds).unwrap_or_default().date_naive().to_string()
}

fn micros(usd: f64) -> i64 {
    (usd * 1e6).round() as i64
}

impl Spender<'_> {
    /// For the statements of `insert_if`, where `$2` is the day, `$7` the amount and `$9` the limit.
    fn insert(self, sql: &'static str, id: &str, model: &str, usd: Option<f64>, state: &str, limit: i64) -> Statement {
        let (run, turn, key) = match self {
            Self::Run { id, key } => (Some(id.to_owned()), None, Some(key.to_owned())),
            Self::Turn(id) => (None, Some(id.to_owned()), None),
        };
        sql!(sql, id, today(), run, turn, key, model, usd.map(micros), state, limit)
    }

    /// Records a call that needed nothing set aside.
    pub fn record(self, model: &str, usd: Option<f64>) -> Statement {
        self.insert(UNCAPPED, &new_id(), model, usd, "done", 0)
    }
}

macro_rules! insert_if {
    ($condition:literal) => {
        concat!("INSERT INTO calls (id, day, run_id, turn_id, key, model, micros, state) SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE ", $condition)
    };
}
const UNCAPPED: &str = insert_if!("$9 = 0");
const WITHIN_CAP: &str =
    insert_if!("(SELECT coalesce(sum(micros), 0) FROM calls WHERE day = $2 AND state <> 'unpaid') + $7 <= $9");
const WITHIN_CALLS: &str =
    insert_if!("(SELECT count(*) FROM calls WHERE day = $2 AND state <> 'unpaid' AND micros IS NULL) < $9");

macro_rules! totals {
    ($group:literal, $rest:literal) => {
        concat!("SELECT ", $group, ", CAST(coalesce(sum(micros), 0) AS BIGINT), count(*), count(micros) FROM calls WHERE state <> 'unpaid' AND ", $rest)
    };
}

impl Entry {
    fn new(id: String, set_aside: Option<f64>) -> Self {
        UNSETTLED.fetch_add(1, Ordering::SeqCst);
        Self { id, set_aside }
    }

    /// `quote` is `None` where the price is unknown. The error, a 402, says which limit was met.
    /// Gives nothing if `stop` comes while it waits for other calls to give money back.
    pub async fn reserve(
        app: &App,
        spender: Spender<'_>,
        model: &str,
        quote: Option<Quote>,
        stop: &CancellationToken,
    ) -> Result<Option<Self>> {
        let id = new_id();
        while !stop.is_cancelled() {
            let budget = app.settings.budget();
            let cap = budget.daily_cap_usd.filter(|_| quote.is_none_or(|quote| quote.most > 0.0));
            let amount = quote.map(|quote| if cap.is_some() { quote.most } else { quote.likely });
            let (statement, limit) = match (cap, amount) {
                (None, _) => (UNCAPPED, 0),
                (Some(cap), Some(_)) => (WITHIN_CAP, micros(cap)),
                (Some(_), None) => (WITHIN_CALLS, budget.daily_unknown_calls.into()),
            };
            let others_in_flight = UNSETTLED.load(Ordering::SeqCst) > 0;
            app.db.write([spender.insert(statement, &id, model, amount, "pending", limit)]).await?;
            if cap.is_none()
                || app.db.row::<(String,)>(sql!("SELECT id FROM calls WHERE id = $1", &id)).await?.is_some()
            {
                return Ok(Some(Self::new(id, amount)));
            }
            let refusal = |limit: String| {
                Failure::new(402, format!("{limit} Change that in Settings, or wait until tomorrow (UTC)."))
            };
            let Some(most) = amount else {
                return Err(refusal(format!(
                    "The price of {model} is unknown, and today's {limit} such calls are used up."
                )));
            };
            let settled = app
                .db
                .row(sql!(totals!("CAST(0 AS BIGINT)", "day = $1 AND state <> 'pending'"), today()))
                .await?
                .map(spent);
            let could_fit = micros(settled.unwrap_or_default().1.usd + most) <= limit;
            if !(could_fit && (others_in_flight || UNSETTLED.load(Ordering::SeqCst) > 0)) {
                let cap = dollars(limit as f64 / 1e6);
                return Err(refusal(format!(
                    "This call could cost {}, which would pass the daily cap of {cap}.",
                    dollars(most)
                )));
            }
            tokio::time::sleep(SETTLE_POLL).await;
        }
        Ok(None)
    }

    /// A call for this cache key that was never settled, with its provider's job if it had one.
    pub async fn left_pending(app: &App, key: &str) -> Result<Option<(Self, Option<String>)>> {
        let row =
            app.db.row(sql!("SELECT id, job, micros FROM calls WHERE key = $1 AND state = 'pending'", key)).await?;
        Ok(row.map(|(id, job, micros): (_, _, Option<i64>)| {
            (Self::new(id, micros.map(|micros| micros as f64 / 1e6)), job)
        }))
    }

    pub fn queued(&self, job: String) -> Statement {
        sql!("UPDATE calls SET job = $2 WHERE id = $1", &self.id, job)
    }

    pub fn done(&self, usd: Option<f64>) -> Statement {
        sql!("UPDATE calls SET state = 'done', micros = $2 WHERE id = $1", &self.id, usd.map(micros))
    }

    /// A call that may have been charged counts as `usd`.
    pub fn failed(&self, error: &str, may_be_charged: bool, usd: Option<f64>) -> Statement {
        let state = if may_be_charged { "uncertain" } else { "unpaid" };
        sql!(
            "UPDATE calls SET state = $2, error = $3, micros = $4 WHERE id = $1",
            &self.id,
            state,
            error.replace('\0', " "),
            usd.map(micros)
        )
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        UNSETTLED.fetch_sub(1, Ordering::SeqCst);
    }
}

fn spent((group, micros, calls, priced): (i64, i64, i64, i64)) -> (i64, Spent) {
    (group, Spent { usd: micros as f64 / 1e6, calls: calls as u32, unknown_calls: (calls - priced) as u32 })
}

pub(super) async fn of_run(app: &App, run: &str) -> Result<Spent> {
    Ok(app.db.row(sql!(totals!("CAST(0 AS BIGINT)", "run_id = $1"), run)).await?.map(spent).unwrap_or_default().1)
}

/// The cache keys whose calls failed in a run, with why.
pub(super) async fn failures_of_run(app: &App, run: &str) -> Result<Vec<(String, String)>> {
    Ok(app.db.rows(sql!("SELECT key, error FROM calls WHERE run_id = $1 AND error IS NOT NULL", run)).await?)
}

/// Today and the days before it that had any calls.
pub async fn recent(app: &App, days: i64) -> Result<Spending> {
    let rows = app.db.rows(sql!(totals!("day", "day > $1 GROUP BY day ORDER BY day DESC"), today() - days)).await?;
    Ok(Spending { days: rows.into_iter().map(spent).map(|(day, spent)| (date_of(day * DAY_MS), spent)).collect() })
}
