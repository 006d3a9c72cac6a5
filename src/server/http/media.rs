//! Uploading and fetching files.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::domain::catalog::Medium;
use crate::domain::protocol::{Failure, Uploaded};
use crate::domain::team::Access;
use crate::server::media::Rendition;
use crate::server::media::holders;
use crate::server::{App, Caller, Result};

const FOREVER: &str = "private, max-age=31536000, immutable";
/// A player that asks for the rest of a video gets it in pieces.
const MAX_RANGE_BYTES: u64 = 8 << 20;

#[derive(Deserialize)]
pub struct Expected {
    medium: Option<Medium>,
}

pub async fn upload(
    State(app): State<Arc<App>>,
    Query(expected): Query<Expected>,
    caller: Caller,
    request: axum::extract::Request,
) -> axum::response::Result<Json<Uploaded>> {
    // Before the body is read, so that no stranger can fill the memory.
    caller.require(Access::Edit).or_else(|_| caller.require(Access::Run))?;
    let bytes = Bytes::from_request(request, &()).await?;
    let uploaded = app.media.add(bytes, expected.medium.unwrap_or(Medium::Any)).await?;
    Ok(Json(holders::shown(&app, &caller.id, uploaded).await?))
}

pub async fn original(
    State(app): State<Arc<App>>,
    Path(asset): Path<String>,
    caller: Caller,
    request: HeaderMap,
) -> Result<Response> {
    holders::check_may_fetch(&app, &caller, &asset).await?;
    serve(&app, &asset, &request).await
}

pub async fn serve(app: &App, asset: &str, request: &HeaderMap) -> Result<Response> {
    let (mime, length) = app.media.describe(asset).await?;
    let headers =
        [(header::CONTENT_TYPE, mime.as_str()), (header::CACHE_CONTROL, FOREVER), (header::ACCEPT_RANGES, "bytes")];
    let Some(asked) = request.get(header::RANGE).and_then(|range| range.to_str().ok()) else {
        let body = Body::from_stream(app.media.stream(asset).await?);
        return Ok((headers, [(header::CONTENT_LENGTH, length)], body).into_response());
    };
    let range = http_range_header::parse_range_header(asked).and_then(|ranges| ranges.validate(length)).ok();
    let range = range
        .and_then(|ranges| ranges.into_iter().next())
        .ok_or_else(|| Failure::new(416, "That range is not in the file."))?;
    let (first, last) = (*range.start(), (*range.end()).min(range.start() + MAX_RANGE_BYTES));
    let part = [(header::CONTENT_RANGE, format!("bytes {first}-{last}/{length}"))];
    Ok((StatusCode::PARTIAL_CONTENT, headers, part, app.media.read_range(asset, first..last + 1).await?)
        .into_response())
}

pub async fn thumbnail(State(app): State<Arc<App>>, Path(asset): Path<String>, caller: Caller) -> Result<Response> {
    holders::check_may_fetch(&app, &caller, &asset).await?;
    let file = app.media.read(&asset, Rendition::Thumbnail).await?;
    Ok(([(header::CONTENT_TYPE, file.mime.as_str()), (header::CACHE_CONTROL, FOREVER)], file.bytes).into_response())
}
