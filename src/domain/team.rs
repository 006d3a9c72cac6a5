//! People, what they may do, and what they publish for each other.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::catalog::{Category, Control, Medium, Work};
use super::graph::{Graph, problems};
use super::run::{Item, Order};

pub const VIEW_ONLY: &str = "You can view this workflow, but not change or run it. Ask its owner, or duplicate it.";

/// In a workflow. Each may do all that the one before may.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Viewer,
    Editor,
    Owner,
}

impl Role {
    pub fn name(self) -> &'static str {
        ["viewer", "editor", "owner"][self as usize]
    }
}

/// What a route asks of its caller. A token has some of the four in the middle as its scopes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Public,
    Read,
    Edit,
    Run,
    Admin,
    /// A person, and never a token.
    Session,
    /// A person or a token. The handler asks for more.
    Any,
}

impl Access {
    pub const SCOPES: [Self; 4] = [Self::Read, Self::Edit, Self::Run, Self::Admin];

    pub fn name(self) -> &'static str {
        ["public", "read", "edit", "run", "admin", "session", "any"][self as usize]
    }
}

/// Who is looking at a page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Me {
    pub id: String,
    /// Absent where there are no accounts.
    pub name: Option<String>,
    pub admin: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Person {
    pub email: String,
    pub name: String,
    pub admin: bool,
    pub disabled: bool,
    /// Has not joined yet.
    pub invited: bool,
    /// Is the one who asks.
    pub is_you: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct People {
    pub people: Vec<Person>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Invitation {
    /// On this server. It works once.
    pub path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Token {
    pub id: String,
    pub name: String,
    pub scopes: Vec<Access>,
    pub daily_usd: f64,
}

impl Token {
    pub const DEFAULT_SCOPES: [Access; 3] = [Access::Read, Access::Edit, Access::Run];
    pub const DEFAULT_DAILY_USD: f64 = 5.0;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Tokens {
    pub tokens: Vec<Token>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct NewToken {
    pub id: String,
    /// Shown this once.
    pub token: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Share {
    pub email: String,
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Sharing {
    pub shares: Vec<Share>,
    pub form: Option<Form>,
}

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

/// The nodes in `given` get their values from outside.
pub fn check_unattended(graph: &Graph, given: &[String]) -> Result<(), String> {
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
