//! Clears the files and cached results that nothing refers to.
//!
//! It marks by reading what is stored, so no write elsewhere has to keep a count of references.
//! Runs go on meanwhile, in any process, and one may have taken up a result that is deleted. So a
//! result's files outlast it by a day, in which that run comes to refer to them.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use crate::server::db::sql;
use crate::server::{App, Caller, Result, media, now_ms};

const DAY: Duration = Duration::from_secs(86_400);
/// A fresh upload may not be in any workflow yet.
const GRACE_MS: i64 = DAY.as_millis() as i64;
const COMMAND_LINE_KEPT_MS: i64 = 90 * GRACE_MS;
const RETRY: Duration = Duration::from_secs(60);

pub async fn daily(app: Arc<App>) {
    loop {
        let swept = match app.cluster.try_claim("sweep").await {
            Ok(Some(_alone)) => sweep(&app).await,
            other => other.map(drop),
        };
        tokio::time::sleep(if swept.is_ok() { DAY } else { RETRY }).await;
    }
}

/// Hashes of files and cache keys alike.
fn mark(live: &mut HashSet<blake3::Hash>, text: &str) {
    live.extend(
        text.split(|letter: char| !letter.is_ascii_hexdigit()).filter_map(|word| blake3::Hash::from_hex(word).ok()),
    );
}

async fn sweep(app: &App) -> Result<()> {
    let old = now_ms() - GRACE_MS;
    let has_old = sql!(
        "SELECT hash FROM media WHERE created_at < $1 UNION ALL SELECT key FROM results WHERE created_at < $1 LIMIT 1",
        old
    );
    if app.db.row::<(String,)>(has_old).await?.is_none() {
        return Ok(());
    }
    let old_runs = "DELETE FROM runs WHERE id IN (SELECT id FROM (
        SELECT id, is_open, row_number() OVER (PARTITION BY workflow_id ORDER BY started_at DESC) AS age FROM runs
    ) AS aged WHERE age > 100 AND is_open = 0)";
    let old_files_run = sql!(
        "DELETE FROM workflows WHERE owner = $1 AND updated_at < $2",
        &Caller::command_line().id,
        now_ms() - COMMAND_LINE_KEPT_MS
    );
    let stopped_before_they_began = sql!("DELETE FROM turns WHERE workflow_id IS NULL AND updated_at < $1", old);
    app.db.write([sql!(old_runs), old_files_run, stopped_before_they_began]).await?;

    let mut live = HashSet::new();
    let referring = [
        "SELECT graph FROM snapshots",
        "SELECT batch FROM batches",
        "SELECT record FROM turns",
        "SELECT message FROM messages",
        "SELECT definition FROM components",
        "SELECT settings || coalesce(published, '') FROM chatbots",
        "SELECT published FROM endpoints",
        "SELECT summary || results FROM runs",
        "SELECT record || keys FROM last_results",
        "SELECT key FROM choices",
    ];
    for query in referring {
        app.db.each(sql!(query), |(text,): (String,)| mark(&mut live, &text)).await?;
    }
    let results = sql!(
        "SELECT key, produced, CAST(CASE WHEN created_at >= $1 OR kept_for IN (SELECT id FROM workflows) THEN 1 ELSE 0 END AS BIGINT) FROM results",
        old
    );
    let mut unsure = Vec::new();
    app.db
        .each(results, |(key, produced, kept): (String, String, i64)| match kept {
            1 => mark(&mut live, &format!("{key} {produced}")),
            _ => unsure.push((key, produced)),
        })
        .await?;
    let (mut deletions, mut outlasting) = (Vec::new(), HashSet::new());
    // A quick node's mark holds no result. It is tiny, and keeps the node showing as cached.
    for (key, produced) in unsure.into_iter().filter(|(_, produced)| produced != "[]") {
        if key.parse().is_ok_and(|key| live.contains(&key)) {
            mark(&mut live, &produced);
        } else {
            mark(&mut outlasting, &produced);
            deletions.push(sql!("DELETE FROM results WHERE key = $1 AND created_at < $2", key, old));
        }
    }
    deletions.extend(outlasting.iter().map(|hash| media::renewal(&hash.to_hex())));
    app.db.write(deletions).await?;
    app.runs.cache.forget_all();

    let files: Vec<(String,)> = app.db.rows(sql!("SELECT hash FROM media WHERE created_at < $1", old)).await?;
    for (hash,) in files.iter().filter(|(hash,)| hash.parse().is_ok_and(|hash| !live.contains(&hash))) {
        app.media.delete_if_older(hash, old).await?;
    }
    Ok(())
}
