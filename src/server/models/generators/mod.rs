//! Models that make pictures, video and sound.

mod download;
mod fal;
mod gemini;
mod openai;
mod replicate;

use std::time::Duration;

use axum::body::Bytes;
use reqwest::{Method, RequestBuilder, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub(super) use fal::test as test_fal;

use super::trouble::{self, Trouble};
use super::{Connection, Setback, items};
use crate::domain::catalog::{Medium, Task};
use crate::domain::pixels;
use crate::domain::providers::Dialect;
use crate::domain::run::{Call, Item, Usage};
use crate::server::App;
use crate::server::cores::compute;
use crate::server::media::{File, Rendition};

const FIRST_POLL: Duration = Duration::from_millis(200);
const SLOWEST_POLL: Duration = Duration::from_secs(3);
const LONGEST_JOB: Duration = Duration::from_secs(2 * 60 * 60);

/// One call, for a provider to write out.
#[derive(Clone, Copy)]
pub(in crate::server) struct Order<'a> {
    pub app: &'a App,
    pub connection: &'a Connection,
    /// Without its provider.
    pub model: &'a str,
    pub task: Task,
    pub call: Call<'a>,
}

#[derive(Default)]
pub(in crate::server) struct Made {
    pub parts: Vec<Part>,
    /// Where the provider bills by tokens.
    pub usage: Option<Usage>,
}

pub(in crate::server) enum Part {
    Text(String),
    Bytes(Bytes),
    Address(String),
}

/// A provider's queued work. The paths are under its configured address, the only one that gets the key.
#[derive(Serialize, Deserialize)]
pub(in crate::server) struct Job {
    status: String,
    result: String,
    cancel: String,
}

impl Order<'_> {
    /// The provider takes a job and is asked after it, instead of answering at once.
    pub fn is_queued(self) -> bool {
        matches!(self.connection.provider.dialect, Dialect::Fal | Dialect::Replicate)
    }

    pub async fn submit(self) -> Result<Job, Setback> {
        if self.connection.provider.dialect == Dialect::Fal {
            fal::submit(self).await
        } else {
            replicate::submit(self).await
        }
    }

    pub async fn make(self) -> Result<Made, Setback> {
        if self.connection.provider.dialect == Dialect::Gemini {
            gemini::image(self).await
        } else {
            openai::make(self).await
        }
    }

    /// A paid request is repeated only when it surely was not taken.
    async fn pay(self, request: impl Fn() -> Result<RequestBuilder, Trouble>) -> Result<reqwest::Response, Trouble> {
        trouble::persist(Trouble::was_turned_away, || async { trouble::send(request()?).await }).await
    }

    async fn post(self, path: &str, body: &Value) -> Result<Value, Trouble> {
        trouble::json(self.pay(|| Ok(self.connection.request(Method::POST, path)?.json(body))).await?).await
    }

    async fn get(self, path: &str) -> Result<Value, Trouble> {
        trouble::persist(
            |_| true,
            || async { trouble::json(trouble::send(self.connection.request(Method::GET, path)?).await?).await },
        )
        .await
    }

    fn setback(self, trouble: Trouble) -> Setback {
        Setback::of(&trouble, self.connection)
    }

    fn refusal(self, what: &str, reason: &str) -> String {
        let reason = crate::domain::words::clip(&self.connection.redact(reason), 400);
        format!("{} {what}: {reason}", self.connection.provider.name)
    }

    async fn files(self, port: &str) -> Result<Vec<File>, String> {
        let mut files = Vec::new();
        for file in self.call.inputs.iter().filter(|(name, _)| **name == *port).filter_map(|(_, item)| item.as_file()) {
            files.push(
                self.app.media.read(&file.asset, Rendition::ForEditing).await.map_err(|failure| failure.message)?,
            );
        }
        Ok(files)
    }

    async fn data_urls(self, port: &str) -> Result<Vec<String>, String> {
        Ok(self.files(port).await?.iter().map(File::data_url).collect())
    }

    async fn mask(self, by_transparency: bool) -> Result<Option<File>, String> {
        let Some(mask) = self.files("mask").await?.pop() else { return Ok(None) };
        let image = self.files("images").await?.into_iter().next().ok_or("A mask needs an image.")?;
        let bytes = compute(move || pixels::mask(&mask.bytes, &image.bytes, by_transparency))
            .await
            .map_err(|failure| failure.message)?;
        Ok(Some(File { mime: "image/png".to_owned(), bytes: bytes.into() }))
    }

    fn aspect(&self) -> Option<&str> {
        Some(self.call.node.choice("aspect")).filter(|aspect| aspect.contains(':'))
    }

    /// About a megapixel, in multiples of 16.
    fn size(self) -> Option<(u32, u32)> {
        let (across, down) = self.aspect()?.split_once(':')?;
        let (across, down): (u32, u32) = (across.parse().ok()?, down.parse().ok()?);
        let unit = (64.0 / f64::from(across * down).sqrt()).round() as u32 * 16;
        Some((across * unit, down * unit))
    }

    fn voice(&self) -> Option<&str> {
        Some(self.call.node.text("voice").trim()).filter(|voice| !voice.is_empty())
    }

    /// The node's own JSON. Variables are filled in after it is parsed, so a value cannot add a field.
    async fn custom_input(self) -> Result<Value, String> {
        let mut inputs = self.call.inputs.to_vec();
        for (port, item) in inputs.iter_mut().filter(|(_, item)| item.medium() != Medium::Text) {
            *item = Item::from(self.data_urls(port).await?.concat().as_str());
        }
        fn fill(value: &mut Value, call: Call) -> Result<(), String> {
            match value {
                Value::String(text) => {
                    let whole = text
                        .strip_prefix('@')
                        .and_then(|name| call.inputs.iter().find(|(port, _)| **port == *name)?.1.as_text());
                    *text = whole.map_or_else(|| call.fill(text), |value| Ok(value.to_owned()))?;
                    Ok(())
                }
                Value::Array(values) => values.iter_mut().try_for_each(|value| fill(value, call)),
                Value::Object(fields) => fields.values_mut().try_for_each(|value| fill(value, call)),
                _ => Ok(()),
            }
        }
        let mut input = serde_json::from_str(self.call.node.text("input"))
            .map_err(|error| format!("The input is not JSON: {error}"))?;
        fill(&mut input, Call { inputs: &inputs, ..self.call })?;
        Ok(input)
    }

    /// A provider's own address for a job, as a path under the configured one.
    fn path_of(self, address: &Value) -> Result<String, Setback> {
        let url = address
            .as_str()
            .and_then(|address| Url::parse(address).ok())
            .ok_or_else(|| self.setback(Trouble::Garbled))?;
        let usual = Url::parse(self.connection.provider.address).map_or(String::new(), |usual| usual.path().to_owned());
        let path =
            [self.connection.address.path(), &usual, "/"].into_iter().find_map(|base| url.path().strip_prefix(base));
        Ok(path.unwrap_or_default().to_owned())
    }

    pub async fn wait_for(self, job: &Job) -> Result<Made, Setback> {
        let (started, mut pause) = (std::time::Instant::now(), FIRST_POLL);
        while started.elapsed() < LONGEST_JOB {
            let outcome = match self.connection.provider.dialect {
                Dialect::Fal => fal::poll(self, job).await?,
                _ => replicate::poll(self, job).await?,
            };
            if let Some(output) = outcome {
                return Ok(Made { parts: parts_of(output), usage: None });
            }
            tokio::time::sleep(pause).await;
            pause = pause.mul_f64(1.5).min(SLOWEST_POLL);
        }
        Err(Setback {
            resumable: true,
            ..Setback::charged("The job has taken two hours. Run again to go on waiting for it.".to_owned())
        })
    }

    /// Trouble while asking after a job that is already paid for.
    fn lost_touch(self, trouble: Trouble) -> Setback {
        Setback {
            resumable: !matches!(trouble.code(), Some(404 | 410)),
            ..Setback::charged(trouble.explain(self.connection))
        }
    }

    pub async fn cancel(self, job: &Job) {
        let method = if self.connection.provider.dialect == Dialect::Fal { Method::PUT } else { Method::POST };
        if let Ok(request) = self.connection.request(method, &job.cancel) {
            let _ = request.timeout(Duration::from_secs(5)).send().await;
        }
    }

    /// Copies what was made into the media store, since providers soon delete it.
    pub async fn keep(self, parts: Vec<Part>) -> Result<Vec<Item>, Setback> {
        let expected = self.call.node.outputs()[0].medium;
        let mut items = Vec::new();
        for part in parts.into_iter().take(if self.task == Task::Any { 64 } else { 1 }) {
            let bytes = match part {
                Part::Text(text) if expected == Medium::Any => {
                    items.push(text.as_str().into());
                    continue;
                }
                Part::Text(text) => {
                    return Err(Setback::charged(self.refusal(&format!("gave no {}", expected.name()), &text)));
                }
                Part::Bytes(bytes) => bytes,
                Part::Address(address) => download::fetch(&address, &self.connection.address).await?,
            };
            let stored = self.app.media.add_paid(bytes, expected).await.map_err(|failure| Setback {
                resumable: failure.code >= 500,
                ..Setback::charged(self.refusal("gave a result that cannot be kept", &failure.message))
            })?;
            items.push(Item::file(&stored.asset, stored.medium));
        }
        Ok(items)
    }
}

/// The files in a queued model's output, wherever its shape puts them; or else its text.
fn parts_of(output: Value) -> Vec<Part> {
    fn addresses(value: &Value, found: &mut Vec<Part>) {
        match value {
            Value::String(text)
                if ["http://", "https://", "data:"].iter().any(|scheme| text.starts_with(scheme))
                    && !text.contains(' ') =>
            {
                found.push(Part::Address(text.clone()));
            }
            Value::Array(values) => values.iter().for_each(|value| addresses(value, found)),
            Value::Object(fields) => {
                let main = ["url", "images", "image", "video", "audio"]
                    .into_iter()
                    .find_map(|name| fields.get(name).filter(|value| !value.is_null()));
                let others =
                    fields.iter().filter(|(name, _)| main.is_none() && *name != "prompt").map(|(_, value)| value);
                main.into_iter().chain(others).for_each(|value| addresses(value, found));
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    addresses(&output, &mut found);
    let text = [&output, &output["output"], &output["text"]].into_iter().find_map(|value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(tokens) if !tokens.is_empty() => items(value).map(Value::as_str).collect(),
        _ => None,
    });
    if found.is_empty() { vec![Part::Text(text.unwrap_or_else(|| output.to_string()))] } else { found }
}

/// An object without its null fields, so that only what the person chose is sent.
fn chosen(mut fields: Value) -> Value {
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != json!([])));
    fields
}

fn from_base64(text: &str) -> Result<Bytes, Setback> {
    let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, text);
    bytes.map(Bytes::from).map_err(|_| Setback::charged("The provider's file is not valid base64.".to_owned()))
}

/// A model's id goes into a path.
fn checked_id(model: &str) -> Result<&str, String> {
    let is_plain = |part: &str| {
        !part.is_empty()
            && !part.starts_with('.')
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.:".contains(letter))
    };
    if model.split('/').all(is_plain) { Ok(model) } else { Err(format!("\"{model}\" is not a model's id.")) }
}
