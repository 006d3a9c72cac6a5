use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_request_about_one_node_of_2000_stays_under_32000_bytes() {
    let (_server, fake, workflow) = start().await;
    let prompt = |index| format!("{} unique-{index}-end", "A \"quoted\" prompt,\nwith ünïcödé. ".repeat(40));
    let pair = |index| {
        [
            add(&format!("t{index}"), "text", json!({"text": prompt(index)})),
            add(&format!("g{index}"), "generate_text", json!({})),
        ]
    };
    let wires = (0..1000).map(|index| connect(&format!("t{index}"), &format!("g{index}")));
    workflow.edit((0..1000).flat_map(pair).chain(wires).collect()).await;
    for turn in 0..12 {
        fake.script([
            edits(json!([set_text("t1500", "x"), set_text("idea", &turn.to_string())])),
            says(&"A long answer. ".repeat(100)),
        ]);
        let message = format!("{turn} {}", "make the product photo caption a picture ".repeat(10));
        workflow
            .turn_with(
                &turn.to_string(),
                json!({"selected_tool": "workflow_builder", "selection": ["g700"], "message": message}),
            )
            .await;
    }
    for request in fake.requests() {
        assert!(request.bytes.len() <= 32_000, "{} bytes", request.bytes.len());
        assert_has(&request.body, "unique-700-end");
    }
    assert_has(&fake.last().body, "10 make the product");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn what_was_sent_never_changes_within_a_turn_and_the_head_never_does() {
    let (_server, fake, workflow) = start().await;
    fake.script([edits(json!([set_text("idea", "b")])), calls("read_workflow", "{}"), says("One."), says("Two.")]);
    for hop in 1..=3 {
        workflow.hop("one", hop).await;
        workflow.edit(json!([set_text("idea", &format!("mine {hop}"))])).await;
    }
    workflow.turn("two").await;
    let bodies: Vec<_> = fake.requests().into_iter().map(|request| request.body).collect();
    assert!(
        bodies[..3]
            .windows(2)
            .all(|pair| pair[1]["messages"].as_array().unwrap().starts_with(pair[0]["messages"].as_array().unwrap()))
    );
    assert!(
        bodies
            .iter()
            .all(|body| body["tools"] == bodies[0]["tools"] && body["messages"][0] == bodies[0]["messages"][0])
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_attachment_goes_as_an_image_and_a_nodes_image_does_not() {
    let (server, fake, workflow) = start().await;
    let asset = server.upload(red_png(2000, 100)).await;
    workflow.edit(json!([add("photo", "image", json!({"asset": asset}))])).await;
    fake.script([says("One."), says("Two.")]);
    workflow.turn_with("plain", json!({"selection": ["photo"]})).await;
    assert!(!fake.last().body.to_string().contains("base64"));
    workflow.turn_with("attached", json!({"images": [asset]})).await;
    let url = fake.last().body["messages"][3]["content"][0]["image_url"]["url"].as_str().unwrap().to_owned();
    let bytes =
        base64::Engine::decode(&base64::prelude::BASE64_STANDARD, url.strip_prefix("data:image/jpeg;base64,").unwrap())
            .unwrap();
    assert_eq!(image::load_from_memory(&bytes).unwrap().width(), 1568);
}
