//! One SQL text for SQLite and PostgreSQL. Reads use a pool; writes go through one writer.

mod connections;
mod writer;

use std::sync::Arc;

use futures::TryStreamExt;
use sqlx::any::{AnyArguments, AnyPoolOptions, AnyRow};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, Arguments, ConnectOptions, Executor, FromRow};

use super::Config;
use connections::Connections;

pub const FILE: &str = "hopwire.db";
pub static MIGRATIONS: Migrator = sqlx::migrate!();
/// Every commit reaches the disk before it is acknowledged.
const SQLITE_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA busy_timeout = 30000;";

/// After this long without a connection, a request gets its error.
const POSTGRES_WAIT: std::time::Duration = std::time::Duration::from_secs(10);

/// A statement and its arguments, as data that the writer can run, and run again.
#[derive(Clone)]
pub struct Statement {
    pub sql: &'static str,
    pub arguments: Vec<Argument>,
}

macro_rules! sql {
    ($sql:expr $(, $argument:expr)* $(,)?) => {
        $crate::server::db::Statement { sql: $sql, arguments: vec![$($crate::server::db::Argument::from($argument)),*] }
    };
}
pub(super) use sql;

#[derive(Clone)]
pub enum Argument {
    Text(Option<String>),
    Integer(Option<i64>),
}

macro_rules! arguments {
    ($($type:ty => |$value:ident| $argument:expr),* $(,)?) => {$(
        impl From<$type> for Argument {
            fn from($value: $type) -> Self {
                $argument
            }
        }
    )*};
}

arguments![
    Option<String> => |text| Self::Text(text),
    String => |text| Self::Text(Some(text)),
    &String => |text| Self::Text(Some(text.clone())),
    &str => |text| Self::Text(Some(text.to_owned())),
    Option<i64> => |number| Self::Integer(number),
    i64 => |number| Self::Integer(Some(number)),
    u32 => |number| Self::from(i64::from(number)),
    u64 => |number| Self::from(i64::try_from(number).unwrap_or(i64::MAX)),
    usize => |number| Self::from(i64::try_from(number).unwrap_or(i64::MAX)),
    bool => |flag| Self::from(i64::from(flag)),
];

impl Argument {
    pub fn json(record: &impl serde::Serialize) -> serde_json::Result<Self> {
        serde_json::to_string(record).map(Self::from)
    }
}

impl Statement {
    fn bound(&self) -> sqlx::Result<AnyArguments> {
        let mut bound = AnyArguments::default();
        self.bind_to(&mut bound).map(|()| bound)
    }

    fn bind_to(&self, bound: &mut AnyArguments) -> sqlx::Result<()> {
        for argument in &self.arguments {
            match argument {
                Argument::Text(text) => bound.add(text.as_deref()),
                Argument::Integer(number) => bound.add(number),
            }
            .map_err(sqlx::Error::Encode)?;
        }
        Ok(())
    }
}

#[derive(Clone)]
pub struct Db {
    readers: Arc<Connections>,
    writer: writer::Writer,
}

pub trait Row: for<'r> FromRow<'r, AnyRow> + Send + Unpin {}
impl<T: for<'r> FromRow<'r, AnyRow> + Send + Unpin> Row for T {}

pub async fn connect(config: &Config, connections: u32) -> anyhow::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let options = AnyPoolOptions::new().max_connections(connections);
    if let Some(url) = config.database_url() {
        return Ok(options.acquire_timeout(POSTGRES_WAIT).connect(url).await?);
    }
    let file = SqliteConnectOptions::new().filename(std::path::absolute(config.folder()?.join(FILE))?);
    let options = options
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(async move { connection.execute(SQLITE_SETTINGS).await.map(drop) }));
    Ok(options.connect_lazy(file.create_if_missing(true).to_url_lossy().as_str())?)
}

pub fn newest_schema() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}

impl Db {
    pub async fn open(config: &Config) -> anyhow::Result<Self> {
        let (writing, is_shared) = (connect(config, 1).await?, config.database_url().is_some());
        match MIGRATIONS.run(&writing).await {
            Err(MigrateError::VersionMissing(_)) => {
                anyhow::bail!("It was written by a newer Hopwire, and is left untouched. Update this one.")
            }
            migrated => migrated?,
        }
        Ok(Self {
            readers: Connections::new(connect(config, if is_shared { 8 } else { 4 }).await?, is_shared).into(),
            writer: writer::Writer::start(Connections::new(writing, is_shared)),
        })
    }

    pub async fn rows<T: Row>(&self, statement: Statement) -> sqlx::Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each(statement, |row| rows.push(row)).await.map(|()| rows)
    }

    /// For more rows than should be in memory at once.
    pub async fn each<T: Row>(&self, statement: Statement, mut visit: impl FnMut(T)) -> sqlx::Result<()> {
        let mut connection = self.readers.take().await?;
        let mut rows = sqlx::query_as_with(statement.sql, statement.bound()?).fetch(&mut *connection);
        while let Some(row) = rows.try_next().await? {
            visit(row);
        }
        drop(rows);
        self.readers.give_back(connection);
        Ok(())
    }

    pub async fn row<T: Row>(&self, statement: Statement) -> sqlx::Result<Option<T>> {
        Ok(self.rows(statement).await?.pop())
    }

    /// Commits all of the statements or none.
    pub async fn write(&self, statements: impl Into<Vec<Statement>>) -> sqlx::Result<()> {
        self.write_counting(statements.into()).await.map(drop)
    }

    /// Also returns how many rows the statements changed.
    pub async fn write_counting(&self, statements: Vec<Statement>) -> sqlx::Result<u64> {
        self.writer.write(statements, true).await
    }

    /// For the first of two commits in one request. It outlives the process at once, and a loss of power
    /// only with the second, before which nothing is acknowledged.
    pub async fn write_ahead(&self, statements: Vec<Statement>) -> sqlx::Result<()> {
        self.writer.write(statements, false).await.map(drop)
    }

    /// Rows of one column, which holds JSON.
    pub async fn records<T: serde::de::DeserializeOwned>(&self, statement: Statement) -> super::Result<Vec<T>> {
        self.rows(statement).await?.iter().map(|(text,): &(String,)| Ok(serde_json::from_str(text)?)).collect()
    }
}

pub fn is_duplicate(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|error| error.is_unique_violation())
}
