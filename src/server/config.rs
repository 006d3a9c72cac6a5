//! What the server is started with.

use std::collections::HashMap;
use std::path::PathBuf;

pub struct Config {
    pub data_dir: PathBuf,
    pub environment: HashMap<String, String>,
}

impl Config {
    /// A blank variable counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<&str> {
        self.environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }
}
