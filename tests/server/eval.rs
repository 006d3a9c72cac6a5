use serde_json::{Value, json};

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn it_judges_each_turn_of_the_configured_model_and_leaves_no_workflow() {
    let (server, fake, _) = start().await;
    let width = |id: &str, width: u32| edits(json!([{"op": "update_node", "id": id, "settings": {"width": width}}]));
    let eval = async || {
        let printed = server.command(&["eval", "--only", "edit-one-of-two", "--json"]).await.unwrap();
        (serde_json::from_str::<Value>(printed.lines().next().unwrap()).unwrap(), printed)
    };
    fake.script([width("b", 1_600), says("Done."), width("a", 400), says("Done.")]);
    let (outcome, printed) = eval().await;
    assert_eq!((&outcome["faults"], &outcome["hops"], &outcome["tokens"]), (&json!([]), &json!(4), &json!(4_400)));
    assert_has(&printed, "compatible/test passed 1 of 1 tasks");
    assert_has(&fake.last().body, "Make the banner 1600 wide.");

    fake.script([width("b", 1_600), says("Done."), width("b", 3_200), says("Done.")]);
    let (outcome, printed) = eval().await;
    assert_eq!(
        (&outcome["turns"], &outcome["faults"][0]["judge"], &outcome["faults"][1]["judge"]),
        (&json!(2), &json!("untouched"), &json!("asked"))
    );
    assert_has(&printed, "passed 0 of 1 tasks");
    assert_eq!(server.count("SELECT count(*) FROM workflows").await, 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn with_no_model_that_answers_there_is_no_score() {
    let (server, fake, _) = start().await;
    fake.script([status(401, json!({"error": {"message": "Bad key"}}))]);
    for (server, cause) in [(server, "key"), (Server::start(&[]).await, "No text model is connected")] {
        let printed = server.command(&["eval"]).await.unwrap_err();
        assert!(printed.contains("No score") && printed.contains(cause) && !printed.contains("passed"), "{printed}");
    }
}
