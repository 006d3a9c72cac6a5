use serde::Deserialize;
use serde_json::json;

use super::{Tool, arguments, named_nodes, node_list};
use crate::domain::assistant::Errand;

#[derive(Deserialize)]
struct Arguments {
    targets: Option<Vec<String>>,
    again: Option<bool>,
}

pub static TOOL: Tool = Tool {
    name: "run_workflow",
    description: "Runs what is out of date and returns the outcome. If anything is paid, Hopwire itself shows the person \
        the price and waits for their approval, so do not ask first.",
    parameters: || {
        let targets = node_list("Runs these node ids and what they need. Leave out for the whole workflow.");
        let again = json!({"type": "boolean", "description": "Has the targets, which must be generators, make a new take although nothing changed."});
        json!({"type": "object", "properties": {"targets": targets, "again": again}})
    },
    effect: super::Effect::Runs,
    busy: "Running the workflow",
    done: "Asked for a run",
    describe: |written| named_nodes(written, "targets", "The whole workflow"),
    run: |bench, written| {
        let Arguments { targets, again } = arguments(written)?;
        bench.send_on(Errand::Run { targets: targets.unwrap_or_default(), again: again.unwrap_or(false) })
    },
};
