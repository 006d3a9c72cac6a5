use serde_json::{Value, json};

use crate::support::*;

pub fn red_button(html: &str) -> Value {
    let props =
        json!([{"name": "title", "type": "text", "example": "Buy"}, {"name": "size", "type": "number", "example": 14}]);
    json!({"id": "red_button", "name": "Red button", "props": props, "html": html, "css": "button { color: red; font-size: {{ size }}px }"})
}

const BUTTON: &str = "<button>{{ title }}</button>";

async fn html_of(server: &Server) -> Value {
    server.post("components/get", json!({"id": "red_button"})).await.1["html"].clone()
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn the_red_button_takes_two_hops_and_reverts_like_any_turn() {
    let (mut server, fake, workflow) = start().await;
    let tool = json!({"selected_tool": "component_agent"});
    fake.script([calls("save_component", red_button(BUTTON)), says("Made it.")]);
    assert_eq!(workflow.hop_with("one", 1, tool.clone()).await["should_continue"], true);
    server.kill_and_restart();
    assert_eq!(workflow.hop_with("one", 2, tool.clone()).await["message"], "Made it.");
    assert_eq!(server.ok("components/list", json!({})).await["components"][0]["name"], "Red button");
    assert_eq!(workflow.last_turn().await["turn"]["receipt"]["lines"][0]["subject"], "Component Red button");
    assert_eq!(server.ok("chat/revert", json!({"request_id": "one", "revert_id": "back"})).await["reverted"], 1);
    assert_eq!(html_of(&server).await, Value::Null);
    server.ok("workflows/undo", json!({"id": workflow.id, "request_id": "redo", "step": "edit:back"})).await;
    assert_eq!((html_of(&server).await, workflow.last_turn().await["reverted"].clone()), (json!(BUTTON), Value::Null));

    let elsewhere = server.workflow().await;
    let graph = "b = component_red_button(title: \"Go\", node_title: \"Call to action\")";
    fake.script([calls("create_workflow", json!({"description": "A button", "graph": graph})), says("Placed.")]);
    elsewhere.turn("placing").await;
    assert_eq!(elsewhere.get().await["nodes"][0]["settings"]["title"], "Go");
    let kept = server.ok("chat/revert", json!({"request_id": "one"})).await;
    assert_has(&kept["kept"], "Kept the component Red button, which is used in “Test” (Call to action).");
    let (status, refusal) = server.post("components/delete", json!({"id": "red_button"})).await;
    assert_eq!(status, 409);
    assert_has(&refusal, "used in “Test” (Call to action)");
    elsewhere.edit(json!([{"op": "remove_node", "id": "b"}])).await;
    server.ok("components/save", json!({"component": red_button("<b>{{ title }}</b>")})).await;
    assert_has(&server.ok("chat/revert", json!({"request_id": "one"})).await["kept"], "edited since");
    server.ok("components/delete", json!({"id": "red_button"})).await;
    assert_eq!(server.post("components/delete", json!({"id": "hero"})).await.0, 409);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_template_error_goes_back_to_the_model_and_a_persons_edit_wins() {
    let (server, fake, workflow) = start().await;
    let tool = json!({"selected_tool": "component_agent"});
    fake.script([
        calls("save_component", red_button("<p>\n{{ titel }}")),
        calls("save_component", red_button(BUTTON)),
        calls("save_component", red_button("<i>Over it</i>")),
        edits(json!([set_text("idea", "b")])),
        says("Done."),
    ]);
    for hop in 1..=2 {
        workflow.hop_with("one", hop, tool.clone()).await;
    }
    assert_has(&fake.last_message(), "HTML line 2: There is no prop or slot \"titel\". Did you mean \"title\"?");
    server.ok("components/save", json!({"component": red_button("<b>Mine</b>"), "revision": 1})).await;
    assert_eq!(
        server.post("components/save", json!({"component": red_button("<b>Stale</b>"), "revision": 1})).await.0,
        409
    );
    workflow.turn_with("one", tool).await;
    assert_has(&fake.last().body, "The person changed");
    assert_eq!((html_of(&server).await, workflow.idea().await), (json!("<b>Mine</b>"), json!("a")));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn changing_a_component_outdates_its_uses_and_a_removed_prop_loses_nothing() {
    let server = Server::start(&[]).await;
    server.ok("components/save", json!({"component": red_button(BUTTON)})).await;
    let workflow = server.build("words = list(text: \"A\\nB\")\nb = component_red_button(title: words, size: 1.5)\nout = page(sections: [b])").await;
    let before = workflow.output().await;
    assert_has(&before[0]["html"], "<button>A</button></div>\\n<div data-c");
    assert_has(&before[0]["css"], "font-size: 1.5px");
    assert_eq!(workflow.plan().await["run"], json!([]));

    server.ok("components/save", json!({"component": red_button("<a>{{ title }}</a>")})).await;
    assert_eq!(workflow.plan().await["run"], json!(["b", "out"]));
    let bare = json!({"id": "red_button", "name": "Red button", "html": "<hr>"});
    server.ok("components/save", json!({"component": bare})).await;
    let graph = workflow.get().await;
    for node in ["b", "deleted"] {
        let overtaken = json!({"workflow_id": workflow.id, "node": node, "item": 9, "small": true});
        assert_eq!(server.ok("runs/preview", overtaken).await["html"], Value::Null);
    }
    assert_has(&graph["nodes"][1]["problems"], "no longer has \\\"title\\\"");
    assert_eq!((graph["edges"].as_array().unwrap().len(), &graph["nodes"][1]["settings"]["size"]), (2, &json!("1.5")));
    server.ok("components/save", json!({"component": red_button(BUTTON)})).await;
    assert_eq!(workflow.output().await, before);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn an_endless_or_huge_template_is_refused() {
    let server = Server::start(&[]).await;
    let loops = format!("{}{{{{ title }}}}{}", "{% for x in title %}".repeat(12), "{% endfor %}".repeat(12));
    let mut endless = red_button(&loops);
    endless["props"][0]["example"] = "a\n".repeat(1_000).into();
    for (component, cause) in [
        (endless, "steps"),
        (red_button(&"x".repeat(5 << 20)), "at most"),
        (red_button("{{ title * 999999999 }}"), "no expressions"),
    ] {
        let (status, answer) = server.post("components/save", json!({"component": component})).await;
        assert_eq!(status, 400);
        assert_has(&answer, cause);
    }
    server.ok("components/save", json!({"component": red_button(&loops)})).await;
    let workflow = server.workflow().await;
    workflow.edit(json!([add("b", "component_red_button", json!({"title": "1\n".repeat(6)}))])).await;
    assert_has(&workflow.error().await, "steps");
}
