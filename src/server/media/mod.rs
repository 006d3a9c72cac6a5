//! Files, stored under the hash of their content. Graphs and messages hold only the hash.

mod picture;

use std::sync::LazyLock;

use axum::body::Bytes;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::sync::Semaphore;

use super::db::{Db, sql};
use super::{Result, now_ms};
use crate::domain::catalog::is_asset_hash;
use crate::domain::protocol::{Failure, Uploaded};

pub struct Store {
    db: Db,
    objects: Box<dyn ObjectStore>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rendition {
    Original,
    Thumbnail,
    /// Within every provider's limits on size.
    ForModel,
}

pub struct File {
    pub mime: String,
    pub bytes: Bytes,
}

impl Rendition {
    fn path(self, hash: &str) -> Path {
        let folder = match self {
            Self::Original => "originals",
            Self::Thumbnail => "thumbnails",
            Self::ForModel => "for-models",
        };
        Path::from_iter([folder, &hash[..2], hash])
    }
}

/// Runs pixel work off the async threads, a core's worth at a time so that memory stays bounded.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T, String> + Send + 'static) -> Result<T> {
    static CORES: LazyLock<Semaphore> =
        LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(2, usize::from)));
    let _core = CORES.acquire().await;
    tokio::task::spawn_blocking(work).await?.map_err(Failure::bad_request)
}

impl Store {
    pub fn open(db: Db, folder: &std::path::Path) -> anyhow::Result<Self> {
        std::fs::create_dir_all(folder)?;
        Ok(Self { db, objects: Box::new(LocalFileSystem::new_with_prefix(folder)?) })
    }

    /// Accepts only a picture that really decodes.
    pub async fn add(&self, bytes: Bytes) -> Result<Uploaded> {
        let content = bytes.clone();
        let (hash, mime, (width, height), thumbnail) = compute(move || {
            let (image, format) = picture::decode(&content)?;
            let size = (image.width(), image.height());
            Ok((
                blake3::hash(&content).to_string(),
                format.to_mime_type(),
                size,
                picture::reduced(image, picture::THUMBNAIL_SIDE)?,
            ))
        })
        .await?;
        let row = sql!(
            "INSERT INTO media (hash, mime, bytes, width, height, created_at) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
            &hash,
            mime,
            bytes.len(),
            width,
            height,
            now_ms(),
        );
        self.objects.put(&Rendition::Original.path(&hash), bytes.into()).await?;
        self.objects.put(&Rendition::Thumbnail.path(&hash), thumbnail.into()).await?;
        self.db.write([row]).await?;
        Ok(Uploaded { asset: hash, width, height })
    }

    /// The file's media type.
    pub async fn describe(&self, hash: &str) -> Result<String> {
        let row: Option<(String,)> = match is_asset_hash(hash) {
            true => self.db.row(sql!("SELECT mime FROM media WHERE hash = $1", hash)).await?,
            false => None,
        };
        row.map(|(mime,)| mime).ok_or_else(|| Failure::not_found("upload"))
    }

    pub async fn read(&self, hash: &str, rendition: Rendition) -> Result<File> {
        let mime = self.describe(hash).await?;
        let fetch = async |rendition: Rendition| self.objects.get(&rendition.path(hash)).await?.bytes().await;
        let side = match rendition {
            Rendition::Original => return Ok(File { mime, bytes: fetch(rendition).await? }),
            Rendition::Thumbnail => picture::THUMBNAIL_SIDE,
            Rendition::ForModel => picture::MODEL_SIDE,
        };
        let bytes = match fetch(rendition).await {
            Err(object_store::Error::NotFound { .. }) => {
                let original = fetch(Rendition::Original).await?;
                let made = Bytes::from(compute(move || picture::reduced(picture::decode(&original)?.0, side)).await?);
                self.objects.put(&rendition.path(hash), made.clone().into()).await?;
                made
            }
            fetched => fetched?,
        };
        Ok(File { mime: image::guess_format(&bytes).map_err(Failure::internal)?.to_mime_type().to_owned(), bytes })
    }
}
