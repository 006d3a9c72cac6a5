//! A tab's WebSocket: what it missed since its revision, then everything as it happens.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::response::Response;
use serde::Deserialize;
use tokio::sync::broadcast::Receiver;

use crate::domain::protocol::Event;
use crate::server::rooms::Room;
use crate::server::{App, Caller, Result, components, turns};

/// A tab that is further behind loads the page again, which is quicker.
const MAX_BATCHES_BEHIND: u64 = 5_000;
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 4 << 10;

#[derive(Deserialize)]
pub struct Resume {
    since: u64,
}

pub async fn connect(
    State(app): State<Arc<App>>,
    Path(workflow): Path<String>,
    Query(Resume { since }): Query<Resume>,
    upgrade: WebSocketUpgrade,
) -> Result<Response> {
    let room = app.rooms.open(&Caller::local(), &workflow).await?;
    let upgrade = upgrade.read_buffer_size(BUFFER_BYTES).max_message_size(BUFFER_BYTES).max_frame_size(BUFFER_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| relay(&app, &room, since, socket).await.unwrap_or_default()))
}

fn interfaces(app: &App) -> Event {
    Event::Components(components::list(app).components)
}

/// Taken under one lock, so that nothing falls between the two.
async fn missed_and_coming(app: &App, room: &Room, since: u64) -> Result<(Vec<Event>, Receiver<Utf8Bytes>)> {
    let state = room.lock_even_if_deleted().await?;
    if state.revision.checked_sub(since).is_none_or(|behind| behind > MAX_BATCHES_BEHIND) {
        return Ok((vec![Event::Reload], room.listen()));
    }
    let mut missed: Vec<Event> = room.batches_after(&state, since).await?.into_iter().map(Event::Batch).collect();
    missed.extend([
        Event::Named(state.name.clone()),
        Event::Deleted(state.deleted),
        Event::Setup(app.settings.setup()),
        interfaces(app),
    ]);
    missed.push(Event::Thread(turns::thread::newest(app, room, &state, 0).await?));
    missed.extend(state.flight().map(|flight| Event::Streaming(flight.streaming())));
    Ok((missed, room.listen()))
}

async fn relay(app: &App, room: &Room, since: u64, mut socket: WebSocket) -> Option<()> {
    let (mut settings, mut library) = (app.settings.changes(), app.components.changes());
    let (missed, mut coming) = missed_and_coming(app, room, since).await.ok()?;
    let encode = |event: &Event| serde_json::to_string(event).ok().map(Utf8Bytes::from);
    let mut missed = missed.into_iter();
    loop {
        let text = match missed.next() {
            Some(event) => encode(&event)?,
            None => tokio::select! {
                event = coming.recv() => event.ok()?,
                changed = settings.next() => changed.and_then(|()| encode(&Event::Setup(app.settings.setup())))?,
                changed = library.changed() => changed.ok().and_then(|()| encode(&interfaces(app)))?,
                message = socket.recv() => {
                    message?.ok()?;
                    continue;
                }
            },
        };
        tokio::time::timeout(SEND_TIMEOUT, socket.send(Message::Text(text))).await.ok()?.ok()?;
    }
}
