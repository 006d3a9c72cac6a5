//! Rate limits, counted in the database so that a restart does not reset them.

use std::time::Duration;

use super::db::sql;
use super::{App, Result, now_ms};
use crate::domain::protocol::Failure;

/// Counts one event against each of the limits, or answers 429 with the seconds to wait.
pub async fn admit(app: &App, limits: &[(String, u32)], window: Duration, refusal: &str) -> Result<()> {
    let limits: Vec<(String, u32)> = limits.iter().map(|(key, most)| (app.settings.signature(key), *most)).collect();
    let refuse = |seconds: u32| Failure { retry_after: Some(seconds), ..Failure::new(429, refusal) };
    // Reading first means that a flood of refusals writes nothing.
    if let Some(seconds) = wait(app, &limits).await? {
        return Err(refuse(seconds));
    }
    let (now, insert) = (
        now_ms(),
        "INSERT INTO flood (key, expires_at) SELECT $1, $2 WHERE (SELECT count(*) FROM flood WHERE key = $1 AND expires_at > $3) < $4",
    );
    let events = limits.iter().map(|(key, most)| sql!(insert, key, now + window.as_millis() as i64, now, *most));
    if app.db.write_counting(events.collect()).await? < limits.len() as u64 {
        return Err(refuse(wait(app, &limits).await?.unwrap_or(1)));
    }
    Ok(())
}

async fn wait(app: &App, limits: &[(String, u32)]) -> Result<Option<u32>> {
    let (now, mut until) = (now_ms(), None);
    for (key, most) in limits {
        let last_allowed = "SELECT expires_at FROM flood WHERE key = $1 AND expires_at > $2 ORDER BY expires_at DESC LIMIT 1 OFFSET $3";
        until = until.max(app.db.row::<(i64,)>(sql!(last_allowed, key, now, most - 1)).await?);
    }
    Ok(until.map(|(until,)| ((until - now) as u32).div_ceil(1_000)))
}
