//! The tab's one WebSocket, resumed by revision whenever it drops.

use std::pin::pin;

use futures::stream::{SplitSink, SplitStream};
use futures::{SinkExt, StreamExt};
use gloo_net::websocket::Message;
use gloo_net::websocket::futures::WebSocket;
use leptos::prelude::*;

use crate::domain::graph::Change;
use crate::domain::history::Origin;
use crate::domain::protocol::Event;
use crate::ui::browser::sleep;
use crate::ui::canvas::Stage;
use crate::ui::chat::Chat;

const RECONNECT_MS: u64 = 700;
const CURSOR_MS: u64 = 70;

pub async fn follow(stage: Stage, chat: Chat, first_step: String) {
    loop {
        listen(stage, chat, &first_step).await;
        stage.doc.connected.set(false);
        stage.cursors.set(Default::default());
        // A browser does not say why a socket was refused.
        if crate::api::runs::list_runs(stage.doc.id()).await.is_err_and(|failure| [401, 404].contains(&failure.code)) {
            let _ = window().location().reload();
            return;
        }
        sleep(RECONNECT_MS).await;
    }
}

async fn listen(stage: Stage, chat: Chat, first_step: &str) -> Option<()> {
    let origin = window().location().origin().ok()?.replacen("http", "ws", 1);
    let url = stage.doc.replica.with_value(|replica| {
        let step = String::from(js_sys::encode_uri_component(replica.step().unwrap_or(first_step)));
        format!("{origin}/live/{}?since={}&step={step}", stage.doc.id(), replica.revision())
    });
    let (sink, events) = WebSocket::open(&url).ok()?.split();
    futures::future::select(pin!(receive(stage, chat, events)), pin!(send_cursor(stage, sink))).await.factor_first().0
}

async fn send_cursor(stage: Stage, mut sink: SplitSink<WebSocket, Message>) -> Option<()> {
    let mut sent = None;
    while stage.doc.me.read_value().name.is_some() {
        sleep(CURSOR_MS).await;
        let at = stage.pointer_in_world();
        if std::mem::replace(&mut sent, at) != at {
            sink.send(Message::Text(serde_json::to_string(&at).ok()?)).await.ok()?;
        }
    }
    std::future::pending().await
}

async fn receive(stage: Stage, chat: Chat, mut socket: SplitStream<WebSocket>) -> Option<()> {
    let doc = stage.doc;
    while let Message::Text(text) = socket.next().await?.ok()? {
        if !doc.connected.get_untracked() {
            doc.connected.set(true);
        }
        // An event that this page cannot read comes from a newer server.
        match serde_json::from_str(&text).unwrap_or(Event::Reload) {
            Event::Batch(batch) => {
                let by_assistant =
                    (matches!(batch.origin, Origin::Turn(_)) && doc.is_mine(&batch)).then(|| batch.changes.clone());
                if !batch.changes.iter().all(Change::is_move) {
                    stage.runs.refresh();
                }
                doc.receive(batch).ok()?;
                by_assistant.inspect(|changes| stage.present(changes));
            }
            Event::Thread(thread) => chat.receive_thread(thread),
            Event::Turn(turn) => {
                if turn.turn.cost_usd > 0.0 {
                    stage.runs.refresh();
                }
                chat.receive_turn(*turn);
            }
            Event::Streaming(streaming) => chat.streaming.set(Some(streaming)),
            Event::Setup(setup) => {
                chat.setup.set(setup);
                stage.runs.refresh();
            }
            Event::Components(interfaces) => {
                crate::domain::components::kinds::install(interfaces.iter());
                doc.geometry.notify();
                stage.runs.refresh();
            }
            Event::Runs => stage.runs.refresh(),
            Event::Named(name) => doc.name.set(name),
            Event::Deleted(deleted) => {
                doc.deleted.set(deleted);
                stage.runs.refresh();
            }
            Event::Role(role) => doc.role.set(role),
            Event::Cursor { person, .. } if person == doc.me.read_value().id => {}
            Event::Cursor { person, name, at } => stage.cursors.update(|cursors| match at {
                Some(at) => _ = cursors.insert(person, (name, at)),
                None => _ = cursors.remove(&person),
            }),
            Event::Reload => window().location().reload().ok()?,
        }
    }
    None
}
