//! Commits the writes that arrive together in one transaction, so that they share one disk sync.

use sqlx::AnyPool;
use tokio::sync::{mpsc, oneshot};

use super::Statement;

const MAX_GROUP: usize = 256;

struct Job {
    statements: Vec<Statement>,
    done: oneshot::Sender<sqlx::Result<()>>,
}

#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(pool: AnyPool) -> Self {
        let (sender, mut jobs) = mpsc::channel(4 * MAX_GROUP);
        tokio::spawn(async move {
            let mut group: Vec<Job> = Vec::new();
            while jobs.recv_many(&mut group, MAX_GROUP).await > 0 {
                let all_done = group.len() > 1 && commit(&pool, &group).await.is_ok();
                for job in group.drain(..) {
                    // Alone, so that one job's failure is not another's.
                    let outcome = if all_done { Ok(()) } else { commit(&pool, std::slice::from_ref(&job)).await };
                    let _ = job.done.send(outcome);
                }
            }
        });
        Self(sender)
    }

    pub async fn write(&self, statements: Vec<Statement>) -> sqlx::Result<()> {
        if statements.is_empty() {
            return Ok(());
        }
        let (done, outcome) = oneshot::channel();
        self.0.send(Job { statements, done }).await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

async fn commit(pool: &AnyPool, jobs: &[Job]) -> sqlx::Result<()> {
    let mut transaction = pool.begin().await?;
    for job in jobs {
        for statement in &job.statements {
            sqlx::query_with(statement.sql, statement.bound()?).execute(&mut *transaction).await?;
        }
    }
    transaction.commit().await
}
