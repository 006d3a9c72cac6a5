//! The routes that are not pages or server functions, and the rules that every request passes.

mod assets;
pub mod body;
mod chat;
mod downloads;
mod guard;
mod import;
mod live;
mod mcp;
mod media;
mod observe;
mod openapi;
mod routes;
pub mod session;

use std::sync::Arc;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, header};
use axum::middleware::{from_fn, from_fn_with_state};
pub use chat::Client;
pub use guard::page_policy;
pub use openapi::{Shapes, Takes};
pub use routes::Routes;
use schemars::{JsonSchema, json_schema};
use tower_http::limit::RequestBodyLimitLayer;

use super::App;
use crate::domain::files::MAX_IMPORT_BYTES;
use crate::domain::protocol::MAX_UPLOAD_BYTES;
use crate::domain::team::Access::{Admin, Any, Edit, Public, Read};

pub type Shared = axum::extract::State<Arc<App>>;

/// Adds the server's own routes to the pages and server functions, and guards them all.
pub fn router(app: Arc<App>, pages_and_api: Routes, site_root: &str) -> Router {
    let limited = |routes: Routes, bytes: usize| {
        let declared = from_fn(move |request, next| body::limit(bytes, request, next));
        routes.with(|router| {
            router.layer(DefaultBodyLimit::disable()).layer(RequestBodyLimitLayer::new(bytes)).layer(declared)
        })
    };
    let schema =
        ([(header::CONTENT_TYPE, "application/schema+json")], include_str!("../../../docs/workflow.schema.json"));
    let usual = pages_and_api
        .get(Public, "/healthz", "200 while the server is ready", observe::health)
        .get(Admin, "/metrics", "Prometheus metrics", observe::metrics)
        .get(Public, "/workflow.schema.json", "The schema of an export", schema)
        .get(Read, "/live/{workflow}", "The editor's WebSocket", live::connect)
        .get(Any, "/media/{hash}", "A file, for someone signed in who may see it", media::original)
        .get(Any, "/media/{hash}/thumbnail", "A picture, small", media::thumbnail)
        .get(Read, "/w/{id}/results.zip", "The results that are up to date", downloads::workflow_zip)
        .taking(Takes::Query(downloads::Which::json_schema))
        .get(Read, "/runs/{id}/results.zip", "A run's results", downloads::run_zip)
        .get(Read, "/w/{id}/conversations/{thread}", "A conversation, as Markdown", downloads::conversation)
        .get(Read, "/w/{id}/page.html", "The page of ?node=, as one file", downloads::page_file)
        .taking(Takes::Query(downloads::WhichPage::json_schema))
        .get(Read, "/w/{id}/page.zip", "The page of ?node=, as a folder", downloads::page_folder)
        .taking(Takes::Query(downloads::WhichPage::json_schema))
        .get(Read, "/w/{id}/export.json", "The workflow, without media", downloads::workflow_json)
        .get(Read, "/w/{id}/export.zip", "The workflow, with media and results", downloads::workflow_archive)
        .post(Any, "/mcp", "MCP, with a bearer token", mcp::serve)
        .taking(Takes::Json(|_| json_schema!({"type": "object", "description": "A JSON-RPC message"})))
        .merge(session::routes())
        .merge(chat::routes(&app));
    let uploads = Routes::default()
        .post(Any, "/api/media/upload", "Takes a file's bytes, with the scope edit or run", media::upload)
        .taking(Takes::File);
    let imports = Routes::default()
        .post(Edit, "/api/workflows/import", "Takes a workflow file's bytes", import::import)
        .taking(Takes::File);
    limited(usual, body::MAX_BYTES)
        .merge(limited(uploads, MAX_UPLOAD_BYTES))
        .merge(limited(imports, MAX_IMPORT_BYTES))
        .with_openapi()
        .merge(assets::routes(site_root))
        .layer(from_fn_with_state(app.clone(), guard::admit))
        .layer(from_fn(observe::record))
        .with_state(app)
}

fn is_multipart(headers: &HeaderMap) -> bool {
    headers.get(header::CONTENT_TYPE).is_some_and(|mime| mime.as_bytes().starts_with(b"multipart/"))
}
