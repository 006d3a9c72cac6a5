//! A reply as it streams in. Its tool calls count only once the stream has properly ended.

use serde_json::Value;

use super::trouble::Trouble;
use super::{Listener, Progress};
use crate::domain::assistant::{Reply, ToolCall};
use crate::domain::run::Usage;

const MAX_TEXT_BYTES: usize = 1 << 20;
/// Marks a call id that Hopwire made up because the provider gave none.
pub const OWN_ID: &str = "hopwire";

pub struct Incoming<'a> {
    listener: Listener<'a>,
    text: String,
    pub calls: Vec<PartialCall>,
    pub native: Vec<Value>,
    pub usage: Usage,
    /// Why the model stopped, in the provider's word.
    pub stop_reason: Option<String>,
    /// The last event has come.
    pub ended: bool,
    /// Whether a body that ends after the stop reason, with no last event, is whole.
    pub may_end: bool,
}

pub struct PartialCall {
    /// The provider's number for it within the reply.
    pub index: u64,
    pub id: String,
    pub name: String,
    pub arguments: String,
}

impl<'a> Incoming<'a> {
    pub fn new(listener: Listener<'a>) -> Self {
        let (text, calls, native, stop_reason) = Default::default();
        Self { listener, text, calls, native, usage: Usage::default(), stop_reason, ended: false, may_end: false }
    }

    pub fn say(&mut self, text: &str) -> Result<(), Trouble> {
        if self.text.len() > MAX_TEXT_BYTES {
            return Err(Trouble::TooLong);
        }
        if !text.is_empty() {
            self.text.push_str(text);
            (self.listener)(Progress::Text(text));
        }
        Ok(())
    }

    pub fn begin_call(&mut self, index: u64, id: &str, name: &str, arguments: String) {
        let id = if id.is_empty() { format!("{OWN_ID}{:08x}", fastrand::u32(..)) } else { id.to_owned() };
        self.calls.push(PartialCall { index, id, name: name.to_owned(), arguments });
        (self.listener)(Progress::Call(name));
    }

    pub fn call(&mut self, index: u64) -> Option<&mut PartialCall> {
        self.calls.iter_mut().rfind(|call| call.index == index)
    }

    pub fn has_output(&self) -> bool {
        !(self.text.is_empty() && self.calls.is_empty() && self.native.is_empty())
    }

    /// At about four bytes a token.
    pub fn reckoned(&self, prompt_bytes: usize) -> Usage {
        let written = self.text.len() + self.calls.iter().map(|call| call.arguments.len()).sum::<usize>();
        Usage { input: prompt_bytes as u64 / 4, output: written as u64 / 4 + 1 }
    }

    pub fn finish(&mut self) -> Result<Reply, Trouble> {
        let reason = self.stop_reason.take().filter(|_| self.ended || self.may_end).ok_or(Trouble::Cut)?;
        match reason.to_lowercase().as_str() {
            "length" | "max_tokens" | "max_output_tokens" | "model_context_window_exceeded" => {
                return Err(Trouble::TooLong);
            }
            "malformed_function_call" | "unexpected_tool_call" | "schema_enforcement_failed" => {
                return Err(Trouble::MalformedCall);
            }
            "error" => return Err(Trouble::Cut),
            "content_filter" | "refusal" | "safety" | "recitation" | "blocklist" | "prohibited_content" | "spii"
            | "image_safety" => {
                return Err(Trouble::Refused(reason));
            }
            _ => {}
        }
        let call = |PartialCall { id, name, arguments, .. }| {
            let written = if arguments.trim().is_empty() { "{}" } else { &arguments };
            ToolCall { id, name, arguments: serde_json::from_str(written).unwrap_or(Value::String(arguments.clone())) }
        };
        let calls = self.calls.drain(..).map(call).collect();
        Ok(Reply {
            text: std::mem::take(&mut self.text),
            calls,
            native: std::mem::take(&mut self.native),
            usage: self.usage,
        })
    }
}

/// An event as JSON, unless it reports an error.
pub fn parse(event: &str) -> Result<Value, Trouble> {
    let event: Value = serde_json::from_str(event).map_err(unparsed)?;
    match &event["error"] {
        Value::Null => Ok(event),
        error => Err(Trouble::in_stream(error)),
    }
}

pub fn unparsed(error: serde_json::Error) -> Trouble {
    if error.is_eof() { Trouble::Cut } else { Trouble::Garbled }
}
