//! deep-chat's format.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use serde_json::{Value, json};

use super::{Asking, Client, Shared, event_stream};
use crate::domain::catalog::Medium;
use crate::domain::protocol::Failure;
use crate::server::Result;
use crate::server::chatbots::visits::{self, Piece};

pub async fn chat(state: Shared, client: Client, asking: Result<Asking>) -> Response {
    answer(state, &client, asking).await.unwrap_or_else(refusal)
}

fn refusal(failure: Failure) -> Response {
    let body = Json(json!({"error": failure.message, "code": failure.code, "message": failure.message}));
    (failure.into_response().into_parts().0, body).into_response()
}

async fn answer(State(app): Shared, client: &Client, asking: Result<Asking>) -> Result<Response> {
    let mut asking = asking?;
    let bot = client.bot(&app, &asking.bot).await?;
    let (_, mut pieces) = visits::say(&app, &bot, &client.visitor, asking.take_sent()?).await?;
    let (server, streams) = (client.server(), asking.stream || client.accepts("text/event-stream"));
    if streams && bot.settings.look.streaming {
        let pieces = futures::stream::poll_fn(move |context| pieces.poll_recv(context));
        let shared = (app.clone(), bot, server);
        // Its stream only appends Markdown, so files and steps go as that.
        let events = pieces.filter_map(move |piece| {
            let (app, bot, server) = shared.clone();
            async move {
                let text = match piece {
                    Piece::Text(text) => text,
                    Piece::Step(step) => format!("*{step}…*\n\n"),
                    Piece::File(file) => {
                        let shown = if file.medium == Medium::Image { "!" } else { "" };
                        format!(
                            "\n\n{shown}[{}]({server}{})",
                            file.medium.name(),
                            bot.link(&app, &file).await.ok()?.url
                        )
                    }
                    Piece::Failed(failure) => return Some(json!({"error": failure.message}).to_string()),
                    Piece::Done => return None,
                };
                Some(json!({"text": text}).to_string())
            }
        });
        return Ok(client.recognised(&app, event_stream(events)));
    }

    let (mut text, mut files) = (String::new(), Vec::<Value>::new());
    while let Some(piece) = pieces.recv().await {
        match piece {
            Piece::Text(more) => text += &more,
            Piece::File(file) => {
                let kind =
                    if matches!(file.medium, Medium::Image | Medium::Audio) { file.medium.name() } else { "any" };
                files.push(json!({"src": format!("{server}{}", bot.link(&app, &file).await?.url), "type": kind}));
            }
            Piece::Failed(failure) => return Ok(client.recognised(&app, refusal(failure))),
            Piece::Step(_) | Piece::Done => {}
        }
    }
    let whole = if files.is_empty() { json!({"text": text}) } else { json!({"text": text, "files": files}) };
    let response =
        if streams { event_stream(futures::stream::iter([whole.to_string()])) } else { Json(whole).into_response() };
    Ok(client.recognised(&app, response))
}
