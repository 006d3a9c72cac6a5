//! One SQL text for SQLite and PostgreSQL. Reads use a pool; writes go through one writer.

mod error;
mod postgres;
mod sqlite;
mod writer;

use std::sync::Arc;

use sqlx::any::{AnyPoolOptions, AnyRow};
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AnyPool, ConnectOptions, Executor, FromRow};

pub use error::Error;

use super::Config;
use writer::{Target, Writer};

pub const FILE: &str = "hopwire.db";
pub static MIGRATIONS: Migrator = sqlx::migrate!();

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

#[derive(Clone)]
pub struct Db {
    readers: Readers,
    writer: Writer,
}

#[derive(Clone)]
enum Readers {
    Sqlite(Arc<sqlite::Readers>),
    Postgres(AnyPool),
}

/// A tuple of texts and integers.
pub trait Row:
    for<'r> FromRow<'r, AnyRow> + for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error> + Send + Unpin
{
}
impl<T> Row for T where
    T: for<'r> FromRow<'r, AnyRow> + for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error> + Send + Unpin
{
}

fn sqlite_file(config: &Config) -> anyhow::Result<std::path::PathBuf> {
    Ok(std::path::absolute(config.folder()?.join(FILE))?)
}

/// For PostgreSQL, and for migrating and backing up either database.
pub async fn connect(config: &Config, connections: u32) -> anyhow::Result<AnyPool> {
    sqlx::any::install_default_drivers();
    let options = AnyPoolOptions::new().max_connections(connections);
    if let Some(url) = config.database_url() {
        return Ok(options.acquire_timeout(POSTGRES_WAIT).connect(url).await?);
    }
    let file = SqliteConnectOptions::new().filename(sqlite_file(config)?);
    let options = options
        .test_before_acquire(false)
        .after_connect(|connection, _| Box::pin(async move { connection.execute(sqlite::SETTINGS).await.map(drop) }));
    Ok(options.connect_lazy(file.create_if_missing(true).to_url_lossy().as_str())?)
}

pub fn newest_schema() -> i64 {
    MIGRATIONS.iter().map(|migration| migration.version).max().unwrap_or(0)
}

impl Db {
    pub async fn open(config: &Config) -> anyhow::Result<Self> {
        let writing = connect(config, 1).await?;
        match MIGRATIONS.run(&writing).await {
            Err(MigrateError::VersionMissing(_)) => {
                anyhow::bail!("It was written by a newer Hopwire, and is left untouched. Update this one.")
            }
            migrated => migrated?,
        }
        let (readers, target) = if config.database_url().is_some() {
            (Readers::Postgres(connect(config, 8).await?), Target::Postgres(writing))
        } else {
            let file = sqlite_file(config)?;
            let target = Target::Sqlite(sqlite::Committer::open(&file)?);
            writing.close().await;
            (Readers::Sqlite(sqlite::Readers::new(file).into()), target)
        };
        Ok(Self { readers, writer: Writer::start(target) })
    }

    pub async fn rows<T: Row>(&self, statement: Statement) -> Result<Vec<T>, Error> {
        if let Readers::Sqlite(readers) = &self.readers {
            return Ok(readers.rows(&statement).await?);
        }
        let mut rows = Vec::new();
        self.each(statement, |row| rows.push(row)).await.map(|()| rows)
    }

    /// For more rows than should be in memory at once.
    pub async fn each<T: Row>(&self, statement: Statement, visit: impl FnMut(T)) -> Result<(), Error> {
        match &self.readers {
            Readers::Sqlite(readers) => Ok(readers.each(&statement, visit).await?),
            Readers::Postgres(pool) => Ok(postgres::each(pool, &statement, visit).await?),
        }
    }

    pub async fn row<T: Row>(&self, statement: Statement) -> Result<Option<T>, Error> {
        Ok(self.rows(statement).await?.pop())
    }

    /// Commits all of the statements or none.
    pub async fn write(&self, statements: impl Into<Vec<Statement>>) -> Result<(), Error> {
        self.write_counting(statements.into()).await.map(drop)
    }

    /// Also returns how many rows the statements changed.
    pub async fn write_counting(&self, statements: Vec<Statement>) -> Result<u64, Error> {
        self.writer.write(statements, true).await
    }

    /// For the first of two commits in one request. It outlives the process at once, and a loss of power
    /// only with the second, before which nothing is acknowledged.
    pub async fn write_ahead(&self, statements: Vec<Statement>) -> Result<(), Error> {
        self.writer.write(statements, false).await.map(drop)
    }

    /// Rows of one column, which holds JSON.
    pub async fn records<T: serde::de::DeserializeOwned>(&self, statement: Statement) -> super::Result<Vec<T>> {
        self.rows(statement).await?.iter().map(|(text,): &(String,)| Ok(serde_json::from_str(text)?)).collect()
    }
}
