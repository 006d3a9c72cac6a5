//! What the server is started with.

use std::collections::HashMap;
use std::fs::{DirBuilder, File};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use axum::http::uri::Authority;

#[derive(Default)]
pub struct Config {
    pub data_dir: PathBuf,
    pub environment: HashMap<String, String>,
    pub listens_beyond_loopback: bool,
}

impl Config {
    /// The data folder, made if need be, for its owner alone.
    pub(super) fn folder(&self) -> anyhow::Result<&Path> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let made = builder.recursive(true).create(&self.data_dir);
        made.map(|()| self.data_dir.as_path())
            .with_context(|| format!("Cannot create the data folder {}", self.data_dir.display()))
    }

    /// A SQLite database has one server, for as long as the returned file is open.
    pub fn claim_folder(&self) -> anyhow::Result<Option<File>> {
        if self.database_url().is_some() {
            return Ok(None);
        }
        let folder = self.folder()?.display();
        let lock = File::create(self.data_dir.join("lock")).with_context(|| format!("Cannot write to {folder}"))?;
        let taken = || format!("Another Hopwire is using {folder}. Stop it, or choose another folder with --data-dir.");
        lock.try_lock().ok().map(|()| Some(lock)).with_context(taken)
    }

    pub fn database_url(&self) -> Option<&str> {
        self.variable("HOPWIRE_DATABASE_URL")
    }

    /// A blank variable counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}

pub fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|authority| {
        let name = authority.host();
        let loopback = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        !host.contains('@') && (loopback || name.eq_ignore_ascii_case("localhost"))
    })
}
