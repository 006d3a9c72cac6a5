//! The tab's one WebSocket, resumed by revision whenever it drops.

use futures::StreamExt;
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

pub async fn follow(stage: Stage, chat: Chat) {
    loop {
        listen(stage, chat).await;
        stage.doc.connected.set(false);
        sleep(RECONNECT_MS).await;
    }
}

async fn listen(stage: Stage, chat: Chat) -> Option<()> {
    let (doc, location) = (stage.doc, window().location());
    let origin = location.origin().ok()?.replacen("http", "ws", 1);
    let mut socket =
        WebSocket::open(&format!("{origin}/live/{}?since={}", doc.id(), doc.replica.read_value().revision())).ok()?;
    while let Message::Text(text) = socket.next().await?.ok()? {
        if !doc.connected.get_untracked() {
            doc.connected.set(true);
        }
        // An event that this page cannot read comes from a newer server.
        match serde_json::from_str(&text).unwrap_or(Event::Reload) {
            Event::Batch(batch) => {
                let by_assistant = matches!(batch.origin, Origin::Turn(_)).then(|| batch.changes.clone());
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
            Event::Reload => location.reload().ok()?,
        }
    }
    None
}
