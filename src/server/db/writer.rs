//! Commits the writes that arrive together in one transaction, so that they share one disk sync.

use sqlx::AnyPool;
use tokio::sync::{mpsc, oneshot};

use super::Statement;

const MAX_GROUP: usize = 256;

struct Job {
    statements: Vec<Statement>,
    done: oneshot::Sender<sqlx::Result<u64>>,
}

#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(pool: AnyPool, is_shared: bool) -> Self {
        let (sender, mut jobs) = mpsc::channel(4 * MAX_GROUP);
        tokio::spawn(async move {
            let mut group: Vec<Job> = Vec::new();
            while jobs.recv_many(&mut group, MAX_GROUP).await > 0 {
                let together = if group.len() > 1 { commit(&pool, is_shared, &group).await.ok() } else { None };
                for (index, job) in group.drain(..).enumerate() {
                    let outcome = match &together {
                        Some(changed) => Ok(changed[index]),
                        // Alone, so that one job's failure is not another's.
                        None => commit(&pool, is_shared, std::slice::from_ref(&job)).await.map(|changed| changed[0]),
                    };
                    let _ = job.done.send(outcome);
                }
            }
        });
        Self(sender)
    }

    pub async fn write(&self, statements: Vec<Statement>) -> sqlx::Result<u64> {
        if statements.is_empty() {
            return Ok(0);
        }
        let (done, outcome) = oneshot::channel();
        self.0.send(Job { statements, done }).await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

/// Returns how many rows each job changed.
async fn commit(pool: &AnyPool, is_shared: bool, jobs: &[Job]) -> sqlx::Result<Vec<u64>> {
    let (mut transaction, mut changed) = (pool.begin().await?, vec![0; jobs.len()]);
    if is_shared {
        // One writer at a time, as in SQLite, so that a statement which checks a cap sees every other.
        sqlx::query("SELECT 1 FROM pg_advisory_xact_lock(0, 0)").execute(&mut *transaction).await?;
    }
    for (job, changed) in jobs.iter().zip(&mut changed) {
        for statement in &job.statements {
            *changed +=
                sqlx::query_with(statement.sql, statement.bound()?).execute(&mut *transaction).await?.rows_affected();
        }
    }
    transaction.commit().await.map(|()| changed)
}
