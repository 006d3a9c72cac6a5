//! Storage, providers and the services behind the API. Knows nothing of Leptos.

mod archive;
pub mod chatbots;
pub mod components;
mod config;
mod db;
pub mod edits;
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
mod pixels;
mod rooms;
pub mod runs;
mod secrets;
pub mod settings;
pub mod spending;
pub mod turns;
pub mod versions;
pub mod workflows;

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;

pub use config::Config;

use crate::domain::catalog::Medium;
use crate::domain::protocol::{Failure, Uploaded};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Everything that the services share.
pub struct App {
    db: db::Db,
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
        Ok(Arc::new(Self {
            rooms: rooms::Rooms::new(db.clone()),
            settings: settings::Settings::load(db.clone(), &config).await?,
            components: components::Shelf::load(&db).await?,
            media: media::Store::open(db.clone(), &folder.join("media"))?,
            scratch: folder.to_owned(),
            runs: runs::Runner::new(db.clone(), &config)?,
            db,
        }))
    }
}

/// Who is asking.
#[derive(Clone, Debug, PartialEq)]
pub struct Caller(String);

impl Caller {
    /// The one person on this machine, while the server listens on loopback only.
    pub fn local() -> Self {
        Self("local".to_owned())
    }

    /// Owns what `hopwire run` makes, which keeps it out of the person's library.
    pub fn command_line() -> Self {
        Self("command-line".to_owned())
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
