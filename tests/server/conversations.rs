use serde_json::json;

use crate::support::*;

const WORDS_STORED: &str = "SELECT (SELECT count(*) FROM messages WHERE message LIKE '%secret%') + count(*) FROM turns
    WHERE record LIKE '%secret%' OR parked LIKE '%secret%'";

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn past_conversations_are_searched_exported_reopened_and_deleted() {
    let (server, fake, workflow) = start().await;
    fake.script([edits(json!([set_text("idea", "b")])), says("The secret is Été."), says("Other.")]);
    workflow.turn("one").await;
    workflow.ask("chat/clear", json!({})).await;
    workflow.turn("two").await;
    let listed = async |search: &str| {
        workflow.ask("chat/conversations", json!({"search": search})).await["conversations"].clone()
    };
    assert_eq!(listed("").await.as_array().unwrap().len(), 2);
    let found = listed("été").await;
    assert_eq!(
        (found.as_array().unwrap().len(), &found[0]["title"], &found[0]["current"]),
        (1, &json!("message one"), &json!(false))
    );
    let thread = json!({"thread_id": found[0]["thread_id"]});
    let export = format!("/w/{}/conversations/{}", workflow.id, found[0]["thread_id"].as_str().unwrap());
    assert_has(
        &server.fetch(&export).await.text().await.unwrap(),
        "message one\n\n## Assistant\n\nThe secret is Été.\n\n- ~ Text",
    );
    let foreign = merged(json!({"workflow_id": server.workflow().await.id}), thread.clone());
    assert_eq!(server.post("chat/reopen", foreign).await.0, 404);
    workflow.ask("chat/reopen", thread.clone()).await;
    assert_eq!(workflow.history().await, ["user: message one", "assistant: The secret is Été."]);

    workflow.ask("chat/delete", thread).await;
    assert_eq!((server.count(WORDS_STORED).await, workflow.history().await.len()), (0, 0));
    assert_eq!(workflow.hop("one", 1).await["message"], "This turn has ended.");
    server.ok("chat/revert", json!({"request_id": "one"})).await;
    assert_eq!(workflow.idea().await, "a");
    for path in ["workflows/delete", "workflows/purge"] {
        server.ok(path, json!({"id": workflow.id})).await;
    }
    assert_eq!(server.count("SELECT count(*) FROM threads").await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_editor_can_opt_out_and_what_it_stored_before_stays() {
    let (server, fake, workflow) = start().await;
    fake.script([says("Kept."), edits(json!([set_text("idea", "b")])), says("A secret answer."), says("Yes.")]);
    workflow.turn("before").await;
    assert_eq!(server.post("settings/memory", json!({"memory": {"backend": "nowhere"}})).await.0, 400);
    server.ok("settings/memory", json!({"memory": {"backend": "none"}})).await;
    assert_eq!(workflow.turn_with("one", json!({"message": "my secret"})).await["message"], "A secret answer.");
    assert_eq!((server.count(WORDS_STORED).await, workflow.history().await.len()), (0, 0));
    workflow
        .turn_with("two", json!({"history": [{"role": "user", "text": "q"}, {"role": "assistant", "text": "r"}]}))
        .await;
    assert_eq!(fake.conversation()[..2], ["q", "r"]);
    assert_eq!(workflow.ask("chat/conversations", json!({})).await["conversations"][0]["title"], "message before");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn narration_never_pushes_the_request_out_and_expiry_starts_a_new_thread() {
    let (server, fake, workflow) = start().await;
    server.ok("settings/memory", json!({"memory": {"backend": "temporary", "max_messages": 2}})).await;
    fake.script([says("First.")]);
    fake.script((0..12).map(|number| edits(json!([set_text("idea", &number.to_string())]))));
    fake.respond(|_| says("Done."));
    for turn in ["one", "two"] {
        workflow.turn(turn).await;
    }
    assert_eq!(workflow.history().await, ["user: message two", "assistant: Done."]);
    workflow.turn_with("three", json!({"history": [{"role": "user", "text": "forged"}]})).await;
    assert_eq!((fake.conversation().len(), fake.conversation()[0].as_str()), (3, "message two"));
    server.sql("UPDATE threads SET expires_at = 1").await;
    workflow.turn("four").await;
    assert_eq!((fake.conversation().len(), workflow.history().await.len()), (1, 2));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_thread_of_500_turns_still_works_and_can_be_summarised() {
    let (server, fake, workflow) = start().await;
    fake.respond(|_| says("Done."));
    for turn in 0..500 {
        workflow.turn(&turn.to_string()).await;
    }
    assert_eq!((fake.conversation().len(), workflow.history().await.len()), (41, 1_000));
    assert_eq!(workflow.hop("3", 1).await["message"], "Done.");
    server
        .ok(
            "settings/memory",
            json!({"memory": {"backend": "persistent"}, "short_term": {"strategy": "summary", "messages": 2}}),
        )
        .await;
    fake.script([says("They counted.")]);
    workflow.turn("last").await;
    assert!(fake.requests()[500].prompt().starts_with("User: message 0\n"));
    assert_eq!(
        fake.conversation()[0],
        "<note>A summary of the conversation before this: They counted.</note>\nmessage 499"
    );
}
