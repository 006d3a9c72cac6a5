//! Storage, providers and the services behind the API. Knows nothing of Leptos.

mod config;
mod db;
pub mod edits;
mod failure;
pub mod http;
mod markdown;
mod media;
pub mod models;
mod rooms;
mod secrets;
pub mod settings;
pub mod turns;
pub mod workflows;

use std::fs::{DirBuilder, File};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context;

pub use config::Config;

use crate::domain::protocol::Failure;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Everything that the services share.
pub struct App {
    db: db::Db,
    rooms: Arc<rooms::Rooms>,
    settings: settings::Settings,
    media: media::Store,
    _folder_lock: File,
}

impl App {
    pub async fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let folder = &config.data_dir;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder
            .recursive(true)
            .create(folder)
            .with_context(|| format!("Cannot create the data folder {}", folder.display()))?;
        let folder_lock =
            File::create(folder.join("lock")).with_context(|| format!("Cannot write to {}", folder.display()))?;
        folder_lock.try_lock().ok().with_context(|| {
            format!("Another Hopwire is using {}. Stop it, or choose another folder with --data-dir.", folder.display())
        })?;

        let db = db::Db::open(&config).await.context("Cannot open the database")?;
        Ok(Arc::new(Self {
            rooms: rooms::Rooms::new(db.clone()),
            settings: settings::Settings::load(db.clone(), &config).await?,
            media: media::Store::open(db.clone(), &folder.join("media"))?,
            db,
            _folder_lock: folder_lock,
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
