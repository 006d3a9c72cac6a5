use serde::Deserialize;
use serde_json::{Value, json};

use super::{Tool, Workbench, arguments, text};
use crate::domain::assistant::context::node_line;
use crate::domain::graph::{Operation, text::parse};
use crate::domain::templates::{TEMPLATES, Template};
use crate::domain::words::{choices, clip, listing};

pub static TOOL: Tool = Tool {
    name: "create_workflow",
    description: "Adds several new nodes and their wires to the canvas. Give either graph or template. \
        The graph may take wires from nodes that exist already, by their ids.",
    parameters,
    effect: super::Effect::EditsWorkflow,
    busy: "Building the workflow",
    done: "Built the workflow",
    describe: |arguments| {
        ["description", "template", "graph"].map(|name| text(arguments, name)).join("\n").replace("\n\n", "\n")
    },
    run,
};

fn parameters() -> Value {
    json!({
        "type": "object",
        "properties": {
            "description": {"type": "string", "description": "What the new nodes do, in one short sentence."},
            "graph": {"type": "string", "description": "The new nodes only, one a line, as id = kind(input: source_id, setting: \"literal\", title: \"Title\")."},
            "template": {"type": "string", "description": "A template to add unchanged."},
            "replace": {"type": "boolean", "description": "Removes every existing node first. Only when the person asked to start over."},
        },
        "required": ["description"],
    })
}

#[derive(Deserialize)]
struct Arguments {
    graph: Option<String>,
    template: Option<String>,
    replace: Option<bool>,
}

fn run(bench: &mut Workbench, written: &Value) -> Result<String, String> {
    let Arguments { graph, template, replace } = arguments(written)?;
    let ids = || TEMPLATES.iter().map(|template| template.id);
    let source = match (graph.filter(|graph| !graph.trim().is_empty()), template.filter(|name| !name.is_empty())) {
        (Some(graph), _) => graph,
        (None, Some(name)) => Template::named(&name)
            .ok_or_else(|| format!("There is no template \"{}\". {}", clip(&name, 64), choices(&name, ids())))?
            .graph
            .to_owned(),
        (None, None) => {
            return Err(format!("Nothing was changed. Give graph text, or a template: {}.", listing(ids())));
        }
    };
    let mut script = parse(&source).map_err(|error| format!("Nothing was changed. {error}"))?;

    let replace = replace.unwrap_or(false);
    let renamed = if replace { Vec::new() } else { script.avoid_ids_of(bench.graph) };
    let mut operations = script.operations();
    if operations.is_empty() {
        return Err("Nothing was changed. The graph text holds no nodes.".to_owned());
    }
    if replace {
        operations.splice(..0, bench.graph.nodes().map(|node| Operation::remove(&node.id)));
    }
    let first_new = bench.graph.next_key();
    let mut report = bench.edit(&operations)?;
    if !renamed.is_empty() {
        let pairs = listing(renamed.iter().map(|(old, new)| format!("{old} as {new}")));
        report += &format!("\nSome ids were in use, so these were added under new ones: {}", clip(&pairs, 1_000));
    }
    if source.as_str() != text(written, "graph") {
        let added = bench.graph.nodes().filter(|node| node.key >= first_new);
        report.extend(added.map(|node| format!("\n{}", node_line(bench.graph, node, usize::MAX))));
    }
    Ok(report)
}
