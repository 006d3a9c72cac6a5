//! What a person saves as a file.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use futures::stream::iter;
use serde::Deserialize;

use crate::domain::components::Block;
use crate::domain::protocol::Failure;
use crate::domain::words::file_name;
use crate::server::files::export;
use crate::server::http::Shared;
use crate::server::runs::download::{self, Bundle};
use crate::server::runs::views;
use crate::server::{App, Caller, Result, archive, pages, turns};

#[derive(Deserialize, schemars::JsonSchema)]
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

pub async fn workflow_zip(
    State(app): Shared,
    caller: Caller,
    Path(id): Path<String>,
    Query(which): Query<Which>,
) -> Result<Response> {
    let bundle = download::of_workflow(&app, &caller, &id, which.node.as_deref()).await?;
    Ok(zip(app, bundle))
}

pub async fn run_zip(State(app): Shared, caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let bundle = download::of_run(&app, &caller, &id).await?;
    Ok(zip(app, bundle))
}

pub async fn conversation(
    State(app): Shared,
    caller: Caller,
    Path((id, thread)): Path<(String, String)>,
) -> Result<Response> {
    let text = turns::conversations::as_markdown(&app, &caller, &id, &thread).await?;
    Ok(attachment("Conversation", "md", "text/markdown; charset=utf-8", text))
}

#[derive(Deserialize, schemars::JsonSchema)]
pub struct WhichPage {
    node: String,
    #[serde(default)]
    item: usize,
}

async fn page(app: &App, caller: &Caller, workflow: &str, which: &WhichPage) -> Result<(String, Arc<Block>)> {
    match views::block(app, caller, workflow, &which.node, which.item).await? {
        (_, true) => Err(Failure::conflict("The page is out of date. Run the workflow first.")),
        (block, false) => Ok((file_name(block.page.as_ref().map_or(&which.node, |(title, _)| title)), block)),
    }
}

pub async fn page_file(
    State(app): Shared,
    caller: Caller,
    Path(id): Path<String>,
    Query(which): Query<WhichPage>,
) -> Result<Response> {
    let (name, block) = page(&app, &caller, &id, &which).await?;
    Ok(attachment(&name, "html", "text/html; charset=utf-8", pages::single_file(&app, &block).await?))
}

pub async fn page_folder(
    State(app): Shared,
    caller: Caller,
    Path(id): Path<String>,
    Query(which): Query<WhichPage>,
) -> Result<Response> {
    let (name, block) = page(&app, &caller, &id, &which).await?;
    let (index, pictures) = pages::folder(&app, &block).await?;
    let pictures = iter(pictures).then(move |(asset, path)| {
        let app = app.clone();
        async move { Ok((path, pages::picture(&app, &asset).await?.bytes)) }
    });
    let files = iter([Ok(("index.html".to_owned(), index))]).chain(pictures);
    Ok(attachment(&name, "zip", "application/zip", Body::from_stream(archive::zip(files))))
}

pub async fn workflow_json(State(app): Shared, caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let file = export::file(&app, &caller, &id, false).await?;
    Ok(attachment(&file_name(&file.name), "hopwire.json", "application/json", export::json(&file)?))
}

pub async fn workflow_archive(State(app): Shared, caller: Caller, Path(id): Path<String>) -> Result<Response> {
    let file = export::file(&app, &caller, &id, true).await?;
    Ok(attachment(
        &file_name(&file.name),
        "hopwire.zip",
        "application/zip",
        Body::from_stream(export::zip(app, &file)?),
    ))
}
