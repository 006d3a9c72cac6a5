//! Anthropic's Messages API. Replies go back whole and in order, since thinking is signed.

use serde_json::{Value, json};

use super::incoming::parse;
use super::{Incoming, Outgoing, Trouble, Wire, append, arguments_of, ids, sum, text};
use crate::domain::assistant::{Message, Reply};

/// Includes thinking.
const MAX_TOKENS: u64 = 32_000;

pub static WIRE: Wire = Wire { path: |_| "messages".into(), body, read, models_path: "models?limit=1000", models: ids };

fn body(outgoing: &Outgoing) -> Value {
    let message = |message: &Message| {
        let (role, content): (&str, Value) = match message {
            Message::User { text, images } => {
                let pictures = outgoing.pictures(images).map(|picture| {
                    json!({"type": "image", "source": {"type": "base64", "media_type": picture.mime, "data": picture.base64()}})
                });
                ("user", pictures.chain([json!({"type": "text", "text": text})]).collect())
            }
            Message::Assistant(reply) => ("assistant", blocks(outgoing, reply)),
            Message::Results(results) => {
                let blocks = results.iter().map(|result| {
                    json!({"type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.failed})
                });
                ("user", blocks.collect())
            }
        };
        json!({"role": role, "content": content})
    };
    let mut body = json!({"model": outgoing.model, "stream": true, "max_tokens": outgoing.prompt.max_tokens.unwrap_or(MAX_TOKENS), "cache_control": {"type": "ephemeral"}});
    body["messages"] = outgoing.prompt.messages.iter().map(message).collect();
    body["tools"] = outgoing.tools("input_schema").collect();
    if !outgoing.prompt.instructions.is_empty() {
        body["system"] = outgoing.prompt.instructions.into();
    }
    body
}

fn blocks(outgoing: &Outgoing, reply: &Reply) -> Value {
    let mut blocks = outgoing.native(reply).map(<[Value]>::to_vec).unwrap_or_else(|| {
        let calls = reply.calls.iter().map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name}));
        [json!({"type": "text", "text": reply.text})].into_iter().chain(calls).collect()
    });
    blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
    for (block, call) in blocks.iter_mut().filter(|block| block["type"] == "tool_use").zip(&reply.calls) {
        block["input"] = arguments_of(call);
    }
    blocks.into()
}

fn read(incoming: &mut Incoming, event: &str) -> Result<(), Trouble> {
    let event = parse(event)?;
    let (index, delta) = (event["index"].as_u64().unwrap_or(0), &event["delta"]);
    match text(&event["type"]) {
        "message_start" => {
            let counts = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];
            incoming.usage.input = sum(&event["message"]["usage"], &counts);
        }
        "content_block_start" if event["content_block"].is_object() => {
            let block = &event["content_block"];
            if block["type"] == "tool_use" {
                incoming.begin_call(index, text(&block["id"]), text(&block["name"]), String::new());
            }
            incoming.say(text(&block["text"]))?;
            incoming.native.push(block.clone());
        }
        "content_block_delta" => {
            incoming.say(text(&delta["text"]))?;
            if let Some(call) = incoming.call(index) {
                call.arguments += text(&delta["partial_json"]);
            }
            for field in ["text", "thinking", "signature"] {
                if let (Some(more), Some(block)) = (delta[field].as_str(), incoming.native.get_mut(index as usize)) {
                    append(&mut block[field], more);
                }
            }
        }
        "message_delta" => {
            incoming.usage.output = sum(&event["usage"], &["output_tokens"]);
            incoming.stop_reason = delta["stop_reason"].as_str().map(str::to_owned);
        }
        "message_stop" => incoming.ended = true,
        _ => {}
    }
    Ok(())
}
