//! The routes that a chatbot's visitors call. Each format is a thin encoder over `visits::say`.

mod ai_sdk;
mod deep_chat;
mod own_page;
mod request;

use std::convert::Infallible;
use std::sync::Arc;

use axum::Json;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures::{Stream, StreamExt};
use request::Asking;
pub use request::Client;
use serde_json::json;

use super::{Routes, Takes};
use crate::domain::chatbot::{MAX_VISITOR_REQUEST_BYTES, NewThread, VISITOR_HEADER};
use crate::domain::protocol::Failure;
use crate::domain::team::Access::Public;
use crate::server::chatbots::{self, Bot, visits};
use crate::server::http::Shared;
use crate::server::{App, Result};

const DEEP_CHAT: &str = "/api/deepchat";
const RESET: &str = "/api/deepchat/reset-thread";
const AI_SDK: &str = "/api/ai-sdk/chat";

/// These check a foreign Origin against the chatbot's own list.
pub fn is_for_other_sites(path: &str) -> bool {
    [DEEP_CHAT, RESET, AI_SDK].contains(&path)
}

pub fn routes(app: &Arc<App>) -> Routes {
    let asking = Takes::Json(|schemas| schemas.subschema_for::<Asking>());
    Routes::default()
        .post(Public, DEEP_CHAT, "A chatbot's reply, in deep-chat's format", deep_chat::chat)
        .taking(asking)
        .post(Public, RESET, "Starts a visitor's conversation afresh", reset)
        .taking(asking)
        .post(Public, AI_SDK, "A chatbot's reply, in the AI SDK's format", ai_sdk::chat)
        .taking(asking)
        .with(|router| router.layer(from_fn_with_state(app.clone(), across_origins)))
        .post(Public, "/api/chatbots/say", "A chatbot's reply, for its own page", own_page::chat)
        .taking(asking)
        .post(Public, "/api/chatbots/visit", "A visitor's conversation, for a chatbot's own page", own_page::visit)
        .taking(asking)
        .with(|router| router.layer(DefaultBodyLimit::max(MAX_VISITOR_REQUEST_BYTES)))
        .get(Public, "/c/{bot}/embed.js", "Shows a chatbot on another site", loader)
        .get(Public, "/c/{bot}/files/{asset}/{signature}", "A file of a chatbot's reply", file)
}

async fn across_origins(State(app): Shared, request: Request, next: Next) -> Result<Response> {
    let Some(origin) = super::guard::foreign_origin(&app, request.headers()).map(str::to_owned) else {
        return Ok(next.run(request).await);
    };
    if !chatbots::any_allows(&app, &origin).await? {
        return Err(request::origin_refused());
    }
    let asked =
        request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned().unwrap_or(HeaderValue::from_static(""));
    let response = match *request.method() {
        Method::OPTIONS => (StatusCode::NO_CONTENT, [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]).into_response(),
        _ => next.run(request).await,
    };
    if response.status() == StatusCode::FORBIDDEN {
        return Ok(response);
    }
    let allowing = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, origin),
        (header::ACCESS_CONTROL_ALLOW_CREDENTIALS, "true".to_owned()),
        (
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            format!("retry-after, x-vercel-ai-ui-message-stream, {VISITOR_HEADER}"),
        ),
        (header::ACCESS_CONTROL_MAX_AGE, "600".to_owned()),
    ];
    Ok((allowing, response).into_response())
}

/// Each string is the data of one event.
fn event_stream(data: impl Stream<Item = String> + Send + 'static) -> Response {
    let events = Sse::new(data.map(|data| Ok::<_, Infallible>(Event::default().data(data))));
    ([("x-accel-buffering", "no")], events.keep_alive(KeepAlive::default())).into_response()
}

async fn reset(State(app): Shared, client: Client, asking: Asking) -> Result<Json<NewThread>> {
    let bot = match client.bot(&app, &asking.bot).await {
        Err(failure) if failure.code == 404 => None,
        found => Some(found?),
    };
    Ok(Json(NewThread { thread_id: visits::reset(&app, bot.as_deref(), &client.visitor).await? }))
}

fn for_any_site(response: impl IntoResponse) -> Response {
    ([("cross-origin-resource-policy", "cross-origin")], response).into_response()
}

async fn loader(State(app): Shared, Path(bot): Path<String>) -> Result<Response> {
    let look = Bot::find(&app, &bot).await?.settings.look;
    let bot = json!({"name": look.name, "colour": look.colour, "ink": look.ink(), "placement": look.placement});
    let script = format!("{{\n{}\nembed({bot});\n}}", include_str!("../../../../public/embed.js"));
    Ok(for_any_site(([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], script)))
}

async fn file(
    State(app): Shared,
    Path((bot, asset, signature)): Path<(String, String, String)>,
    headers: HeaderMap,
) -> Result<Response> {
    if !visits::may_fetch(&app, &bot, &asset, &signature) {
        return Err(Failure::not_found("file"));
    }
    Bot::find(&app, &bot).await?;
    super::media::serve(&app, &asset, &headers).await.map(for_any_site)
}
