use serde_json::json;

use crate::support::*;

const CHANGED: &str = "The selected tool cannot change during a turn.";
const PARKED: &str = "SELECT count(*) FROM turns WHERE parked IS NOT NULL";

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_tool_call_and_an_answer_take_two_hops() {
    let (server, fake, workflow) = start().await;
    fake.script([edits(json!([set_text("idea", "b")])), says("Changed it.")]);
    let tool = json!({"selected_tool": "workflow_builder"});
    let first = workflow.hop_with("t", 1, tool.clone()).await;
    assert_eq!(first, json!({"status": true, "should_continue": true, "progress": "Edited the workflow"}));
    assert_eq!((workflow.idea().await, server.count(PARKED).await), (json!("b"), 1));
    let second = workflow.hop_with("t", 2, merged(tool, json!({"message": "ignored"}))).await;
    assert_eq!(
        second,
        json!({"status": true, "should_continue": false, "progress": "Edited the workflow", "message": "Changed it."})
    );
    assert_eq!(workflow.history().await, ["user: message t", "assistant: Changed it."]);
    assert_eq!(server.count(PARKED).await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn another_agent_mid_turn_is_refused_before_any_model_call() {
    let (server, fake, workflow) = start().await;
    let switches = [
        (json!("workflow_builder"), json!("ask")),
        (json!("workflow_builder"), json!(null)),
        (json!(null), json!("ask")),
    ];
    for (index, (first, second)) in switches.into_iter().enumerate() {
        let turn = index.to_string();
        fake.script([calls("read_workflow", "{}")]);
        workflow.hop_with(&turn, 1, json!({"selected_tool": first})).await;
        // A wrong hop number too: the agent is checked first.
        let reply = workflow.hop_with(&turn, 2 + index as u32, json!({"selected_tool": second})).await;
        assert_eq!(reply, json!({"status": false, "should_continue": false, "progress": "", "message": CHANGED}));
        assert_eq!(workflow.hop_with(&turn, 2, json!({"selected_tool": first})).await["should_continue"], false);
        assert_eq!((fake.count(), server.count(PARKED).await), (index + 1, 0));
    }
    for tool in ["assistant", "nonsense"] {
        assert_eq!(
            workflow.hop_with(tool, 1, json!({"selected_tool": tool})).await["message"],
            "This tool is not allowed."
        );
    }
    assert_eq!(fake.count(), 3);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_same_hop_twice_or_twice_at_once_runs_once() {
    let (_server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([edits(json!([add("new", "text", json!({}))])).held(1, &gate)]);
    let twins: Vec<_> = (0..4).map(|_| workflow.spawn_hop("t", 1)).collect();
    fake.reached(1).await;
    workflow.get().await;
    gate.open();
    let replies = futures::future::try_join_all(twins).await.unwrap();
    let again = workflow.hop("t", 1).await;
    assert!(again["should_continue"] == true && replies.iter().all(|reply| reply.as_ref() == Some(&again)));
    assert_eq!((fake.count(), &workflow.get().await["revision"]), (1, &json!(2)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_ended_turn_stays_ended_and_hops_keep_their_order() {
    let (server, fake, workflow) = start().await;
    fake.script([calls("read_workflow", "{}"), says("Done.")]);
    workflow.hop("t", 1).await;
    assert_eq!(server.post("chat/hop", workflow.hop_body("t", 3, json!({}))).await.0, 409);
    assert_eq!(server.post("chat/hop", workflow.hop_body("unknown", 2, json!({}))).await.0, 404);
    workflow.hop("t", 2).await;
    assert_eq!(workflow.hop("t", 3).await["message"], "This turn has ended.");
    server.ok("chat/stop", json!({"request_id": "t"})).await;
    assert_eq!(workflow.hop("t", 2).await["message"], "Done.");

    server.ok("chat/stop", json!({"request_id": "early"})).await;
    assert_eq!(workflow.hop("early", 1).await["should_continue"], false);
    assert_eq!(fake.count(), 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn stop_during_streamed_text_keeps_it_and_cancels_the_call() {
    let (server, fake, workflow) = start().await;
    fake.script([says("One **two** three").held(2, &Gate::default())]);
    let mut socket = workflow.listen(1);
    let hop = workflow.spawn_hop("t", 1);
    tokio::task::block_in_place(|| {
        while !socket.next("streaming")["html"].to_string().contains("<strong>two</strong>") {}
    });
    server.ok("chat/stop", json!({"request_id": "t"})).await;
    let history = server.ok("chat/history", json!({"workflow_id": workflow.id})).await;
    assert_eq!(
        history["messages"][1],
        json!({"role": "assistant", "text": "One **two** ", "request_id": "t", "stopped": true})
    );
    assert_eq!(hop.await.unwrap().unwrap()["should_continue"], false);
    fake.hung_up().await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn stop_during_a_tool_call_lands_no_edit_and_leaves_a_sound_history() {
    let (server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([
        edits(json!([set_text("idea", "b")])),
        edits(json!([set_text("idea", "late")])).held(2, &gate),
        says("Fine."),
    ]);
    workflow.hop("first", 1).await;
    let hop = workflow.spawn_hop("first", 2);
    fake.reached(2).await;
    server.ok("chat/stop", json!({"request_id": "first"})).await;
    gate.open();
    hop.await.unwrap();
    assert_eq!(workflow.turn("second").await["message"], "Fine.");
    assert_eq!(workflow.idea().await, "b");
    assert_eq!(fake.last().body["messages"][1]["content"], "message first");
    assert_has(&fake.last_message(), "stopped your last turn");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_reply_arrives_once_although_the_caller_left() {
    let (_server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([says("Still here.").held(1, &gate)]);
    let hop = workflow.spawn_hop("t", 1);
    fake.reached(1).await;
    hop.abort();
    assert_eq!(workflow.history().await, ["user: message t"]);
    gate.open();
    eventually("the reply is stored", async || {
        workflow.history().await == ["user: message t", "assistant: Still here."]
    })
    .await;
    assert_eq!((&workflow.hop("t", 1).await["message"], fake.count()), (&json!("Still here."), 1));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_new_message_ends_a_parked_turn_and_waits_for_one_in_flight() {
    let (server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([calls("read_workflow", "{}"), says("New answer.").held(0, &gate)]);
    workflow.hop("old", 1).await;
    let new = workflow.spawn_hop("new", 1);
    fake.reached(2).await;
    assert!(fake.last_message().ends_with("message new"));
    assert_eq!(server.post("chat/hop", workflow.hop_body("third", 1, json!({}))).await.0, 409);
    assert_eq!(workflow.hop("old", 2).await["should_continue"], false);
    gate.open();
    new.await.unwrap();
    assert_eq!(workflow.history().await, ["user: message old", "user: message new", "assistant: New answer."]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn edits_land_in_the_workflow_where_the_turn_began() {
    let (server, fake, workflow) = start().await;
    fake.script([calls("read_workflow", "{}"), edits(json!([add("new", "text", json!({}))]))]);
    workflow.hop("t", 1).await;
    let other = server.workflow().await;
    assert_eq!(server.post("chat/hop", other.hop_body("t", 2, json!({}))).await.0, 409);
    workflow.hop("t", 2).await;
    assert_eq!((workflow.ids().await.len(), other.ids().await.len()), (2, 0));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_claimed_edit_has_an_empty_receipt() {
    let (_server, fake, workflow) = start().await;
    fake.script([says("I changed the prompt and added three nodes.")]);
    workflow.turn("t").await;
    assert_eq!(
        workflow.last_turn().await["turn"]["receipt"],
        json!({"total": 0, "lines": [], "skipped": [], "nodes": {}})
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn ask_locks_and_the_selection_are_enforced_whatever_the_model_calls() {
    let (_server, fake, workflow) = start().await;
    workflow.edit(json!([add("other", "text", json!({})), {"op": "update_node", "id": "other", "locked": true}])).await;
    let before = workflow.get().await;
    let cases = [
        (json!({"selected_tool": "ask"}), edits(json!([set_text("idea", "b")])), "Ask has no tool"),
        (
            json!({"selected_tool": "ask"}),
            calls("create_workflow", json!({"template": "text-to-image"})),
            "Ask has no tool",
        ),
        (json!({}), edits(json!([set_text("idea", "b"), set_text("other", "b")])), "is locked"),
        (json!({}), calls("create_workflow", json!({"graph": "a = text()", "replace": true})), "is locked"),
        (
            json!({"selection": ["other"], "only_selection": true}),
            edits(json!([set_text("idea", "b")])),
            "outside the selection",
        ),
    ];
    for (index, (extra, call, reason)) in cases.into_iter().enumerate() {
        fake.script([call, says("Sorry.")]);
        workflow.turn_with(&index.to_string(), extra).await;
        assert_has(&fake.last_message(), reason);
        assert_eq!(workflow.get().await, before);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_scope_is_fixed_at_hop_one_and_grows_only_by_the_turns_own_nodes() {
    let (_server, fake, workflow) = start().await;
    fake.script([
        edits(json!([add("own", "text", json!({}))])),
        edits(json!([set_text("own", "x")])),
        edits(json!([set_text("persons", "x")])),
        says("Done."),
    ]);
    workflow.hop_with("t", 1, json!({"selection": ["idea"], "only_selection": true})).await;
    workflow.edit(json!([add("persons", "text", json!({}))])).await;
    for hop in 2..=4 {
        workflow.hop_with("t", hop, json!({"selection": ["persons"], "only_selection": false})).await;
    }
    let nodes = &workflow.get().await["nodes"];
    assert_eq!((&nodes[1]["settings"], &nodes[2]["settings"]), (&json!({"text": "x"}), &json!({})));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn typing_while_the_model_thinks_wins_and_the_receipt_says_so() {
    let (_server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([
        edits(json!([set_text("idea", "theirs"), add("out", "output", json!({}))])).held(0, &gate),
        edits(json!([set_text("idea", "insisting")])),
        says("Done."),
    ]);
    let hop = workflow.spawn_hop("t", 1);
    fake.reached(1).await;
    workflow.edit(json!([set_text("idea", "mine")])).await;
    gate.open();
    hop.await.unwrap();
    workflow.turn("t").await;
    assert_eq!((workflow.idea().await, workflow.ids().await.len()), (json!("mine"), 2));
    assert_has(&fake.last_message(), "idea = text(text: \"mine\")");
    assert_has(&workflow.last_turn().await["turn"]["receipt"]["skipped"], "A person changed the text");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_repeated_failing_call_ends_the_turn_and_says_why() {
    let (_server, fake, workflow) = start().await;
    fake.script((0..10).map(|_| edits(json!([add("x", "teleport", json!({}))]))));
    let reply = workflow.turn("t").await;
    assert_eq!((&reply["status"], fake.count()), (&json!(false), 3));
    assert_has(&reply["message"], "kept repeating a call that failed");
    assert_has(&reply["message"], "teleport");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn unreadable_parked_state_seeds_a_fresh_agent() {
    let (server, fake, workflow) = start().await;
    fake.script([edits(json!([set_text("idea", "b")])), says("Done.")]);
    workflow.hop("t", 1).await;
    server.sql("UPDATE turns SET parked = '{broken'").await;
    assert_eq!(workflow.hop("t", 2).await["message"], "Done.");
    assert!(fake.last_message().contains("text: \"b\"") && fake.last_message().ends_with("message t"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_turn_left_for_ten_minutes_is_offered_and_can_continue() {
    let (server, fake, workflow) = start().await;
    fake.script([calls("read_workflow", "{}"), says("Done.")]);
    workflow.hop("t", 1).await;
    assert_eq!(workflow.last_turn().await["abandoned"], false);
    server.sql("UPDATE turns SET updated_at = updated_at - 601000").await;
    assert_has(&server.fetch(&format!("/w/{}", workflow.id)).await.text().await.unwrap(), ">Continue<");
    assert_eq!(workflow.hop("t", 2).await["message"], "Done.");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn clearing_starts_a_new_thread_even_mid_stream() {
    let (server, fake, workflow) = start().await;
    fake.script([says("Old answer.").held(1, &Gate::default()), says("New.")]);
    let hop = workflow.spawn_hop("old", 1);
    fake.reached(1).await;
    server.ok("chat/clear", json!({"workflow_id": workflow.id})).await;
    hop.await.unwrap();
    workflow.turn("new").await;
    assert_eq!(workflow.history().await, ["user: message new", "assistant: New."]);
    assert!(!fake.last().body.to_string().contains("message old"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_quickstart_builds_a_workflow_with_or_without_a_model() {
    let (server, fake, _) = start().await;
    fake.script([
        calls("create_workflow", json!({"description": "x", "graph": "a = text()\nb = output(value: a)"})),
        says("Built."),
    ]);
    let built = server.ok("quickstart", json!({"description": "echo some text"})).await;
    let workflow = server.ok("workflows/get", json!({"id": built["id"]})).await;
    assert_eq!((&built["message"], &workflow["name"]), (&json!("Built."), &json!("Echo some text")));
    assert_eq!(workflow["edges"], json!([{"from": "a.text", "to": "b.value"}]));

    let offline = Server::start(&[]).await;
    let built = offline.ok("quickstart", json!({"description": "add a resize node"})).await;
    assert_eq!(offline.ok("workflows/get", json!({"id": built["id"]})).await["nodes"][0]["kind"], "resize");
}
