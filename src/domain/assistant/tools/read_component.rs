use serde_json::json;

use super::{Tool, text};

pub static TOOL: Tool = Tool {
    name: "read_component",
    description: "Gives a code component's props, slots, HTML and CSS.",
    parameters: || json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}),
    effect: super::Effect::Reads,
    busy: "Reading the component",
    done: "Read the component",
    describe: |written| text(written, "id").to_owned(),
    run: |bench, written| {
        let entry = bench.library.find(text(written, "id"))?;
        bench.seen.note(entry);
        let remark = if entry.is_shipped() { "It is shipped: save changes under a new id.\n" } else { "" };
        Ok(format!("{remark}{}", json!(entry.component())))
    },
};
