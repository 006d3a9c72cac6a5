use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_batch_is_applied_once_refused_whole_or_partly_skipped() {
    let (mut server, _, workflow) = start().await;
    let body = |request_id, operations| json!({"id": workflow.id, "request_id": request_id, "operations": operations});
    let once = body("once", json!([add("out", "output", json!({})), set_text("ghost", "x"), connect("idea", "out")]));
    let reply = server.ok("workflows/edit", once.clone()).await;
    assert_eq!(
        (&reply["revision"], &reply["applied"], &reply["skipped"][0]["index"]),
        (&json!(2), &json!(2), &json!(1))
    );
    server.kill_and_restart();
    assert_eq!(server.ok("workflows/edit", once).await, reply);

    let refused = server
        .ok("workflows/edit", body("bad", json!([{"op": "remove_node", "id": "idea"}, add("x", "nope", json!({}))])))
        .await;
    assert_eq!((&refused["revision"], &refused["applied"]), (&json!(2), &json!(0)));
    assert_eq!(workflow.get().await["edges"], json!([{"from": "idea.text", "to": "out.value"}]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn edits_from_many_tabs_all_stay_and_reach_every_listener_in_order() {
    let (_server, _, workflow) = start().await;
    let mut early = workflow.listen(1);
    let edits = (0..20).map(|index| workflow.edit(json!([add(&format!("n{index}"), "text", json!({}))])));
    futures::future::join_all(edits).await;
    assert_eq!(workflow.ids().await.len(), 21);
    let mut late = workflow.listen(11);
    assert!((2..=21).all(|revision| early.next("batch")["revision"] == revision));
    assert!((12..=21).all(|revision| late.next("batch")["revision"] == revision));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn workflows_are_renamed_duplicated_deleted_and_restored() {
    let (server, _, workflow) = start().await;
    let id = json!({"id": workflow.id});
    let names = async |query| {
        let list = server.ok("workflows/list", query).await;
        list["workflows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|workflow| workflow["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    server.ok("workflows/rename", json!({"id": workflow.id, "name": " 100% '; -- "})).await;
    let copy = server.ok("workflows/duplicate", id.clone()).await;
    assert_eq!(server.ok("workflows/get", copy).await["nodes"], workflow.get().await["nodes"]);
    assert_eq!((names(json!({"search": "0% '"})).await.len(), names(json!({"search": "1%"})).await.len()), (2, 0));
    assert_eq!(server.post("workflows/purge", id.clone()).await.0, 409);

    server.ok("workflows/delete", id.clone()).await;
    assert_eq!(
        (names(json!({})).await, names(json!({"deleted": true})).await),
        (vec!["100% '; -- copy".into()], vec!["100% '; --".into()])
    );
    assert_eq!(server.post("workflows/get", id.clone()).await.0, 410);
    server.ok("workflows/restore", id.clone()).await;
    assert_eq!(workflow.idea().await, "a");
    server.ok("workflows/delete", id.clone()).await;
    server.ok("workflows/purge", id.clone()).await;
    assert_eq!(server.post("workflows/get", id).await.0, 404);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_bad_request_gets_a_4xx_that_names_the_cause() {
    let (server, fake, workflow) = start().await;
    let edit =
        |request_id: &str, operation| json!({"id": workflow.id, "request_id": request_id, "operations": [operation]});
    let hop = |hop, extra| workflow.hop_body("t", hop, extra);
    let cases = [
        ("workflows/create", json!({}), 400, "name"),
        ("workflows/create", json!({"name": "x".repeat(201)}), 400, "200 characters"),
        ("workflows/get", json!({"id": "nope\0"}), 404, "no such workflow"),
        ("workflows/edit", edit("r", json!({"op": "explode"})), 400, "explode"),
        ("workflows/edit", edit("r", json!({"op": "update_node", "id": "idea", "setings": {}})), 400, "setings"),
        ("workflows/edit", edit(&"r".repeat(129), set_text("idea", "x")), 400, "128"),
        ("chat/hop", hop(0, json!({})), 400, "counts from 1"),
        ("chat/hop", hop(1, json!({"message": " "})), 400, "empty"),
        ("chat/hop", hop(1, json!({"message": "x".repeat(100_001)})), 400, "100000"),
        ("chat/hop", hop(1, json!({"images": ["../secret.key"]})), 404, "upload"),
        ("quickstart", json!({"description": ""}), 400, "empty"),
        ("nothing", json!({}), 404, "endpoint"),
    ];
    for (path, body, status, cause) in cases {
        let (got, answer) = server.post(path, body).await;
        assert_eq!(got, status, "{path}: {answer}");
        assert_has(&answer["message"], cause);
    }
    assert_eq!(
        (fake.count(), workflow.history().await.len(), server.count("SELECT count(*) FROM workflows").await),
        (0, 0, 1)
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_edit_that_changed_nothing_changes_nothing_when_it_is_repeated() {
    let (server, _, workflow) = start().await;
    let idle = json!({"id": workflow.id, "request_id": "idle", "operations": [set_text("idea", "a")]});
    let reply = server.ok("workflows/edit", idle.clone()).await;
    workflow.edit(json!([set_text("idea", "b")])).await;
    assert_eq!((server.ok("workflows/edit", idle).await, workflow.idea().await), (reply, json!("b")));
}
