//! A provider on loopback that gives scripted answers, and refuses a malformed history as real ones do.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use futures::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::eventually;

#[derive(Clone)]
pub struct Received {
    /// The method, path and query.
    pub line: String,
    pub headers: HeaderMap,
    pub bytes: Bytes,
    pub body: Value,
}

#[derive(Clone, Default)]
pub struct Answer {
    status: u16,
    headers: Vec<(&'static str, String)>,
    chunks: Vec<Bytes>,
    /// Waits before this chunk.
    hold: Option<(usize, CancellationToken)>,
}

type Responder = Box<dyn Fn(&Received) -> Answer + Send>;

#[derive(Clone, Default)]
pub struct Fake {
    pub address: String,
    script: Arc<Mutex<VecDeque<Answer>>>,
    otherwise: Arc<Mutex<Option<Responder>>>,
    received: Arc<Mutex<Vec<Received>>>,
    open: Arc<AtomicUsize>,
    most_open: Arc<AtomicUsize>,
}

impl Received {
    pub fn prompt(&self) -> String {
        self.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned()
    }
}

pub fn events(events: &[Value]) -> Answer {
    Answer {
        status: 200,
        chunks: events.iter().map(|event| format!("data: {event}\r\n\r\n").into()).collect(),
        ..Answer::default()
    }
}

pub fn raw(status: u16, body: impl Into<Bytes>) -> Answer {
    Answer { status, chunks: vec![body.into()], ..Answer::default() }
}

pub fn status(status: u16, body: Value) -> Answer {
    raw(status, body.to_string())
}

pub fn chat(deltas: &[Value], finish_reason: &str) -> Answer {
    let mut chunks: Vec<_> = deltas.iter().map(|delta| json!({"choices": [{"delta": delta}]})).collect();
    chunks.push(json!({"choices": [{"delta": {}, "finish_reason": finish_reason}]}));
    chunks.push(json!({"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100}}));
    let mut answer = events(&chunks);
    answer.chunks.push("data: [DONE]\n\n".into());
    answer
}

/// A chunk for each word.
pub fn says(text: &str) -> Answer {
    chat(&text.split_inclusive(' ').map(|word| json!({"content": word})).collect::<Vec<_>>(), "stop")
}

pub fn calls(name: &str, arguments: impl ToString) -> Answer {
    let arguments = arguments.to_string();
    let (head, tail) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
    let first =
        json!({"index": 0, "id": format!("call_{}", fastrand::u32(..)), "function": {"name": name, "arguments": head}});
    chat(
        &[json!({"tool_calls": [first]}), json!({"tool_calls": [{"index": 0, "function": {"arguments": tail}}]})],
        "tool_calls",
    )
}

pub fn edits(operations: Value) -> Answer {
    calls("edit_workflow", json!({"operations": operations, "explanation": "As asked"}))
}

impl Answer {
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn cut_after(mut self, chunks: usize) -> Self {
        self.chunks.truncate(chunks);
        self
    }

    pub fn held(mut self, before_chunk: usize, gate: &Gate) -> Self {
        self.hold = Some((before_chunk, gate.0.clone()));
        self
    }

    /// Sends it a byte at a time, which splits characters and lines.
    pub fn trickled(mut self) -> Self {
        self.chunks = self.chunks.concat().into_iter().map(|byte| vec![byte].into()).collect();
        self
    }
}

#[derive(Clone, Default)]
pub struct Gate(CancellationToken);

impl Gate {
    pub fn open(&self) {
        self.0.cancel();
    }
}

struct Open(Arc<AtomicUsize>);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Fake {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let fake = Self { address: format!("http://{}", listener.local_addr().unwrap()), ..Self::default() };
        let router = axum::Router::new().fallback(answer).layer(DefaultBodyLimit::disable()).with_state(fake.clone());
        tokio::spawn(async { axum::serve(listener, router).await });
        fake
    }

    pub fn script(&self, answers: impl IntoIterator<Item = Answer>) {
        self.script.lock().extend(answers);
    }

    /// For when the script is empty.
    pub fn respond(&self, responder: impl Fn(&Received) -> Answer + Send + 'static) {
        *self.otherwise.lock() = Some(Box::new(responder));
    }

    /// Answers each prompt with itself in brackets, except that it refuses one with the word "bad".
    pub fn echo(&self) {
        // A whole word, since a random hex id may hold those letters.
        let is_bad = |prompt: &str| prompt.split(|letter: char| !letter.is_alphanumeric()).any(|word| word == "bad");
        self.respond(move |request| match request.prompt() {
            prompt if is_bad(&prompt) => status(400, json!({"error": {"message": "Not allowed"}})),
            prompt => says(&format!("[{prompt}]")),
        });
    }

    pub fn most_at_once(&self) -> usize {
        self.most_open.load(Ordering::SeqCst)
    }

    pub fn lines(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.line).collect()
    }

    pub fn requests(&self) -> Vec<Received> {
        self.received.lock().clone()
    }

    pub fn forget_requests(&self) {
        self.received.lock().clear();
    }

    pub fn count(&self) -> usize {
        self.received.lock().len()
    }

    pub fn last(&self) -> Received {
        self.requests().pop().unwrap()
    }

    pub fn last_message(&self) -> String {
        self.last().prompt()
    }

    pub async fn reached(&self, count: usize) {
        eventually("the provider is called", async || self.count() >= count).await;
    }

    pub async fn hung_up(&self) {
        eventually("the call is cancelled", async || self.open.load(Ordering::SeqCst) == 0).await;
    }
}

fn is_well_formed(messages: &[Value]) -> bool {
    let mut unanswered: Vec<&Value> = Vec::new();
    messages.iter().all(|message| {
        if message["role"] == "tool" {
            return unanswered
                .iter()
                .position(|id| **id == message["tool_call_id"])
                .map(|at| unanswered.remove(at))
                .is_some();
        }
        let calls = message["tool_calls"].as_array().into_iter().flatten();
        let parse =
            |call: &Value| serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap()).is_ok();
        let sound = unanswered.is_empty()
            && calls.clone().all(parse)
            && (message["content"] != "" || calls.clone().count() > 0);
        unanswered.extend(calls.map(|call| &call["id"]));
        sound
    }) && unanswered.is_empty()
}

async fn answer(State(fake): State<Fake>, method: Method, uri: Uri, headers: HeaderMap, bytes: Bytes) -> Response {
    let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let malformed = uri.path().ends_with("chat/completions") && !is_well_formed(body["messages"].as_array().unwrap());
    let received = Received { line: format!("{method} {uri}"), headers, bytes, body };
    let scripted =
        || fake.script.lock().pop_front().or_else(|| fake.otherwise.lock().as_ref().map(|respond| respond(&received)));
    let answer = (!malformed).then(scripted).flatten();
    let answer = answer.unwrap_or_else(|| status(400, json!({"error": {"message": "malformed, or nothing scripted"}})));
    fake.most_open.fetch_max(fake.open.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
    let open = Open(fake.open.clone());
    fake.received.lock().push(received);
    let Answer { status, headers, chunks, hold } = answer;
    let chunks = futures::stream::iter(chunks.into_iter().enumerate()).then(move |(index, chunk)| {
        let (_still, gate) = (&open, hold.clone().filter(|(before, _)| *before == index));
        async move {
            if let Some((_, gate)) = gate {
                gate.cancelled().await;
            }
            tokio::task::yield_now().await;
            Ok::<_, Infallible>(chunk)
        }
    });
    let response = headers
        .into_iter()
        .fold(Response::builder().status(status), |response, (name, value)| response.header(name, value));
    response.body(Body::from_stream(chunks)).unwrap()
}
