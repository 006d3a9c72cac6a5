//! The routes that are not server functions, and the rules that every request passes.

mod assets;
mod chat;
mod downloads;
mod guard;
mod import;
mod live;
mod media;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, header};
use axum::middleware::from_fn;
use axum::routing::{get, post};
use tower_http::limit::RequestBodyLimitLayer;

pub use chat::Client;
pub use guard::{is_loopback, page_policy};

use super::App;
use crate::domain::files::MAX_IMPORT_BYTES;
use crate::domain::protocol::MAX_UPLOAD_BYTES;

const MAX_BODY_BYTES: usize = 16 << 20;

/// Adds the server's own routes to the pages and server functions, and guards them all.
pub fn router(app: Arc<App>, pages_and_api: Router<Arc<App>>, site_root: &str) -> Router {
    let limited = |routes: Router<Arc<App>>, bytes: usize| {
        routes
            .layer(RequestBodyLimitLayer::new(bytes))
            .layer(from_fn(move |request, next| guard::size(bytes, request, next)))
    };
    let usual = pages_and_api
        .route("/healthz", get("ok"))
        .route("/live/{workflow}", get(live::connect))
        .route("/media/{hash}", get(media::original))
        .route("/media/{hash}/thumbnail", get(media::thumbnail))
        .route("/w/{id}/results.zip", get(downloads::workflow_zip))
        .route("/runs/{id}/results.zip", get(downloads::run_zip))
        .route("/w/{id}/conversations/{thread}", get(downloads::conversation))
        .route("/w/{id}/page.html", get(downloads::page_file))
        .route("/w/{id}/page.zip", get(downloads::page_folder))
        .route("/w/{id}/export.json", get(downloads::workflow_json))
        .route("/w/{id}/export.zip", get(downloads::workflow_archive))
        .route(
            "/workflow.schema.json",
            get((
                [(header::CONTENT_TYPE, "application/schema+json")],
                include_str!("../../../docs/workflow.schema.json"),
            )),
        )
        .merge(chat::routes(&app))
        .merge(assets::routes(site_root))
        .layer(DefaultBodyLimit::disable());
    let uploads = Router::new().route("/api/media/upload", post(media::upload)).layer(DefaultBodyLimit::disable());
    let imports = Router::new().route("/api/workflows/import", post(import::import)).layer(DefaultBodyLimit::disable());
    limited(usual, MAX_BODY_BYTES)
        .merge(limited(uploads, MAX_UPLOAD_BYTES))
        .merge(limited(imports, MAX_IMPORT_BYTES))
        .layer(from_fn(guard::origin))
        .with_state(app)
}

fn is_multipart(headers: &HeaderMap) -> bool {
    headers.get(header::CONTENT_TYPE).is_some_and(|mime| mime.as_bytes().starts_with(b"multipart/"))
}
