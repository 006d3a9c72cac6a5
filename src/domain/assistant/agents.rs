//! An agent is instructions plus a set of tools.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::tools::{self, Tool};
use super::{MAIN_AGENT_AS_TOOL, TOOL_NOT_ALLOWED};
use crate::domain::catalog::{KINDS, signature};
use crate::domain::templates::TEMPLATES;
use crate::domain::words::{clip, listing};

#[derive(Debug)]
pub struct Agent {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    role: &'static str,
    pub tools: &'static [&'static Tool],
}

pub static AGENTS: &[Agent] = &[
    Agent {
        id: "assistant",
        name: "Assistant",
        description: "Builds, edits and answers questions",
        role: "You build, edit and run the workflow, and answer questions about it and about Hopwire. Run it only when asked to. \
            A question is not a request for a change: answer it and change nothing.",
        tools: tools::TOOLS,
    },
    Agent {
        id: "workflow_builder",
        name: "Workflow Builder",
        description: "Adds, wires and sets up nodes",
        role: "You build and edit the workflow; the person runs it. A question is not a request for a change: answer it and change nothing.",
        tools: &[&tools::create_workflow::TOOL, &tools::edit_workflow::TOOL, &tools::read_workflow::TOOL],
    },
    Agent {
        id: "ask",
        name: "Ask",
        description: "Answers questions and changes nothing",
        role: "You answer questions about the workflow and about Hopwire. You cannot change anything; \
            if asked to, say what to change and that removing the Ask pill lets the assistant do it.",
        tools: &[
            &tools::read_workflow::TOOL,
            &tools::answer_question::TOOL,
            &tools::plan_run::TOOL,
            &tools::read_results::TOOL,
        ],
    },
    Agent {
        id: "run_doctor",
        name: "Run Doctor",
        description: "Finds out why a run failed and fixes it",
        role: "You find out why a run failed or gave poor results. Read the errors and results first, make the smallest \
            change that cures the cause, then run the workflow; what is up to date is not run again. Never invent or drop \
            data, and combine lists only if every combination is wanted. If the cure is the person's, \
            such as a key, a file or the spending cap, say exactly what they should do.",
        tools: &[
            &tools::read_results::TOOL,
            &tools::read_workflow::TOOL,
            &tools::edit_workflow::TOOL,
            &tools::plan_run::TOOL,
            &tools::run_workflow::TOOL,
            &tools::answer_question::TOOL,
        ],
    },
];

impl Agent {
    pub fn named(id: &str) -> Option<&'static Self> {
        AGENTS.iter().find(|agent| agent.id == id)
    }

    pub fn tool(&self, name: &str) -> Option<&'static Tool> {
        self.tools.iter().copied().find(|tool| tool.name == name)
    }

    pub fn can_edit(&self) -> bool {
        self.tool("edit_workflow").is_some()
    }

    /// The same bytes on every call: providers cache them, and sign thinking against them.
    pub fn instructions(&self) -> String {
        static CATALOGUE: LazyLock<String> =
            LazyLock::new(|| KINDS.iter().map(|kind| signature(kind)).collect::<Vec<_>>().join("\n"));
        let mut text = format!(include_str!("instructions/common.txt"), role = self.role, kinds = *CATALOGUE);
        if self.can_edit() {
            let templates = listing(TEMPLATES.iter().map(|template| template.id));
            text += &format!(include_str!("instructions/editing.txt"), templates = templates);
        }
        text
    }
}

/// Which agent answers by default, and which are offered as Tools.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roster {
    pub main: String,
    pub tools: Vec<String>,
}

impl Default for Roster {
    fn default() -> Self {
        Self { main: AGENTS[0].id.to_owned(), tools: AGENTS[1..].iter().map(|agent| agent.id.to_owned()).collect() }
    }
}

impl Roster {
    pub fn check(&self) -> Result<(), String> {
        if let Some(unknown) = self.tools.iter().chain([&self.main]).find(|id| Agent::named(id).is_none()) {
            return Err(format!("There is no agent \"{}\".", clip(unknown, 64)));
        }
        if self.tools.contains(&self.main) { Err(MAIN_AGENT_AS_TOOL.to_owned()) } else { Ok(()) }
    }

    pub fn offered(&self) -> impl Iterator<Item = &'static Agent> {
        AGENTS.iter().filter(|agent| self.tools.iter().any(|id| id == agent.id))
    }

    pub fn resolve(&self, selected_tool: Option<&str>) -> Result<&'static Agent, &'static str> {
        match selected_tool {
            None | Some("") => Agent::named(&self.main),
            Some(tool) => self.offered().find(|agent| agent.id == tool),
        }
        .ok_or(TOOL_NOT_ALLOWED)
    }
}
