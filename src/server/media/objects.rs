//! Where the bytes are: the data folder, or an S3-compatible store.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::Context;
use axum::body::Bytes;
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt};

use super::Rendition;
use crate::server::{Config, Result};

#[derive(Clone)]
pub struct Objects {
    store: Arc<dyn ObjectStore>,
    folder: Option<Arc<LocalFileSystem>>,
}

impl Deref for Objects {
    type Target = dyn ObjectStore;

    fn deref(&self) -> &Self::Target {
        &*self.store
    }
}

impl Objects {
    pub fn open(config: &Config) -> anyhow::Result<Self> {
        let Some(url) = config.variable("HOPWIRE_MEDIA_URL") else {
            let path = config.folder()?.join("media");
            std::fs::create_dir_all(&path)?;
            let folder = Arc::new(LocalFileSystem::new_with_prefix(path)?);
            return Ok(Self { store: folder.clone(), folder: Some(folder) });
        };
        let place =
            url.strip_prefix("s3://").context("HOPWIRE_MEDIA_URL must be like s3://BUCKET or s3://BUCKET/PREFIX.")?;
        let (bucket, prefix) = place.split_once('/').unwrap_or((place, ""));
        // Plain HTTP is used only if AWS_ENDPOINT_URL itself says so.
        let store = AmazonS3Builder::from_env().with_bucket_name(bucket).with_allow_http(true).build()?;
        Ok(Self { store: Arc::new(PrefixStore::new(store, prefix)), folder: None })
    }

    /// For what cannot be made again: it is on the disk when this returns.
    pub async fn keep(&self, hash: &str, bytes: Bytes) -> Result<()> {
        let path = Rendition::Original.path(hash);
        self.store.put(&path, bytes.into()).await?;
        if let Some(folder) = &self.folder {
            tokio::fs::File::options().append(true).open(folder.path_to_filesystem(&path)?).await?.sync_all().await?;
        }
        Ok(())
    }

    pub async fn original(&self, hash: &str) -> object_store::Result<Option<Bytes>> {
        match self.store.get(&Rendition::Original.path(hash)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found?.bytes().await.map(Some),
        }
    }
}
