//! The ledger of model calls, and the daily cap.
//!
//! A call sets aside the most that it can cost, in the one statement that checks the cap, before
//! it is made. So calls that run at once cannot pass the cap together.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use super::db::{Statement, sql};
use super::{App, Result, new_id, now_ms};
use crate::domain::protocol::Failure;
use crate::domain::run::{Quote, Spending, Spent, dollars};

const DAY_MS: i64 = 86_400_000;
const SETTLE_POLL: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Calls of this process that hold money which they may yet give back.
static UNSETTLED: AtomicUsize = AtomicUsize::new(0);
/// Shared from a call's insertion until it is counted. Whoever holds it alone sees a count that fits the ledger.
static RESERVING: RwLock<()> = RwLock::const_new(());

/// What a call is for.
#[derive(Clone, Copy, Default)]
pub(super) struct Spender<'a> {
    pub run: Option<&'a str>,
    /// The result's cache key.
    pub key: Option<&'a str>,
    pub turn: Option<&'a str>,
    pub purse: Option<&'a Purse>,
}

/// A daily cap of one chatbot, token or form, within the cap on everything.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Purse {
    pub id: String,
    pub usd: f64,
    pub unknown_calls: u32,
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
    /// `limits` are the day's and the purse's: in millionths of a dollar, or with no `usd` in calls.
    fn insert(self, id: &str, model: &str, usd: Option<f64>, state: &str, limits: [Option<i64>; 2]) -> Statement {
        macro_rules! insert_within {
            ($total:literal) => {
                concat!(
                    "INSERT INTO calls (id, day, run_id, turn_id, key, model, micros, state, purse) SELECT $1, $2, $3, $4, $5, $6, $7, $8, $9
                     WHERE ($10 < 0 OR (SELECT ", $total, " FROM calls WHERE day = $2 AND state <> 'unpaid') <= $10)
                     AND ($11 < 0 OR (SELECT ", $total, " FROM calls WHERE purse = $9 AND day = $2 AND state <> 'unpaid') <= $11)"
                )
            };
        }
        let insert = if usd.is_some() {
            insert_within!("coalesce(sum(micros), 0) + $7")
        } else {
            insert_within!("count(*) - count(micros) + 1")
        };
        let [run, turn, key, purse] =
            [self.run, self.turn, self.key, self.purse.map(|purse| &*purse.id)].map(|text| text.map(str::to_owned));
        let [of_day, of_purse] = limits.map(|limit| limit.unwrap_or(-1));
        sql!(insert, id, today(), run, turn, key, model, usd.map(micros), state, purse, of_day, of_purse)
    }

    /// Records a call that needed nothing set aside.
    pub fn record(self, model: &str, usd: Option<f64>) -> Statement {
        self.insert(&new_id(), model, usd, "done", [None; 2])
    }
}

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
        let (id, began) = (new_id(), Instant::now());
        while !stop.is_cancelled() {
            let budget = app.settings.budget();
            let caps = [
                budget.daily_cap_usd.map(|usd| (usd, budget.daily_unknown_calls)),
                spender.purse.map(|purse| (purse.usd, purse.unknown_calls)),
            ]
            .map(|cap| cap.filter(|_| quote.is_none_or(|quote| quote.most > 0.0)));
            let amount = quote.map(|quote| if caps == [None; 2] { quote.likely } else { quote.most });
            let limits =
                caps.map(|cap| cap.map(|(usd, calls)| if amount.is_some() { micros(usd) } else { calls.into() }));
            let inserting = RESERVING.read().await;
            if app.db.write_counting(vec![spender.insert(&id, model, amount, "pending", limits)]).await? == 1 {
                return Ok(Some(Self::new(id, amount)));
            }

            drop(inserting);
            let judging = RESERVING.write().await;
            // Calls of known price that are still in flight may give some of their money back.
            let waits = amount.is_some() && UNSETTLED.load(Ordering::SeqCst) > 0 && began.elapsed() < LONGEST_WAIT;
            let purses = [
                (None, "Settings"),
                (spender.purse.map(|purse| purse.id.clone()), "the limits of the chatbot or the token"),
            ];
            for ((usd, calls), (purse, place)) in
                caps.into_iter().zip(purses).filter_map(|(cap, purse)| Some((cap?, purse)))
            {
                let used = totals!("CAST(0 AS BIGINT)", "day = $1 AND ($2 IS NULL OR purse = $2) AND state <> $3");
                let (_, used) = app
                    .db
                    .row(sql!(used, today(), purse, if waits { "pending" } else { "" }))
                    .await?
                    .map(spent)
                    .unwrap_or_default();
                let reason = match amount {
                    Some(most) if micros(used.usd) + micros(most) > micros(usd) => {
                        format!(
                            "This call could cost {}, which would pass the daily cap of {}.",
                            dollars(most),
                            dollars(usd)
                        )
                    }
                    None if used.unknown_calls >= calls => {
                        format!("The price of {model} is unknown, and today's {calls} such calls are used up.")
                    }
                    _ => continue,
                };
                return Err(Failure::new(
                    402,
                    format!("{reason} Change that in {place}, or wait until tomorrow (UTC)."),
                ));
            }
            drop(judging);
            tokio::time::sleep(SETTLE_POLL.max(began.elapsed() / 50)).await;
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

pub(super) async fn of_purse_today(app: &App, purse: &str) -> Result<Spent> {
    let totals = sql!(totals!("CAST(0 AS BIGINT)", "purse = $1 AND day = $2"), purse, today());
    Ok(app.db.row(totals).await?.map(spent).unwrap_or_default().1)
}

/// Why a run's call for a cache key failed, if it did. Another run may have been the one to find that out.
pub(super) async fn failure_in_run(app: &App, run: &str, key: &str) -> Result<Option<String>> {
    let failed = sql!("SELECT error FROM calls WHERE run_id = $1 AND key = $2 AND error IS NOT NULL LIMIT 1", run, key);
    Ok(app.db.row(failed).await?.map(|(error,)| error))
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
