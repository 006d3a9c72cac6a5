//! The Vercel AI SDK's UI message stream.

use axum::extract::State;
use axum::response::Response;
use futures::StreamExt;
use futures::stream::iter;
use serde_json::{Value, json};

use super::{Asking, Client, Shared, event_stream};
use crate::server::chatbots::visits::{self, Piece};
use crate::server::{Result, new_id};

const TEXT: &str = "text";

pub async fn chat(State(app): Shared, client: Client, mut asking: Asking) -> Result<Response> {
    let bot = client.bot(&app, &asking.bot).await?;
    let (_, mut pieces) = visits::say(&app, &bot, &client.visitor, asking.take_sent()?).await?;
    let shared = (app.clone(), bot, client.server());
    let parts = futures::stream::poll_fn(move |context| pieces.poll_recv(context)).then(move |piece| {
        let (app, bot, server) = shared.clone();
        async move {
            iter(match piece {
                Piece::Text(text) => vec![json!({"type": "text-delta", "id": TEXT, "delta": text})],
                Piece::Step(step) => tool_call(&step),
                Piece::File(file) => Vec::from_iter(
                    bot.link(&app, &file)
                        .await
                        .map(|link| json!({"type": "file", "url": server + &link.url, "mediaType": link.mime})),
                ),
                Piece::Failed(failure) => vec![json!({"type": "error", "errorText": failure.message})],
                Piece::Done => vec![
                    json!({"type": "text-end", "id": TEXT}),
                    json!({"type": "finish-step"}),
                    json!({"type": "finish"}),
                ],
            })
        }
    });
    let opening =
        iter([json!({"type": "start"}), json!({"type": "start-step"}), json!({"type": "text-start", "id": TEXT})]);
    let events = opening.chain(parts.flatten()).map(|part| part.to_string()).chain(iter(["[DONE]".to_owned()]));
    Ok(client.recognised(&app, ([("x-vercel-ai-ui-message-stream", "v1")], event_stream(events))))
}

/// It names the step, and shows neither what went in nor what came out.
fn tool_call(step: &str) -> Vec<Value> {
    let id = new_id();
    vec![
        json!({"type": "tool-input-available", "toolCallId": id, "toolName": step, "input": {}, "dynamic": true, "providerExecuted": true}),
        json!({"type": "tool-output-available", "toolCallId": id, "output": {}, "dynamic": true, "providerExecuted": true}),
    ]
}
