//! An agent is instructions plus a set of tools.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::tools::{self, Effect, TOOLS, Tool};
use super::{MAIN_AGENT_AS_TOOL, TOOL_NOT_ALLOWED};
use crate::domain::catalog::{KINDS, PLACEHOLDER, signature};
use crate::domain::components::Library;
use crate::domain::providers::Provider;
use crate::domain::templates::TEMPLATES;
use crate::domain::words::{choices, clip, listing};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub description: String,
    /// Its own part of the instructions.
    pub instructions: String,
    /// Blank means the default text model.
    pub model: String,
    pub tools: Vec<String>,
}

/// All that the editor needs to know of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct AgentCard {
    pub id: String,
    pub name: String,
    pub description: String,
    pub can_change: bool,
}

pub static BUILT_IN: LazyLock<[Agent; 6]> = LazyLock::new(|| {
    let agent = |id: &str, name: &str, description: &str, tools: &[&str], instructions: &str| Agent {
        id: id.into(),
        name: name.into(),
        description: description.into(),
        instructions: instructions.into(),
        model: String::new(),
        tools: tools.iter().map(|tool| (*tool).to_owned()).collect(),
    };
    [
        agent(
            "assistant",
            "Assistant",
            "Builds, edits and answers questions",
            &Vec::from_iter(TOOLS.iter().map(|tool| tool.name)),
            "You build, edit and run the workflow, and answer questions about it and about Hopwire. Run it only when asked to. \
             A question is not a request for a change: answer it and change nothing.",
        ),
        agent(
            "workflow_builder",
            "Workflow Builder",
            "Adds, wires and sets up nodes",
            &["create_workflow", "edit_workflow", "read_workflow"],
            "You build and edit the workflow; the person runs it. A question is not a request for a change: answer it and change nothing.",
        ),
        agent(
            "ask",
            "Ask",
            "Answers questions and changes nothing",
            &["read_workflow", "answer_question", "plan_run", "read_results"],
            "You answer questions about the workflow and about Hopwire. You cannot change anything; \
             if asked to, say what to change and that removing the Ask pill lets the assistant do it.",
        ),
        agent(
            "run_doctor",
            "Run Doctor",
            "Finds out why a run failed and fixes it",
            &["read_results", "read_workflow", "edit_workflow", "plan_run", "run_workflow", "answer_question"],
            "You find out why a run failed or gave poor results. Read the errors and results first, make the smallest \
             change that cures the cause, then run the workflow; what is up to date is not run again. Never invent or drop \
             data, and combine lists only if every combination is wanted. If the cure is the person's, \
             such as a key, a file or the spending cap, say exactly what they should do.",
        ),
        agent(
            "component_agent",
            "Component Agent",
            "Writes reusable components",
            &["list_components", "read_component", "save_component"],
            "You create and edit code components. You cannot change the canvas: the person, or the Page Builder, places them.",
        ),
        agent(
            "page_builder",
            "Page Builder",
            "Lays out a page from components",
            &["list_components", "create_workflow", "edit_workflow", "read_workflow", "read_results"],
            "You build web pages on the canvas from the components that exist: you place, fill, reorder and remove them, and \
             write the page's title and description. For a new kind of component, send the person to the Component Agent.",
        ),
    ]
});

impl Agent {
    pub fn built_in(id: &str) -> Option<&'static Self> {
        BUILT_IN.iter().find(|agent| agent.id == id)
    }

    pub fn tool(&self, name: &str) -> Option<&'static Tool> {
        tools::named(name).filter(|_| self.tools.iter().any(|allowed| allowed == name))
    }

    pub fn allowed_tools(&self) -> Vec<&'static Tool> {
        self.tools.iter().filter_map(|name| self.tool(name)).collect()
    }

    fn has(&self, effect: Effect) -> bool {
        self.tools.iter().any(|tool| Effect::of(tool) == effect)
    }

    pub fn can_edit(&self) -> bool {
        self.has(Effect::EditsWorkflow)
    }

    pub fn knows_components(&self) -> bool {
        self.tool("list_components").is_some() || self.has(Effect::SavesComponent)
    }

    pub fn card(&self) -> AgentCard {
        let can_change = self.can_edit() || self.has(Effect::SavesComponent);
        AgentCard { id: self.id.clone(), name: self.name.clone(), description: self.description.clone(), can_change }
    }

    /// The same bytes on every call: providers cache them, and sign thinking against them.
    pub fn all_instructions(&self) -> String {
        static CATALOGUE: LazyLock<String> = LazyLock::new(|| {
            KINDS
                .iter()
                .filter(|kind| kind.name != PLACEHOLDER)
                .map(|kind| signature(kind))
                .collect::<Vec<_>>()
                .join("\n")
        });
        static SHIPPED: LazyLock<String> = LazyLock::new(|| {
            Library::default().interfaces().map(|interface| interface.signature()).collect::<Vec<_>>().join("\n")
        });
        let mut text = format!(include_str!("instructions/common.txt"), role = self.instructions);
        if self.tools.iter().any(|tool| !tool.contains("component")) || self.tools.is_empty() {
            text += &format!(include_str!("instructions/workflows.txt"), kinds = *CATALOGUE);
        }
        if self.can_edit() {
            let templates = listing(TEMPLATES.iter().map(|template| template.id));
            text += &format!(include_str!("instructions/editing.txt"), templates = templates);
        }
        if self.can_edit() && self.knows_components() {
            text += include_str!("instructions/pages.txt");
        }
        if self.has(Effect::SavesComponent) {
            text += include_str!("instructions/components.txt");
        }
        if self.knows_components() {
            text += &format!("\nThe shipped components; <components> lists the person's own:\n{}", *SHIPPED);
        }
        text
    }

    /// For one of the owner's own.
    pub fn check(&self) -> Result<(), String> {
        if let Some(unknown) = self.tools.iter().find(|name| self.tool(name).is_none()) {
            return Err(format!(
                "There is no tool \"{}\". {}",
                clip(unknown, 64),
                choices(unknown, TOOLS.iter().map(|tool| tool.name))
            ));
        }
        let chars = |text: &str| text.trim().chars().count();
        if !(1..=60).contains(&chars(&self.name))
            || chars(&self.description) > 200
            || chars(&self.instructions) > 100_000
        {
            return Err("An agent's name has 1 to 60 characters, its description at most 200 and its instructions at most 100000.".to_owned());
        }
        Some(&self.model).filter(|model| !model.is_empty()).map(|model| Provider::of_model(model)).transpose().map(drop)
    }
}

/// Which agent answers by default, and which are offered as Tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Roster {
    pub main: String,
    pub tools: Vec<String>,
}

impl Roster {
    pub fn standard() -> Self {
        Self { main: BUILT_IN[0].id.clone(), tools: BUILT_IN[1..].iter().map(|agent| agent.id.clone()).collect() }
    }

    /// `own` are the owner's agents.
    pub fn check(&self, own: &[Agent]) -> Result<(), String> {
        if let Some(unknown) =
            self.tools.iter().chain([&self.main]).find(|id| BUILT_IN.iter().chain(own).all(|agent| agent.id != **id))
        {
            return Err(format!("There is no agent \"{}\".", clip(unknown, 64)));
        }
        if self.tools.contains(&self.main) { Err(MAIN_AGENT_AS_TOOL.to_owned()) } else { Ok(()) }
    }

    pub fn resolve<'a>(&self, own: &'a [Agent], selected_tool: Option<&str>) -> Result<&'a Agent, &'static str> {
        let id = match selected_tool {
            None | Some("") => Some(&self.main),
            Some(tool) => self.tools.iter().find(|id| *id == tool),
        };
        BUILT_IN.iter().chain(own).find(|agent| Some(&agent.id) == id).ok_or(TOOL_NOT_ALLOWED)
    }
}
