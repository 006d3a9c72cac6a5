//! A message that comes again under the same request id, because its reply was lost on the way.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc;

use super::answer::{Piece, is_under_way, no_answer};
use crate::domain::memory::{ChatMessage, Role};
use crate::server::memory::ChatMemory;
use crate::server::{App, Result};

const POLL: Duration = Duration::from_millis(200);

async fn stored_reply(memory: &dyn ChatMemory, thread: &str, message: &ChatMessage) -> Result<Option<ChatMessage>> {
    Ok(match <[ChatMessage; 2]>::try_from(memory.recent(thread, 2).await?) {
        Ok([asked, reply]) if asked == *message && reply.role == Role::Assistant => Some(reply),
        _ => None,
    })
}

/// Whether its reply is stored, or is being written.
pub async fn is_taken_up(app: &App, memory: &dyn ChatMemory, thread: &str, message: &ChatMessage) -> Result<bool> {
    if message.request_id.is_none() {
        return Ok(false);
    }
    // Asked first, so that a reply which ends meanwhile is found stored.
    let is_awaited = memory.recent(thread, 1).await?.last() == Some(message) && is_under_way(app, thread).await?;
    Ok(is_awaited || stored_reply(memory, thread, message).await?.is_some())
}

/// Passes on that reply, once it is stored.
pub fn replay(
    app: Arc<App>,
    memory: Box<dyn ChatMemory>,
    thread: String,
    message: ChatMessage,
) -> mpsc::UnboundedReceiver<Piece> {
    let (pieces, receiver) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        while !pieces.is_closed() && is_under_way(&app, &thread).await.unwrap_or(false) {
            tokio::time::sleep(POLL).await;
        }
        let Ok(Some(ChatMessage { steps, text, files, .. })) = stored_reply(&*memory, &thread, &message).await else {
            return pieces.send(Piece::Failed(no_answer()));
        };
        let text = Some(text).filter(|text| !text.is_empty()).map(Piece::Text);
        let reply = steps.into_iter().map(Piece::Step).chain(text).chain(files.into_iter().map(Piece::File));
        reply.chain([Piece::Done]).try_for_each(|piece| pieces.send(piece))
    });
    receiver
}
