//! Deletes what has expired: temporary threads, rate counts, and abandoned turns and uploads.
//! Also notices components that another process added.

use std::sync::Arc;
use std::time::Duration;

use super::db::sql;
use super::{App, now_ms};

const PAUSE: Duration = Duration::from_secs(15);
const ABANDONED_MS: i64 = 86_400_000;

/// Uploads that a killed server left. Another server may be using the newer ones.
fn clear_scratch(app: &App) {
    for entry in std::fs::read_dir(&app.scratch).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|about| about.modified()).ok().and_then(|modified| modified.elapsed().ok());
        if age.is_some_and(|age| age.as_millis() as i64 > ABANDONED_MS) {
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}

/// Never returns. A failed round is logged, and the next one does its work.
pub async fn keep_sweeping(app: Arc<App>) {
    loop {
        clear_scratch(&app);
        let now = now_ms();
        let deletions = [
            sql!("DELETE FROM visitors WHERE thread_id IN (SELECT id FROM threads WHERE expires_at <= $1)", now),
            sql!("DELETE FROM threads WHERE expires_at <= $1", now),
            sql!("DELETE FROM credentials WHERE expires_at <= $1", now),
            sql!("DELETE FROM invitations WHERE expires_at <= $1", now),
            sql!("DELETE FROM flood WHERE expires_at <= $1", now),
            sql!(
                "UPDATE turns SET record = '', parked = NULL WHERE record <> '' AND updated_at < $1
                 AND thread_id NOT IN (SELECT id FROM threads)",
                now - ABANDONED_MS
            ),
        ];
        if let Err(error) = app.db.write(deletions).await {
            tracing::error!("{error}");
        }
        let _ = app.components.catch_up().await;
        tokio::time::sleep(PAUSE).await;
    }
}
