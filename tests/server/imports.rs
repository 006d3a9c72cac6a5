use std::io::{Cursor, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::*;

async fn import(server: &Server, bytes: impl Into<Vec<u8>>) -> (u16, Value) {
    let response = CLIENT.post(server.url("/api/workflows/import")).body(bytes.into()).send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

async fn imported(server: &Server, bytes: impl Into<Vec<u8>>) -> (Workflow, Value) {
    let (status, report) = import(server, bytes).await;
    assert_eq!(status, 200, "{report}");
    (Workflow { api: server.api.clone(), id: report["id"].as_str().unwrap().to_owned() }, report["problems"].clone())
}

async fn export(workflow: &Workflow, extension: &str) -> Vec<u8> {
    workflow.api.fetch(&format!("/w/{}/export.{extension}", workflow.id)).await.bytes().await.unwrap().into()
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A photo and a prompt into a writer, into a generator that has run.
fn project(photo: Value, result: Value) -> String {
    let node =
        |id: &str, kind: &str, data: Value| json!({"id": id, "type": kind, "position": {"x": 0, "y": 0}, "data": data});
    let nodes = [
        node("photo", "imageInput", photo),
        node("idea", "prompt", json!({"prompt": "data:text/plain;base64,QQ== stays text"})),
        node(
            "writer",
            "llmGenerate",
            json!({"provider": "google", "model": "gemini-x", "outputText": "Written", "inputPrompt": "old"}),
        ),
        node(
            "shot",
            "nanoBanana",
            merged(json!({"model": "nano-banana", "inputImages": ["data:image/png;base64,AAAA"]}), result),
        ),
        node("out", "output", json!({})),
    ];
    let edges = [("photo", "shot"), ("idea", "writer"), ("writer", "shot"), ("shot", "out")]
        .map(|(from, to)| json!({"source": from, "target": to}));
    json!({"version": 1, "name": "Old", "directoryPath": "/home/someone", "nodes": nodes, "edges": edges}).to_string()
}

fn inline(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn past_results_are_not_paid_for_again_from_json_a_zip_or_a_folder() {
    let (photo, result) = (red_png(3, 3), red_png(5, 5));
    let by_name = project(json!({"image": null, "imageRef": "in"}), json!({"outputImageRef": "made"}));
    let files: [(&str, &[u8]); 5] = [
        ("Old/Old.JSON", by_name.as_bytes()),
        ("Old/inputs/in.png", &photo),
        ("Old/inputs/in.old.png", b"other"),
        ("Old/generations/made.png", &result),
        ("__MACOSX/._Old.json", b"junk"),
    ];
    let with_mark =
        format!("\u{feff}{}", project(json!({"image": inline(&photo)}), json!({"outputImage": inline(&result)})));
    let utf16: Vec<u8> = with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [Some(with_mark.into_bytes()), Some(utf16), Some(zipped(&files)), None] {
        let (server, fake) = (Server::start(&[]).await, Fake::start().await);
        let (workflow, problems) = match bytes {
            Some(bytes) => imported(&server, bytes).await,
            None => {
                let folder = tempfile::tempdir().unwrap();
                for (name, bytes) in files {
                    std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
                    std::fs::write(folder.path().join(name), bytes).unwrap();
                }
                let mut command = hopwire();
                command
                    .args(["import", "--json", "--data-dir"])
                    .arg(server.folder.path())
                    .arg(folder.path().join("Old/Old.JSON"));
                let report: Value =
                    serde_json::from_slice(&command.envs(server.environment.clone()).output().unwrap().stdout).unwrap();
                assert_eq!((&report["nodes"], &report["edges"]), (&json!(5), &json!(4)));
                (
                    Workflow { api: server.api.clone(), id: report["id"].as_str().unwrap().to_owned() },
                    report["problems"].clone(),
                )
            }
        };
        assert_eq!((problems, workflow.node("shot").await["total"].clone()), (json!([]), json!(1)));
        server.ok("providers/save", json!({"provider": "gemini", "address": fake.address, "key": "k"})).await;
        assert_eq!(server.bytes(&workflow.output().await[0]).await, result);
        assert_eq!(fake.count(), 0);
        let graph = workflow.get().await.to_string();
        assert!(graph.contains("QQ== stays text") && !graph.contains("someone") && graph.len() < 2_500);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_export_imports_again_exactly_on_another_server_with_its_takes_and_components() {
    let (server, fake, _) = start_as("compatible/test", &[("OPENAI_API_KEY", "sk-secret")]).await;
    let badge = |html: &str| json!({"component": {"id": "badge", "name": "Badge", "props": [{"name": "label", "type": "text"}], "html": html}});
    server.ok("components/save", badge("<b>{{ label }}</b>")).await;
    let asset = server.upload(red_png(4, 4)).await;
    let workflow = server.build(&format!("i = image(asset: \"{asset}\")\nt = text(text: \"é\\n\")\ng = generate_text(prompt: t, images: [i])\nb = component_badge(label: g)\nout = output(value: g)")).await;
    workflow.edit(json!([
        {"op": "group", "id": "all", "title": "All", "nodes": ["i", "t"]}, {"op": "update_node", "id": "all", "locked": true},
        {"op": "resize_node", "id": "t", "size": {"x": 400.5, "y": 300}}, {"op": "comment_node", "id": "g", "comment": "Why"}, {"op": "bypass_node", "id": "b", "bypassed": true},
    ])).await;
    fake.script([says("One"), says("Two")]);
    workflow.run().await;
    workflow.run_with(json!({"again": ["g"]})).await;
    let (json, zip) = (export(&workflow, "json").await, export(&workflow, "zip").await);
    let text = String::from_utf8(json.clone()).unwrap();
    assert!(
        text.starts_with("{\n  \"format\": \"hopwire\",\n  \"version\": 1,")
            && !text.contains("sk-secret")
            && !text.contains(&fake.address)
    );

    let (other, unused, _) = start().await;
    assert_has(&imported(&other, json.clone()).await.1, "The file of Image is not on this server");
    let (copy, problems) = imported(&other, zip.clone()).await;
    assert_eq!((problems, export(&copy, "json").await), (json!([]), json));
    assert_eq!(
        (copy.output().await, copy.node("g").await["takes"].clone(), unused.count()),
        (json!(["Two"]), json!({"chosen": 1, "count": 2}), 0)
    );
    other.ok("components/save", badge("<i>{{ label }}</i>")).await;
    assert_eq!(imported(&other, zip).await.0.get().await["nodes"][3]["kind"], "component_badge_2");
    assert_has(&other.ok("components/get", json!({"id": "badge"})).await["html"], "<i>");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_failed_import_names_the_place_and_the_cause_and_leaves_nothing() {
    let server = Server::start(&[]).await;
    let plain = project(json!({}), json!({}));
    let bomb = format!("{{\"nodes\": [{}0]}}", "0,".repeat(4 << 20));
    for (bytes, cause) in [
        (
            b"{\n  \"nodes\": [\"a\tb\"]}".to_vec(),
            "control character (\\\\u0000-\\\\u001F) found while parsing a string at line 2 column 15",
        ),
        (plain.as_bytes()[..99].to_vec(), "line 1 column 99"),
        (br#"{"last_node_id": 1}"#.to_vec(), "ComfyUI, which is not supported"),
        (red_png(1, 1), "This is a PNG file"),
        (zipped(&[("a.json", b"{}"), ("b.json", b"{}")]), "several JSON files: a.json, b.json"),
        (zipped(&[("a.txt", b"")]), "no JSON file"),
        (zipped(&[("a.json", bomb.as_bytes())]), "besides its files"),
        ("[".repeat(9_999).into_bytes(), "recursion limit"),
    ] {
        let (status, answer) = import(&server, bytes).await;
        assert_eq!(status, 400);
        assert_has(&answer, cause);
    }
    assert_eq!(server.count("SELECT count(*) FROM workflows").await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_file_cannot_reach_outside_its_place() {
    let server = Server::start(&[]).await;
    let outside = tempfile::tempdir().unwrap();
    let (target, secret) = (outside.path().join("written.png"), outside.path().join("secret.png"));
    std::fs::write(&secret, red_png(2, 2)).unwrap();
    let json = project(json!({"imageRef": "../../secret"}), json!({"outputImageRef": secret.with_extension("")}));
    let (_, problems) = imported(
        &server,
        zipped(&[("a.json", json.as_bytes()), (target.to_str().unwrap(), b"x"), ("../../up.png", b"x")]),
    )
    .await;
    assert_has(&problems, "The image of photo did not carry over");
    assert!(!target.exists() && !server.folder.path().join("../up.png").exists());
    assert_eq!(server.count("SELECT count(*) FROM media").await, 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_result_behind_a_pause_is_not_paid_for_again_once_it_is_approved() {
    let (server, fake, _) = start().await;
    let nodes = json!([
        {"id": "idea", "type": "prompt", "data": {"prompt": "Hello"}},
        {"id": "writer", "type": "llmGenerate", "data": {"outputText": "Written"}},
        {"id": "out", "type": "output", "data": {}},
    ]);
    let edges = json!([
        {"source": "idea", "target": "writer", "data": {"hasPause": true}},
        {"source": "writer", "target": "out"},
    ]);
    let (workflow, problems) = imported(&server, json!({"nodes": nodes, "edges": edges}).to_string()).await;
    assert_eq!(problems, json!([]));
    let paused = server.ok("runs/start", json!({"workflow_id": workflow.id, "wait": true})).await;
    let review = &paused["reviews"][0];
    let approval =
        json!({"id": paused["id"], "node": review["node"], "approved": [review["items"][0]["key"]], "wait": true});
    assert_has(&server.ok("runs/review", approval).await["outputs"]["out"], "Written");
    assert_eq!(fake.count(), 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_unfit_setting_or_an_unknown_type_loses_no_node_and_no_picture_and_keeps_no_secret() {
    let server = Server::start(&[]).await;
    let odd = json!({"outputImage": inline(&red_png(4, 4)), "token": "hush", "directory": "/home/hush"});
    let nodes = json!([
        {"id": "odd", "type": "generate3d", "position": {"x": "40", "y": "50"}, "data": odd},
        {"id": "small", "type": "imageResize", "data": {"width": 99_999, "height": 10}},
    ]);
    let edges = json!([{"source": "odd", "target": "small", "sourceHandle": "image"}]);
    let (workflow, problems) = imported(&server, json!({"nodes": nodes, "edges": edges}).to_string()).await;
    assert_has(&problems, "The setting width of small did not carry over");
    assert_eq!(workflow.ids().await, ["odd", "odd-file", "small"]);
    let stored = workflow.get().await;
    assert_eq!(stored["edges"].as_array().unwrap().len(), 1);
    assert_eq!(stored["nodes"][0]["position"]["x"], 40.0);
    assert_eq!(stored["nodes"][1]["settings"]["asset"], server.upload(red_png(4, 4)).await);
    assert!(!stored.to_string().contains("hush"));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_result_is_not_paid_for_again_behind_a_free_node_a_gate_or_a_placeholder_that_is_replaced() {
    let (photo, frame, result) = (inline(&red_png(8, 8)), inline(&red_png(6, 6)), red_png(5, 5));
    let between = [
        ("imageResize", json!({"mode": "scale", "scalePct": 50}), json!([])),
        ("annotation", json!({}), json!([])),
        ("switch", json!({}), json!([{"op": "bypass_node", "id": "between", "bypassed": true}])),
        (
            "comfyApp",
            json!({"outputImage": frame}),
            json!([{"op": "remove_node", "id": "between"}, connect("between-file", "shot.images")]),
        ),
    ];
    for (kind, data, mend) in between {
        let (server, fake) = (Server::start(&[]).await, Fake::start().await);
        let nodes = json!([
            {"id": "photo", "type": "imageInput", "data": {"image": photo}},
            {"id": "between", "type": kind, "data": data},
            {"id": "shot", "type": "nanoBanana", "data": {"model": "nano-banana", "inputPrompt": "A", "outputImage": inline(&result)}},
            {"id": "out", "type": "output", "data": {}},
        ]);
        let edges = [("photo", "between"), ("between", "shot"), ("shot", "out")]
            .map(|(from, to)| json!({"source": from, "target": to, "sourceHandle": "image", "targetHandle": "image"}));
        let (workflow, problems) = imported(&server, json!({"nodes": nodes, "edges": edges}).to_string()).await;
        assert!(!problems.to_string().contains("run again"), "{problems}");
        server.ok("providers/save", json!({"provider": "gemini", "address": fake.address, "key": "k"})).await;
        workflow.edit(mend).await;
        assert_eq!((server.bytes(&workflow.output().await[0]).await, fake.count()), (result.clone(), 0), "{kind}");
        if kind == "imageResize" {
            workflow.edit(json!([connect("between", "out")])).await;
            assert_eq!(server.pixels(&workflow.output().await[0]).await.dimensions(), (4, 4));
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn half_an_emoji_costs_only_itself_wherever_a_read_ends() {
    let server = Server::start(&[]).await;
    let (written, read) = (r"\ud83d\ude00 \ud83d \ude00 \\ud83d\n\ud83d", "😀 \u{fffd} \u{fffd} \\ud83d\n\u{fffd}");
    let node =
        |id| format!(r#"{{"id": "n{id}", "type": "prompt", "data": {{"prompt": "{}"}}}}"#, written.repeat(1_000));
    let nodes: Vec<String> = (0..60).map(node).collect();
    let (workflow, _) = imported(&server, format!(r#"{{"nodes": [{}], "edges": []}}"#, nodes.join(","))).await;
    for node in workflow.get().await["nodes"].as_array().unwrap() {
        assert!(node["settings"]["text"] == read.repeat(1_000).as_str());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn components_that_must_be_renamed_keep_their_own_nodes_and_the_server_knows_them_at_once() {
    let server = Server::start(&[]).await;
    let component = |id: &str, html: &str| json!({"id": id, "name": id, "html": html});
    server.ok("components/save", json!({"component": component("tag", "<b>mine</b>")})).await;
    let nodes = [("a", "component_tag"), ("b", "component_tag_2"), ("site", "page")]
        .map(|(id, kind)| json!({"id": id, "kind": kind}));
    let file = json!({
        "format": "hopwire", "version": 1, "nodes": nodes, "components": [component("tag", "<b>one</b>"), component("tag_2", "<b>two</b>")],
        "edges": [{"from": "a", "to": "site.sections"}, {"from": "b", "to": "site.sections"}],
    });
    let (path, out) = (server.folder.path().join("site.json"), server.folder.path().join("out"));
    std::fs::write(&path, file.to_string()).unwrap();
    let report: Value =
        serde_json::from_str(&server.command(&["import", "--json", path.to_str().unwrap()]).await.unwrap()).unwrap();
    let editor = server.fetch(&format!("/w/{}", report["id"].as_str().unwrap())).await.text().await.unwrap();
    assert!(editor.contains("component_tag_2_2") && !editor.contains("There is no component"));

    let written = server
        .command(&["run", path.to_str().unwrap(), "--set", "site.heading=A", "--out", out.to_str().unwrap()])
        .await
        .unwrap();
    let page = std::fs::read_to_string(written.lines().find(|line| line.ends_with(".html")).unwrap()).unwrap();
    assert!(page.find("<b>one</b>").unwrap() < page.find("<b>two</b>").unwrap() && !page.contains("mine"));
}
