//! The assistant's tools: one file each, holding its schema, its effect and its words in the chat.

mod workbench;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use workbench::Workbench;

use crate::domain::team::Access;

macro_rules! tools {
    ($($name:ident),* $(,)?) => {
        $(pub mod $name;)*
        pub static TOOLS: &[&Tool] = &[$(&$name::TOOL),*];
    };
}

tools! {
    create_workflow, edit_workflow, read_workflow, answer_question, plan_run, run_workflow, read_results,
    list_components, read_component, save_component,
}

#[derive(Debug)]
pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema that every provider accepts: inlined, with no unions and no free-form maps.
    pub parameters: fn() -> Value,
    pub effect: Effect,
    /// Shown while the call is under way, and once it is done.
    pub busy: &'static str,
    pub done: &'static str,
    /// The arguments in words. They are unchecked at this point.
    describe: fn(&Value) -> String,
    run: fn(&mut Workbench, &Value) -> Result<String, String>,
}

/// Decides who may call a tool, and what is locked while it works.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Reads,
    EditsWorkflow,
    SavesComponent,
    Runs,
}

impl Effect {
    /// A tool that does not exist only gets an error.
    pub fn of(tool: &str) -> Self {
        named(tool).map_or(Self::Reads, |tool| tool.effect)
    }

    pub fn access(self) -> Access {
        match self {
            Self::Reads => Access::Read,
            Self::EditsWorkflow | Self::SavesComponent => Access::Edit,
            Self::Runs => Access::Run,
        }
    }
}

pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS.iter().copied().find(|tool| tool.name == name)
}

fn arguments<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value).map_err(|error| format!("The arguments do not fit the tool: {error}."))
}

fn text<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or_default()
}

fn node_list(description: &str) -> Value {
    serde_json::json!({"type": "array", "items": {"type": "string"}, "description": description})
}

fn named_nodes(arguments: &Value, name: &str, otherwise: &str) -> String {
    match arguments[name].as_array().filter(|ids| !ids.is_empty()) {
        Some(ids) => crate::domain::words::listing(ids.iter().filter_map(Value::as_str)),
        None => otherwise.to_owned(),
    }
}
