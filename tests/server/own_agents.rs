use serde_json::{Value, json};

use crate::support::*;

fn tool_names(fake: &Fake) -> Vec<Value> {
    fake.last().body["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].clone()).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_own_agent_has_its_instructions_its_model_and_only_its_tools() {
    let (server, fake, workflow) = start().await;
    let agent = json!({"name": "Reader", "instructions": "Speak like a pirate.", "model": "compatible/other", "tools": ["read_workflow"]});
    assert_has(&server.post("agents/save", merged(agent.clone(), json!({"tools": ["delete_all"]}))).await.1, "no tool");
    assert_eq!(server.post("agents/save", merged(agent.clone(), json!({"id": "ask"}))).await.0, 404);
    let id = server.ok("agents/save", agent).await["own_agents"][0]["id"].clone();
    fake.script([edits(json!([set_text("idea", "b")])), says("Arr.")]);
    workflow.turn_with("one", json!({"selected_tool": id})).await;
    assert_eq!((tool_names(&fake), &fake.last().body["model"]), (vec![json!("read_workflow")], &json!("other")));
    assert_has(&fake.last().body["messages"][0], "Speak like a pirate.");
    assert_has(&fake.last_message(), "Reader has no tool \"edit_workflow\"");
    assert_eq!(workflow.idea().await, "a");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn changing_or_deleting_an_agent_leaves_its_turn_as_it_began() {
    let (mut server, fake, workflow) = start().await;
    let agent = json!({"name": "Editor", "instructions": "First.", "tools": ["edit_workflow"]});
    let id = server.ok("agents/save", agent).await["own_agents"][0]["id"].clone();
    server.ok("settings/agents", json!({"main": id, "tools": ["assistant"]})).await;
    fake.script([
        edits(json!([set_text("idea", "b")])),
        edits(json!([set_text("idea", "c")])),
        says("Done."),
        says("Hello."),
    ]);
    workflow.hop("one", 1).await;
    server.ok("agents/save", json!({"id": id, "name": "Editor", "instructions": "Second.", "tools": []})).await;
    workflow.hop("one", 2).await;
    let roster = server.ok("agents/delete", json!({"id": id})).await["setup"]["roster"].clone();
    server.kill_and_restart();
    assert_eq!((workflow.hop("one", 3).await["message"].clone(), workflow.idea().await), (json!("Done."), json!("c")));
    assert!(fake.requests().iter().all(|request| request.body["messages"][0].to_string().contains("First.")));
    assert_eq!(workflow.hop("one", 3).await["message"], "Done.");
    assert_eq!(roster, json!({"main": "assistant", "tools": []}));
    assert_eq!(workflow.hop_with("two", 1, json!({"selected_tool": id})).await["message"], "This tool is not allowed.");
    workflow.turn("three").await;
    assert!(tool_names(&fake).len() > 5);
}
