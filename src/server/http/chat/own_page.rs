//! The format of Hopwire's own chat page: the reply so far, rendered, again and again.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use tokio::sync::mpsc;

use super::{Asking, Client, Shared, event_stream};
use crate::domain::chatbot::{Update, Visit};
use crate::domain::memory::{ChatMessage, Role};
use crate::server::Result;
use crate::server::chatbots::visits::{self, Piece};

/// For a frame whose browser keeps no cookie for it, so that its first HTML had no history.
pub async fn visit(State(app): Shared, client: Client, asking: Asking) -> Result<Json<Visit>> {
    let bot = client.bot(&app, &asking.bot).await?;
    visits::visit(&app, &bot, &client.visitor, asking.site.as_deref()).await.map(Json)
}

pub async fn chat(State(app): Shared, client: Client, mut asking: Asking) -> Result<Response> {
    let bot = client.bot(&app, &asking.bot).await?;
    let (message, mut pieces) = visits::say(&app, &bot, &client.visitor, asking.take_sent()?).await?;
    let ((updates, mut receiver), shared, site) = (mpsc::channel(1), app.clone(), bot.site(asking.site.as_deref()));
    tokio::spawn(async move {
        let bubble = async |message: &ChatMessage| bot.bubble(&shared, message, site.as_ref()).await.ok();
        updates.send(Update::Heard(bubble(&message).await?)).await.ok()?;
        let (mut reply, mut arrived, mut last) = (ChatMessage::new(Role::Assistant, ""), Vec::new(), None);
        while last.is_none() && pieces.recv_many(&mut arrived, usize::MAX).await > 0 {
            for piece in arrived.drain(..) {
                match piece {
                    Piece::Text(text) => reply.text += &text,
                    Piece::Step(step) => reply.steps.push(step),
                    Piece::File(file) => reply.files.push(file),
                    Piece::Done => last = Some(Update::Done),
                    Piece::Failed(failure) => last = Some(Update::Failed(failure.message)),
                }
            }
            updates.send(Update::Reply(bubble(&reply).await?)).await.ok()?;
            if last.is_none() {
                // Each update renders the whole text, so long texts update less often.
                tokio::time::sleep(Duration::from_millis(40 + reply.text.len() as u64 / 200)).await;
            }
        }
        updates.send(last?).await.ok()
    });
    let events = futures::stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|update| serde_json::to_string(&update?).ok())
    });
    Ok(client.recognised(&app, event_stream(events)))
}
