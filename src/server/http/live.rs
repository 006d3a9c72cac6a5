//! A tab's WebSocket: what it missed since its revision, then everything as it happens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, Utf8Bytes, WebSocket, WebSocketUpgrade};
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use tokio::sync::broadcast::Receiver;

use crate::domain::graph::Point;
use crate::domain::protocol::Event;
use crate::domain::team::Role;
use crate::server::accounts::credentials;
use crate::server::rooms::{Addressed, Seat};
use crate::server::{App, Caller, Result, components, turns};

/// A tab that is further behind loads the page again, which is quicker.
const MAX_BATCHES_BEHIND: u64 = 5_000;
const SEND_TIMEOUT: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 4 << 10;
/// How often it checks that the person may still listen, and that no server died with news untold.
const CHECK_PAUSE: Duration = Duration::from_secs(3);
const CURSOR_PAUSE: Duration = Duration::from_millis(25);

#[derive(Deserialize)]
pub struct Resume {
    since: u64,
    /// Of that revision. After a restore from backup, the log may have another there.
    step: Option<String>,
}

pub async fn connect(
    State(app): State<Arc<App>>,
    Path(workflow): Path<String>,
    Query(resume): Query<Resume>,
    caller: Caller,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    let (room, secret) = (
        app.rooms.open_as(&caller, &workflow, Role::Viewer).await?,
        super::session::secret(&app, &headers).map(str::to_owned),
    );
    let upgrade = upgrade.map(|upgrade| {
        upgrade.read_buffer_size(BUFFER_BYTES).max_message_size(BUFFER_BYTES).max_frame_size(BUFFER_BYTES)
    });
    let follow = async move |socket| {
        relay(&app, &room, secret.as_deref(), resume, socket).await;
        show_cursor(&room, None);
    };
    Ok(upgrade.map(|upgrade| upgrade.on_upgrade(follow)).into_response())
}

fn show_cursor(room: &Seat, at: Option<Point>) {
    if let Some(name) = &room.caller.name {
        room.announce(|| Event::Cursor { person: room.caller.id.clone(), name: name.clone(), at });
    }
}

fn interfaces(app: &App) -> Event {
    Event::Components(components::list(app).components)
}

/// Taken under one lock, so that nothing falls between the two.
async fn missed_and_coming(
    app: &App,
    room: &Seat,
    Resume { since, step }: Resume,
) -> Result<(Vec<Event>, Receiver<Addressed>)> {
    let state = room.lock_even_if_deleted().await?;
    let logged = room.step_at(since).await?;
    if step.is_some_and(|step| step != logged)
        || state.revision.checked_sub(since).is_none_or(|behind| behind > MAX_BATCHES_BEHIND)
    {
        return Ok((vec![Event::Reload], room.listen()));
    }
    let mut missed: Vec<Event> = room.batches_after(&state, since).await?.into_iter().map(Event::Batch).collect();
    missed.extend([
        Event::Named(state.name.clone()),
        Event::Deleted(state.deleted),
        Event::Role(room.role),
        Event::Setup(app.settings.setup()),
        interfaces(app),
    ]);
    let thread = turns::thread::newest(app, room, &state, 0).await?;
    let streaming = thread
        .turns
        .last()
        .and_then(|last| state.flight(&last.turn.id))
        .map(|flight| Event::Streaming(flight.streaming()));
    missed.extend([Event::Thread(thread)].into_iter().chain(streaming));
    Ok((missed, room.listen()))
}

async fn check(app: &App, room: &Seat, secret: Option<&str>) -> Option<()> {
    let caller = credentials::identify(app, secret).await.ok()?;
    app.rooms.open_as(&caller, &room.id, room.role).await.ok()?.refresh().await.ok()
}

async fn relay(app: &App, room: &Seat, secret: Option<&str>, resume: Resume, mut socket: WebSocket) -> Option<()> {
    let (mut settings, mut library, mut checks) =
        (app.settings.changes(), app.components.changes(), tokio::time::interval(CHECK_PAUSE));
    let (missed, mut coming) = missed_and_coming(app, room, resume).await.ok()?;
    let encode = |event: &Event| serde_json::to_string(event).ok().map(Utf8Bytes::from);
    let (mut missed, mut last_cursor) = (missed.into_iter(), Instant::now());
    loop {
        let text = match missed.next() {
            Some(event) => encode(&event)?,
            None => tokio::select! {
                event = coming.recv() => match event.ok()? {
                    Addressed { to: Some(person), .. } if *person != room.caller.id => continue,
                    Addressed { text, .. } => text?,
                },
                changed = settings.next() => changed.and_then(|()| encode(&Event::Setup(app.settings.setup())))?,
                changed = library.changed() => changed.ok().and_then(|()| encode(&interfaces(app)))?,
                _ = checks.tick() => {
                    check(app, room, secret).await?;
                    continue;
                }
                message = socket.recv() => {
                    if let Message::Text(text) = message?.ok()? && last_cursor.elapsed() >= CURSOR_PAUSE {
                        show_cursor(room, serde_json::from_str(&text).ok());
                        last_cursor = Instant::now();
                    }
                    continue;
                }
            },
        };
        tokio::time::timeout(SEND_TIMEOUT, socket.send(Message::Text(text))).await.ok()?.ok()?;
    }
}
