//! Commits the writes that arrive together in one transaction, so that they share one disk sync.

use futures::TryStreamExt;
use sqlx::any::AnyArguments;
use sqlx::{AnyConnection, AssertSqlSafe, Executor};
use tokio::sync::{mpsc, oneshot};

use super::{Connections, Statement, sql};

const MAX_GROUP: usize = 256;
/// Longer jobs vary too much for their joined text to be worth preparing.
const MAX_JOINED: usize = 10;

struct Job {
    statements: Vec<Statement>,
    syncs: bool,
    done: oneshot::Sender<sqlx::Result<u64>>,
}

struct Failed {
    error: sqlx::Error,
    /// Otherwise the connection broke, perhaps just after the commit.
    rolled_back: bool,
}

#[derive(Clone)]
pub struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(connections: Connections) -> Self {
        let (sender, mut jobs) = mpsc::channel(4 * MAX_GROUP);
        tokio::spawn(async move {
            let mut group: Vec<Job> = Vec::new();
            while jobs.recv_many(&mut group, MAX_GROUP).await > 0 {
                let together = if group.len() > 1 { Some(commit(&connections, &group).await) } else { None };
                for (index, job) in group.drain(..).enumerate() {
                    let outcome = match &together {
                        Some(Ok(changed)) => Ok(changed[index]),
                        Some(Err(Failed { error, rolled_back: false })) => {
                            Err(std::io::Error::other(error.to_string()).into())
                        }
                        // Alone, so that one job's failure is not another's.
                        _ => commit(&connections, std::slice::from_ref(&job))
                            .await
                            .map(|changed| changed[0])
                            .map_err(|failed| failed.error),
                    };
                    let _ = job.done.send(outcome);
                }
            }
        });
        Self(sender)
    }

    pub async fn write(&self, statements: Vec<Statement>, syncs: bool) -> sqlx::Result<u64> {
        if statements.is_empty() {
            return Ok(0);
        }
        let (done, outcome) = oneshot::channel();
        self.0.send(Job { statements, syncs, done }).await.map_err(|_| sqlx::Error::WorkerCrashed)?;
        outcome.await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }
}

/// Returns how many rows each job changed.
async fn commit(connections: &Connections, jobs: &[Job]) -> Result<Vec<u64>, Failed> {
    let mut connection = connections.take().await.map_err(|error| Failed { error, rolled_back: false })?;
    match transact(&mut connection, connections.is_shared, jobs).await {
        Ok(changed) => {
            connections.give_back(connection);
            Ok(changed)
        }
        Err(error) => Err(Failed { error, rolled_back: connection.execute("ROLLBACK").await.is_ok() }),
    }
}

async fn transact(connection: &mut AnyConnection, is_shared: bool, jobs: &[Job]) -> sqlx::Result<Vec<u64>> {
    let mut opening = match (is_shared, jobs.iter().any(|job| job.syncs)) {
        // One writer at a time, as in SQLite, so that a statement which checks a cap sees every other.
        (true, _) => vec![sql!("BEGIN"), sql!("SELECT 1 FROM pg_advisory_xact_lock(0, 0)")],
        (false, true) => vec![sql!("PRAGMA synchronous = FULL"), sql!("BEGIN")],
        (false, false) => vec![sql!("PRAGMA synchronous = NORMAL"), sql!("BEGIN")],
    };
    let closing = sql!("COMMIT");
    let mut changed = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        let (opening, mut counts) = (std::mem::take(&mut opening), Vec::new());
        let all =
            Vec::from_iter(opening.iter().chain(&job.statements).chain((index + 1 == jobs.len()).then_some(&closing)));
        for trip in all.chunks(if is_shared || all.len() > MAX_JOINED { 1 } else { MAX_JOINED }) {
            let (text, arguments) = joined(trip)?;
            let mut results = connection.execute_many(sqlx::query_with(AssertSqlSafe(text), arguments));
            while let Some(result) = results.try_next().await? {
                counts.push(result.rows_affected());
            }
        }
        changed.push(counts.iter().skip(opening.len()).take(job.statements.len()).sum());
    }
    Ok(changed)
}

/// As one text with its `$N` renumbered, which SQLite runs in one trip to its thread. A trip costs more than a statement.
fn joined(statements: &[&Statement]) -> sqlx::Result<(String, AnyArguments)> {
    let (mut text, mut arguments, mut earlier) = (String::new(), AnyArguments::default(), 0);
    for statement in statements {
        let mut parts = statement.sql.split('$');
        text.extend(parts.next());
        for part in parts {
            let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
            let number: usize =
                part[..part.len() - rest.len()].parse().map_err(|error| sqlx::Error::Encode(Box::new(error)))?;
            text.extend(["$", &(earlier + number).to_string(), rest]);
        }
        text.push(';');
        statement.bind_to(&mut arguments)?;
        earlier += statement.arguments.len();
    }
    Ok((text, arguments))
}
