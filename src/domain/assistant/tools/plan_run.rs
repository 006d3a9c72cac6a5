use serde::Deserialize;
use serde_json::json;

use super::{Tool, arguments, named_nodes, node_list};
use crate::domain::assistant::Errand;

#[derive(Deserialize)]
struct Arguments {
    targets: Option<Vec<String>>,
}

pub static TOOL: Tool = Tool {
    name: "plan_run",
    description: "Tells which nodes a run would run, what it would cost and what is not ready. Runs nothing.",
    parameters: || json!({"type": "object", "properties": {"targets": node_list("Node ids. Leave out for the whole workflow.")}}),
    effect: super::Effect::Reads,
    busy: "Planning a run",
    done: "Planned a run",
    describe: |written| named_nodes(written, "targets", "The whole workflow"),
    run: |bench, written| {
        bench.send_on(Errand::Plan { targets: arguments::<Arguments>(written)?.targets.unwrap_or_default() })
    },
};
