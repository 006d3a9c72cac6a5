//! What a person saves as a file.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use crate::server::runs::download::{self, Bundle};
use crate::server::{App, Caller, Result, turns};

type Shared = State<Arc<App>>;

#[derive(Deserialize)]
pub struct Which {
    node: Option<String>,
}

fn attachment(name: &str, extension: &str, mime: &str, body: impl Into<Body>) -> Response {
    let name = percent_encoding::utf8_percent_encode(name, percent_encoding::NON_ALPHANUMERIC);
    let disposition = format!("attachment; filename*=UTF-8''{name}.{extension}");
    ([(header::CONTENT_TYPE, mime), (header::CONTENT_DISPOSITION, &disposition)], body.into()).into_response()
}

fn zip(app: Arc<App>, bundle: Bundle) -> Response {
    attachment(&bundle.name.clone(), "zip", "application/zip", Body::from_stream(bundle.zip(app)))
}

pub async fn workflow_zip(State(app): Shared, Path(id): Path<String>, Query(which): Query<Which>) -> Result<Response> {
    let bundle = download::of_workflow(&app, &Caller::local(), &id, which.node.as_deref()).await?;
    Ok(zip(app, bundle))
}

pub async fn run_zip(State(app): Shared, Path(id): Path<String>) -> Result<Response> {
    let bundle = download::of_run(&app, &Caller::local(), &id).await?;
    Ok(zip(app, bundle))
}

pub async fn conversation(State(app): Shared, Path((id, thread)): Path<(String, String)>) -> Result<Response> {
    let text = turns::conversations::as_markdown(&app, &Caller::local(), &id, &thread).await?;
    Ok(attachment("Conversation", "md", "text/markdown; charset=utf-8", text))
}
