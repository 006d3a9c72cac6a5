//! Gemini's generateContent. Each thought signature goes back on the part that carried it.

use serde_json::{Value, json};

use super::incoming::{OWN_ID, parse};
use super::{Incoming, Outgoing, Trouble, Wire, append, arguments_of, items, sum, text};
use crate::domain::assistant::{Message, ToolResult};

pub static WIRE: Wire = Wire {
    path: |model| format!("models/{}:streamGenerateContent?alt=sse", model.trim_start_matches("models/")),
    body,
    read,
    models_path: "models?pageSize=1000",
    models,
};

fn models(listing: &Value) -> Vec<&str> {
    let generates =
        |model: &&Value| items(&model["supportedGenerationMethods"]).any(|method| method == "generateContent");
    items(&listing["models"])
        .filter(generates)
        .map(|model| text(&model["name"]).trim_start_matches("models/"))
        .collect()
}

fn body(outgoing: &Outgoing) -> Value {
    let content = |message: &Message| {
        let (role, parts): (&str, Value) = match message {
            Message::User { text, images } => {
                let pictures = outgoing
                    .pictures(images)
                    .map(|picture| json!({"inlineData": {"mimeType": picture.mime, "data": picture.base64()}}));
                ("user", pictures.chain([json!({"text": text})]).collect())
            }
            Message::Assistant(reply) => match outgoing.native(reply) {
                Some(parts) => ("model", parts.into()),
                None => {
                    let calls = reply.calls.iter().map(|call| {
                        let call = json!({"name": call.name, "args": arguments_of(call)});
                        json!({"functionCall": call, "thoughtSignature": "skip_thought_signature_validator"})
                    });
                    (
                        "model",
                        (!reply.text.is_empty())
                            .then(|| json!({"text": reply.text}))
                            .into_iter()
                            .chain(calls)
                            .collect(),
                    )
                }
            },
            Message::Results(results) => ("user", results.iter().map(function_response).collect()),
        };
        json!({"role": role, "parts": parts})
    };
    let mut body = json!({});
    if let Some(limit) = outgoing.prompt.max_tokens {
        body["generationConfig"]["maxOutputTokens"] = limit.into();
    }
    body["contents"] = outgoing.prompt.messages.iter().map(content).collect();
    if !outgoing.prompt.instructions.is_empty() {
        body["systemInstruction"] = json!({"parts": [{"text": outgoing.prompt.instructions}]});
    }
    if !outgoing.prompt.tools.is_empty() {
        body["tools"] = json!([{"functionDeclarations": outgoing.tools("parametersJsonSchema").collect::<Value>()}]);
    }
    body
}

fn function_response(result: &ToolResult) -> Value {
    let mut response =
        json!({"name": result.name, "response": {(if result.failed { "error" } else { "output" }): result.text}});
    if !result.id.starts_with(OWN_ID) {
        response["id"] = result.id.as_str().into();
    }
    json!({"functionResponse": response})
}

fn read(incoming: &mut Incoming, event: &str) -> Result<(), Trouble> {
    let event = parse(event)?;
    if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
        return Err(Trouble::Refused(reason.to_owned()));
    }
    let candidate = &event["candidates"][0];
    for part in items(&candidate["content"]["parts"]) {
        if let Some(call) = part.get("functionCall") {
            let arguments = call.get("args").map(Value::to_string).unwrap_or_default();
            incoming.begin_call(0, text(&call["id"]), text(&call["name"]), arguments);
        } else if part["thought"] != true {
            incoming.say(text(&part["text"]))?;
        }
        let is_plain =
            |part: &Value| part["text"].is_string() && part.as_object().is_some_and(|fields| fields.len() == 1);
        match incoming.native.last_mut() {
            Some(last) if is_plain(last) && is_plain(part) => append(&mut last["text"], text(&part["text"])),
            _ if is_plain(part) && part["text"] == "" => {}
            _ => incoming.native.push(part.clone()),
        }
    }
    if let Some(usage) = event.get("usageMetadata") {
        incoming.usage.input = sum(usage, &["promptTokenCount"]);
        incoming.usage.output = sum(usage, &["candidatesTokenCount", "thoughtsTokenCount"]);
    }
    if let Some(reason) = candidate["finishReason"].as_str() {
        (incoming.stop_reason, incoming.may_end) = (Some(reason.to_owned()), true);
    }
    Ok(())
}
