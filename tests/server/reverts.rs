use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn any_turn_reverts_alone_after_manual_work_and_a_restart() {
    let (mut server, fake, workflow) = start().await;
    fake.script([
        edits(json!([set_text("idea", "b"), add("gone", "output", json!({})), add("kept", "list", json!({}))])),
        says("One."),
    ]);
    fake.script([edits(json!([add("later", "output", json!({})), connect("idea", "later")])), says("Two.")]);
    workflow.turn("one").await;
    workflow.turn("two").await;
    // Enough to pass a snapshot.
    for round in 0..20 {
        workflow.edit(json!([set_text("kept", &format!("{round} {}", "mine ".repeat(1000)))])).await;
    }
    assert_eq!(server.count("SELECT count(*) FROM snapshots WHERE revision > 0").await, 1);
    server.ok("chat/clear", json!({"workflow_id": workflow.id})).await;
    server.kill_and_restart();

    let reply = server.ok("chat/revert", json!({"request_id": "one"})).await;
    assert_eq!((&reply["reverted"], &reply["kept"]), (&json!(2), &json!(["Kept List, which was edited since."])));
    assert_eq!(
        (workflow.idea().await, workflow.ids().await),
        (json!("a"), ["idea", "kept", "later"].map(String::from).into())
    );
    workflow.edit(json!([set_text("idea", "b")])).await;
    assert_eq!(server.ok("chat/revert", json!({"request_id": "one"})).await["reverted"], 0);
    server.ok("chat/revert", json!({"request_id": "two"})).await;
    assert_eq!((workflow.idea().await, workflow.ids().await.len()), (json!("b"), 2));
    assert_eq!(server.post("chat/revert", json!({"request_id": "unknown"})).await.0, 404);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_revert_ends_at_the_persons_value_between_two_hops() {
    let (server, fake, workflow) = start().await;
    fake.script([edits(json!([set_text("idea", "b")])), edits(json!([set_text("idea", "d")]))]);
    workflow.hop("t", 1).await;
    workflow.edit(json!([set_text("idea", "c")])).await;
    workflow.hop("t", 2).await;
    assert_eq!(workflow.idea().await, "d");
    server.ok("chat/revert", json!({"request_id": "t"})).await;
    assert_eq!((workflow.idea().await, &workflow.hop("t", 3).await["should_continue"]), (json!("c"), &json!(false)));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_turn_is_one_undo_step_and_can_be_redone() {
    let (server, fake, workflow) = start().await;
    fake.script([
        edits(json!([set_text("idea", "b")])),
        edits(json!([add("out", "output", json!({}))])),
        says("Done."),
    ]);
    let before = workflow.get().await["nodes"].clone();
    workflow.turn("t").await;
    let after = workflow.get().await["nodes"].clone();
    for _repeat in 0..2 {
        server.ok("workflows/undo", json!({"id": workflow.id, "request_id": "undo", "step": "turn:t"})).await;
    }
    assert_eq!((&workflow.get().await["nodes"], &workflow.last_turn().await["reverted"]), (&before, &json!([])));
    server.ok("workflows/undo", json!({"id": workflow.id, "request_id": "redo", "step": "edit:undo"})).await;
    assert_eq!((&workflow.get().await["nodes"], &workflow.last_turn().await["reverted"]), (&after, &json!(null)));
}
