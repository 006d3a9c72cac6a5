use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_saved_key_is_used_but_never_shown_stored_plain_or_sent_elsewhere() {
    const KEY: &str = "sk-very-secret-key";
    let (mut server, fake, elsewhere) = (Server::start(&[]).await, Fake::start().await, Fake::start().await);
    let provider = |address: &str| json!({"provider": "compatible", "address": address});
    let saved = server.ok("providers/save", merged(provider(&fake.address), json!({"key": format!(" {KEY}\n")}))).await;
    assert_eq!(fake.count(), 0);
    server.kill_and_restart();

    let listing = || status(200, json!({"data": [{"id": "first"}, {"id": "second"}]}));
    fake.script([listing(), listing(), says("Hello.")]);
    assert_eq!(
        server.ok("providers/models", json!({"provider": "compatible"})).await["models"],
        json!(["compatible/first", "compatible/second"])
    );
    assert_eq!(server.workflow().await.turn("t").await["message"], "Hello.");
    assert_eq!(
        (fake.last().headers["authorization"].to_str().unwrap(), &fake.last().body["model"]),
        (format!("Bearer {KEY}").as_str(), &json!("first"))
    );

    server.post("providers/models", provider(&elsewhere.address)).await;
    assert!(!elsewhere.last().headers.contains_key("authorization"));
    let files =
        std::fs::read_dir(server.folder.path()).unwrap().filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    let page = server.fetch("/settings").await.text().await.unwrap();
    assert!(
        !files
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
            .chain([page, saved.to_string()])
            .any(|text| text.contains(KEY))
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_main_agent_and_tools_take_effect_at_once() {
    let (server, fake, workflow) = start().await;
    let (status, refusal) = server.post("settings/agents", json!({"main": "ask", "tools": ["ask"]})).await;
    assert_eq!((status, &refusal["message"]), (400, &json!("The main agent cannot also be offered as a Tool.")));
    server.ok("settings/agents", json!({"main": "ask", "tools": []})).await;
    assert_eq!(
        workflow.hop_with("a", 1, json!({"selected_tool": "workflow_builder"})).await["message"],
        "This tool is not allowed."
    );
    fake.script([says("Hello.")]);
    workflow.turn("b").await;
    assert!(!fake.last().body["tools"].to_string().contains("edit_workflow"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn one_variable_sets_a_provider_up() {
    let fake = Fake::start().await;
    let server = Server::start(&[("OLLAMA_HOST", &fake.address["http://".len()..]), ("OPENAI_API_KEY", " ")]).await;
    fake.script([
        status(200, json!({"models": [{"name": "qwen"}]})),
        raw(200, json!({"message": {"content": "Hi."}, "done": true}).to_string()),
    ]);
    assert_eq!(server.workflow().await.turn("t").await["message"], "Hi.");
    assert_eq!(
        fake.requests().iter().map(|request| request.line.as_str()).collect::<Vec<_>>(),
        ["GET /api/tags", "POST /api/chat"]
    );
}
