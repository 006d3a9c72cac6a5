//! Feeds each parser that the project wrote with sound input that has been cut, spliced and garbled.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::Deserialize;
use serde_json::{Value, json};

use super::assistant::{Agent, Parked, Request, Turn, offline};
use super::catalog::{Medium, variables};
use super::components::{Compiled, Component};
use super::files::{WorkflowFile, apply_what_fits, node_banana, pasted, recognise};
use super::graph::{Graph, Rules, apply, text};
use super::protocol::Uploaded;
use super::run::Order;
use super::templates::TEMPLATES;
use super::testing::{graph, seeded};

const SIGNS: &[&str] = &[
    "\"",
    "`",
    "“",
    "”",
    "'",
    "\\",
    "(",
    ")",
    "[",
    "]",
    "{{",
    "}}",
    "{%",
    "%}",
    "<",
    ">",
    "=",
    ":",
    ",",
    ".",
    ";",
    "@",
    "@@",
    "#",
    "?",
    "\n",
    "\r\n",
    " ",
    "\t",
    "\0",
    "\u{a0}",
    "\u{feff}",
    "é",
    "İ",
    "ß",
    "😀",
    "-",
    "1e999",
    "99999999999999999999",
    " and ",
    " to ",
    " then ",
];

fn garbled(samples: Vec<&'static str>) -> impl Strategy<Value = String> {
    let piece = prop_oneof![4 => select(SIGNS).prop_map(str::to_owned), 1 => "\\PC{0,3}", 1 => select(samples.clone()).prop_map(str::to_owned)];
    (select(samples), prop::collection::vec((any::<Index>(), 0..6_usize, piece), 0..5)).prop_map(|(sample, splices)| {
        let mut text = sample.to_owned();
        for (at, cut, piece) in splices {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.ceil_char_boundary(start + cut), &piece);
        }
        text
    })
}

fn places(value: &Value, path: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(name, value)| places(value, format!("{path}/{name}"), found)),
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(value, index)| places(value, format!("{path}/{index}"), found))
        }
        _ => {}
    }
    found.push(path);
}

/// With some of its parts replaced by others of them, or by odd values.
fn mangled(sample: Value) -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        "",
        " ",
        "a.b",
        "é\n\0",
        -1,
        0,
        0.5,
        1e300,
        -1e300,
        u64::MAX,
        "1e999",
        [],
        {},
        [[]],
        [null]
    ]);
    let mut paths = Vec::new();
    places(&sample, String::new(), &mut paths);
    let part = sample.clone();
    let other = prop_oneof![
        select(odd.as_array().unwrap().clone()),
        select(paths.clone()).prop_map(move |path| part.pointer(&path).unwrap().clone())
    ];
    prop::collection::vec((select(paths), other), 1..8).prop_map(move |swaps| {
        let mut json = sample.clone();
        swaps.into_iter().for_each(|(path, other)| _ = json.pointer_mut(&path).map(|place| *place = other));
        json
    })
}

fn node_banana_project() -> Value {
    let marks = json!([
        {"type": "rectangle", "x": 1, "y": 2, "width": 30, "height": 40, "stroke": "#f00", "strokeWidth": 2},
        {"type": "freehand", "x": 0, "y": 0, "points": [1, 2, 3, 4]}, {"type": "circle", "x": 5, "y": 5, "radiusX": 2, "radiusY": 3},
        {"type": "text", "x": 1, "y": 1, "text": "Hi", "fontSize": 12},
    ]);
    let nodes = [
        ("imageInput", json!({"image": "a", "isOptional": true, "customTitle": "Photo"})),
        ("prompt", json!({"prompt": "<var=\"b\">x</var>", "variableName": "a", "comment": "Why"})),
        ("promptConstructor", json!({"template": "@a @b @c"})),
        ("array", json!({"splitMode": "delimiter", "delimiter": "*", "outputItems": ["a"]})),
        ("llmGenerate", json!({"provider": "openai", "model": "m", "inputPrompt": "p", "outputText": "t"})),
        ("nanoBanana", json!({"aspectRatio": "1:1", "outputImage": "b", "imageHistory": [{"id": "c"}]})),
        ("annotation", json!({"sourceImage": "a", "annotations": marks})),
        ("splitGrid", json!({"gridRows": 1, "gridCols": 1, "childNodeIds": [{"imageInput": "n0"}]})),
        ("router", json!({})),
        ("imageResize", json!({"mode": "scale", "scalePct": 50})),
        ("switch", json!({"outputImage": "d"})),
        ("imageCompare", json!({})),
    ];
    let node = |((kind, data), index): (_, usize)| json!({"id": format!("n{index}"), "type": kind, "data": data, "groupId": "g", "position": {"x": index, "y": 0}, "style": {"width": 300, "height": 200}});
    let edge = |(from, to, handle)| json!({"source": format!("n{from}"), "target": format!("n{to}"), "sourceHandle": handle, "targetHandle": handle, "data": {"hasPause": from == 4, "arrayItemIndex": 1}});
    let edges = [
        (1, 2, "text"),
        (2, 3, "text"),
        (3, 4, "text"),
        (4, 5, "text"),
        (1, 5, "text"),
        (5, 6, "image"),
        (6, 7, "image"),
        (0, 8, "image"),
        (6, 8, "image"),
        (8, 9, "image"),
        (9, 10, "image"),
        (10, 11, "image-1"),
    ];
    let group = json!({"name": "All", "color": "red", "locked": true, "position": {"x": 0, "y": 0}, "size": {"width": 900, "height": 900}});
    json!({"version": 1, "name": "All", "nodes": Vec::from_iter(nodes.into_iter().zip(0..).map(node)), "edges": edges.map(edge), "groups": {"g": group}})
}

/// It can be stored and read back, and a run reaches every node that it covers.
fn assert_usable(graph: &Graph) {
    assert_eq!(&serde_json::from_str::<Graph>(&serde_json::to_string(graph).unwrap()).unwrap(), graph);
    let (mut order, mut reached) = (Order::new(graph, None), 0);
    while let ready @ [_, ..] = &order.take_ready()[..] {
        ready.iter().for_each(|node| order.finished(node.key));
        reached += ready.len();
    }
    assert_eq!(reached, order.covered().len());
}

fn import(mut file: WorkflowFile) -> Graph {
    let mut graph = Graph::default();
    file.drop_unfit_settings();
    apply_what_fits(&mut graph, file.operations(), &Rules::importer());
    assert_usable(&graph);
    graph
}

fn templates() -> Vec<&'static str> {
    TEMPLATES.iter().map(|template| template.graph).collect()
}

const COMMANDS: &[&str] = &[
    "add a resize called \"Small\" between shot and out with width 512px and height 256",
    "add a text node saying tea with milk, then connect it to shot.prompt",
    "add a blur before out; remove idea\nrename shot to “Hero”",
    "set the text of idea to 'one' and disconnect shot from out",
    "run the workflow and then what will it cost?",
];

const MARKUP: &[&str] = &[
    "<a href=\"/s?q={{ a }}\" title='{{ a }}'>{% if a %}{{ a | upper }}{% else %}-{% endif %}</a><!-- c -->",
    "<ul>{% for line in a %}<li style=\"top: {{ line }}\">{{ line }}</li>{% endfor %}</ul>{{ inner }}",
];

fn rendered(html: &str) -> Option<String> {
    let props = json!([{"name": "a", "type": "text", "example": "\"'><evil>"}]);
    let component =
        Component::deserialize(json!({"id": "x", "name": "X", "props": props, "slots": ["inner"], "html": html}));
    Some(Compiled::new(component.unwrap()).ok()?.example(str::to_owned).ok()?.html.to_string())
}

fn media(named: &str) -> Result<Uploaded, String> {
    let asset = blake3::hash(named.as_bytes()).to_string();
    Ok(Uploaded { asset, width: 200, height: 100, medium: Medium::Image, columns: Vec::new() })
}

#[test]
fn the_samples_are_sound_before_they_are_garbled() {
    MARKUP.iter().for_each(|html| assert!(rendered(html).is_some_and(|html| html.contains("evil")), "{html}"));
    assert!(import(node_banana::convert(&node_banana_project(), &media).0).edges().count() >= 10);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn graph_text_is_refused_or_prints_back_the_same(source in garbled(templates())) {
        let mut first = Graph::default();
        if text::parse(&source).is_ok_and(|script| apply(&mut first, &script.operations(), &Rules::person()).is_ok()) {
            assert_usable(&first);
            prop_assert_eq!(text::print(&graph(&text::print(&first))), text::print(&first));
        }
    }

    #[test]
    fn any_offline_command_ends_in_an_answer(message in garbled(COMMANDS.to_vec())) {
        let mut graph = graph("idea = text(text: \"A\") shot = generate_image(prompt: idea) out = output(value: shot)");
        let (agent, mut turn) = (Agent::built_in("assistant").unwrap(), Turn { request: Request { text: message, ..Request::default() }, ..Turn::default() });
        let mut parked = Parked::seed(agent, &[], &turn, &graph, 0);
        while turn.ending.is_none() {
            let reply = offline::reply(agent, &turn.request, &parked.messages, &graph);
            parked.advance(agent, &mut turn, reply, &mut graph, &mut Default::default(), &[]);
        }
        prop_assert!(turn.steps.len() <= 4 && turn.ending == Some(super::assistant::Ending::Answered), "{turn:?}");
        assert_usable(&graph);
    }

    #[test]
    fn a_text_whose_variables_are_escaped_has_none(text in garbled(vec!["A @product on @place_2, by a@b.example @@ @"])) {
        let names = |text: &str| Vec::from_iter(variables::ports(text, Medium::Text).into_iter().map(|port| port.name));
        prop_assert_eq!(names(&variables::keeping_only(&text, |_| false)).len(), 0);
        prop_assert!(names(&text).iter().all(|name| text.contains(&["@", name].concat())));
    }

    #[test]
    fn any_node_banana_file_gives_a_usable_workflow(json in mangled(node_banana_project())) {
        let _ = recognise(&json);
        import(node_banana::convert(&json, &media).0);
    }

    #[test]
    fn any_export_that_imports_does_so_again_exactly(json in select(templates()).prop_flat_map(|source| mangled(json!(WorkflowFile::of("", &graph(source)))))) {
        if let Ok(file) = WorkflowFile::deserialize(&json) {
            let mut pasted_into = Graph::default();
            let operations = pasted(&pasted_into, file.clone(), "x", |corner| corner).0;
            prop_assert!(apply(&mut pasted_into, &operations, &Rules::person()).is_ok());
            let export = WorkflowFile::of("", &import(file));
            prop_assert_eq!(WorkflowFile::of("", &import(export.clone())), export);
        }
    }

    #[test]
    fn no_template_lets_a_value_become_a_tag(html in garbled(MARKUP.to_vec())) {
        if let Some(html) = rendered(&html) {
            prop_assert!(!html.to_lowercase().contains("<evil"), "{html}");
        }
    }
}
