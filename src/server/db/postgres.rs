//! PostgreSQL, through a pool.

use futures::TryStreamExt;
use sqlx::any::AnyArguments;
use sqlx::{AnyConnection, AnyPool, Arguments, Executor};

use super::writer::Failed;
use super::{Argument, Row, Statement};

fn arguments(statement: &Statement) -> sqlx::Result<AnyArguments> {
    let mut bound = AnyArguments::default();
    for argument in &statement.arguments {
        match argument {
            Argument::Text(text) => bound.add(text.as_deref()),
            Argument::Integer(number) => bound.add(number),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(bound)
}

pub async fn each<T: Row>(pool: &AnyPool, statement: &Statement, mut visit: impl FnMut(T)) -> sqlx::Result<()> {
    let mut rows = sqlx::query_as_with(statement.sql, arguments(statement)?).fetch(pool);
    while let Some(row) = rows.try_next().await? {
        visit(row);
    }
    Ok(())
}

/// Returns how many rows each job changed.
pub async fn commit(pool: &AnyPool, jobs: &[&[Statement]]) -> Result<Vec<u64>, Failed> {
    let mut connection = pool.acquire().await.map_err(|error| Failed { error: error.into(), rolled_back: false })?;
    match transact(&mut connection, jobs).await {
        Ok(changed) => Ok(changed),
        Err(error) => Err(Failed { error: error.into(), rolled_back: connection.execute("ROLLBACK").await.is_ok() }),
    }
}

async fn transact(connection: &mut AnyConnection, jobs: &[&[Statement]]) -> sqlx::Result<Vec<u64>> {
    // One writer at a time, as in SQLite, so that a statement which checks a cap sees every other.
    connection.execute("BEGIN; DO 'BEGIN PERFORM pg_advisory_xact_lock(0, 0); END'").await?;
    let mut changed = vec![0; jobs.len()];
    for (job, changed) in jobs.iter().zip(&mut changed) {
        for statement in *job {
            *changed +=
                connection.execute(sqlx::query_with(statement.sql, arguments(statement)?)).await?.rows_affected();
        }
    }
    connection.execute("COMMIT").await.map(|_| changed)
}
