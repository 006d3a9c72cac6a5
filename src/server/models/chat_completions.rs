//! OpenAI's Chat Completions, as OpenRouter and compatible servers speak it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::incoming::unparsed;
use super::{Incoming, Outgoing, Trouble, Wire, append, arguments_of, ids, sum, text};
use crate::domain::assistant::{Message, ToolCall};

pub static WIRE: Wire = Wire { path: |_| "chat/completions".into(), body, read, models_path: "models", models: ids };

fn body(outgoing: &Outgoing) -> Value {
    let mut messages = Vec::new();
    if !outgoing.prompt.instructions.is_empty() {
        messages.push(json!({"role": "system", "content": outgoing.prompt.instructions}));
    }
    for message in outgoing.prompt.messages {
        match message {
            Message::User { text, images } if images.is_empty() => {
                messages.push(json!({"role": "user", "content": text}))
            }
            Message::User { text, images } => {
                let pictures = outgoing
                    .pictures(images)
                    .map(|picture| json!({"type": "image_url", "image_url": {"url": picture.data_url()}}));
                let content: Value = pictures.chain([json!({"type": "text", "text": text})]).collect();
                messages.push(json!({"role": "user", "content": content}));
            }
            Message::Assistant(reply) => {
                let mut message = outgoing.native(reply).map_or_else(|| json!({}), |native| native[0].clone());
                message["role"] = "assistant".into();
                message["content"] = reply.text.as_str().into();
                if !reply.calls.is_empty() {
                    let function =
                        |call: &ToolCall| json!({"name": call.name, "arguments": arguments_of(call).to_string()});
                    let calls = reply
                        .calls
                        .iter()
                        .map(|call| json!({"id": call.id, "type": "function", "function": function(call)}));
                    message["tool_calls"] = calls.collect();
                }
                messages.push(message);
            }
            Message::Results(results) => {
                messages.extend(
                    results
                        .iter()
                        .map(|result| json!({"role": "tool", "tool_call_id": result.id, "content": result.text})),
                );
            }
        }
    }
    let mut body = json!({"model": outgoing.model, "stream": true, "stream_options": {"include_usage": true}});
    if let Some(limit) = outgoing.prompt.max_tokens {
        body["max_tokens"] = limit.into();
    }
    body["messages"] = messages.into();
    if !outgoing.prompt.tools.is_empty() {
        body["tools"] =
            outgoing.tools("parameters").map(|function| json!({"type": "function", "function": function})).collect();
    }
    body
}

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Value>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
}

#[derive(Default, Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    tool_calls: Option<Vec<Value>>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Value>>,
}

fn read(incoming: &mut Incoming, event: &str) -> Result<(), Trouble> {
    if event == "[DONE]" {
        incoming.ended = true;
        return Ok(());
    }
    let chunk: Chunk = serde_json::from_str(event).map_err(unparsed)?;
    if let Some(error) = &chunk.error {
        return Err(Trouble::in_stream(error));
    }
    if let Some(usage) = &chunk.usage {
        (incoming.usage.input, incoming.usage.output) =
            (sum(usage, &["prompt_tokens"]), sum(usage, &["completion_tokens"]));
    }
    let Some(choice) = chunk.choices.into_iter().flatten().next() else { return Ok(()) };
    let delta = choice.delta.unwrap_or_default();
    incoming.say(&delta.content.or(delta.refusal).unwrap_or_default())?;
    for call in delta.tool_calls.iter().flatten() {
        read_call(incoming, call);
    }
    if let Some(reasoning) = delta.reasoning_content.filter(|reasoning| !reasoning.is_empty()) {
        append(&mut extras(incoming)["reasoning_content"], &reasoning);
    }
    for detail in delta.reasoning_details.into_iter().flatten() {
        keep_reasoning_detail(&mut extras(incoming)["reasoning_details"], detail);
    }
    if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty()) {
        (incoming.stop_reason, incoming.may_end) = (Some(reason), true);
    }
    Ok(())
}

/// Fragments join by index. Some servers number every call 0, and then a new id marks a new call.
fn read_call(incoming: &mut Incoming, fragment: &Value) {
    let (index, id, function) = (fragment["index"].as_u64().unwrap_or(0), text(&fragment["id"]), &fragment["function"]);
    let arguments = match &function["arguments"] {
        Value::Object(_) => function["arguments"].to_string(),
        other => text(other).to_owned(),
    };
    let name = text(&function["name"]);
    match incoming.call(index).filter(|call| id.is_empty() || name.is_empty() || call.id == id) {
        Some(call) => {
            call.arguments += &arguments;
            if call.name.is_empty() {
                name.clone_into(&mut call.name);
            }
        }
        None => incoming.begin_call(index, id, name, arguments),
    }
}

/// Fields that go back on the assistant's message.
fn extras<'a>(incoming: &'a mut Incoming) -> &'a mut Value {
    if incoming.native.is_empty() {
        incoming.native.push(json!({}));
    }
    &mut incoming.native[0]
}

/// A reasoning block streams as pieces of text and then its signature, and goes back whole.
fn keep_reasoning_detail(details: &mut Value, piece: Value) {
    let Some(kept) = details.as_array_mut() else { return *details = json!([piece]) };
    let continues =
        |last: &&mut Value| last["type"] == piece["type"] && last["index"] == piece["index"] && piece["data"].is_null();
    let Some(last) = kept.last_mut().filter(continues) else { return kept.push(piece) };
    for field in ["text", "summary", "signature"] {
        if let Some(more) = piece[field].as_str() {
            append(&mut last[field], more);
        }
    }
}
