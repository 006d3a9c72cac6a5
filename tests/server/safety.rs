use serde_json::json;

use crate::support::*;

use std::io::{Read, Write};

/// Raw, so that any header can be sent and no body need be.
fn status_of(server: &Server, request_line: &str, headers: &str) -> String {
    let mut stream = std::net::TcpStream::connect(&server.url("")["http://".len()..]).unwrap();
    write!(stream, "{request_line} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).into_owned()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_foreign_host_or_origin_gets_403_everywhere() {
    let (server, _, workflow) = start().await;
    let upgrade = "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==";
    let socket = format!("GET /live/{}?since=0", workflow.id);
    let foreign = [
        "Host: other.example",
        "Host: localhost.other.example",
        "Host: localhost:1\r\nOrigin: http://other.example",
        "Host: localhost:1\r\nOrigin: http://localhost:2",
        "Host: localhost:1\r\nOrigin: null",
        "Host: localhost:1\r\nX-Forwarded-For: 192.0.2.1",
    ];
    for request in ["GET /", "GET /healthz", "POST /api/workflows/list", "POST /api/media/upload", &socket] {
        for headers in foreign {
            assert_eq!(
                status_of(&server, request, &format!("{headers}\r\n{upgrade}")),
                "403",
                "{request} with {headers}"
            );
        }
    }
    assert_eq!(status_of(&server, &socket, &format!("Host: [::1]:1\r\nOrigin: http://[::1]:1\r\n{upgrade}")), "101");
    assert_eq!(status_of(&server, "GET /api/workflows/create?name=x", "Host: localhost"), "405");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn oversized_bodies_are_refused_unread() {
    let server = Server::start(&[]).await;
    assert_eq!(status_of(&server, "POST /api/workflows/edit", "Host: localhost\r\nContent-Length: 17000000"), "413");
    assert_eq!(status_of(&server, "POST /api/media/upload", "Host: localhost\r\nContent-Length: 900000000"), "413");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn users_and_models_text_stays_text_on_a_page() {
    let (server, fake, workflow) = start().await;
    let hostile = "</script></title><img src=x onerror=alert(1)>";
    server.ok("workflows/rename", json!({"id": workflow.id, "name": hostile})).await;
    fake.script([says(&format!("**Bold** {hostile} ![x](https://other.example/a.png) [y](javascript:alert(1))"))]);
    workflow.turn_with("t", json!({"message": hostile})).await;
    let response = server.fetch(&format!("/w/{}", workflow.id)).await;
    assert_has(
        &response.headers()["content-security-policy"].to_str().unwrap(),
        "default-src 'none'; script-src 'self' 'nonce-",
    );
    let page = response.text().await.unwrap();
    assert!(
        page.contains("<strong>Bold</strong>") && !page.contains("<img") && !page.contains("href=\"javascript"),
        "{page}"
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn only_real_pictures_are_taken_as_images() {
    let server = Server::start(&[]).await;
    let mut cut = red_png(64, 64);
    cut.truncate(60);
    let (status, answer) = server.try_upload(cut).await;
    assert_eq!(status, 400);
    assert_has(&answer["message"], "damaged");
    let asset = server.upload(red_png(8, 8)).await;
    assert_has(
        &server.fetch(&format!("/media/{asset}")).await.headers()["content-security-policy"].to_str().unwrap(),
        "sandbox",
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_server_says_why_it_will_not_start() {
    // On SQLite, which is what a folder's lock guards.
    let server = Server::start_in(new_folder(), Vec::new());
    let refusal = |address: &str| {
        let output = hopwire().args(["--addr", address, "--data-dir"]).arg(server.folder.path()).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_has(&refusal("nowhere"), "is not HOST:PORT");
    assert_has(&refusal("127.0.0.1:0"), "Another Hopwire is using");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_models_result_is_not_handed_to_someone_else_who_asks_the_same() {
    let (_server, fake, admin) = start_team().await;
    fake.script([says("First"), says("Second")]);
    for (person, own) in [(admin.clone(), "First"), (admin.colleague("other").await, "Second")] {
        let id = person.ok("workflows/create", json!({"name": "Same"})).await["id"].as_str().unwrap().to_owned();
        let nodes = [
            add("idea", "text", json!({"text": "a"})),
            add("made", "generate_text", json!({})),
            add("out", "output", json!({})),
        ];
        let workflow = Workflow { api: person.clone(), id };
        workflow.edit(json!(nodes)).await;
        workflow.edit(json!([connect("idea", "made"), connect("made", "out")])).await;
        assert_has(&person.ok("runs/start", json!({"workflow_id": workflow.id, "wait": true})).await["outputs"], own);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_disabled_persons_chatbot_stops_answering() {
    let (server, _fake, admin) = start_team().await;
    let bot = admin.colleague("other").await.ok("chatbots/create", json!({"name": "Theirs"})).await;
    for (disabled, status) in [(true, 404), (false, 200)] {
        admin.ok("people/update", json!({"email": email("other"), "admin": false, "disabled": disabled})).await;
        assert_eq!(server.fetch(&format!("/c/{}", bot["id"].as_str().unwrap())).await.status(), status);
    }
}
