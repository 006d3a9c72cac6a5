use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::domain::catalog::Medium;
use crate::domain::graph::text;
use crate::domain::protocol::Uploaded;
use crate::domain::testing::{any_graph, assert_valid, edit, graph, seeded};

fn node(id: &str, kind: &str, data: Value) -> Value {
    json!({"id": id, "type": kind, "position": {"x": 10, "y": 20}, "data": data})
}

fn edge(from: &str, to: &str, handle: &str) -> Value {
    json!({"source": from, "target": to, "sourceHandle": handle, "targetHandle": handle})
}

fn media(named: &str) -> Result<Uploaded, String> {
    let found = Uploaded {
        asset: format!("sample:{named}.png"),
        width: 200,
        height: 100,
        medium: Medium::Image,
        columns: Vec::new(),
    };
    if named == "lost" { Err("It is not there.".to_owned()) } else { Ok(found) }
}

fn imported(json: &Value) -> (Graph, WorkflowFile, String) {
    let ((file, mut problems), mut graph) = (node_banana::convert(json, &media), Graph::default());
    problems.extend(apply_what_fits(&mut graph, file.operations(), &Rules::importer()).1);
    (graph, file, problems.join("\n"))
}

#[track_caller]
fn check(nodes: &[Value], edges: &[Value], lines: &[&str], problem: &str) {
    let json = json!({"nodes": nodes, "edges": edges});
    assert_eq!(recognise(&json), Ok(Format::NodeBanana));
    let (graph, _, problems) = imported(&json);
    let printed = text::print(&graph);
    lines.iter().for_each(|line| assert!(printed.contains(line), "{line} is not in\n{printed}"));
    assert!(problems.contains(problem) && problems.is_empty() == problem.is_empty(), "{problems}");
    assert_valid(&graph);
}

fn prompt(id: &str, text: &str) -> Value {
    node(id, "prompt", json!({"prompt": text, "variableName": id}))
}

#[test]
fn several_texts_into_one_input_are_joined() {
    let nodes = [
        prompt("a", "A"),
        prompt("b", "B"),
        node("g", "nanoBanana", json!({})),
        node("l", "llmGenerate", json!({"inputPrompt": "Be brief."})),
    ];
    let edges =
        [edge("a", "g", "text"), edge("b", "g", "text-0"), edge("b", "l", "prompt"), edge("a", "l", "text_input_2")];
    let lines = [
        "g-join = join(texts: [a, b], separator: \"\\\\n\\\\n\")",
        "generate_image(prompt: g-join)",
        "generate_text(prompt: b, context: [a], system: \"Be brief.\")",
    ];
    check(&nodes, &edges, &lines, "is now the instructions, in: l.");
}

#[test]
fn wires_go_straight_through_routers_that_bundle_them_and_a_ring_of_routers_ends() {
    let image = |id| node(id, "imageInput", json!({"image": id}));
    let router = |id| node(id, "router", json!({}));
    let nodes =
        [prompt("p", "P"), image("a"), image("b"), router("r"), router("s"), node("g", "nanoBanana", json!({}))];
    let mut edges = vec![
        edge("a", "r", "image"),
        edge("b", "r", "image"),
        edge("r", "s", "image"),
        edge("p", "s", "text"),
        edge("s", "g", "image"),
        edge("s", "g", "text"),
    ];
    check(&nodes, &edges, &["g = generate_image(prompt: p, images: [a, b])"], "The router r is gone");
    edges.push(edge("s", "r", "image"));
    check(&nodes, &edges, &["g = generate_image(prompt: p, images: [a, b])"], "was left out");
}

#[test]
fn the_oldest_shape_keeps_its_model_and_its_own_prompt_but_not_its_error() {
    let data = json!({"model": "nano-banana-pro", "inputPrompt": "A cat", "aspectRatio": "16:9", "status": "error", "error": "Oops", "resolution": "4K"});
    let lines = ["(prompt: g-text, aspect: \"16:9\", model: \"gemini/gemini-3-pro-image\")", "text: \"A cat\""];
    check(&[node("g", "nanoBanana", data)], &[], &lines, "resolution did not carry over");
}

#[test]
fn an_array_gives_one_item_to_each_edge_or_all_in_a_batch() {
    let item = |to: &str, index: u8| json!({"source": "r", "target": to, "data": {"arrayItemIndex": index}});
    let nodes = |batch| {
        [
            prompt("a", "x;y"),
            node("r", "array", json!({"delimiter": ";", "batchMode": batch})),
            prompt("p", "y"),
            node("g", "nanoBanana", json!({})),
        ]
    };
    let edges = [edge("a", "r", "text"), item("p", 1), item("g", 0)];
    check(
        &nodes(false),
        &edges,
        &["split(text: a, separator: \";\")", "p = pick(items: r, position: 2", "g-pick = pick(items: r, position: 1"],
        "",
    );
    check(&nodes(true), &edges, &["generate_image(prompt: r)"], "");
}

#[test]
fn a_constructor_fills_named_and_tagged_variables_and_leaves_the_rest() {
    let nodes = [
        prompt("who", "Ann"),
        prompt("t", "<var=\"mood\">calm</var>"),
        node("c", "promptConstructor", json!({"template": "@who is @mood, see @shop"})),
    ];
    let lines = ["template(who: who, mood: c-extract, text: \"@who is @mood, see @@shop\")"];
    check(&nodes, &[edge("who", "c", "text"), edge("t", "c", "text")], &lines, "");
}

#[test]
fn an_unknown_type_stays_as_a_placeholder_with_its_data_and_wires() {
    let nodes = [
        prompt("a", "A"),
        node("x", "mixer", json!({"glue": "+", "apiKey": "k", "savePath": "/home/me"})),
        node("l", "llmGenerate", json!({})),
    ];
    let lines =
        ["placeholder(text_input_1: [a], data: \"{\\n  \\\"glue\\\": \\\"+\\\"\\n}\"", "generate_text(prompt: x.text)"];
    check(&nodes, &[edge("a", "x", "text_input_1"), edge("x", "l", "text")], &lines, "x is a mixer node");
}

#[test]
fn a_reference_handle_is_an_image_where_one_fits_and_reported_where_none_does() {
    let nodes = [
        node("i", "imageInput", json!({"isOptional": true})),
        node("g", "nanoBanana", json!({})),
        node("n", "annotation", json!({})),
    ];
    let lines = ["generate_image(images: [i])", "image(optional: \"true\")"];
    check(
        &nodes,
        &[edge("i", "g", "reference"), edge("n", "i", "reference")],
        &lines,
        "The reference wire from n to i was left out",
    );
}

#[test]
fn loops_cycles_lost_files_and_foreign_providers_are_reported_and_a_pause_is_a_review() {
    let two = [node("a.1", "llmGenerate", json!({})), node("b", "llmGenerate", json!({}))];
    let back = |data| json!({"source": "b", "target": "a.1", "data": data});
    check(
        &two,
        &[edge("a.1", "b", "text"), back(json!({"isLoop": true}))],
        &["b = generate_text(prompt: a_1)"],
        "The loop from b",
    );
    check(&two, &[edge("a.1", "b", "text"), back(json!({}))], &[], "cycle");
    check(&two, &[back(json!({"hasPause": true}))], &["review(items: b)"], "");
    check(&two, &[edge("gone", "b", "text")], &[], "not in the file");
    check(&[node("i", "imageInput", json!({"imageRef": "lost"}))], &[], &["i = image()"], "It is not there");
    check(
        &[node("v", "generateVideo", json!({"selectedModel": {"provider": "kie", "modelId": "sora-2"}}))],
        &[],
        &[],
        "sora-2 on kie",
    );
}

#[test]
fn groups_places_comments_marks_and_results_are_kept() {
    let mut drawn = node(
        "n",
        "annotation",
        json!({
            "customTitle": "Marked", "comment": "Why", "sourceImage": "in", "outputImageRef": "out",
            "annotations": [{"type": "rectangle", "x": 20, "y": 10, "width": 80, "height": 40, "stroke": "#0f0", "strokeWidth": 2}],
        }),
    );
    (drawn["groupId"], drawn["style"]) = (json!("g"), json!({"width": 300, "height": 280}));
    let group =
        json!({"name": "Mine", "color": "green", "position": {"x": 1, "y": 2}, "size": {"width": 500, "height": 400}});
    let (graph, file, problems) =
        imported(&json!({"nodes": [drawn], "edges": [], "groups": {"g": group}, "directoryPath": "/home/me"}));
    let node = graph.find("n").unwrap();
    assert_eq!(
        (&*node.title, &*node.comment, node.position, node.size, &*problems),
        ("Marked", "Why", Point::new(10.0, 20.0), Some(Point::new(300.0, 280.0)), "")
    );
    assert_eq!(graph.group_of(node).map(|group| (&*group.title, group.text("colour"))), Some(("Mine", "green")));
    assert_eq!(crate::domain::annotation::read(node.text("marks")).unwrap()[0].points, [[0.1, 0.1], [0.5, 0.5]]);
    assert_eq!(json!(file.results["n"][0].takes)[0][0][0]["asset"], "sample:out.png");
    assert!(!json!(file).to_string().contains("/home"));
}

#[test]
fn a_grids_cells_are_picked_from_it() {
    let grid =
        node("s", "splitGrid", json!({"gridRows": 1, "gridCols": 2, "childNodeIds": [{"imageInput": "c"}, "d"]}));
    let image = |id: &str| node(id, "imageInput", json!({"image": id}));
    check(
        &[image("i"), grid, image("c"), image("d")],
        &[edge("i", "s", "image"), edge("s", "c", "reference")],
        &["d = pick(items: s, position: 2)"],
        "",
    );
}

#[test]
fn another_tools_file_is_named() {
    for (json, name) in [
        (json!({"last_node_id": 3, "nodes": []}), "ComfyUI"),
        (json!({"3": {"class_type": "KSampler"}}), "ComfyUI"),
        (json!({"nodes": [], "connections": {}}), "n8n"),
        (json!({"data": {"nodes": []}}), "Langflow"),
        (json!([1]), "not a workflow"),
        (json!({"format": "hopwire", "version": 2}), "newer Hopwire"),
    ] {
        assert!(recognise(&json).unwrap_err().contains(name), "{name}");
    }
}

#[test]
fn a_duplicate_keeps_its_inputs_and_a_copy_only_the_wires_inside_it() {
    let mut graph = graph("a = text()\nb = generate_text(prompt: a)\nc = output(value: b)");
    let selection = ["b", "c"].map(str::to_owned).into();
    for (suffix, with_inputs, line) in
        [("x", true, "generate_text_x0 = generate_text(prompt: a)"), ("y", false, "generate_text_y0 = generate_text()")]
    {
        let (operations, problems) = pasted(&graph, copied(&graph, &selection, with_inputs), suffix, |corner| corner);
        edit(&mut graph, &operations);
        let printed = text::print(&graph);
        assert!(
            problems.is_empty()
                && printed.contains(line)
                && printed.contains(&format!("output(value: generate_text_{suffix}0")),
            "{printed}"
        );
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let word = || {
        prop::sample::select(Vec::from_iter("a b text image prompt array nanoBanana annotation splitGrid promptConstructor output imageCompare rectangle regex @a é.".split(' ')))
    };
    let field = prop::sample::select(Vec::from_iter("prompt template childNodeIds annotations type points x width mode maxEdge arrayItemIndex hasPause outputImage sourceImage gridRows imageHistory aspectRatio".split(' ')));
    let leaf = prop_oneof![
        word().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from)
    ];
    let data = leaf.prop_recursive(3, 20, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((field.clone(), inner), 0..5).prop_map(Value::from_iter)
        ]
    });
    let nodes =
        prop::collection::vec((word(), word(), data.clone()).prop_map(|(id, kind, data)| node(id, kind, data)), 0..12);
    let edges = prop::collection::vec(
        (word(), word(), data).prop_map(|(from, to, data)| json!({"source": from, "target": to, "data": data})),
        0..40,
    );
    (nodes, edges).prop_map(|(nodes, edges)| json!({"nodes": nodes, "edges": edges}))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_export_imports_again_exactly(graph in any_graph()) {
        let (written, mut again) = (serde_json::to_string(&WorkflowFile::of("A", &graph)).unwrap(), Graph::default());
        let (_, problems) = apply_what_fits(&mut again, serde_json::from_str::<WorkflowFile>(&written).unwrap().operations(), &Rules::importer());
        prop_assert_eq!((serde_json::to_string(&WorkflowFile::of("A", &again)).unwrap(), problems), (written, Vec::<String>::new()));
    }

    #[test]
    fn any_node_banana_file_gives_a_valid_graph(json in any_json()) {
        assert_valid(&imported(&json).0);
    }
}
