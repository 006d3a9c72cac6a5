use serde::Deserialize;
use serde_json::json;

use super::{Tool, arguments, named_nodes, node_list};
use crate::domain::assistant::Errand;

#[derive(Deserialize)]
struct Arguments {
    nodes: Option<Vec<String>>,
    look: Option<bool>,
}

pub static TOOL: Tool = Tool {
    name: "read_results",
    description: "Tells each node's state and error. With nodes, also gives their results item by item.",
    parameters: || {
        let look = json!({"type": "boolean", "description": "Shows you the first four pictures of those nodes, or of the result nodes."});
        json!({"type": "object", "properties": {"nodes": node_list("Node ids."), "look": look}})
    },
    effect: super::Effect::Reads,
    busy: "Reading the results",
    done: "Read the results",
    describe: |written| named_nodes(written, "nodes", "All nodes"),
    run: |bench, written| {
        let Arguments { nodes, look } = arguments(written)?;
        bench.send_on(Errand::Results {
            nodes: nodes.iter().flatten().map(|end| crate::domain::graph::End::parse(end).id.to_owned()).collect(),
            look: look.unwrap_or(false),
        })
    },
};
