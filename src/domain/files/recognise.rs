//! Which tool a JSON file is from.

use serde_json::Value;

use super::{FORMAT, VERSION, node_banana};

#[derive(Debug, PartialEq)]
pub enum Format {
    Hopwire,
    NodeBanana,
}

pub fn recognise(json: &Value) -> Result<Format, String> {
    let nodes = json["nodes"].as_array().map_or(&[][..], Vec::as_slice);
    let has = |name: &str| json.get(name).is_some();
    let any_node = |test: &dyn Fn(&Value) -> bool| nodes.iter().any(test);
    let other = match () {
        () if json["format"] == FORMAT && json["version"].as_u64() > Some(VERSION.into()) => {
            return Err(format!(
                "This file is of format version {}, from a newer Hopwire. Update Hopwire to open it.",
                json["version"]
            ));
        }
        () if json["format"] == FORMAT || any_node(&|node| node["kind"].is_string()) => return Ok(Format::Hopwire),
        () if has("last_node_id")
            || has("links")
            || json.as_object().is_some_and(|all| all.values().any(|node| node.get("class_type").is_some())) =>
        {
            "ComfyUI"
        }
        () if has("connections") => "n8n",
        () if json["data"]["nodes"].is_array() || has("flows") => "Langflow",
        () if any_node(&|node| node["data"].get("inputAnchors").is_some()) => "Flowise",
        () if any_node(&|node| node_banana::is_its_type(node["type"].as_str().unwrap_or_default()))
            || (has("nodes") && has("edgeStyle")) =>
        {
            return Ok(Format::NodeBanana);
        }
        () if has("nodes") && nodes.is_empty() && has("edges") => return Ok(Format::NodeBanana),
        () => {
            return Err(
                "This JSON is not a workflow of Hopwire or of Node Banana, which are what can be imported.".to_owned()
            );
        }
    };
    Err(format!(
        "This is a workflow of {other}, which is not supported. Hopwire imports its own files and Node Banana's."
    ))
}
