//! Small inputs that would take vast time or memory, sent to a server whose memory is capped.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::*;

fn capped(megabytes: u64) -> Server {
    let cap = ["prlimit", &format!("--data={}", megabytes << 20)];
    Server::start_under(if cfg!(target_os = "linux") { &cap } else { &[] }, Vec::new())
}

async fn send(server: &Server, path: &str, body: impl Into<reqwest::Body>) -> Value {
    let request = server.request(Method::POST, &format!("/api/{path}")).header("content-type", "application/json");
    request.body(body).send().await.unwrap().json().await.unwrap()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_body_past_a_limit_is_refused_in_the_apis_own_words() {
    let server = capped(512);
    // One byte over, since a client that is still writing may see a reset in place of the answer.
    let in_pieces = futures::stream::iter([16 << 20, 1].map(|bytes| std::io::Result::Ok(vec![b' '; bytes])));
    assert_has(&send(&server, "workflows/list", reqwest::Body::wrap_stream(in_pieces)).await, "The limit is 16 MB");
    for path in ["workflows/edit", "deepchat"] {
        assert_has(
            &send(&server, path, format!("{{\"a\": [{}0]}}", "0,".repeat(7_000_000))).await,
            "at most 2000000 values",
        );
        assert_has(
            &send(&server, path, format!("{{\"a\": [{}0]}}", "{\"a\":0},".repeat(1_000_000))).await,
            "450000 objects",
        );
    }
    assert_has(&send(&server, "workflows/create", r#"["x", null]"#).await, "must be a JSON object");
    assert_eq!(send(&server, "media/upload?medium=x", "").await["code"], 400);
    assert_eq!(server.fetch("/api/workflows/list").await.json::<Value>().await.unwrap()["code"], 405);
    assert_has(
        &send(&server, "workflows/import", format!("[{}0]", "{\"a\":0},".repeat(900_000))).await,
        "more than 256 MB besides its files",
    );
    assert_has(&send(&server, "workflows/import", "[".repeat(100_000)).await, "recursion limit");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_short_batch_cannot_make_a_vast_change() {
    let server = capped(512);
    let workflow = server.build(&format!("idea = text(text: \"A{}\")", " ".repeat(199_000))).await;
    let refusal = async |operations: Vec<Value>| {
        let reply =
            server.ok("workflows/edit", json!({"id": workflow.id, "request_id": "r", "operations": operations})).await;
        assert_eq!(reply["refused"], true);
        reply["skipped"].clone()
    };
    let swap =
        |[old, new]: [&str; 2]| json!({"op": "replace_text", "id": "idea", "setting": "text", "old": old, "new": new});
    assert_has(
        &refusal([["A", "B"], ["B", "A"]].repeat(1_000).into_iter().map(swap).collect()).await,
        "at most 100 MB",
    );
    assert_has(&refusal(vec![swap(["A", "A"]); 2_000]).await, "at most 100 MB");
    assert_eq!(refusal(vec![add("a", "nothing", json!({})); 50_000]).await.as_array().unwrap().len(), 1_000);

    let vast = |number| {
        let id = format!("n{number}");
        [
            json!({"op": "add_node", "id": id, "kind": "note", "position": {"x": number * 60_000, "y": 0}}),
            json!({"op": "resize_node", "id": id, "size": {"x": 50_000, "y": 50_000}}),
        ]
    };
    workflow.edit((0..1_000).flat_map(vast).collect()).await;
    workflow.edit(json!([add("placed", "note", json!({}))])).await;
    assert_has(&refusal(vec![json!({"op": "tidy"}); 1_000]).await, "at most 100 MB");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_node_cannot_make_vast_work_of_a_short_setting() {
    // The 64 MB of text that the run may make is stored and answered with, in several copies.
    let server = capped(1_024);
    let paths = [
        format!("$[?{}@{}]", "(".repeat(400), ")".repeat(400)),
        format!("${}{}", "[?@".repeat(30), "]".repeat(30)),
        "[0,0,0,0,0,0,0,0,0,0]".repeat(9),
        "$..*..*..*".into(),
    ];
    for path in paths {
        let graph =
            format!(r#"idea = text(text: "[1]") found = extract(text: idea, by: "json path", pattern: "{path}")"#);
        assert_has(&server.build(&graph).await.error().await, "A JSON path has at most");
    }
    let long = format!("idea = text(text: \"{}\")\n", "a".repeat(199_000));
    let templates = (0..100).map(|number| format!("t{number} = template(a: idea, text: \"{}\")\n", " @a".repeat(40)));
    assert_has(
        &server.build(&(long + &String::from_iter(templates))).await.error().await,
        "The run makes more than 64 MB of text.",
    );
    let names = Vec::from_iter((0..201).map(|number| format!("v{number}")));
    let many = format!(
        "idea = text(text: \"a\") t = template({}: idea, text: \"@{}\")",
        names[..200].join(": idea, "),
        names.join(" @")
    );
    assert_has(&server.build(&many).await.error().await, "at most 200 different variables");
    let deep = server
        .build(&format!(
            "quoted = component_text(body: \"{} deep\") site = page(sections: [quoted], heading: \"A\")",
            ">".repeat(199_000)
        ))
        .await;
    assert_eq!(deep.run().await["status"], "succeeded");
    assert_eq!(
        server
            .fetch(&format!("/w/{}/page.html?node=site", deep.id))
            .await
            .text()
            .await
            .unwrap()
            .matches("<blockquote>")
            .count(),
        32
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_small_file_cannot_unpack_without_bound() {
    let server = capped(512);
    let gif = |side: u16| {
        [
            &b"GIF89a"[..],
            &side.to_le_bytes(),
            &side.to_le_bytes(),
            b"\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;",
        ]
        .concat()
    };
    assert_has(&server.try_upload(gif(20_000)).await.1, "The limit is 120 megapixels");
    let visitor = server.chatbot(json!({})).await;
    visitor.configure(json!({"look": {"accepts_images": true}})).await;
    let url =
        format!("data:image/gif;base64,{}", base64::Engine::encode(&base64::prelude::BASE64_STANDARD, gif(10_000)));
    let message = json!({"messages": [{"role": "user", "parts": [{"type": "file", "url": url}]}]});
    assert_has(&visitor.post("ai-sdk/chat", message).await.1, "at most 25 megapixels");

    assert_has(&server.try_upload(vec![b','; 30 << 20]).await.1, "A table has at most");
    let (name, cells) = ("É".repeat(1_000), ["1"; 200].join(","));
    let (_, table) = server.try_upload(format!("{}\n{cells}", [&*name; 200].join(",")).into()).await;
    assert_eq!(table["columns"][199], format!("{name} 200"));
}
