//! Text models: one streamed call with tools, in each provider's dialect.
//!
//! The dialects are written out here, over reqwest, because each provider needs something that
//! client libraries drop: Ollama its context size, OpenRouter its reasoning details, OpenAI each
//! message's phase.

mod anthropic;
mod chat_completions;
mod connection;
mod gemini;
pub(super) mod generators;
mod incoming;
pub(super) mod metered;
mod ollama;
mod responses;
mod setback;
mod trouble;

use std::collections::HashMap;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt};
use reqwest::Method;
use serde_json::{Value, json};
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

pub(super) use connection::Connection;
use incoming::Incoming;
pub(super) use setback::Setback;
use trouble::Trouble;

use super::media::{File, Rendition};
use super::{App, Result};
use crate::domain::assistant::tools::Tool;
use crate::domain::assistant::{Message, Reply, ToolCall};
use crate::domain::catalog::Task;
use crate::domain::protocol::Failure;
use crate::domain::providers::{Dialect, Provider};
use crate::domain::run::Usage;

const MAX_STREAM_BYTES: usize = 64 << 20;
const MAX_LINE_BYTES: usize = 8 << 20;
const LISTING_TIMEOUT: Duration = Duration::from_secs(20);
/// After the last event, waiting for the body's end lets the connection be used again.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub(super) struct Prompt<'a> {
    pub instructions: &'a str,
    pub tools: &'a [&'a Tool],
    pub messages: &'a [Message],
    pub max_tokens: Option<u64>,
    /// A call that may have been charged is not tried again.
    pub pays_once: bool,
}

impl Prompt<'_> {
    /// At most this many bytes of text, and this many images.
    pub fn size(self) -> (usize, usize) {
        const TOOL_BYTES: usize = 1_500;
        let images = self
            .messages
            .iter()
            .map(|message| if let Message::User { images, .. } = message { images.len() } else { 0 });
        let messages = serde_json::to_vec(self.messages).map_or(0, |text| text.len());
        (self.instructions.len() + self.tools.len() * TOOL_BYTES + messages, images.sum())
    }
}

pub(super) enum Progress<'a> {
    Text(&'a str),
    Call(&'a str),
    /// What was streamed so far is void, perhaps with the reason for a wait.
    Restart(Option<&'a str>),
}

pub(super) type Listener<'a> = &'a (dyn Fn(Progress) + Sync);

/// A prompt with all that a dialect needs to write it out.
struct Outgoing<'a> {
    model: &'a str,
    prompt: Prompt<'a>,
    pictures: HashMap<&'a str, File>,
    /// Whether the provider's own blocks go back with its earlier replies.
    native: bool,
}

struct Wire {
    path: fn(model: &str) -> String,
    body: fn(&Outgoing) -> Value,
    read: fn(&mut Incoming, event: &str) -> Result<(), Trouble>,
    models_path: &'static str,
    models: fn(&Value) -> Vec<&str>,
}

fn wire(dialect: Dialect) -> &'static Wire {
    match dialect {
        Dialect::Responses => &responses::WIRE,
        Dialect::ChatCompletions | Dialect::Fal | Dialect::Replicate => &chat_completions::WIRE,
        Dialect::Anthropic => &anthropic::WIRE,
        Dialect::Gemini => &gemini::WIRE,
        Dialect::Ollama => &ollama::WIRE,
    }
}

/// The error says what went wrong and what to do about it.
pub(super) async fn reply(
    app: &App,
    model: &str,
    prompt: Prompt<'_>,
    listener: Listener<'_>,
) -> Result<Reply, Setback> {
    let (provider, name) = Provider::of_model(model)?;
    provider.check_does(Task::Text)?;
    let connection = app.settings.connection(provider)?;
    let model = match name {
        "" => names(&connection)
            .await?
            .into_iter()
            .next()
            .ok_or_else(|| format!("{} has no model yet. Add one there.", provider.name))?,
        name => name.to_owned(),
    };
    let pictures = pictures(app, prompt.messages).await.map_err(|failure| failure.message)?;
    let mut outgoing = Outgoing { model: &model, prompt, pictures, native: true };
    // What the failed attempts used. One that gave no count is reckoned from its text.
    let (mut attempts, mut wasted, mut charged) = (0, Usage::default(), false);
    loop {
        let mut incoming = Incoming::new(listener);
        let trouble = match stream(&connection, &outgoing, &mut incoming).await.and_then(|()| incoming.finish()) {
            Ok(reply) => return Ok(Reply { usage: reply.usage + wasted, ..reply }),
            Err(trouble) => trouble,
        };
        attempts += 1;
        let counted = incoming.usage.output > 0;
        if trouble.may_be_charged() || incoming.has_output() {
            charged = true;
            wasted = wasted + if counted { incoming.usage } else { incoming.reckoned(prompt.size().0) };
        }
        if outgoing.native && trouble.is_about_signed_thinking() {
            outgoing.native = false;
            continue;
        }
        let Some(wait) = trouble.wait(attempts).filter(|_| !(prompt.pays_once && charged)) else {
            let usage = (charged && (counted || !prompt.pays_once)).then_some(wasted);
            return Err(Setback { may_be_charged: charged, usage, ..Setback::of(&trouble, &connection) });
        };
        listener(Progress::Restart(Some(&format!("{} Trying again…", trouble.summary(&connection)))));
        tokio::time::sleep(wait).await;
    }
}

async fn pictures<'a>(app: &App, messages: &'a [Message]) -> Result<HashMap<&'a str, File>> {
    let mut pictures = HashMap::new();
    for message in messages {
        let Message::User { images, .. } = message else { continue };
        for hash in images {
            let file = app.media.read(hash, Rendition::ForViewing).await?;
            pictures.insert(hash.as_str(), file);
        }
    }
    Ok(pictures)
}

async fn stream(connection: &Connection, outgoing: &Outgoing<'_>, incoming: &mut Incoming<'_>) -> Result<(), Trouble> {
    let wire = wire(connection.provider.dialect);
    let request = connection.request(Method::POST, &(wire.path)(outgoing.model))?.json(&(wire.body)(outgoing));
    let body = trouble::send(request).await?.bytes_stream().map_err(std::io::Error::other);
    let mut lines = FramedRead::new(StreamReader::new(body), LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    let mut bytes = 0;
    while !incoming.ended {
        let Some(line) = lines.next().await else { break };
        let line = line.map_err(|error| match error {
            LinesCodecError::Io(error) => error.downcast().map_or(Trouble::Cut, |error| Trouble::broken(&error)),
            LinesCodecError::MaxLineLengthExceeded => Trouble::Cut,
        })?;
        bytes += line.len() + 1;
        if bytes > MAX_STREAM_BYTES {
            return Err(Trouble::TooLong);
        }
        // An event is one line in every dialect: after `data:`, or for Ollama by itself.
        if let Some(event) = line.strip_prefix("data:").or(line.starts_with('{').then_some(&line)).map(str::trim)
            && !event.is_empty()
        {
            (wire.read)(incoming, event)?;
        }
    }
    let _ = tokio::time::timeout(DRAIN_TIMEOUT, lines.take(16).count()).await;
    Ok(())
}

async fn names(connection: &Connection) -> Result<Vec<String>, String> {
    let wire = wire(connection.provider.dialect);
    let get = async |path: &str| -> Result<Value, Trouble> {
        let response = trouble::send(connection.request(Method::GET, path)?.timeout(LISTING_TIMEOUT)).await?;
        trouble::json(response).await
    };
    let tested = match connection.provider.id {
        // It lists its models for anyone, so a listing alone would not test the key.
        "openrouter" => get("key").await.map(drop),
        "replicate" => get("account").await.map(drop),
        "fal" => generators::test_fal(connection).await,
        _ => Ok(()),
    };
    tested.map_err(|trouble| trouble.explain(connection))?;
    if connection.provider.model_for(Task::Text).is_none() {
        return Ok(Vec::new());
    }
    let listing = get(wire.models_path).await.map_err(|trouble| trouble.explain(connection))?;
    Ok((wire.models)(&listing).into_iter().map(str::to_owned).collect())
}

/// Tests a connection by listing its models. A blank key means the saved one.
pub async fn list(app: &App, provider: &str, address: &str, key: &str) -> Result<Vec<String>> {
    let connection = app.settings.proposed(provider, address, key)?;
    let names = names(&connection).await.map_err(|message| Failure::new(424, message))?;
    Ok(names.iter().map(|name| format!("{provider}/{name}")).collect())
}

impl Outgoing<'_> {
    fn pictures<'a>(&'a self, hashes: &'a [String]) -> impl Iterator<Item = &'a File> {
        hashes.iter().filter_map(|hash| self.pictures.get(hash.as_str()))
    }

    fn native<'a>(&self, reply: &'a Reply) -> Option<&'a [Value]> {
        (self.native && !reply.native.is_empty()).then_some(&reply.native)
    }

    /// Each tool's name, description and schema, the last under `schema_key`.
    fn tools(&self, schema_key: &str) -> impl Iterator<Item = Value> {
        self.prompt.tools.iter().map(move |tool| {
            let mut declaration = json!({"name": tool.name, "description": tool.description});
            declaration[schema_key] = (tool.parameters)();
            declaration
        })
    }
}

/// Broken arguments go back as an empty object, since providers refuse anything else.
fn arguments_of(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { json!({}) }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn sum(counts: &Value, names: &[&str]) -> u64 {
    names.iter().filter_map(|name| counts[name].as_u64()).sum()
}

fn append(field: &mut Value, more: &str) {
    match field {
        Value::String(text) => text.push_str(more),
        _ => *field = more.into(),
    }
}

fn ids(listing: &Value) -> Vec<&str> {
    items(&listing["data"]).filter_map(|model| model["id"].as_str()).collect()
}
