use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Tool, Workbench, text};
use crate::domain::graph::Operation;
use crate::domain::words::clip;

pub static TOOL: Tool = Tool {
    name: "edit_workflow",
    description: "Changes the workflow with a batch of small operations, applied in order. \
        add_node takes id, kind and optionally title and settings. update_node takes id and title or settings, \
        and changes only what it names. replace_text takes id, setting, old and new, and changes the one place in a long \
        text where old occurs. connect and disconnect take from and to. reorder takes to and order, the ids wired to it. remove_node takes id and removes \
        the node's wires too. Connecting to an occupied single input replaces its wire. \
        group takes id, title and nodes; ungroup takes nodes; tidy lays out nodes, or all.",
    parameters,
    effect: super::Effect::EditsWorkflow,
    busy: "Editing the workflow",
    done: "Edited the workflow",
    describe,
    run,
};

fn parameters() -> Value {
    let string = json!({"type": "string"});
    let ids = json!({"type": "array", "items": string});
    let end = json!({"type": "string", "description": "node.port, or just the node id where only one port fits"});
    let setting =
        json!({"type": "object", "properties": {"name": string, "value": string}, "required": ["name", "value"]});
    json!({
        "type": "object",
        "properties": {
            "operations": {"type": "array", "items": {
                "type": "object",
                "properties": {
                    "op": {"type": "string", "enum": ["add_node", "update_node", "replace_text", "connect", "disconnect", "reorder", "remove_node", "group", "ungroup", "tidy"]},
                    "id": string,
                    "kind": string,
                    "title": string,
                    "settings": {"type": "array", "items": setting, "description": "Numbers go as strings. An empty value clears the setting."},
                    "setting": string,
                    "old": string,
                    "new": string,
                    "from": end,
                    "to": end,
                    "order": ids,
                "nodes": ids,
                },
                "required": ["op"],
            }},
            "explanation": {"type": "string", "description": "One short sentence for the person."},
        },
        "required": ["operations", "explanation"],
    })
}

/// Takes settings as the schema's list of pairs or as the API's object, and ignores the blanks
/// with which some models fill the fields that an operation does not use.
fn operation(written: &Value) -> Result<Operation, serde_json::Error> {
    let mut written = written.clone();
    if let Some(fields) = written.as_object_mut() {
        fields.retain(|_, value| !(value.is_null() || *value == "" || value.as_array().is_some_and(Vec::is_empty)));
        if let Some(Value::Array(pairs)) = fields.get("settings") {
            #[derive(Deserialize)]
            struct Pair {
                name: String,
                value: Value,
            }
            let pairs = pairs.iter().map(|pair| Pair::deserialize(pair).map(|pair| (pair.name, pair.value)));
            let settings = pairs.collect::<Result<Map<_, _>, _>>()?;
            fields.insert("settings".to_owned(), Value::Object(settings));
        }
    }
    serde_json::from_value(written)
}

fn describe(arguments: &Value) -> String {
    let operations = arguments["operations"].as_array().into_iter().flatten().take(100);
    let lines = operations.filter_map(|written| operation(written).ok()).map(|operation| {
        let mut line = operation.words();
        if let Operation::AddNode { title, settings, .. } | Operation::UpdateNode { title, settings, .. } = &operation {
            line.extend(title.iter().map(|title| format!(", title “{}”", clip(title, 80))));
            line.extend(settings.iter().map(|(name, value)| format!(", {name} {}", clip(&value.to_string(), 120))));
        }
        line
    });
    std::iter::once(text(arguments, "explanation").to_owned()).chain(lines).collect::<Vec<_>>().join("\n")
}

fn run(bench: &mut Workbench, arguments: &Value) -> Result<String, String> {
    let written = arguments["operations"].as_array().ok_or("\"operations\" must be a list.")?;
    let (mut operations, mut errors) = (Vec::new(), Vec::new());
    for (index, written) in written.iter().enumerate() {
        match operation(written) {
            Ok(operation) => operations.push(operation),
            Err(error) => errors.push(format!("Refused operation {}: {}.", index + 1, clip(&error.to_string(), 200))),
        }
    }
    if errors.is_empty() {
        bench.edit(&operations)
    } else {
        Err(format!("Nothing was changed.\n{}", clip(&errors.join("\n"), 3_000)))
    }
}
