//! Keeps the storing of a file apart from its deletion, in whichever processes they happen.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;

use crate::server::cluster::{Claim, Cluster};
use crate::server::{Config, Result};

#[derive(Clone)]
pub struct Claims {
    /// For a server and the commands that run beside it.
    lock: Arc<Path>,
    cluster: Cluster,
}

impl Claims {
    pub fn new(config: &Config, cluster: Cluster) -> anyhow::Result<Self> {
        let lock = config.folder()?.join("media.lock");
        // Made at the start, so that it belongs to the server's user and not to a later command's.
        File::create(&lock).with_context(|| format!("Cannot write to {}", lock.display()))?;
        Ok(Self { lock: lock.into(), cluster })
    }

    pub(super) async fn for_storing(&self, hash: &str) -> Result<(File, Claim)> {
        self.take(hash, File::try_lock_shared).await
    }

    pub(super) async fn for_deleting(&self, hash: &str) -> Result<(File, Claim)> {
        self.take(hash, File::try_lock).await
    }

    /// It polls, since waiters that block could take every thread that the holder needs.
    async fn take(&self, hash: &str, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<(File, Claim)> {
        let file = File::options().read(true).write(true).open(&self.lock)?;
        loop {
            match try_lock(&file) {
                Ok(()) => return Ok((file, self.cluster.claim(&format!("file {hash}")).await?)),
                Err(TryLockError::WouldBlock) => self.cluster.pause().await,
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
    }
}
