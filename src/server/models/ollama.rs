//! Ollama's own chat API, the only one of its routes that takes a context size.

use serde_json::{Value, json};

use super::incoming::parse;
use super::{Incoming, Outgoing, Trouble, Wire, arguments_of, items, sum, text};
use crate::domain::assistant::Message;

/// The default of 4,096 would silently cut the instructions off.
const CONTEXT_TOKENS: u32 = 32_768;

pub static WIRE: Wire = Wire {
    path: |_| "api/chat".into(),
    body,
    read,
    models_path: "api/tags",
    models: |listing| {
        items(&listing["models"]).map(|model| text(&model["name"])).filter(|name| !name.contains("embed")).collect()
    },
};

fn body(outgoing: &Outgoing) -> Value {
    let mut messages = Vec::new();
    if !outgoing.prompt.instructions.is_empty() {
        messages.push(json!({"role": "system", "content": outgoing.prompt.instructions}));
    }
    for message in outgoing.prompt.messages {
        match message {
            Message::User { text, images } => {
                let images: Vec<String> = outgoing.pictures(images).map(|picture| picture.base64()).collect();
                messages.push(json!({"role": "user", "content": text, "images": images}));
            }
            Message::Assistant(reply) => {
                let calls: Value = reply
                    .calls
                    .iter()
                    .map(|call| json!({"function": {"name": call.name, "arguments": arguments_of(call)}}))
                    .collect();
                messages.push(json!({"role": "assistant", "content": reply.text, "tool_calls": calls}));
            }
            Message::Results(results) => {
                messages.extend(
                    results
                        .iter()
                        .map(|result| json!({"role": "tool", "tool_name": result.name, "content": result.text})),
                );
            }
        }
    }
    let mut body = json!({"model": outgoing.model, "stream": true, "options": {"num_ctx": CONTEXT_TOKENS}});
    if let Some(limit) = outgoing.prompt.max_tokens {
        body["options"]["num_predict"] = limit.into();
    }
    body["messages"] = messages.into();
    body["tools"] =
        outgoing.tools("parameters").map(|function| json!({"type": "function", "function": function})).collect();
    body
}

fn read(incoming: &mut Incoming, event: &str) -> Result<(), Trouble> {
    let event = parse(event)?;
    incoming.say(text(&event["message"]["content"]))?;
    for call in items(&event["message"]["tool_calls"]) {
        let function = &call["function"];
        incoming.begin_call(0, text(&call["id"]), text(&function["name"]), function["arguments"].to_string());
    }
    if event["done"] == true {
        (incoming.usage.input, incoming.usage.output) =
            (sum(&event, &["prompt_eval_count"]), sum(&event, &["eval_count"]));
        incoming.stop_reason = Some(event["done_reason"].as_str().unwrap_or("stop").to_owned());
        incoming.ended = true;
    }
    Ok(())
}
