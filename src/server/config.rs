//! What the server is started with.

use std::collections::HashMap;
use std::fs::{DirBuilder, File};
use std::path::{Path, PathBuf};

use anyhow::Context;

pub struct Config {
    pub data_dir: PathBuf,
    pub environment: HashMap<String, String>,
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

    /// A folder has one server, for as long as the returned file is open.
    pub fn claim_folder(&self) -> anyhow::Result<File> {
        let folder = self.folder()?.display();
        let lock = File::create(self.data_dir.join("lock")).with_context(|| format!("Cannot write to {folder}"))?;
        let taken = || format!("Another Hopwire is using {folder}. Stop it, or choose another folder with --data-dir.");
        lock.try_lock().ok().map(|()| lock).with_context(taken)
    }

    /// A blank variable counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}
