//! A message that comes again under the same request id, because its reply was lost on the way.

use tokio::sync::mpsc::UnboundedSender;

use super::answer::Piece;
use crate::domain::memory::ChatMessage;
use crate::server::cluster::Exclusive;
use crate::server::memory::ChatMemory;
use crate::server::{App, Result};

/// Waits while the same request is being answered.
pub async fn claim(app: &App, thread: &str, request_id: Option<&str>) -> Result<Option<Exclusive>> {
    let Some(id) = request_id else { return Ok(None) };
    app.cluster.exclusive(&format!("message {thread} {id}")).await.map(Some)
}

pub async fn stored_reply(
    memory: &dyn ChatMemory,
    thread: &str,
    message: &ChatMessage,
    request_id: Option<&str>,
) -> Result<Option<ChatMessage>> {
    let Some(id) = request_id else { return Ok(None) };
    Ok(match <[ChatMessage; 2]>::try_from(memory.recent(thread, 2).await?) {
        Ok([asked, reply]) if asked == *message && reply.request_id.as_deref() == Some(id) => Some(reply),
        _ => None,
    })
}

pub fn replay(ChatMessage { steps, text, files, .. }: ChatMessage, pieces: &UnboundedSender<Piece>) {
    let text = Some(text).filter(|text| !text.is_empty()).map(Piece::Text);
    let reply = steps.into_iter().map(Piece::Step).chain(text).chain(files.into_iter().map(Piece::File));
    reply.chain([Piece::Done]).for_each(|piece| _ = pieces.send(piece));
}
