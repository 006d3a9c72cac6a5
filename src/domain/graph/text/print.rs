use std::borrow::Cow;

use serde_json::Value;

use super::is_plain_name;
use crate::domain::graph::{Edge, Graph, Node};

pub fn print(graph: &Graph) -> String {
    graph.nodes().map(|node| print_node(graph, node, |text| text.into()) + "\n").collect()
}

/// One node's line. `shorten` is applied to each text setting.
pub fn print_node(graph: &Graph, node: &Node, shorten: impl Fn(&str) -> Cow<str>) -> String {
    let mut arguments = Vec::new();
    for port in node.inputs().iter() {
        let wires = graph.incoming(node.key).iter().filter(|edge| edge.input == port.name);
        let sources: Vec<String> = wires.map(|edge| source(graph, edge)).collect();
        match &sources[..] {
            [] => {}
            [only] if !port.many => arguments.push(format!("{}: {only}", name(&port.name))),
            _ => arguments.push(format!("{}: [{}]", name(&port.name), sources.join(", "))),
        }
    }
    for (setting, value) in &node.settings {
        match value {
            Value::String(text) => arguments.push(format!("{setting}: {}", Value::from(shorten(text)))),
            other => arguments.push(format!("{setting}: {other}")),
        }
    }
    if node.title != node.spec().label {
        arguments.push(format!("{}: {}", super::title_argument(&node.kind), Value::from(node.title.as_str())));
    }
    format!("{} = {}({})", name(&node.id), node.kind, arguments.join(", "))
}

fn source(graph: &Graph, edge: &Edge) -> String {
    match graph.node(edge.from) {
        Some(node) if node.outputs().len() > 1 || node.spec().outputs.is_empty() => {
            format!("{}.{}", name(&node.id), name(&edge.output))
        }
        Some(node) => name(&node.id).into_owned(),
        None => String::new(),
    }
}

fn name(name: &str) -> Cow<'_, str> {
    if is_plain_name(name) { name.into() } else { format!("`{name}`").into() }
}
