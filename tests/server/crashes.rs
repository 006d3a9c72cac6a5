use serde_json::json;

use crate::support::*;

fn script() -> [Answer; 3] {
    [
        edits(json!([set_text("idea", "b"), add("list", "list", json!({}))])),
        edits(json!([connect("idea", "list")])),
        says("All done."),
    ]
}

async fn outcome(workflow: &Workflow) -> (serde_json::Value, Vec<String>) {
    (merged(workflow.get().await, json!({"id": null})), workflow.history().await)
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_kill_at_each_step_of_a_turn_gives_the_same_graph_and_messages() {
    let (mut server, fake, undisturbed) = start().await;
    fake.script(script());
    undisturbed.turn("calm").await;
    let expected = outcome(&undisturbed).await;

    // In each hop: before the model's first chunk, in mid-stream, before its last, and after the commit.
    for (hop, held_before) in (1..=3).flat_map(|hop| [Some(0), Some(1), Some(4), None].map(|chunk| (hop, chunk))) {
        let (workflow, turn) = (server.workflow().await, format!("{hop} {held_before:?}"));
        workflow.edit(json!([add("idea", "text", json!({"text": "a"}))])).await;
        let same_words = json!({"message": "message calm"});
        for (number, answer) in (1..).zip(script()) {
            if let Some(chunk) = held_before.filter(|_| number == hop) {
                fake.script([answer.clone().held(chunk, &Gate::default())]);
                let (api, body, calls) =
                    (server.api.clone(), workflow.hop_body(&turn, hop, same_words.clone()), fake.count());
                let doomed = tokio::spawn(async move { api.try_post("chat/hop", body).await });
                fake.reached(calls + 1).await;
                server.kill_and_restart();
                assert!(doomed.await.unwrap().is_err());
            }
            fake.script([answer]);
            let reply = workflow.hop_with(&turn, number, same_words.clone()).await;
            if number == hop && held_before.is_none() {
                server.kill_and_restart();
                assert_eq!(workflow.hop_with(&turn, number, same_words.clone()).await, reply);
            }
        }
        assert_eq!(outcome(&workflow).await, expected, "killed at {turn}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_hop_whose_commit_fails_leaves_nothing_half_done() {
    let (server, fake, workflow) = start().await;
    let gate = Gate::default();
    fake.script([script()[0].clone().held(0, &gate), script()[0].clone()]);
    let hop = workflow.spawn_hop("t", 1);
    fake.reached(1).await;
    server.sql("ALTER TABLE batches RENAME TO hidden").await;
    gate.open();
    assert_eq!(hop.await.unwrap().unwrap()["code"], 500);
    server.sql("ALTER TABLE hidden RENAME TO batches").await;
    assert_eq!((workflow.idea().await, &workflow.last_turn().await["turn"]["steps"]), (json!("a"), &json!([])));
    assert_eq!(workflow.hop("t", 1).await["should_continue"], true);
    assert_eq!(workflow.ids().await, ["idea", "list"]);
}
