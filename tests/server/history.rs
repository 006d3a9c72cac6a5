use serde_json::{Value, json};

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn every_change_has_its_author_and_a_restore_is_a_change_that_can_be_undone() {
    let (server, fake, workflow) = start().await;
    workflow.edit(json!([add("out", "output", json!({})), connect("idea", "out")])).await;
    workflow.ask("history/name", json!({"name": "Good"})).await;
    let state = async || merged(workflow.get().await, json!({"revision": 0}));
    let good = state().await;
    fake.script([
        edits(json!([{"op": "remove_node", "id": "idea"}, add("idea", "list", json!({})), connect("idea", "out")])),
        says("Done."),
    ]);
    workflow.turn("one").await;
    let later = state().await;

    let timeline = workflow.ask("history/list", json!({})).await;
    let authors: Vec<&Value> = timeline["entries"].as_array().unwrap().iter().map(|entry| &entry["author"]).collect();
    assert_eq!(
        (authors, &timeline["versions"][0]["name"]),
        (vec![&json!("Assistant"), &json!("You"), &json!("You")], &json!("Good"))
    );
    assert_eq!(timeline["entries"][1]["lines"][1]["subject"], "Text → Output");
    let restore = json!({"request_id": "back", "revision": timeline["versions"][0]["revision"]});
    assert_eq!(workflow.ask("history/restore", restore.clone()).await["revision"], 4);
    assert_eq!(state().await, good);
    server.ok("workflows/undo", json!({"id": workflow.id, "request_id": "undo", "step": "edit:back"})).await;
    workflow.ask("history/restore", restore).await;
    assert_eq!(state().await, later);
    assert_eq!(
        server.post("history/restore", json!({"workflow_id": workflow.id, "request_id": "x", "revision": 99})).await.0,
        404
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_assistant_groups_and_tidies_but_leaves_a_locked_group_alone() {
    let (_server, fake, workflow) = start().await;
    let at = |id: &str, kind: &str, x: i32| json!({"op": "add_node", "id": id, "kind": kind, "position": {"x": x, "y": 900}});
    workflow.edit(json!([at("a", "text", 900), at("b", "output", -900), connect("a", "b")])).await;
    let before = workflow.get().await["nodes"].clone();
    fake.script([
        edits(json!([{"op": "group", "id": "pair", "title": "Pair", "nodes": ["a", "b"]}, {"op": "tidy"}])),
        says("Done."),
    ]);
    workflow.turn("one").await;
    let nodes = workflow.get().await["nodes"].clone();
    assert!(nodes[1]["group"] == "pair" && nodes[1]["position"]["x"].as_f64() < nodes[2]["position"]["x"].as_f64());
    workflow.api.ok("chat/revert", json!({"request_id": "one"})).await;
    assert_eq!(workflow.get().await["nodes"], before);

    workflow
        .edit(
            json!([{"op": "group", "id": "mine", "nodes": ["a"]}, {"op": "update_node", "id": "mine", "locked": true}]),
        )
        .await;
    fake.script([edits(json!([set_text("a", "x")])), edits(json!([{"op": "tidy"}])), says("Done.")]);
    workflow.turn("two").await;
    assert_eq!(workflow.get().await["nodes"][1], merged(before[1].clone(), json!({"group": "mine"})));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_bypassed_node_passes_its_input_on_and_costs_nothing() {
    let (server, fake, _) = start().await;
    fake.echo();
    let workflow = server.build("t = text(text: \"a\")\ni = image()\ng = generate_text(prompt: t)\nh = generate_text(prompt: g, images: [i])\nout = output(value: h)").await;
    workflow.edit(json!(["g", "i"].map(|id| json!({"op": "bypass_node", "id": id, "bypassed": true})))).await;
    assert_eq!(workflow.plan().await["estimate"]["calls"], 1);
    assert_eq!((workflow.output().await, fake.count()), (json!(["[a]"]), 1));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn marks_are_drawn_again_on_a_new_input() {
    let server = Server::start(&[]).await;
    let workflow =
        server.build("i = image()\nn = annotate(image: i)\nout = output(value: n)\nmask = output(value: n.mask)").await;
    let mark = |tool: &str, points: Value, size: u8| json!({"tool": tool, "points": points, "colour": "#0000ff", "size": size, "text": "II"});
    let marks = json!([
        mark("box", json!([[0.25, 0.25], [0.75, 0.75]]), 4),
        mark("mask", json!([[0.5, 0.5]]), 20),
        mark("text", json!([[0, 0.8]]), 15)
    ]);
    workflow.edit(json!([{"op": "update_node", "id": "n", "settings": {"marks": marks.to_string()}}])).await;
    for side in [100, 400] {
        workflow.edit(json!([{"op": "update_node", "id": "i", "settings": {"asset": server.upload(red_png(side, side)).await}}])).await;
        let run = workflow.run().await;
        let (picture, mask) =
            (server.pixels(&run["outputs"]["out"][0]).await, server.pixels(&run["outputs"]["mask"][0]).await);
        assert_eq!(
            (picture[(side / 4, side / 2)].0, picture[(side / 2, side / 2)].0),
            ([0, 0, 255, 255], [255, 0, 0, 255])
        );
        assert_eq!((mask[(side / 2, side / 2)][0], mask[(side / 4, side / 2)][0]), (255, 0));
        assert!((0..side / 5).any(|x| picture[(x, side * 9 / 10)][2] > 200));
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn any_revision_of_a_long_history_can_be_restored() {
    let (server, _, workflow) = start().await;
    let text = |revision: u64| format!("{revision:>9000}");
    for revision in 2..40 {
        workflow.edit(json!([set_text("idea", &text(revision))])).await;
    }
    assert!(server.count("SELECT count(*) FROM checkpoints").await > 3);
    for revision in 2..40 {
        workflow.ask("history/restore", json!({"request_id": format!("r{revision}"), "revision": revision})).await;
        assert_eq!(workflow.idea().await, text(revision));
    }
}
