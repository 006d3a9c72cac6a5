//! The part of a workflow that is published, as a form or behind a chatbot.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalog::{Category, Control, Medium, Work};
use super::chatbot::{INPUT_KIND, REPLY_KIND};
use super::graph::{Graph, problems};
use super::run::{Item, Order};

/// All that is known of a published workflow from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Form {
    pub id: String,
    pub name: String,
    pub inputs: Vec<FormInput>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct FormInput {
    pub id: String,
    pub title: String,
    pub medium: Medium,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Filled {
    /// By the id of each result node.
    pub outputs: BTreeMap<String, Vec<Item>>,
    pub titles: BTreeMap<String, String>,
}

impl FormInput {
    /// For a node whose one setting is a text or a picture.
    pub fn of(graph: &Graph, id: &str) -> Option<Self> {
        let node = graph
            .find(id)
            .filter(|node| ["text", "list", "image"].contains(&&*node.kind) && graph.incoming(node.key).is_empty())?;
        let medium =
            if matches!(node.spec().settings[0].control, Control::Asset(_)) { Medium::Image } else { Medium::Text };
        Some(Self { id: node.id.clone(), title: node.title.clone(), medium })
    }

    pub fn setting(&self) -> &'static str {
        if self.medium == Medium::Image { "asset" } else { "text" }
    }
}

/// The result nodes and what they need, if they can run unattended once `inputs` are given.
pub fn published_part(graph: &Graph, inputs: &[String]) -> Result<Graph, String> {
    let results = graph.nodes().filter(|node| node.spec().category == Category::Result).map(|node| node.key).collect();
    let part = graph.only(&Order::new(graph, Some(&results)).covered().collect());
    if part.is_empty() {
        return Err("Add an Output node first, for what the workflow should answer with.".to_owned());
    }
    check_unattended(&part, inputs).map(|()| part)
}

/// The replies of a workflow and what they need, if it can answer a visitor.
pub fn answering_part(graph: &Graph) -> Result<Graph, String> {
    let replies = graph.nodes().filter(|node| node.kind == REPLY_KIND).map(|node| node.key).collect();
    let part = graph.only(&Order::new(graph, Some(&replies)).covered().collect());
    if part.nodes().all(|node| node.kind != INPUT_KIND) {
        return Err(
            "To answer visitors, a workflow needs a Chat input node that leads to a Chat reply node.".to_owned()
        );
    }
    check_unattended(&part, &[]).map(|()| part)
}

/// The nodes in `given` get their values from outside.
fn check_unattended(graph: &Graph, given: &[String]) -> Result<(), String> {
    for node in graph.nodes().filter(|node| !given.contains(&node.id) && !node.bypassed) {
        if matches!(node.spec().work, Work::Review) {
            return Err(format!(
                "{} waits for a person, which a published workflow cannot do. Remove or bypass it.",
                node.title
            ));
        }
        if let Some(problem) = problems(graph, node).first() {
            return Err(format!("{} is not ready. {problem}", node.title));
        }
    }
    Ok(())
}
