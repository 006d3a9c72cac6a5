//! Uploading and fetching files.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};

use crate::domain::protocol::Uploaded;
use crate::server::media::Rendition;
use crate::server::{App, Result};

pub async fn upload(State(app): State<Arc<App>>, bytes: Bytes) -> Result<Json<Uploaded>> {
    app.media.add(bytes).await.map(Json)
}

pub async fn original(State(app): State<Arc<App>>, Path(hash): Path<String>) -> Result<Response> {
    serve(&app, &hash, Rendition::Original).await
}

pub async fn thumbnail(State(app): State<Arc<App>>, Path(hash): Path<String>) -> Result<Response> {
    serve(&app, &hash, Rendition::Thumbnail).await
}

async fn serve(app: &App, hash: &str, rendition: Rendition) -> Result<Response> {
    let file = app.media.read(hash, rendition).await?;
    let headers =
        [(header::CONTENT_TYPE, file.mime.as_str()), (header::CACHE_CONTROL, "private, max-age=31536000, immutable")];
    Ok((headers, file.bytes).into_response())
}
