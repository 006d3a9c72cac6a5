//! A rendered page with its pictures: as a preview, one file or a folder.

use std::collections::HashMap;

use axum::body::Bytes;

use super::media::{File, Rendition, extension};
use super::{App, Result};
use crate::domain::components::Block;
use crate::domain::protocol::Failure;

const MAX_BYTES: usize = 100 << 20;

fn too_large() -> Failure {
    Failure::new(
        413,
        format!("With its pictures inside, the page is over {} MB. Download it as a folder.", MAX_BYTES >> 20),
    )
}

/// Of a size for the web and without metadata, except that an animation stays as it is.
pub(super) async fn picture(app: &App, asset: &str) -> Result<File> {
    let is_gif = app.media.describe(asset).await?.0 == "image/gif";
    app.media.read(asset, if is_gif { Rendition::Original } else { Rendition::ForViewing }).await
}

async fn inlined(app: &App, block: &Block, is_preview: bool, small: bool) -> Result<String> {
    let (mut addresses, mut bytes) = (HashMap::new(), 0);
    for asset in block.pictures() {
        let address =
            if small { app.media.read(asset, Rendition::Thumbnail).await? } else { picture(app, asset).await? }
                .data_url();
        bytes += address.len();
        addresses.insert(asset, Some(address).filter(|_| bytes <= MAX_BYTES).ok_or_else(too_large)?);
    }
    block.document(is_preview, MAX_BYTES, |asset| addresses.get(asset).map_or("", String::as_str)).ok_or_else(too_large)
}

pub(super) async fn preview(app: &App, block: &Block, small: bool) -> Result<String> {
    const MAX_SHARP_PICTURES: usize = 24;
    inlined(app, block, true, small || block.pictures().len() > MAX_SHARP_PICTURES).await
}

pub(super) async fn single_file(app: &App, block: &Block) -> Result<String> {
    inlined(app, block, false, false).await
}

/// `index.html`, and the path of each picture that it needs, by its id.
pub(super) async fn folder(app: &App, block: &Block) -> Result<(Bytes, Vec<(String, String)>)> {
    let mut paths = HashMap::new();
    for (number, asset) in (1_usize..).zip(block.pictures()) {
        paths.insert(asset.to_owned(), format!("images/{number}.{}", extension(&picture(app, asset).await?.bytes)));
    }
    let index =
        block.document(false, MAX_BYTES, |asset| paths.get(asset).map_or("", String::as_str)).ok_or_else(too_large)?;
    Ok((index.into(), paths.into_iter().collect()))
}
