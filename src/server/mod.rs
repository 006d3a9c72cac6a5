//! Storage, providers and the services behind the API. Knows nothing of Leptos.

pub mod accounts;
mod archive;
pub mod backup;
mod caller;
pub mod chatbots;
pub mod cluster;
pub mod components;
mod config;
mod cores;
mod db;
pub mod edits;
pub mod endpoints;
pub mod expiry;
mod failure;
pub mod files;
mod flood;
pub mod http;
mod markdown;
mod media;
pub mod memory;
pub mod models;
mod pages;
mod rooms;
pub mod runs;
mod secrets;
pub mod settings;
pub mod sharing;
pub mod spending;
pub mod turns;
pub mod versions;
pub mod workflows;
mod worth;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;

pub use caller::Caller;
pub use config::Config;
use tokio_util::task::TaskTracker;

use crate::domain::catalog::Medium;
use crate::domain::protocol::{Failure, Uploaded};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Everything that the services share.
pub struct App {
    pub accounts: accounts::Accounts,
    db: db::Db,
    cluster: cluster::Cluster,
    queue: Option<cluster::queue::Queue>,
    /// The work that a graceful shutdown waits for.
    busy: TaskTracker,
    rooms: Arc<rooms::Rooms>,
    settings: settings::Settings,
    components: components::Shelf,
    media: media::Store,
    runs: runs::Runner,
    /// For uploads on their way in. The system's own may be in memory.
    scratch: std::path::PathBuf,
}

impl App {
    pub async fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let folder = config.folder()?;
        let db = db::Db::open(&config).await.context("Cannot open the database")?;
        let vault = secrets::Vault::open(&config)?;
        let cluster = cluster::Cluster::join(&config, &vault.sign("fingerprint").to_hex()[..16]).await?;
        Ok(Arc::new(Self {
            accounts: accounts::Accounts::load(&db, &config).await?,
            queue: cluster::queue::Queue::open(&cluster).await?,
            busy: TaskTracker::new(),
            rooms: rooms::Rooms::new(db.clone(), cluster.clone()),
            settings: settings::Settings::load(db.clone(), cluster.clone(), vault, &config).await?,
            components: components::Shelf::load(db.clone(), cluster.clone()).await?,
            media: media::Store::new(
                db.clone(),
                media::Objects::open(&config)?,
                media::Claims::new(&config, cluster.clone())?,
            ),
            scratch: folder.join("scratch"),
            runs: runs::Runner::new(db.clone(), cluster.clone(), &config)?,
            cluster,
            db,
        }))
    }

    /// Resolves once the hops, replies and paid calls under way are stored. No run begins another paid call.
    pub async fn wind_down(&self) {
        self.busy.close();
        self.busy.wait().await;
    }
}

pub async fn upload(app: &App, bytes: Vec<u8>, expected: Medium) -> Result<Uploaded> {
    app.media.add(bytes.into(), expected).await
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

fn new_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

fn check_request_id(id: &str) -> Result<()> {
    if (1..=128).contains(&id.chars().count()) && !id.contains('\0') {
        return Ok(());
    }
    Err(Failure::bad_request("A request_id has 1 to 128 characters, none of them NUL."))
}

fn age_seconds(since_ms: i64) -> u32 {
    ((now_ms() - since_ms) / 1_000).max(0) as u32
}
