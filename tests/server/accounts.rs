use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::*;

const ASKING: &str = r#"idea = text(text: "a") hidden = text(text: "house style") made = generate_text(prompt: idea, context: [hidden]) out = output(value: made)"#;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_first_administrator_inherits_the_work_and_accounts_then_stay_on() {
    let (mut server, fake, workflow) = start().await;
    fake.script([says("Hello.")]);
    workflow.turn("t").await;
    let file = format!("/media/{}", server.upload(red_png(4, 4)).await);
    server.environment.push(("HOPWIRE_PUBLIC_URL".into(), PUBLIC_URL.into()));
    server.kill_and_restart();
    let link = server.next_line();
    assert_has(&link, &format!("{PUBLIC_URL}/join/"));
    assert!(!server.is_signed_in().await);
    let admin = server.join(&link, "admin").await.unwrap();
    assert_eq!(server.join(&link, "second").await.err(), Some(404));
    assert_eq!(workflow.through(&admin).history().await, ["user: message t", "assistant: Hello."]);
    assert_eq!(workflow.through(&admin).ask("history/list", json!({})).await["entries"][0]["author"], "admin");
    let other = admin.colleague("other").await;
    assert_eq!(other.ok("workflows/list", json!({})).await["workflows"], json!([]));
    assert_eq!([admin.fetch(&file).await.status(), other.fetch(&file).await.status()], [200, 404]);

    server.environment.pop();
    server.kill_and_restart();
    assert_eq!((server.is_signed_in().await, admin.is_signed_in().await), (false, true));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_invitation_works_once_and_not_after_it_expires_or_is_replaced() {
    let (server, _, admin) = start_team().await;
    let (replaced, link) = (admin.invite("ada").await, admin.invite("ada").await);
    assert_eq!(server.join(&replaced, "ada").await.err(), Some(404));
    let short = json!({"invitation": link.rsplit('/').next(), "password": "short"});
    assert_eq!(server.session("join", short).await.err(), Some(400));
    let joined: Vec<_> = join_all((0..4).map(|_| server.join(&link, "mallory"))).await.into_iter().flatten().collect();
    assert_eq!((joined.len(), joined[0].post("people/list", json!({})).await.0), (1, 403));
    assert_eq!(
        (server.sign_in("ADA", PASSWORD).await.err(), server.sign_in("mallory", PASSWORD).await.err()),
        (None, Some(401))
    );

    let late = admin.invite("bo").await;
    server.sql("UPDATE invitations SET expires_at = 1").await;
    assert_eq!(server.join(&late, "bo").await.err(), Some(404));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn attempts_to_sign_in_are_throttled_for_a_while() {
    let (mut server, _, admin) = start_team().await;
    admin.colleague("ada").await;
    for _ in 0..10 {
        assert_eq!(server.sign_in("admin", "a wrong one").await.err(), Some(401));
    }
    server.kill_and_restart();
    assert_eq!(
        (server.sign_in("admin", PASSWORD).await.err(), server.sign_in("ada", PASSWORD).await.err()),
        (Some(429), None)
    );
    server.sql("UPDATE flood SET expires_at = expires_at - 900000").await;
    assert!(server.sign_in("admin", PASSWORD).await.is_ok());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn sessions_end_one_by_one_everywhere_with_the_password_or_with_the_account() {
    let (server, _, admin) = start_team().await;
    let (laptop, sign_in) = (admin.colleague("ada").await, async || server.sign_in("ada", PASSWORD).await.unwrap());
    let (phone, tablet, token) = (sign_in().await, sign_in().await, laptop.token(json!({})).await);
    let mut tab = laptop.workflow().await.listen(0);
    tablet.ok("session/end", json!({})).await;
    assert_eq!(join_all([&laptop, &phone, &tablet].map(Api::is_signed_in)).await, [true, true, false]);
    phone.ok("session/end", json!({"everywhere": true})).await;
    assert_eq!(join_all([&laptop, &phone, &token, &admin].map(Api::is_signed_in)).await, [false, false, true, true]);
    tab.rest();

    let (old, other) = (sign_in().await, sign_in().await);
    let new = old.session("password", json!({"old": PASSWORD, "new": "battery staple"})).await.unwrap();
    assert_eq!(join_all([&old, &other, &new].map(Api::is_signed_in)).await, [false, false, true]);
    assert_eq!(server.sign_in("ada", PASSWORD).await.err(), Some(401));
    admin.ok("people/update", json!({"email": email("ada"), "admin": false, "disabled": true})).await;
    assert_eq!(join_all([&new, &token].map(Api::is_signed_in)).await, [false, false]);
    assert_eq!(server.sign_in("ada", "battery staple").await.err(), Some(401));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_session_serves_only_pages_of_the_public_origin() {
    let (server, _, admin) = start_team().await;
    for (origin, expected) in [(PUBLIC_URL, 200), (&server.url(""), 200), ("https://other.test", 403), ("null", 403)] {
        let request = admin
            .request(Method::POST, "/api/workflows/list")
            .header("origin", origin)
            .header("x-forwarded-for", "192.0.2.1");
        assert_eq!(request.json(&json!({})).send().await.unwrap().status(), expected, "{origin}");
    }
    let sign_in = server
        .request(Method::POST, "/api/session/begin")
        .json(&json!({"email": email("admin"), "password": PASSWORD}));
    assert_has(
        &sign_in.send().await.unwrap().headers()["set-cookie"].to_str().unwrap(),
        "HttpOnly; SameSite=Lax; Secure",
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_token_keeps_to_its_scopes_until_it_is_revoked() {
    let (_server, fake, admin) = start_team().await;
    let ada = admin.colleague("ada").await;
    for (extra, expected) in
        [(json!({"scopes": ["admin"]}), 403), (json!({"daily_usd": 6}), 403), (json!({"scopes": ["session"]}), 400)]
    {
        assert_eq!(ada.post("tokens/create", merged(json!({"name": "Script"}), extra)).await.0, expected);
    }
    let (reader, writer) = (ada.token(json!({"name": "Reader", "scopes": ["read"]})).await, ada.token(json!({})).await);
    let workflow = writer.build(ASKING).await;
    assert_eq!(workflow.through(&reader).get().await, workflow.through(&ada).get().await);
    assert_eq!(reader.post("workflows/delete", json!({"id": workflow.id})).await.0, 403);
    assert_eq!(reader.try_upload(red_png(4, 4)).await.0, 403);
    let editing = workflow.through(&ada.token(json!({"scopes": ["read", "edit"]})).await);
    fake.script([calls("run_workflow", "{}"), says("I may not.")]);
    editing.turn("t").await;
    assert_has(&fake.last_message(), "lacks the scope");

    let listed = ada.ok("tokens/list", json!({})).await;
    assert!(listed["tokens"][0]["name"] == "Reader" && !listed.to_string().contains("hw_"), "{listed}");
    ada.ok("tokens/revoke", json!({"id": listed["tokens"][0]["id"]})).await;
    assert_eq!((reader.is_signed_in().await, writer.is_signed_in().await), (false, true));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_token_cannot_pass_its_cap_by_run_turn_or_endpoint() {
    let (_server, fake, admin) = start_team().await;
    fake.echo();
    admin.price("compatible/test", json!({"call": 0.3})).await;
    let token = admin.token(json!({"daily_usd": 1})).await;
    let workflow = token
        .build(r#"items = list(text: "a\nb\nc\nd\ne") made = generate_text(prompt: items) out = output(value: made)"#)
        .await;
    let run = workflow.run_with(json!({"approved_usd": 100})).await;
    assert_eq!((&run["status"], fake.count()), (&json!("failed"), 3), "{run}");
    workflow.turn("t").await;
    let form = admin.ok("workflows/publish", json!({"id": workflow.id, "inputs": ["items"]})).await;
    token.post("published/run", json!({"id": form["id"], "inputs": {"items": "z"}})).await;
    token.post("quickstart", json!({"description": "A poem"})).await;
    assert_eq!(fake.count(), 3);
    assert_eq!((workflow.through(&admin).output().await[4].clone(), fake.count()), (json!("[e]"), 5));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_published_workflow_takes_only_its_declared_inputs_and_hides_the_rest() {
    let (_server, fake, admin) = start_team().await;
    fake.respond(|_| says("A slogan"));
    let (workflow, colleague) = (admin.build(ASKING).await, admin.colleague("ada").await);
    assert_eq!(admin.post("workflows/publish", json!({"id": workflow.id, "inputs": ["made"]})).await.0, 400);
    let id = admin.ok("workflows/publish", json!({"id": workflow.id, "inputs": ["idea"]})).await["id"].clone();
    workflow.edit(json!([set_text("hidden", "a draft")])).await;
    let call = async |inputs| colleague.post("published/run", json!({"id": id, "inputs": inputs})).await;
    for inputs in [json!({}), json!({"idea": " "}), json!({"idea": 1}), json!({"idea": "jam", "hidden": "mine"})] {
        assert_eq!(call(inputs).await.0, 400);
    }
    let (form, (_, answer)) =
        (colleague.ok("published/get", json!({"id": id})).await, call(json!({"idea": "jam"})).await);
    assert_eq!((&answer["outputs"], fake.count()), (&json!({"out": ["A slogan"]}), 1));
    ["jam", "house style"].iter().for_each(|text| assert_has(&fake.last().body, text));
    assert!(["house style", "hidden", &workflow.id].iter().all(|text| !format!("{form}{answer}").contains(text)));
    assert_eq!(workflow.idea().await, "a");
    admin.ok("workflows/unpublish", json!({"id": workflow.id})).await;
    assert_eq!(call(json!({"idea": "jam"})).await.0, 404);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn metrics_count_requests_and_calls_and_name_no_one() {
    let (_server, fake, admin) = start_team().await;
    fake.echo();
    let workflow = admin.build(ASKING).await;
    workflow.run().await;
    admin.fetch(&format!("/w/{}/export.json", workflow.id)).await;
    let metrics = admin.token(json!({"scopes": ["admin"]})).await.fetch("/metrics").await.text().await.unwrap();
    assert_has(&metrics, r#"hopwire_request_seconds_count{route="/w/{id}/export.json",status="200"} 1"#);
    assert_has(&metrics, "hopwire_model_calls_today 1");
    assert!(!metrics.contains(&workflow.id) && !metrics.contains("example.com"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_members_chatbot_may_spend_up_to_the_default() {
    let (_server, _, admin) = start_team().await;
    for (person, above_the_default) in [(admin.colleague("ada").await, 403), (admin, 200)] {
        let id = person.ok("chatbots/create", json!({"name": "Helper"})).await["id"].clone();
        for (usd, expected) in [(1, 200), (5, 200), (6, above_the_default)] {
            let update = json!({"id": id, "settings": {"limits": {"daily_usd": usd}}});
            assert_eq!(person.post("chatbots/update", update).await.0, expected);
        }
    }
}
