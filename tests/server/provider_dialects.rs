use serde_json::json;

use crate::support::*;

fn arguments() -> serde_json::Value {
    json!({"operations": [set_text("idea", "thé")], "explanation": "x"})
}

/// Runs a tool call and an answer, and returns the second request.
async fn second_request(model: &str, key_variable: &str, call: Answer, answer: Answer) -> Received {
    let (server, fake, workflow) = start_as(model, &[(key_variable, "secret")]).await;
    fake.script([call.trickled(), answer]);
    let image = server.upload(red_png(4, 4)).await;
    assert_eq!(workflow.turn_with("t", json!({"images": [image]})).await["message"], "Done.");
    assert_eq!(workflow.idea().await, "thé");
    let request = fake.last();
    assert!(request.body.get("temperature").is_none() && request.body.get("tool_choice").is_none());
    request
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn openai_gets_its_finished_items_back_and_stores_nothing() {
    let reasoning = json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "whole"});
    let message = json!({"type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": "On it."}]});
    let call = json!({"type": "function_call", "call_id": "c1", "name": "edit_workflow", "arguments": arguments().to_string()});
    let item = |stage: &str, index: u8, item: &serde_json::Value| json!({"type": format!("response.output_item.{stage}"), "output_index": index, "item": item});
    let completed = json!({"type": "response.completed", "response": {"error": null, "usage": {"input_tokens": 5, "output_tokens": 2}}});
    let first = events(&[
        item("added", 0, &json!({"type": "reasoning", "encrypted_content": "part"})),
        item("done", 0, &reasoning),
        item("done", 1, &message),
        item("added", 2, &merged(call.clone(), json!({"arguments": ""}))),
        item("done", 2, &call),
        completed.clone(),
    ]);
    let second = events(&[json!({"type": "response.output_text.delta", "delta": "Done."}), completed]);
    let Received { line, headers, body, .. } =
        second_request("openai/gpt-6-luna", "OPENAI_API_KEY", first, second).await;
    assert_eq!((line.as_str(), headers["authorization"].to_str().unwrap()), ("POST /v1/responses", "Bearer secret"));
    assert_eq!(
        (&body["store"], &body["tools"][0]["strict"], &body["tools"][0]["name"]),
        (&json!(false), &json!(false), &json!("create_workflow"))
    );
    assert_eq!(body["input"].as_array().unwrap()[1..4], [reasoning, message, call]);
    assert_eq!(
        (&body["input"][4]["call_id"], &body["input"][0]["content"][0]["type"]),
        (&json!("c1"), &json!("input_image"))
    );
}

fn anthropic(blocks: &[(serde_json::Value, Vec<serde_json::Value>)], stop_reason: &str) -> Answer {
    let mut all =
        vec![json!({"type": "message_start", "message": {"usage": {"input_tokens": 3}}}), json!({"type": "ping"})];
    for (index, (block, deltas)) in blocks.iter().enumerate() {
        all.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        all.extend(deltas.iter().map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})));
    }
    events(
        &[
            all,
            vec![
                json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}}),
                json!({"type": "message_stop"}),
            ],
        ]
        .concat(),
    )
}

fn anthropic_turn() -> (Answer, Answer) {
    let call = [
        (json!({"type": "thinking", "thinking": ""}), vec![json!({"signature": "sig"})]),
        (json!({"type": "text", "text": ""}), vec![]),
        (
            json!({"type": "tool_use", "id": "t1", "name": "edit_workflow", "input": {}}),
            vec![json!({"partial_json": arguments().to_string()})],
        ),
    ];
    (
        anthropic(&call, "tool_use"),
        anthropic(&[(json!({"type": "text", "text": ""}), vec![json!({"text": "Done."})])], "end_turn"),
    )
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn anthropic_gets_its_signed_thinking_back_in_order() {
    let (call, answer) = anthropic_turn();
    let Received { line, headers, body, .. } =
        second_request("anthropic/claude", "ANTHROPIC_API_KEY", call, answer).await;
    assert_eq!((line.as_str(), headers["x-api-key"].to_str().unwrap()), ("POST /v1/messages", "secret"));
    assert!(headers.contains_key("anthropic-version") && body["max_tokens"].is_u64());
    let blocks = json!([{"type": "thinking", "thinking": "", "signature": "sig"}, {"type": "tool_use", "id": "t1", "name": "edit_workflow", "input": arguments()}]);
    assert_eq!(
        (&body["messages"][1]["content"], &body["messages"][2]["content"][0]["tool_use_id"]),
        (&blocks, &json!("t1"))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn anthropic_is_tried_again_after_an_overload_event_and_without_thinking_it_disowns() {
    let (_server, fake, workflow) = start_as("anthropic/claude", &[]).await;
    let (call, answer) = anthropic_turn();
    let overloaded =
        events(&[json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})]);
    let disowned = status(
        400,
        json!({"error": {"message": "Invalid signature in thinking block: bound to a different conversation"}}),
    );
    fake.script([overloaded, call, disowned, answer]);
    assert_eq!(workflow.turn("t").await["message"], "Done.");
    assert_eq!(fake.last().body["messages"][1]["content"][0]["type"], "tool_use");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn gemini_gets_each_signature_back_on_its_part() {
    let parts = json!([{"functionCall": {"name": "edit_workflow", "args": arguments()}, "thoughtSignature": "sig"}, {"functionCall": {"name": "read_workflow", "id": "own"}}]);
    let reply = |parts| events(&[json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})]);
    let answer = reply(json!([{"text": "draft", "thought": true}, {"text": "Done."}]));
    let Received { line, headers, body, .. } =
        second_request("gemini/flash", "GEMINI_API_KEY", reply(parts.clone()), answer).await;
    assert_eq!(
        (line.as_str(), headers["x-goog-api-key"].to_str().unwrap()),
        ("POST /v1/models/flash:streamGenerateContent?alt=sse", "secret")
    );
    assert_eq!(body["contents"][1], json!({"role": "model", "parts": parts}));
    let responses = &body["contents"][2]["parts"];
    assert_eq!(
        (responses[0]["functionResponse"].get("id"), &responses[1]["functionResponse"]["id"]),
        (None, &json!("own"))
    );
    assert!(body["tools"][0]["functionDeclarations"][0]["parametersJsonSchema"].is_object());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn ollama_gets_a_context_size_and_named_results() {
    let lines = |message| {
        raw(
            200,
            format!(
                "{}\n{}\n",
                json!({"message": message, "done": false}),
                json!({"done": true, "done_reason": "stop"})
            ),
        )
    };
    let call = lines(
        json!({"content": "", "tool_calls": [{"function": {"name": "edit_workflow", "arguments": arguments()}}]}),
    );
    let Received { line, body, .. } =
        second_request("ollama/qwen:7b", "UNUSED", call, lines(json!({"content": "Done."}))).await;
    assert!(line.ends_with("/api/chat") && body["options"]["num_ctx"] == 32_768 && body["model"] == "qwen:7b");
    assert_eq!(body["messages"][3]["tool_name"], "edit_workflow");
    assert!(body["messages"][1]["images"][0].as_str().unwrap().starts_with("/9j/"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn openrouter_gets_its_reasoning_details_back() {
    let piece = |fields| json!({"reasoning_details": [merged(json!({"type": "reasoning.text", "index": 0}), fields)]});
    let call = json!({"tool_calls": [{"index": 0, "id": "c", "function": {"name": "edit_workflow", "arguments": arguments().to_string()}}]});
    let first = chat(
        &[piece(json!({"text": "Let me "})), piece(json!({"text": "see."})), piece(json!({"signature": "sig"})), call],
        "tool_calls",
    );
    let body = second_request("openrouter/vendor/model", "OPENROUTER_API_KEY", first, says("Done.")).await.body;
    assert_eq!(body["model"], "vendor/model");
    assert_eq!(
        body["messages"][2]["reasoning_details"],
        json!([{"type": "reasoning.text", "index": 0, "text": "Let me see.", "signature": "sig"}])
    );
}
