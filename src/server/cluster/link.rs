//! One connection that holds this server's claims, as advisory locks, and sends its notices.
//! PostgreSQL gives the locks up when the connection ends, so a dead server holds nothing.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Connection, Executor, PgConnection};
use tokio::sync::{mpsc, oneshot};

use super::Claim;

pub const CHANNEL: &str = "hopwire";
/// A notification holds less than 8,000 bytes.
const PART_BYTES: usize = 7_900;
/// So that a server whose machine vanished is noticed within half a minute.
const KEEP_ALIVE: &str = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET synchronous_commit = off";
const PULSE: Duration = Duration::from_millis(300);
/// After a restart of PostgreSQL no new claim is made for this long, so that every server takes its old ones first.
const GRACE: Duration = Duration::from_millis(1_500);
const TIMEOUT: Duration = Duration::from_secs(15);

pub enum Request {
    Claim { key: i64, requests: mpsc::UnboundedSender<Request>, answer: oneshot::Sender<sqlx::Result<Option<Claim>>> },
    Release(i64),
    Tell(String),
    Ping,
}

struct Link {
    options: PgConnectOptions,
    connection: Option<PgConnection>,
    held: HashSet<i64>,
    failed_at: Option<Instant>,
    /// The next connection follows a broken one.
    is_back: bool,
}

pub async fn open(url: &str, fingerprint: &str) -> anyhow::Result<mpsc::UnboundedSender<Request>> {
    let name = format!("hopwire {fingerprint}");
    let mut link = Link {
        options: url.parse::<PgConnectOptions>()?.application_name(&name),
        connection: None,
        held: HashSet::new(),
        failed_at: None,
        is_back: false,
    };
    let others = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name LIKE 'hopwire %' AND application_name <> $1";
    let differing: i64 = sqlx::query_scalar(others).bind(&name).fetch_one(link.connected().await?).await?;
    anyhow::ensure!(
        differing == 0,
        "Another Hopwire on this database has a different secret key. Give all of them the same HOPWIRE_SECRET."
    );
    let (requests, mut received) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        loop {
            match tokio::time::timeout(PULSE, received.recv()).await {
                Ok(None) => return,
                Ok(Some(request)) => link.serve(request).await,
                // So that claims which a restart of PostgreSQL took away are taken again at once.
                Err(_) if !link.held.is_empty() => link.serve(Request::Ping).await,
                Err(_) => {}
            }
        }
    });
    Ok(requests)
}

impl Link {
    async fn serve(&mut self, request: Request) {
        if let Request::Release(key) = request {
            self.held.remove(&key);
        }
        let mut outcome = Err(sqlx::Error::PoolTimedOut);
        // A connection may have broken while it was idle, so each request has a second try.
        // While PostgreSQL is away, requests fail at once instead of piling up.
        for _ in 0..if self.failed_at.is_some_and(|failed| failed.elapsed() < PULSE) { 0 } else { 2 } {
            let answered = tokio::time::timeout(TIMEOUT, self.carry_out(&request)).await;
            outcome = answered.unwrap_or(Err(sqlx::Error::PoolTimedOut));
            self.failed_at = outcome.is_err().then(Instant::now);
            if outcome.is_ok() {
                break;
            }
            (self.connection, self.is_back) = (None, true);
        }
        if let Request::Claim { key, requests, answer } = request {
            let _ = answer.send(outcome.map(|taken| taken.then(|| Claim(Some((key, requests))))));
        }
    }

    async fn connected(&mut self) -> sqlx::Result<&mut PgConnection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = self.options.connect().await?;
                connection.execute(KEEP_ALIVE).await?;
                let held = Vec::from_iter(self.held.iter().copied());
                sqlx::query("SELECT pg_try_advisory_lock(key) FROM unnest($1) AS key")
                    .bind(held)
                    .execute(&mut connection)
                    .await?;
                if std::mem::take(&mut self.is_back) {
                    tokio::time::sleep(GRACE).await;
                }
                connection
            }
        };
        Ok(self.connection.insert(connection))
    }

    /// For a claim, returns whether it was taken.
    async fn carry_out(&mut self, request: &Request) -> sqlx::Result<bool> {
        match request {
            // A session may take its own lock again, so those are looked up here.
            Request::Claim { key, .. } if self.held.contains(key) => Ok(false),
            Request::Claim { key, .. } => {
                let taken = sqlx::query_scalar("SELECT pg_try_advisory_lock($1)")
                    .bind(key)
                    .fetch_one(self.connected().await?)
                    .await?;
                Ok(taken && self.held.insert(*key))
            }
            Request::Release(key) => {
                sqlx::query_scalar("SELECT pg_advisory_unlock($1)").bind(key).fetch_one(self.connected().await?).await
            }
            Request::Ping => self.connected().await?.ping().await.map(|()| true),
            Request::Tell(text) => {
                let send =
                    sqlx::query("SELECT pg_notify($1, part) FROM unnest($2) AS part").bind(CHANNEL).bind(parts(text));
                send.execute(self.connected().await?).await.map(|_| true)
            }
        }
    }
}

/// Each begins with how many follow it. The parts of one statement arrive together and in order.
fn parts(mut text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let part;
        (part, text) = text.split_at(text.floor_char_boundary(PART_BYTES));
        parts.push(part);
    }
    parts.iter().zip((0..parts.len()).rev()).map(|(part, following)| format!("{following} {part}")).collect()
}
