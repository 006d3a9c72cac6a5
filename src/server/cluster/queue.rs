//! Hands runs to whichever server or worker is free, through apalis.
//!
//! A job is only a run's id, and taking one up twice does no harm: the run has one claim, and its
//! finished calls are in the cache.

use std::sync::Arc;
use std::time::Duration;

use apalis::prelude::*;
use apalis_postgres::{Config, PostgresStorage};
use sqlx::PgPool;
use sqlx::postgres::PgPoolOptions;

use super::Cluster;
use crate::domain::protocol::Failure;
use crate::server::{App, Result, new_id, runs};

const RUNS_AT_ONCE: usize = 32;
const HEARTBEAT: Duration = Duration::from_secs(1);
const MISSED_HEARTBEATS: usize = 4;

pub struct Queue(PgPool);

impl Queue {
    pub(in crate::server) async fn open(cluster: &Cluster) -> anyhow::Result<Option<Self>> {
        let Some(link) = &cluster.0 else { return Ok(None) };
        let (pool, _alone) =
            (PgPoolOptions::new().max_connections(4).connect(&link.url).await?, cluster.claim("queue set-up").await?);
        PostgresStorage::setup(&pool).await?;
        Ok(Some(Self(pool)))
    }

    fn storage(&self) -> PostgresStorage<String> {
        let config = Config::default()
            .queue("runs")
            .batch_size(2)
            .heartbeat_interval(HEARTBEAT)
            .missed_heartbeats(MISSED_HEARTBEATS);
        PostgresStorage::new(&self.0).with_config(config)
    }

    pub async fn push(&self, run: &str) -> Result<()> {
        self.storage().push(run.to_owned()).await.map_err(Failure::internal)
    }

    pub async fn forget_finished(&self) -> Result<()> {
        Ok(sqlx::query("DELETE FROM apalis.jobs WHERE done_at < now() - interval '1 hour'")
            .execute(&self.0)
            .await
            .map(drop)?)
    }
}

/// Carries out runs until the process ends.
pub async fn work(app: Arc<App>) {
    async fn take_up(run: String, app: Data<Arc<App>>) -> Result<(), BoxDynError> {
        let app = Arc::clone(&app);
        // On a task of its own, so that it outlives a worker whose connection broke.
        Ok(tokio::spawn(async move { runs::take_up(&app, &run).await }).await??)
    }
    while let Some(queue) = &app.queue {
        let backend = queue.storage().with_pubsub().poll_with_interval(Duration::from_millis(250));
        let worker =
            WorkerBuilder::new(new_id()).backend(backend).concurrency(RUNS_AT_ONCE).data(app.clone()).build(take_up);
        if let Err(error) = worker.run().await {
            tracing::warn!("The run queue is being joined again: {error}");
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}
