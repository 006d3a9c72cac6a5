//! A hop in flight: what it has streamed so far, the way to stop it, and its outcome for whoever
//! asks for the same hop meanwhile.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use crate::domain::assistant::{Ending, HopReply, tools};
use crate::domain::protocol::{Event, Failure, Streaming};
use crate::server::models::Progress;
use crate::server::rooms::Seat;
use crate::server::{Result, markdown};

pub type Landing = watch::Sender<Option<Result<HopReply>>>;

pub struct Flight {
    pub turn: String,
    hop: u32,
    streamed: Mutex<Streamed>,
    changed: Notify,
    abort: OnceLock<Ending>,
    pub aborted: CancellationToken,
    outcome: watch::Receiver<Option<Result<HopReply>>>,
}

#[derive(Clone, Default)]
struct Streamed {
    text: String,
    tools: Vec<(String, String)>,
    waiting: Option<String>,
}

impl Flight {
    /// The flight is over once the landing is dropped, even by a panic.
    pub fn new(turn: &str, hop: u32) -> (Self, Landing) {
        let (landing, outcome) = watch::channel(None);
        let (streamed, changed, abort, aborted) = Default::default();
        (Self { turn: turn.to_owned(), hop, streamed, changed, abort, aborted, outcome }, landing)
    }

    /// Of the claim that a server holds while it carries out a hop of the turn.
    pub fn claim_name(turn: &str) -> String {
        format!("flight {turn}")
    }

    pub fn is_over(&self) -> bool {
        self.outcome.has_changed().is_err()
    }

    pub async fn outcome(&self) -> Result<HopReply> {
        let outcome = self.outcome.clone().wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(Failure::internal("A hop ended without an outcome")))
    }

    /// Call under the room's lock, under which the hop also commits: then no later edit lands.
    pub fn abort(&self, ending: Ending) {
        let _ = self.abort.set(ending);
        self.aborted.cancel();
    }

    pub fn abort_reason(&self) -> Option<Ending> {
        self.abort.get().cloned()
    }

    pub fn note(&self, progress: Progress) {
        let mut streamed = self.streamed.lock();
        streamed.waiting = None;
        match progress {
            Progress::Text(text) => streamed.text.push_str(text),
            Progress::Call(name) => {
                let words = tools::named(name).map_or("Working", |tool| tool.busy);
                streamed.tools.push((name.to_owned(), words.to_owned()));
            }
            Progress::Restart(reason) => {
                *streamed = Streamed { waiting: reason.map(str::to_owned), ..Streamed::default() }
            }
        }
        self.changed.notify_one();
    }

    pub fn text(&self) -> String {
        self.streamed.lock().text.clone()
    }

    pub fn streaming(&self) -> Streaming {
        let Streamed { text, tools, waiting } = self.streamed.lock().clone();
        Streaming { turn: self.turn.clone(), hop: self.hop, html: markdown::render(&text), tools, waiting }
    }

    /// Never returns. Each update renders the whole text, so long texts update less often.
    pub async fn relay_to(&self, room: &Seat) {
        loop {
            self.changed.notified().await;
            room.tell(|| Event::Streaming(self.streaming()));
            let length = self.streamed.lock().text.len() as u64;
            tokio::time::sleep(Duration::from_millis(40 + length / 200)).await;
        }
    }
}
