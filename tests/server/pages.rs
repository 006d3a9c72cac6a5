use std::io::Read;

use serde_json::json;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_page_builder_places_fills_reorders_and_removes_through_the_same_operations() {
    let (server, fake, workflow) = start().await;
    let graph = "a = component_hero(heading: idea)\nb = component_quote(quote: \"B\")\nc = component_footer(brand: \"C\")\nd = component_text()\n\
                 out = page(sections: [c, d, b, a], heading: \"Shop\", description: \"All of it\")";
    let order = async || {
        workflow.get().await["edges"]
            .as_array()
            .unwrap()
            .iter()
            .skip(1)
            .map(|edge| &edge["from"].as_str().unwrap()[..1])
            .collect::<String>()
    };
    fake.script([calls("create_workflow", json!({"description": "A page", "graph": graph})), says("Built.")]);
    workflow.turn_with("one", json!({"selected_tool": "page_builder"})).await;
    assert_has(&fake.last().body["messages"][0], "component_hero(heading: text, text?: text, image?: image");
    fake.script([
        edits(json!([{"op": "remove_node", "id": "d"}, {"op": "reorder", "to": "out", "order": ["a", "b"]}])),
        says("Sorted."),
    ]);
    workflow.turn_with("two", json!({"selected_tool": "page_builder"})).await;
    assert_eq!(order().await, "abc");
    assert_eq!(workflow.output().await[0]["page"], json!(["Shop", "All of it"]));
    server.ok("chat/revert", json!({"request_id": "two"})).await;
    assert_eq!(order().await, "cdba");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_page_exports_as_one_file_or_a_folder() {
    let server = Server::start(&[]).await;
    for template in ["landing-page", "product-catalogue-page"] {
        let id = server.ok("workflows/create", json!({"name": "Site", "template": template})).await["id"]
            .as_str()
            .unwrap()
            .to_owned();
        assert_eq!(server.ok("runs/start", json!({"workflow_id": id, "wait": true})).await["status"], "succeeded");
        let file = server.fetch(&format!("/w/{id}/page.html?node=site")).await;
        assert_has(&file.headers()["content-disposition"].to_str().unwrap(), "attachment");
        let html = file.text().await.unwrap();
        assert!(html.contains("src=\"data:image/jpeg;base64,") && !html.contains('\u{1}') && !html.contains("/media/"));

        let zip = server.fetch(&format!("/w/{id}/page.zip?node=site")).await.bytes().await.unwrap();
        let (mut folder, mut index) = (zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap(), String::new());
        folder.by_name("index.html").unwrap().read_to_string(&mut index).unwrap();
        let sources: Vec<&str> = index.split("src=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
        assert!(!sources.is_empty() && sources.iter().all(|source| folder.by_name(source).is_ok()), "{sources:?}");
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn hostile_values_stay_text_in_a_page() {
    let server = Server::start(&[]).await;
    let workflow = server
        .build(
            r#"bad = text(text: "</title><script>alert(1)</script>\"><img src=x onerror=alert(1)> [x](javascript:alert(1))")
            b = component_button(label: bad, link: "javascript:alert(1)")
            t = component_text(body: bad)
            out = page(sections: [b, t], heading: bad, description: bad)"#,
        )
        .await;
    let html = server.fetch(&format!("/w/{}/page.html?node=out", workflow.id)).await.text().await.unwrap();
    assert_has(&html, "href=\"#\">&#60;/title&#62;");
    assert!(["<script", "<img", "=\"javascript"].iter().all(|markup| !html.contains(markup)), "{html}");
    workflow.edit(json!([connect("bad", "b.look")])).await;
    assert_has(&workflow.error().await, "\"look\" must be one of solid, outline, plain");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn offline_commands_place_the_shipped_components() {
    let server = Server::start(&[]).await;
    let workflow = server.workflow().await;
    let message = "add a page\nadd a hero before Page\nadd a text component before Page\nset heading of Hero to Hello";
    assert_eq!(workflow.turn_with("one", json!({"message": message})).await["message"], "Done.");
    assert_has(&workflow.run().await["outputs"]["page"][0]["html"], "<h1>Hello</h1>");
}
