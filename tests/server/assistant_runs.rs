use serde_json::json;

use crate::support::*;

const PAID: &str = r#"idea = text(text: "a") made = generate_text(prompt: idea) out = output(value: made)"#;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn free_nodes_run_at_once_and_the_model_can_look_at_them() {
    let (server, fake, _) = start().await;
    let workflow = server.build(r#"photo = image(asset: "sample:logo.png") small = resize(image: photo, width: 8) out = output(value: small)"#).await;
    fake.script([
        calls("plan_run", "{}"),
        calls("run_workflow", "{}"),
        calls("read_results", json!({"look": true})),
        says("A leaf."),
    ]);
    assert_eq!(workflow.turn("t").await["message"], "A leaf.");
    let requests = fake.requests();
    assert_has(&requests[1].prompt(), "Would run 3 nodes");
    assert_has(&requests[2].prompt(), "The run succeeded");
    assert_eq!(requests[3].body["messages"].as_array().unwrap().last().unwrap()["content"][0]["type"], "image_url");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_paid_run_parks_the_turn_until_the_person_approves_even_after_a_restart() {
    let (mut server, fake, _) = start().await;
    let workflow = server.build(PAID).await;
    fake.script([
        calls("run_workflow", json!({"approved": true, "approved_usd": 100})),
        says("Paid text."),
        says("It ran."),
    ]);
    let parked = workflow.turn("t").await;
    assert_eq!((&parked["status"], &parked["approval"]["estimate"]["unknown_calls"]), (&json!(true), &json!(1)));
    server.kill_and_restart();
    assert_eq!(
        (workflow.hop("t", 2).await, &workflow.last_turn().await["turn"]["approval"], fake.count()),
        (parked.clone(), &parked["approval"], 1)
    );

    server.ok("runs/approve", json!({"id": parked["approval"]["run"]})).await;
    assert_eq!(workflow.hop("t", 2).await["message"], "It ran.");
    assert_has(&fake.last_message(), "out has 1 item: \"Paid text.\"");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn declining_or_moving_on_pays_nothing() {
    let (server, fake, _) = start().await;
    let workflow = server.build(PAID).await;
    fake.script([calls("run_workflow", "{}"), says("Fine."), calls("run_workflow", "{}"), says("Next.")]);
    server.ok("runs/stop", json!({"id": workflow.turn("declined").await["approval"]["run"]})).await;
    assert_eq!(workflow.hop("declined", 2).await["message"], "Fine.");
    assert_has(&fake.last_message(), "declined");

    let run = json!({"id": workflow.turn("left").await["approval"]["run"]});
    workflow.turn("next").await;
    eventually("the run is stopped", async || server.ok("runs/get", run.clone()).await["status"] == "stopped").await;
    assert_eq!((&server.ok("runs/approve", run).await["status"], fake.count()), (&json!("stopped"), 4));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn run_doctor_reads_the_error_and_its_fix_can_be_compared() {
    let (server, fake, _) = start().await;
    let workflow = server
        .build(
            r#"photo = image(asset: "sample:logo.png") box = crop(image: photo, width: 999) out = output(value: box)"#,
        )
        .await;
    workflow.error().await;
    let set_width = |width| edits(json!([{"op": "update_node", "id": "box", "settings": {"width": width}}]));
    fake.script([
        calls("read_results", "{}"),
        set_width(100),
        calls("run_workflow", "{}"),
        says("Fixed."),
        set_width(50),
        says("Narrower."),
    ]);
    workflow.turn_with("fix", json!({"selected_tool": "run_doctor"})).await;
    assert!(fake.requests()[1].prompt().starts_with("box: failed. The box does not fit"));

    workflow.turn("narrow").await;
    let compare = async || server.ok("runs/compare", json!({"request_id": "narrow"})).await["differences"].clone();
    assert_eq!(compare().await, json!([]));
    workflow.run().await;
    let change = &compare().await[0];
    assert_eq!(
        (server.pixels(&change["before"]).await.width(), server.pixels(&change["after"]).await.width()),
        (100, 50)
    );
}
