use serde_json::{Value, json};

use crate::support::*;

const ANSWERING: &str = r#"
visitor = chat_input()
answer = generate_text(prompt: visitor.message, context: [visitor.history], images: [visitor.images], system: "Secret recipe", title: "Secret title")
logo = image(asset: "sample:logo.png")
small = resize(image: logo, width: 8)
reply = chat_reply(reply: [answer, small])
unrelated = generate_text()
"#;

fn data(stream: &str) -> Vec<Value> {
    stream.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok()).collect()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_published_workflow_answers_with_text_and_images_whatever_becomes_of_the_draft() {
    let (server, fake, blank) = start().await;
    fake.echo();
    assert_has(
        &server.post("chatbots/create", json!({"name": "x", "workflow_id": blank.id})).await.1,
        "needs a Chat input",
    );
    let workflow = server.build(ANSWERING).await;
    let visitor = server.chatbot(json!({"workflow_id": workflow.id, "memory": {"backend": "persistent"}})).await;
    let (_, first) = visitor.say("one").await;
    assert_eq!(first["text"], "[one]");
    let source = first["files"][0]["src"].as_str().unwrap();
    assert_eq!(
        image::load_from_memory(&CLIENT.get(source).send().await.unwrap().bytes().await.unwrap()).unwrap().width(),
        8
    );
    assert_eq!(
        CLIENT.get(format!("{}{}", &source[..source.len() - 64], "0".repeat(64))).send().await.unwrap().status(),
        404
    );

    workflow.edit(json!([{"op": "update_node", "id": "answer", "settings": {"system": "New recipe"}}])).await;
    let events = data(&visitor.stream("two words").await.text().await.unwrap());
    assert_eq!(events[0], json!({"text": "[two "}), "the generator's text streams");
    assert_eq!(fake.last().body["messages"][0]["content"], "Secret recipe");
    assert_eq!(fake.last_message(), "two words\n\nUser: one\nAssistant: [one]");
    assert_eq!(server.ok("chatbots/get", json!({"id": visitor.bot})).await["draft_differs"], true);
    assert_eq!(server.ok("chatbots/publish", json!({"id": visitor.bot})).await["draft_differs"], false);
    for path in ["workflows/delete", "workflows/purge"] {
        server.ok(path, json!({"id": workflow.id})).await;
    }
    assert_eq!(visitor.say("three").await.0, 200);
    assert_eq!(fake.last().body["messages"][0]["content"], "New recipe");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_visitor_learns_nothing_of_the_graph_or_of_other_visitors() {
    let (server, fake, _) = start().await;
    let workflow = server.build(ANSWERING).await;
    let visitor = server.chatbot(json!({"workflow_id": workflow.id})).await;
    visitor.configure(json!({"look": {"show_tools": true}})).await;
    fake.script([says("Private one"), says("Private two"), status(400, json!({"error": {"message": "Secret cause"}}))]);
    assert_eq!(visitor.say("same").await.1["text"], "Private one");
    let stream = visitor.another().stream("same").await.text().await.unwrap();
    assert!(stream.contains("Generate text") && stream.contains("two") && !stream.contains("Secret"));
    assert!(fake.last().body.get("tools").is_none());
    assert_eq!(
        server
            .count("SELECT (SELECT count(*) FROM runs) + count(*) FROM results WHERE produced LIKE '%Private%'")
            .await,
        0
    );
    let (status, failed) = visitor.say("again").await;
    let page = visitor.page("").await.text().await.unwrap();
    assert_eq!((status, &failed["error"]), (502, &json!("The chatbot could not answer. Please try again.")));
    assert!(!page.contains("Secret") && !page.contains("Be kind") && !page.contains(&workflow.id));
    assert_has(&server.ok("chatbots/get", json!({"id": visitor.bot})).await["last_error"], "Secret cause");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_visitors_image_reaches_the_model_only_where_it_is_accepted() {
    let (server, fake, _) = start().await;
    let visitor = server.chatbot(json!({"workflow_id": server.build(ANSWERING).await.id})).await;
    let send = async |bytes: Vec<u8>| {
        let form = reqwest::multipart::Form::new()
            .text("bot", visitor.bot.clone())
            .text("message1", r#"{"role":"user","text":"look"}"#);
        let form = form.part("files", reqwest::multipart::Part::bytes(bytes).file_name("a.png"));
        CLIENT.post(server.url("/api/deepchat")).multipart(form).send().await.unwrap().status()
    };
    fake.script([says("Red.")]);
    assert_eq!(send(red_png(4, 4)).await, 200);
    assert_has(&fake.last().body, "data:image/");
    assert_eq!(send(b"<svg onload=alert(1)>".to_vec()).await, 400);
    visitor.configure(json!({"look": {"accepts_images": false}})).await;
    assert_eq!(send(red_png(4, 4)).await, 400);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn only_listed_origins_may_call_or_frame_a_chatbot_and_only_the_chatbot() {
    let (server, fake, _) = start().await;
    fake.echo();
    let visitor = server.chatbot(json!({"allowed_origins": ["Shop.example/about"]})).await;
    let closed = server.chatbot(json!({})).await;
    let from = async |who: &Visitor, path: &str, origin: &str| {
        who.send(who.request(path, json!({"messages": [{"role": "user", "text": "hi"}]})).header("origin", origin))
            .await
    };
    let allowed = from(&visitor, "deepchat", "https://shop.example").await;
    assert_eq!(
        (allowed.status().as_u16(), &allowed.headers()["access-control-allow-origin"]),
        (200, &"https://shop.example".parse().unwrap())
    );
    for (who, path, origin) in [
        (&visitor, "deepchat", "https://shop.example.evil.example"),
        (&visitor, "deepchat/reset-thread", "null"),
        (&closed, "ai-sdk/chat", "https://shop.example"),
        (&visitor, "chatbots/list", "https://shop.example"),
        (&visitor, "chat/hop", "https://shop.example"),
    ] {
        let refused = from(who, path, origin).await;
        assert!(
            refused.status() == 403 && !refused.headers().contains_key("access-control-allow-origin"),
            "{path} {origin}"
        );
    }
    let policy =
        async |who: &Visitor| who.page("").await.headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(
        policy(&visitor).await.ends_with("frame-ancestors https://shop.example")
            && policy(&closed).await.ends_with("'none'")
    );
    let (status, _) =
        server.post("chatbots/create", json!({"name": "x", "allowed_origins": ["https://a;script-src"]})).await;
    assert_eq!(status, 400);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn replies_run_no_script_and_their_links_resolve_against_the_site() {
    let (server, fake, _) = start().await;
    let visitor =
        server.chatbot(json!({"allowed_origins": ["https://shop.example"], "memory": {"backend": "persistent"}})).await;
    fake.script([says("[a](prices) [b](javascript:alert(1)) <img src=x onerror=alert(1)> ![c](https://evil.example/p.png) </script><script>alert(1)</script>")]);
    visitor.say("<script>alert(2)</script>").await;
    let page = visitor.page("?site=https://shop.example/en/home").await.text().await.unwrap();
    assert_has(&page, r#"href="https://shop.example/en/prices""#);
    assert!(!page.contains("<script>alert") && !page.contains("<img src=") && !page.contains("href=\"javascript"));
    assert_has(
        &visitor.page("?site=https://evil.example/").await.text().await.unwrap(),
        r#"href="https://shop.example/prices""#,
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn by_default_a_chatbot_limits_size_visitors_and_addresses() {
    let (server, fake, _) = start().await;
    fake.echo();
    let visitor = server.chatbot(json!({})).await;
    assert_eq!(visitor.say(&"x".repeat(4_001)).await.0, 413);
    assert_eq!(visitor.say(" ").await.0, 400);
    visitor.say("first").await;
    let answered = |answers: Vec<(u16, Value)>| answers.iter().filter(|(status, _)| *status == 200).count();
    assert_eq!(answered(futures::future::join_all((0..40).map(|_| visitor.say("hi"))).await), 29);
    assert!(visitor.stream("hi").await.headers().contains_key("retry-after"));
    let other = server.chatbot(json!({})).await;
    assert_eq!(answered(futures::future::join_all((0..130).map(async |_| other.another().say("hi").await)).await), 120);
    assert_eq!(fake.count(), 150);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_chatbot_cannot_pass_its_daily_cap_by_model_or_by_workflow() {
    let (server, fake, workflow) = start().await;
    fake.echo();
    let unpriced = server.chatbot(json!({})).await;
    unpriced.configure(json!({"limits": {"daily_unknown_calls": 1}})).await;
    assert_eq!((unpriced.say("a").await.0, unpriced.say("b").await.0), (200, 429));
    server.price("compatible/test", json!({"call": 1.0})).await;
    for extra in [json!({}), json!({"workflow_id": server.build(ANSWERING).await.id})] {
        let visitor = server.chatbot(extra).await;
        let answers = futures::future::join_all((0..12).map(async |_| visitor.another().say("hi").await)).await;
        assert_eq!(answers.iter().filter(|(status, _)| *status == 200).count(), 5);
        assert!(answers.iter().all(|(status, answer)| *status == 200 || answer["error"].as_str().unwrap().contains("limit for today")));
        assert_eq!(server.ok("chatbots/get", json!({"id": visitor.bot})).await["spent_today"], 5.0);
    }
    assert_eq!(workflow.turn("own").await["status"], true, "the owner's own work goes on");
}
