//! Files, stored under the hash of their content. Graphs, messages and results hold only the hash.

mod claims;
pub mod holders;
mod inspect;
mod objects;
mod samples;
pub mod table;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use axum::body::Bytes;
use futures::StreamExt;
use futures::stream::BoxStream;
use object_store::ObjectStoreExt;
use object_store::path::Path;

pub use claims::Claims;
pub use inspect::extension;
pub use objects::Objects;

use super::cores::compute;
use super::db::{Db, Statement, sql};
use super::worth::Worth;
use super::{Result, now_ms};
use crate::domain::catalog::{Medium, is_asset_hash};
use crate::domain::pixels::{Encoded, Source};
use crate::domain::protocol::{Failure, Uploaded};

#[derive(Clone)]
pub struct Store {
    db: Db,
    objects: Objects,
    /// Holders and hashes that are known to be in the database.
    holdings: Arc<parking_lot::Mutex<HashSet<(String, String)>>>,
    claims: Claims,
}

pub fn missing() -> Failure {
    Failure::new(404, "There is no such upload on this server. Choose the file again.")
}

/// Makes a file count as just stored.
pub fn renewal(hash: &str) -> Statement {
    sql!("UPDATE media SET created_at = $2 WHERE hash = $1", hash, now_ms())
}

/// All but the original are upright and without metadata.
#[derive(Clone, Copy, PartialEq)]
pub enum Rendition {
    Original,
    Thumbnail,
    /// For a model to look at, within every provider's limits on size.
    ForViewing,
    /// For a model to work on.
    ForEditing,
}

#[derive(Clone)]
pub struct File {
    pub mime: String,
    pub bytes: Bytes,
}

impl Rendition {
    const ALL: [Self; 4] = [Self::Original, Self::Thumbnail, Self::ForViewing, Self::ForEditing];

    fn side(self) -> Option<u32> {
        match self {
            Self::Original => None,
            Self::Thumbnail => Some(480),
            Self::ForViewing => Some(1_568),
            Self::ForEditing => Some(4_096),
        }
    }

    fn path(self, hash: &str) -> Path {
        let folder = self.side().map_or("originals".to_owned(), |side| side.to_string());
        Path::from_iter([&folder, &hash[..2], hash])
    }
}

impl Store {
    pub fn new(db: Db, objects: Objects, claims: Claims) -> Self {
        Self { db, objects, holdings: Arc::default(), claims }
    }

    /// Takes a file from outside.
    pub async fn add(&self, bytes: Bytes, expected: Medium) -> Result<Uploaded> {
        self.take(bytes, expected, Worth::Free).await
    }

    /// Takes a file that a provider made.
    pub async fn add_paid(&self, bytes: Bytes, expected: Medium) -> Result<Uploaded> {
        self.take(bytes, expected, Worth::Paid).await
    }

    async fn take(&self, bytes: Bytes, expected: Medium, worth: Worth) -> Result<Uploaded> {
        let content = bytes.clone();
        let found = compute(move || inspect::inspect(&content, expected)).await?;
        let (asset, row) = Self::entry(&bytes, found.mime, found.size);
        worth.store(|| self.keep(&asset, bytes.clone())).await?;
        worth.store(|| self.db.write([row.clone()])).await?;
        Ok(Uploaded {
            asset,
            width: found.size.0,
            height: found.size.1,
            medium: Medium::of_mime(found.mime),
            columns: found.columns,
        })
    }

    /// Takes a picture that the server made. It exists once the returned statement is committed.
    pub async fn add_made(&self, made: Encoded) -> Result<(String, Statement)> {
        let (hash, row) = Self::entry(&made.bytes, made.format.to_mime_type(), made.size);
        self.keep(&hash, made.bytes.into()).await?;
        Ok((hash, row))
    }

    /// The same bytes may be there already, old and unused. They are renewed first, or else a sweep
    /// could delete them before their new row is committed.
    async fn keep(&self, hash: &str, bytes: Bytes) -> Result<()> {
        let not_deleting = self.claims.for_storing(hash).await?;
        if self.describe(hash).await.is_ok() {
            self.db.write([renewal(hash)]).await?;
        }
        drop(not_deleting);
        self.objects.keep(hash, bytes).await
    }

    fn entry(bytes: &[u8], mime: &str, (width, height): (u32, u32)) -> (String, Statement) {
        let hash = blake3::hash(bytes).to_string();
        let row = sql!(
            "INSERT INTO media (hash, mime, bytes, width, height, created_at) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (hash) DO UPDATE SET created_at = $6",
            &hash,
            mime,
            bytes.len(),
            width,
            height,
            now_ms(),
        );
        (hash, row)
    }

    /// The file's media type and length.
    pub async fn describe(&self, asset: &str) -> Result<(String, u64)> {
        let row: Option<(String, i64)> = match samples::find(asset) {
            Some(sample) => Some((sample.mime, sample.bytes.len() as i64)),
            None if is_asset_hash(asset) => {
                self.db.row(sql!("SELECT mime, bytes FROM media WHERE hash = $1", asset)).await?
            }
            None => None,
        };
        row.map(|(mime, bytes)| (mime, bytes as u64)).ok_or_else(missing)
    }

    /// Call only for a file that `describe` has found.
    pub async fn read_range(&self, asset: &str, range: Range<u64>) -> Result<Bytes> {
        match samples::find(asset) {
            Some(sample) => Ok(sample.bytes.slice(range.start as usize..range.end as usize)),
            None => Ok(self.objects.get_range(&Rendition::Original.path(asset), range).await?),
        }
    }

    /// The same, in pieces as they are wanted.
    pub async fn stream(&self, asset: &str) -> Result<BoxStream<'static, object_store::Result<Bytes>>> {
        match samples::find(asset) {
            Some(sample) => Ok(futures::stream::iter([Ok(sample.bytes)]).boxed()),
            None => Ok(self.objects.stream(asset).await?),
        }
    }

    /// What is not a picture has only its original.
    pub async fn read(&self, asset: &str, rendition: Rendition) -> Result<File> {
        let (mime, length) = self.describe(asset).await?;
        let Some(side) = rendition.side().filter(|_| Medium::of_mime(&mime) == Medium::Image) else {
            return Ok(File { mime, bytes: self.read_range(asset, 0..length).await? });
        };
        let path = rendition.path(&asset.replace(':', "-"));
        let bytes = match self.objects.get(&path).await {
            Err(object_store::Error::NotFound { .. }) => {
                let original = self.read_range(asset, 0..length).await?;
                let made = Bytes::from(compute(move || Source::open(&original)?.reduced(side)).await?.bytes);
                self.objects.put(&path, made.clone().into()).await?;
                made
            }
            found => found?.bytes().await?,
        };
        Ok(File { mime: image::guess_format(&bytes).map_err(Failure::internal)?.to_mime_type().to_owned(), bytes })
    }

    /// Deletes a file, unless it was stored again since `before`.
    pub async fn delete_if_older(&self, hash: &str, before: i64) -> Result<()> {
        let _alone = self.claims.for_deleting(hash).await?;
        self.db.write([sql!("DELETE FROM media WHERE hash = $1 AND created_at < $2", hash, before)]).await?;
        if self.describe(hash).await.is_err_and(|failure| failure.code == 404) {
            for rendition in Rendition::ALL {
                match self.objects.delete(&rendition.path(hash)).await {
                    Err(object_store::Error::NotFound { .. }) => {}
                    deleted => deleted?,
                }
            }
        }
        Ok(())
    }
}

impl File {
    pub fn base64(&self) -> String {
        base64::Engine::encode(&base64::prelude::BASE64_STANDARD, &self.bytes)
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.mime, self.base64())
    }
}
