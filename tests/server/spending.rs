use serde_json::json;

use crate::support::*;

async fn priced(items: usize, price: serde_json::Value) -> (Server, Fake, Workflow) {
    let (server, fake, _) = start().await;
    fake.echo();
    server.price("compatible/test", price).await;
    let lines: String = (0..items).map(|index| format!("{index}\\n")).collect();
    let workflow = server
        .build(&format!(
            r#"items = list(text: "{lines}") made = generate_text(prompt: items) out = output(value: made)"#
        ))
        .await;
    (server, fake, workflow)
}

async fn cap(server: &Server, usd: f64, unknown_calls: u32) {
    server
        .ok(
            "settings/budget",
            json!({"threshold_usd": 1000, "daily_cap_usd": usd, "daily_unknown_calls": unknown_calls}),
        )
        .await;
}

async fn today(server: &Server) -> serde_json::Value {
    server.ok("spending/get", json!({})).await["days"][0][1].clone()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_run_above_the_threshold_asks_first_and_its_cost_is_recorded() {
    let (mut server, fake, workflow) = priced(5, json!({"call": 0.25})).await;
    assert_eq!(workflow.plan().await["estimate_usd"], 1.25);
    let run = workflow.run().await;
    assert_eq!((&run["status"], &run["approval"]["usd"], fake.count()), (&json!("paused"), &json!(1.25), 0));
    server.kill_and_restart();
    let done = server.ok("runs/approve", json!({"id": run["id"], "wait": true})).await;
    assert_eq!(
        (&done["status"], &done["cost_usd"], &workflow.plan().await["estimate_usd"]),
        (&json!("succeeded"), &json!(1.25), &json!(0.0))
    );

    workflow.turn("t").await;
    assert_eq!(
        (&workflow.last_turn().await["turn"]["cost_usd"], &today(&server).await["usd"]),
        (&json!(0.25), &json!(1.5))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_run_that_grows_past_its_estimate_asks_again() {
    let (server, fake, _) = priced(1, json!({"call": 0.25})).await;
    let workflow = server.build(r#"t = text(text: "ideas") many = generate_text(prompt: t) items = list(text: many) made = generate_text(prompt: items)"#).await;
    fake.script([says("1\n2\n3\n4\n5\n6")]);
    let run = workflow.run().await;
    assert_eq!((&run["status"], &run["approval"]["usd"], fake.count()), (&json!("paused"), &json!(1.5), 1));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn parallel_calls_and_turns_cannot_pass_the_daily_cap() {
    let (server, fake, workflow) = priced(20, json!({"call": 0.3})).await;
    cap(&server, 1.0, 100).await;
    let other = server.build(r#"items = list(text: "a\nb\nc\nd") made = generate_text(prompt: items)"#).await;
    let (run, _) = tokio::join!(workflow.run(), other.run());
    assert_has(&run["errors"][0]["message"], "pass the daily cap of $1.00");
    assert_has(&workflow.turn("t").await["message"], "daily cap");
    assert_eq!((fake.count(), &today(&server).await["usd"]), (3, &json!(0.9)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn money_set_aside_is_given_back_once_the_real_cost_is_known() {
    // Each call sets aside over $0.16 and costs $0.002, so only one fits at a time.
    let (server, fake, workflow) = priced(5, json!({"input": 1, "output": 10})).await;
    cap(&server, 0.2, 100).await;
    assert_eq!(workflow.run().await["cost_usd"], 0.01);
    assert_eq!(fake.last().body["max_tokens"], 16_384);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn calls_of_unknown_price_count_against_a_number_of_calls() {
    let (server, fake, workflow) = priced(6, json!(null)).await;
    assert_eq!(workflow.plan().await["estimate_usd"], json!(null));
    cap(&server, 5.0, 4).await;
    assert_has(&workflow.error().await, "today's 4 such calls are used up");
    assert_eq!((fake.count(), &today(&server).await["unknown_calls"]), (4, &json!(4)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_call_that_failed_after_it_was_taken_is_charged_and_made_only_once() {
    let (server, fake, _) = priced(1, json!({"input": 1, "output": 10})).await;
    cap(&server, 5.0, 100).await;
    let workflow = server.build(r#"items = list(text: "a\na\na") made = generate_text(prompt: items)"#).await;
    let broken_off =
        events(&[json!({"choices": [{"delta": {"content": "Half"}}]}), json!({"error": {"message": "Oops"}})]);
    fake.script([chat(&[], "length"), broken_off]);
    assert_eq!((&workflow.run().await["cost_usd"], fake.count()), (&json!(0.002), 1));
    // With no count of its tokens, it keeps all that it set aside.
    assert_eq!((&workflow.run().await["cost_usd"], fake.count()), (&json!(0.164041), 2));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_run_that_turns_out_dearer_asks_and_a_stale_approval_does_not_count() {
    // Estimated at almost nothing, but each call reports 1,000 tokens read: $0.30.
    let (server, fake, workflow) = priced(30, json!({"input": 300})).await;
    let run = workflow.run().await;
    assert!(run["status"] == "paused" && fake.count() <= 8, "{run}");
    let stale = merged(run["approval"].clone(), json!({"calls": 1}));
    assert_eq!(server.ok("runs/approve", json!({"id": run["id"], "approval": stale, "wait": true})).await, run);
    let approved = server.ok("runs/approve", json!({"id": run["id"], "approval": run["approval"], "wait": true})).await;
    assert_eq!((&approved["status"], fake.count()), (&json!("succeeded"), 30));
}
