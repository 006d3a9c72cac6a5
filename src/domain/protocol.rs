//! What the browser and the server say to each other.

use serde::{Deserialize, Serialize};

use super::assistant::{Agent, AgentCard, Roster, Turn};
use super::catalog::Medium;
use super::components::Interface;
use super::graph::{Graph, Note, Point, Settings};
use super::history::Batch;
use super::memory::{BackendForm, MemoryChoice, ShortTerm};
use super::run::{Budget, Prices};
use super::team::Role;

pub const MAX_UPLOAD_BYTES: usize = 100 << 20;
pub const MAX_MESSAGE_CHARS: usize = 100_000;
pub const MAX_ATTACHMENTS: usize = 8;

/// An error that a person can act on, with its HTTP status. Status 0 means no answer came.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Failure {
    pub code: u16,
    pub message: String,
    /// Seconds, with status 429.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after: Option<u32>,
}

impl Failure {
    /// The workflow is in the trash, from where it may return.
    pub const DELETED: u16 = 410;

    pub fn new(code: u16, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_after: None }
    }

    pub fn unreachable() -> Self {
        Self::new(0, "Hopwire's server cannot be reached. Check that it is running, then try again.")
    }

    /// From an answer with an error's status. What is not in Hopwire's words is a proxy's.
    pub fn answered(status: u16, body: &str) -> Self {
        serde_json::from_str(body).unwrap_or_else(|_| match status {
            413 => Self::new(
                status,
                "This is too large for the proxy in front of Hopwire. Ask whoever runs it to raise its limit.",
            ),
            _ => Self::unreachable(),
        })
    }

    /// Sending the same request again cannot help.
    pub fn is_final(&self) -> bool {
        (400..500).contains(&self.code) && ![401, Self::DELETED].contains(&self.code)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Done {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Created {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Quickstarted {
    pub id: String,
    pub message: String,
    pub status: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct WorkflowSummary {
    pub id: String,
    pub name: String,
    pub nodes: u32,
    pub age_seconds: u32,
    /// It is someone else's.
    pub shared: bool,
    pub view_only: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct WorkflowList {
    pub workflows: Vec<WorkflowSummary>,
    pub has_more: bool,
}

/// A workflow as scripts see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Workflow {
    pub id: String,
    pub name: String,
    pub revision: u64,
    pub nodes: Vec<WorkflowNode>,
    pub edges: Vec<WorkflowEdge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct WorkflowNode {
    pub id: String,
    pub kind: String,
    pub title: String,
    pub position: Point,
    pub settings: Settings,
    pub locked: bool,
    pub size: Option<Point>,
    pub group: Option<String>,
    pub bypassed: bool,
    pub comment: String,
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct WorkflowEdge {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct EditReply {
    pub revision: u64,
    pub applied: u32,
    /// The overtaken operations; or, when the batch was refused, the wrong ones.
    pub skipped: Vec<Note>,
    pub refused: bool,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct RevertReply {
    pub revision: u64,
    /// How many changes the revert made.
    pub reverted: u32,
    pub kept: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct History {
    pub messages: Vec<HistoryMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct HistoryMessage {
    pub role: String,
    pub text: String,
    pub request_id: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stopped: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct TurnView {
    pub turn: Turn,
    /// Each step's text, rendered and sanitised.
    pub html: Vec<String>,
    /// What the revert kept, once the turn is reverted.
    pub reverted: Option<Vec<String>>,
    pub in_flight: bool,
    /// Left parked for so long that it should not go on unasked.
    pub abandoned: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Thread {
    /// The newest turns, oldest first.
    pub turns: Vec<TurnView>,
    pub has_earlier: bool,
}

/// The reply that a hop is streaming.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streaming {
    pub turn: String,
    pub hop: u32,
    pub html: String,
    /// The tools whose calls have begun to arrive, each with its words.
    pub tools: Vec<(String, String)>,
    /// Why the model call is being tried again.
    pub waiting: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Setup {
    pub roster: Roster,
    pub agents: Vec<AgentCard>,
    /// `None` means offline commands.
    pub model: Option<String>,
    /// The server keeps no conversation, so the tab does.
    pub forgetful: bool,
}

impl Setup {
    pub fn agent(&self, id: &str) -> Option<&AgentCard> {
        self.agents.iter().find(|agent| agent.id == id)
    }
}

/// Sent down a tab's WebSocket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Batch(Batch),
    Thread(Thread),
    Turn(Box<TurnView>),
    Streaming(Streaming),
    Setup(Setup),
    Components(Vec<Interface>),
    /// A run got further, or a result was chosen. The tab asks for what it shows.
    Runs,
    Named(String),
    Deleted(bool),
    Role(Role),
    /// Where someone points on the canvas, or that they have left.
    Cursor {
        person: String,
        name: String,
        at: Option<Point>,
    },
    /// The tab is ahead of the server, as after a restore from backup.
    Reload,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Editor {
    pub role: Role,
    pub id: String,
    pub name: String,
    pub deleted: bool,
    pub revision: u64,
    /// Of the batch that made that revision.
    pub step: String,
    pub graph: Graph,
    pub thread: Thread,
    pub components: Vec<Interface>,
    pub setup: Setup,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct SettingsView {
    pub setup: Setup,
    /// `HOPWIRE_MODEL` is set, and decides the model.
    pub model_is_fixed: bool,
    pub providers: Vec<ProviderView>,
    pub budget: Budget,
    pub prices: Prices,
    pub memory: MemoryChoice,
    pub short_term: ShortTerm,
    pub backends: Vec<BackendForm>,
    pub own_agents: Vec<Agent>,
    /// Each tool's name and description.
    pub tools: Vec<(String, String)>,
}

/// Never holds the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ProviderView {
    pub id: String,
    pub address: String,
    pub has_key: bool,
    pub source: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Environment,
    Saved,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Models {
    pub models: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Uploaded {
    pub asset: String,
    pub width: u32,
    pub height: u32,
    pub medium: Medium,
    /// A table's.
    pub columns: Vec<String>,
}

impl Uploaded {
    /// A table's `columns` setting. A name keeps the letter case that wires know it by.
    pub fn columns_setting(&self, known: &[&str]) -> String {
        let spelled = |column: &String| {
            known
                .iter()
                .find(|name| name.to_lowercase() == column.to_lowercase())
                .map_or(column.clone(), |name| (*name).to_owned())
        };
        self.columns.iter().map(spelled).collect::<Vec<_>>().join("\n")
    }
}
