//! Commits the writes that arrive together in one transaction, so that they share one disk sync.

use sqlx::AnyPool;
use tokio::sync::{mpsc, oneshot};

use super::{Error, Statement, postgres, sqlite};

const MAX_GROUP: usize = 256;

struct Job {
    statements: Vec<Statement>,
    syncs: bool,
    done: oneshot::Sender<Result<u64, Error>>,
}

pub struct Failed {
    pub error: Error,
    /// Otherwise the connection broke, perhaps just after the commit.
    pub rolled_back: bool,
}

pub enum Target {
    Sqlite(sqlite::Committer),
    Postgres(AnyPool),
}

impl Target {
    /// Returns how many rows each job changed.
    async fn commit(&mut self, jobs: &[Job]) -> Result<Vec<u64>, Failed> {
        let (statements, syncs) =
            (Vec::from_iter(jobs.iter().map(|job| &job.statements[..])), jobs.iter().any(|job| job.syncs));
        match self {
            Self::Sqlite(committer) => {
                committer.commit(&statements, syncs).map_err(|error| Failed { error: error.into(), rolled_back: true })
            }
            Self::Postgres(pool) => postgres::commit(pool, &statements).await,
        }
    }
}

#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(mut target: Target) -> Self {
        let ((sender, mut jobs), blocks) = (mpsc::channel(4 * MAX_GROUP), matches!(target, Target::Sqlite(_)));
        let work = async move {
            let mut group: Vec<Job> = Vec::new();
            while jobs.recv_many(&mut group, MAX_GROUP).await > 0 {
                let together = if group.len() > 1 { Some(target.commit(&group).await) } else { None };
                for (index, job) in group.drain(..).enumerate() {
                    let outcome = match &together {
                        Some(Ok(changed)) => Ok(changed[index]),
                        Some(Err(Failed { error, rolled_back: false })) => Err(error.clone()),
                        // Alone, so that one job's failure is not another's.
                        _ => target
                            .commit(std::slice::from_ref(&job))
                            .await
                            .map(|changed| changed[0])
                            .map_err(|failed| failed.error),
                    };
                    let _ = job.done.send(outcome);
                }
            }
        };
        // On a thread of its own, so that a slow disk holds up only what is waiting to be written.
        if blocks {
            std::thread::spawn(|| futures::executor::block_on(work));
        } else {
            tokio::spawn(work);
        }
        Self(sender)
    }

    pub async fn write(&self, statements: Vec<Statement>, syncs: bool) -> Result<u64, Error> {
        if statements.is_empty() {
            return Ok(0);
        }
        let (done, outcome) = oneshot::channel();
        self.0.send(Job { statements, syncs, done }).await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}
