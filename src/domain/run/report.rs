//! Plans, runs and results, as people and scripts see them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Estimate, Item, cost_words};
use crate::domain::words::count;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Plan {
    pub run: Vec<String>,
    pub cached: Vec<String>,
    /// Absent when some price is unknown.
    pub estimate_usd: Option<f64>,
    pub estimate: Estimate,
    /// What would fail before any call is made.
    pub problems: Vec<NodeError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct NodeError {
    pub node: String,
    pub title: String,
    /// Counts from 0, where the node works on a list.
    pub item: Option<u32>,
    pub message: String,
}

impl NodeError {
    pub fn words(&self) -> String {
        let item = self.item.map(|item| format!(", item {}", item + 1)).unwrap_or_default();
        format!("{}{item}: {}", self.title, self.message)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    #[default]
    Running,
    Paused,
    Succeeded,
    Failed,
    Stopped,
}

impl RunStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }

    pub fn is_over(self) -> bool {
        !matches!(self, Self::Running | Self::Paused)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Run {
    pub id: String,
    pub status: RunStatus,
    /// By the id of each result node. Left empty in lists of runs.
    pub outputs: BTreeMap<String, Vec<Item>>,
    pub errors: Vec<NodeError>,
    /// What a paused run asks leave to spend.
    pub approval: Option<Estimate>,
    /// What a paused run asks a person to look at.
    pub reviews: Vec<Review>,
    /// Nodes that did work, and nodes that needed none.
    pub ran: u32,
    pub cached: u32,
    pub files: u32,
    pub cost_usd: f64,
    pub unknown_calls: u32,
    pub started_at: i64,
    pub milliseconds: u64,
    pub by_assistant: bool,
}

impl Run {
    pub fn tally(&self) -> String {
        format!(
            "{} ran, {} cached · {}",
            count(self.ran as usize, "node"),
            self.cached,
            cost_words(self.cost_usd, self.unknown_calls)
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Review {
    pub node: String,
    pub title: String,
    pub items: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Candidate {
    /// What to send back to approve it.
    pub key: String,
    pub label: String,
    pub item: Item,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Runs {
    pub runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum NodeState {
    #[default]
    OutOfDate,
    Cached,
    Running {
        done: u32,
        total: u32,
    },
    Failed,
    /// It has a problem that keeps it from running.
    Unready,
    /// A switch or a condition sent nothing its way.
    Skipped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct NodeView {
    pub state: NodeState,
    pub error: Option<String>,
    pub offers_combinations: bool,
    /// How many items it makes.
    pub total: u32,
    /// The first few, cut short.
    pub preview: Vec<Item>,
    /// The preview is from before the node went out of date.
    pub stale: bool,
    /// For a generator with one call.
    pub takes: Option<Takes>,
    pub model: String,
    pub usd_each: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Takes {
    /// Counts from 0.
    pub chosen: u32,
    pub count: u32,
}

/// What the editor shows beside Run and on the nodes in view.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Status {
    pub out_of_date: u32,
    pub total: u32,
    pub estimate: Estimate,
    /// Some generator is not ready, so the estimate leaves it out.
    pub unpriced: bool,
    pub nodes: BTreeMap<String, NodeView>,
    /// The newest run that is not over.
    pub open_run: Option<Run>,
    pub spent_today: f64,
}

/// One call of a node, for the viewer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ResultRow {
    pub index: u32,
    pub label: String,
    pub items: Vec<Item>,
    pub error: Option<String>,
    pub takes: Option<Takes>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Results {
    pub rows: Vec<ResultRow>,
    pub stale: bool,
}

/// A result node before and after a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Difference {
    pub title: String,
    pub before: Item,
    pub after: Item,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Differences {
    pub differences: Vec<Difference>,
}

/// What the owner lets be spent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Budget {
    /// A run that would cost more asks first.
    pub threshold_usd: f64,
    pub daily_cap_usd: Option<f64>,
    /// With a cap, how many calls of unknown price a day may make.
    pub daily_unknown_calls: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { threshold_usd: 1.0, daily_cap_usd: None, daily_unknown_calls: 100 }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Spent {
    pub usd: f64,
    pub calls: u32,
    pub unknown_calls: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Spending {
    /// Newest first, by UTC date.
    pub days: Vec<(String, Spent)>,
}
