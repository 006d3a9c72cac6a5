//! OpenAI's Responses API. Nothing is stored there, so output items go back whole.

use serde_json::{Value, json};

use super::incoming::parse;
use super::{Incoming, Outgoing, Trouble, Wire, arguments_of, ids, sum, text};
use crate::domain::assistant::Message;

pub static WIRE: Wire = Wire { path: |_| "responses".into(), body, read, models_path: "models", models: ids };

fn body(outgoing: &Outgoing) -> Value {
    let mut input = Vec::new();
    for message in outgoing.prompt.messages {
        match message {
            Message::User { text, images } => {
                let pictures = outgoing
                    .pictures(images)
                    .map(|picture| json!({"type": "input_image", "image_url": picture.data_url()}));
                let content: Value = pictures.chain([json!({"type": "input_text", "text": text})]).collect();
                input.push(json!({"role": "user", "content": content}));
            }
            Message::Assistant(reply) => match outgoing.native(reply) {
                Some(items) => input.extend_from_slice(items),
                None => {
                    input.extend((!reply.text.is_empty()).then(|| json!({"role": "assistant", "content": reply.text})));
                    input.extend(reply.calls.iter().map(|call| {
                        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments_of(call).to_string()})
                    }));
                }
            },
            Message::Results(results) => {
                input.extend(results.iter().map(
                    |result| json!({"type": "function_call_output", "call_id": result.id, "output": result.text}),
                ));
            }
        }
    }
    let tools = outgoing.tools("parameters").map(|mut tool| {
        (tool["type"], tool["strict"]) = ("function".into(), false.into());
        tool
    });
    let mut body =
        json!({"model": outgoing.model, "stream": true, "store": false, "instructions": outgoing.prompt.instructions});
    if let Some(limit) = outgoing.prompt.max_tokens {
        body["max_output_tokens"] = limit.into();
    }
    body["input"] = input.into();
    body["tools"] = tools.collect();
    // Models that do not reason refuse this.
    if !outgoing.model.starts_with("gpt-4") {
        body["include"] = json!(["reasoning.encrypted_content"]);
    }
    body
}

fn read(incoming: &mut Incoming, event: &str) -> Result<(), Trouble> {
    let event = parse(event)?;
    let (item, response, index) = (&event["item"], &event["response"], event["output_index"].as_u64().unwrap_or(0));
    match text(&event["type"]) {
        "response.output_text.delta" | "response.refusal.delta" => incoming.say(text(&event["delta"]))?,
        kind @ ("response.output_item.added" | "response.output_item.done") => {
            if item["type"] == "function_call" {
                let (id, arguments) = (text(&item["call_id"]), text(&item["arguments"]).to_owned());
                match incoming.call(index).filter(|call| call.id == id) {
                    Some(call) => call.arguments = arguments,
                    None => incoming.begin_call(index, id, text(&item["name"]), arguments),
                }
            }
            // Only the finished item's encrypted reasoning is whole.
            incoming.native.extend(kind.ends_with("done").then(|| item.clone()));
        }
        "response.completed" | "response.incomplete" => {
            let usage = &response["usage"];
            (incoming.usage.input, incoming.usage.output) =
                (sum(usage, &["input_tokens"]), sum(usage, &["output_tokens"]));
            let unexplained = if event["type"] == "response.completed" { "completed" } else { "error" };
            incoming.stop_reason =
                Some(response["incomplete_details"]["reason"].as_str().unwrap_or(unexplained).to_owned());
            incoming.ended = true;
        }
        "response.failed" => return Err(Trouble::in_stream(&response["error"])),
        "error" => return Err(Trouble::in_stream(&event)),
        _ => {}
    }
    Ok(())
}
