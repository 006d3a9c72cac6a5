//! Where the bytes are: the data folder, or an S3-compatible store.

use std::io::Write;
use std::ops::Deref;
use std::sync::Arc;

use anyhow::Context;
use axum::body::Bytes;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::prefix::PrefixStore;
use object_store::{GetResultPayload, ObjectStore, ObjectStoreExt};
use tokio_util::io::ReaderStream;

use super::Rendition;
use crate::server::{Config, Result};

const PIECE_BYTES: usize = 256 << 10;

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

    /// It is on the disk when this returns, and a sound earlier copy is not written over.
    pub async fn keep(&self, hash: &str, bytes: Bytes) -> Result<()> {
        let path = Rendition::Original.path(hash);
        let Some(folder) = &self.folder else { return Ok(self.store.put(&path, bytes.into()).await.map(drop)?) };
        let path = folder.path_to_filesystem(&path)?;
        let write = move || {
            let folder = path.parent().unwrap_or(&path);
            if !std::fs::read(&path).is_ok_and(|there| there == bytes) {
                std::fs::create_dir_all(folder)?;
                let mut draft = tempfile::NamedTempFile::new_in(folder)?;
                draft.write_all(&bytes)?;
                draft.persist(&path)?;
            }
            std::fs::File::options().append(true).open(&path)?.sync_all()?;
            #[cfg(unix)]
            std::fs::File::open(folder)?.sync_all()?;
            std::io::Result::Ok(())
        };
        Ok(tokio::task::spawn_blocking(write).await??)
    }

    pub async fn stream(&self, hash: &str) -> object_store::Result<BoxStream<'static, object_store::Result<Bytes>>> {
        let found = self.store.get(&Rendition::Original.path(hash)).await?;
        // The library's own pieces of a local file are 8 KB, each with a trip to another thread.
        Ok(match found.payload {
            GetResultPayload::File(file, _) => {
                ReaderStream::with_capacity(tokio::fs::File::from_std(file), PIECE_BYTES)
                    .map_err(|error| object_store::Error::Generic { store: "folder", source: error.into() })
                    .boxed()
            }
            GetResultPayload::Stream(pieces) => pieces,
        })
    }

    pub async fn original(&self, hash: &str) -> object_store::Result<Option<Bytes>> {
        match self.store.get(&Rendition::Original.path(hash)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => found?.bytes().await.map(Some),
        }
    }
}
