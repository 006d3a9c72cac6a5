use serde_json::json;

use crate::support::*;

const TWO_BRANCHES: &str = r#"
idea = text(text: "a") first = generate_text(prompt: idea) second = generate_text(prompt: first) out = output(value: second)
other = text(text: "x") aside = generate_text(prompt: other) out2 = output(value: aside)"#;
const LIST: &str = r#"items = list(text: "a\nbad\nc") made = generate_text(prompt: items) next = generate_text(prompt: made) out = output(value: next)"#;

async fn echoing(graph: &str) -> (Server, Fake, Workflow) {
    let (server, fake, _) = start().await;
    fake.echo();
    let workflow = server.build(graph).await;
    (server, fake, workflow)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn only_what_changed_runs_again_across_restarts_reverts_and_copies() {
    let (mut server, fake, workflow) = echoing(TWO_BRANCHES).await;
    assert_eq!((workflow.plan().await["run"].as_array().unwrap().len(), fake.count()), (7, 0));
    assert_eq!(workflow.run().await["outputs"], json!({"out": ["[[a]]"], "out2": ["[x]"]}));
    server.kill_and_restart();
    let unchanged = workflow.run().await;
    assert_eq!((&unchanged["ran"], &unchanged["cached"], fake.count()), (&json!(0), &json!(7), 3));

    workflow.edit(json!([set_text("idea", "b")])).await;
    assert_eq!(workflow.plan().await["run"], json!(["idea", "first", "second", "out"]));
    let stale = workflow.node("second").await;
    assert_eq!(
        (&stale["state"], &stale["stale"], &stale["preview"]),
        (&json!("out_of_date"), &json!(true), &json!(["[[a]]"]))
    );
    assert_eq!((workflow.output().await, fake.count()), (json!(["[[b]]"]), 5));
    workflow.edit(json!([set_text("idea", "a")])).await;
    let copy = server.ok("workflows/duplicate", json!({"id": workflow.id})).await;
    assert_eq!(
        (&workflow.plan().await["run"], &server.ok("runs/plan", json!({"workflow_id": copy["id"]})).await["run"]),
        (&json!([]), &json!([]))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_run_up_to_or_from_a_node_leaves_other_branches_untouched() {
    let (server, fake, workflow) = echoing(TWO_BRANCHES).await;
    workflow.run_with(json!({"targets": ["first"]})).await;
    assert_eq!((fake.count(), fake.last_message()), (1, "a".into()));
    assert_eq!(workflow.run_with(json!({"from": ["first"]})).await["outputs"], json!({"out": ["[[a]]"]}));
    assert_eq!((fake.count(), &workflow.plan().await["run"]), (2, &json!(["other", "aside", "out2"])));
    assert_eq!(server.post("runs/start", json!({"workflow_id": workflow.id, "targets": ["ghost"]})).await.0, 400);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn takes_are_kept_and_an_older_one_feeds_downstream() {
    let (mut server, fake, workflow) = echoing(TWO_BRANCHES).await;
    let twin = server.build(TWO_BRANCHES).await;
    workflow.run().await;
    fake.script([says("second take")]);
    workflow.run_with(json!({"again": ["first"]})).await;
    server.kill_and_restart();
    assert_eq!(
        (workflow.output().await, &workflow.node("first").await["takes"]),
        (json!(["[second take]"]), &json!({"chosen": 1, "count": 2}))
    );
    assert_eq!(twin.output().await, json!(["[[a]]"]));
    workflow.ask("runs/choose", json!({"node": "first", "take": 0})).await;
    assert_eq!((workflow.output().await, fake.count()), (json!(["[[a]]"]), 5));
    assert_eq!(
        server.post("runs/choose", json!({"workflow_id": workflow.id, "node": "first", "take": 2})).await.0,
        404
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_failure_stays_in_its_item_and_is_retried_alone() {
    let (mut server, fake, workflow) = echoing(&LIST.replace("\\nc", "\\nc\\nbad too")).await;
    let run = workflow.run().await;
    assert_eq!(
        (&run["status"], &run["outputs"]["out"], &run["errors"][0]["item"]),
        (&json!("failed"), &json!(["[[a]]", "[[c]]"]), &json!(1))
    );
    server.kill_and_restart();
    assert_has(&workflow.node("made").await["error"], "2 of 4 failed. Item 2: Compatible server refused the request");

    let before = fake.count();
    fake.script([says("fine")]);
    assert_eq!(workflow.run_with(json!({"targets": ["made"], "item": 1})).await["status"], "succeeded");
    assert_eq!(fake.count(), before + 1);
    assert_has(&workflow.node("made").await["error"], "Item 4: ");
    assert_eq!(workflow.run().await["outputs"]["out"], json!(["[[a]]", "[fine]", "[[c]]"]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn calls_run_in_parallel_up_to_the_limit_and_equal_ones_are_made_once() {
    let items: String = (0..24).map(|index| format!("item {}\\n", index % 12)).collect();
    let (server, fake, workflow) = echoing(&format!(
        r#"items = list(text: "{items}") made = generate_text(prompt: items) out = output(value: made)"#
    ))
    .await;
    let gate = Gate::default();
    let held = gate.clone();
    fake.respond(move |request| says(&request.prompt()).held(0, &held));
    let runs = [workflow.begin().await, workflow.begin().await];
    fake.reached(4).await;
    assert!(workflow.node("made").await["state"]["running"]["total"] == 24);
    gate.open();
    for run in &runs {
        assert_eq!(server.finished(run).await["outputs"]["out"][23], "item 11");
    }
    assert_eq!((fake.count(), fake.most_at_once()), (12, 4));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_killed_server_goes_on_and_never_repeats_a_call_in_flight() {
    let (mut server, fake, workflow) = echoing(&LIST.replace("bad", "slow")).await;
    fake.respond(|request| match request.prompt().as_str() {
        "slow" => says("lost").held(0, &Gate::default()),
        prompt => says(&format!("[{prompt}]")),
    });
    let run = workflow.begin().await;
    eventually("two items are done", async || workflow.node("made").await["state"]["running"]["done"] == 2).await;
    fake.reached(3).await;
    // The run keeps to the graph that it began with.
    workflow.edit(json!([set_text("items", "other")])).await;
    server.kill_and_restart();
    let run = server.finished(&run).await;
    assert_eq!((&run["outputs"]["out"], fake.count()), (&json!(["[[a]]", "[[c]]"]), 5));
    assert_has(&run["errors"][0]["message"], "may have been charged");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn stop_ends_the_calls_and_keeps_what_was_finished() {
    let (server, fake, workflow) = echoing(TWO_BRANCHES).await;
    fake.respond(|request| {
        if request.prompt() == "[a]" {
            says("never").held(0, &Gate::default())
        } else {
            says(&format!("[{}]", request.prompt()))
        }
    });
    let run = workflow.begin().await;
    fake.reached(3).await;
    assert_eq!(server.ok("runs/stop", json!({"id": run["id"]})).await["status"], "stopped");
    fake.hung_up().await;
    assert_eq!(
        (&workflow.node("first").await["state"], &workflow.node("second").await["state"]),
        (&json!("cached"), &json!("out_of_date"))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_review_pauses_survives_a_restart_and_goes_on_with_the_picks() {
    let graph = r#"items = list(text: "a\nbad\nc") made = generate_text(prompt: items) picked = review(items: made) next = generate_text(prompt: picked) out = output(value: next)"#;
    let (mut server, fake, workflow) = echoing(graph).await;
    let run = workflow.run().await;
    assert_eq!((&run["status"], fake.count()), (&json!("paused"), 3));
    server.kill_and_restart();
    let decide = async |run: &serde_json::Value, index: usize| {
        server.ok("runs/review", json!({"id": run["id"], "node": "picked", "approved": [run["reviews"][0]["items"][index]["key"]], "wait": true})).await
    };
    let done = decide(&server.finished(&run).await, 1).await;
    // The item that failed before the pause is not tried again.
    assert_eq!((&done["outputs"]["out"], fake.count()), (&json!(["[[c]]"]), 4));
    assert_eq!(workflow.run().await["outputs"]["out"], json!(["[[c]]"]));
    let again = workflow.run_with(json!({"again": ["picked"], "from": ["picked"]})).await;
    assert_eq!(decide(&again, 0).await["outputs"]["out"], json!(["[[a]]"]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn generated_text_takes_instructions_context_images_and_fields() {
    let graph = r##"a = text(text: "one") b = text(text: "two") photo = image(asset: "sample:logo.png")
        made = generate_text(prompt: a, context: [b], images: [photo], system: "Be brief.", fields: "title, tags")
        tags = extract(text: made.tags, by: "json path", pattern: "[*]") word = extract(text: made.title, pattern: "#(\\w+)")
        all = collect(items: [made.title, tags, word]) out = output(value: all)"##;
    let (_server, fake, workflow) = echoing(graph).await;
    fake.script([
        says("{\"title\": \"only\"}"),
        says("```json\n{\"Title\": \"Hi #there\", \"tags\": [\"x\", 2]}\n```"),
    ]);
    assert_has(&workflow.error().await, "has no field \"tags\"");
    assert_eq!(workflow.output().await, json!(["Hi #there", "x", "2", "there"]));
    let body = fake.last().body;
    assert!(body["messages"][0]["content"].as_str().unwrap().starts_with("Be brief.") && body.get("tools").is_none());
    assert_eq!(
        (&body["messages"][1]["content"][0]["type"], &body["messages"][1]["content"][1]["text"]),
        (&json!("image_url"), &json!("one\n\ntwo"))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_zip_has_a_safe_telling_name_for_every_result() {
    let graph = r#"items = list(text: "../up\nsay: hi?") photo = image(asset: "sample:logo.png") card = text_overlay(image: photo, text: items)
        cards = gallery(images: [card], title: "Cards/2027") a = output(value: photo, title: "Logo") word = text(text: "é") b = output(value: word, title: "logo")"#;
    let (server, _, workflow) = echoing(graph).await;
    let run = workflow.run().await;
    for path in
        [format!("/runs/{}/results.zip", run["id"].as_str().unwrap()), format!("/w/{}/results.zip", workflow.id)]
    {
        let mut archive =
            zip::ZipArchive::new(std::io::Cursor::new(server.fetch(&path).await.bytes().await.unwrap())).unwrap();
        let names: Vec<String> = (0..archive.len())
            .map(|index| archive.by_index(index).unwrap().enclosed_name().unwrap().display().to_string())
            .collect();
        assert_eq!(names, ["Cards 2027/01 .. up.png", "Cards 2027/02 say hi.png", "Logo.png", "logo 2.txt"]);
        assert_eq!(std::io::read_to_string(archive.by_index(3).unwrap()).unwrap(), "é");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn six_templates_run_with_no_key_and_the_others_say_what_to_connect() {
    let (server, mut keyless) = (Server::start(&[]).await, 0);
    for template in hopwire::domain::templates::TEMPLATES {
        let created = server.ok("workflows/create", json!({"name": "", "template": template.id})).await;
        let run = server.ok("runs/start", json!({"workflow_id": created["id"], "wait": true})).await;
        if template.needs_no_key() {
            let least = if template.id.ends_with("-page") { 1 } else { 3 };
            assert!(run["status"] == "succeeded" && run["files"].as_u64() >= Some(least), "{run}");
            keyless += 1;
        } else {
            assert!(
                run["errors"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|error| error["message"].as_str().unwrap().ends_with("in Settings.")),
                "{run}"
            );
        }
    }
    assert_eq!(keyless, 6);
}
