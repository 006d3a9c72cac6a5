//! SQLite, called directly. sqlx hands each statement to another thread, which costs more than most statements do.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{CachedStatement, Connection, ErrorCode, ToSql, TransactionBehavior, ffi};
use tokio::sync::Semaphore;
use tokio::task::block_in_place;

use super::{Argument, Row, Statement};

/// Every commit reaches the disk before it is acknowledged.
pub const SETTINGS: &str =
    "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;";
const PREPARED_STATEMENTS: usize = 200;
/// A read that takes longer begins again, where it holds up no other request.
const QUICK: Duration = Duration::from_micros(500);
const STEPS_BETWEEN_LOOKS: i32 = 500;
const SLOW_READS_AT_ONCE: usize = 4;

fn open(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open(file)?;
    connection.execute_batch(SETTINGS)?;
    connection.set_prepared_statement_cache_capacity(PREPARED_STATEMENTS);
    // Otherwise a statement with a bound LIMIT is planned anew each time.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(connection)
}

impl ToSql for Argument {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match self {
            Self::Text(text) => text.as_deref().into(),
            Self::Integer(number) => number.map_or(ValueRef::Null, ValueRef::Integer),
        }))
    }
}

fn bound<'a>(connection: &'a Connection, statement: &Statement) -> rusqlite::Result<CachedStatement<'a>> {
    // To SQLite `$2` is a name, and `?2` the second argument.
    let mut prepared = connection.prepare_cached(&statement.sql.replace('$', "?"))?;
    for (place, argument) in (1..=prepared.parameter_count()).zip(&statement.arguments) {
        prepared.raw_bind_parameter(place, argument)?;
    }
    Ok(prepared)
}

pub struct Readers {
    file: PathBuf,
    idle: Mutex<Vec<Connection>>,
    slow: Semaphore,
}

impl Readers {
    pub fn new(file: PathBuf) -> Self {
        Self { file, idle: Mutex::default(), slow: Semaphore::new(SLOW_READS_AT_ONCE) }
    }

    pub async fn rows<T: Row>(&self, statement: &Statement) -> rusqlite::Result<Vec<T>> {
        let mut rows = Vec::new();
        match self.read(statement, Some(Instant::now() + QUICK), |row| rows.push(row)) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => {
                rows.clear();
                self.each(statement, |row| rows.push(row)).await?;
            }
            outcome => outcome?,
        }
        Ok(rows)
    }

    pub async fn each<T: Row>(&self, statement: &Statement, visit: impl FnMut(T)) -> rusqlite::Result<()> {
        let _place = self.slow.acquire().await;
        block_in_place(|| self.read(statement, None, visit))
    }

    fn read<T: Row>(
        &self,
        statement: &Statement,
        deadline: Option<Instant>,
        mut visit: impl FnMut(T),
    ) -> rusqlite::Result<()> {
        let idle = self.idle.lock().pop();
        let mut connection = idle.map_or_else(|| open(&self.file), Ok)?;
        let is_late = move || deadline.is_some_and(|deadline| Instant::now() > deadline);
        connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_late))?;
        // A few steps can read many megabytes, so it also looks before each row.
        let decode = |row: &rusqlite::Row| match is_late() {
            true => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_INTERRUPT), None)),
            false => row.try_into(),
        };
        let outcome = bound(&connection, statement)
            .and_then(|mut prepared| prepared.raw_query().mapped(decode).try_for_each(|row| row.map(&mut visit)));
        self.idle.lock().push(connection);
        outcome
    }
}

pub struct Committer {
    connection: Connection,
    syncs: bool,
}

impl Committer {
    pub fn open(file: &Path) -> rusqlite::Result<Self> {
        Ok(Self { connection: open(file)?, syncs: true })
    }

    /// Returns how many rows each job changed.
    pub fn commit(&mut self, jobs: &[&[Statement]], syncs: bool) -> rusqlite::Result<Vec<u64>> {
        if syncs != self.syncs {
            self.connection.pragma_update(None, "synchronous", if syncs { "FULL" } else { "NORMAL" })?;
            self.syncs = syncs;
        }
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let run = |statement| Ok(bound(&transaction, statement)?.raw_execute()? as u64);
        let changed = jobs.iter().map(|job| job.iter().map(run).sum()).collect::<rusqlite::Result<_>>()?;
        transaction.commit().map(|()| changed)
    }
}
