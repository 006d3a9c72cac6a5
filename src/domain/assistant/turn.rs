//! One user message and all that the assistant did about it, as the thread stores it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::domain::graph::Key;
use crate::domain::history::Receipt;
use crate::domain::run::Estimate;

/// What the person sent. Read on hop 1 only.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Request {
    pub text: String,
    pub images: Vec<String>,
    pub selection: Vec<String>,
    pub only_selection: bool,
    pub tool: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Turn {
    pub id: String,
    pub request: Request,
    pub agent: String,
    /// One of the owner's own, as it was when the turn began. It is dropped when the turn ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_agent: Option<super::Agent>,
    pub model: String,
    /// With "Only change the selection": the selected nodes and those that the turn added.
    pub scope: Option<BTreeSet<Key>>,
    /// One for each hop.
    pub steps: Vec<Step>,
    pub receipt: Receipt,
    pub tokens: u64,
    /// Of its model calls and its runs, where the price is known.
    pub cost_usd: f64,
    /// The paid run that the turn is parked on.
    pub approval: Option<Approval>,
    /// How the last step ended the turn.
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Approval {
    pub run: String,
    pub estimate: Estimate,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Step {
    pub text: String,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Call {
    pub tool: String,
    pub label: String,
    /// In words, a line for each.
    pub arguments: String,
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Answered,
    Stopped,
    Failed(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct HopReply {
    pub status: bool,
    pub should_continue: bool,
    pub progress: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// The hop was not taken. Send it again once this run is approved or stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
}

impl HopReply {
    pub fn failure(message: &str) -> Self {
        Self {
            status: false,
            should_continue: false,
            progress: String::new(),
            message: Some(message.to_owned()),
            approval: None,
        }
    }
}

impl Turn {
    pub fn next_hop(&self) -> u32 {
        self.steps.len() as u32 + 1
    }

    /// Ends the turn with a step of its own, which keeps any text that had streamed in.
    pub fn end(&mut self, partial_text: String, ending: Ending) {
        self.steps.push(Step { text: partial_text, calls: Vec::new() });
        self.ending = Some(ending);
        self.approval = None;
    }

    /// What a hop is told while the turn waits for the person.
    pub fn awaiting(&self) -> Option<HopReply> {
        let approval = self.approval.clone()?;
        let message = Some(format!("The run needs your approval: {}.", approval.estimate.words()));
        Some(HopReply {
            status: true,
            should_continue: false,
            progress: narration(&self.steps),
            message,
            approval: Some(approval),
        })
    }

    /// The reply to a hop that was already taken, or to any later hop once the turn has ended.
    pub fn reply(&self, hop: u32) -> Option<HopReply> {
        let Some(steps) = self.steps.get(..hop as usize) else {
            return self.ending.as_ref().map(|_| HopReply::failure("This turn has ended."));
        };
        let failure = |message| HopReply { progress: narration(steps), ..HopReply::failure(message) };
        Some(match self.ending.as_ref().filter(|_| steps.len() == self.steps.len()) {
            None => HopReply {
                status: true,
                should_continue: true,
                progress: narration(steps),
                message: None,
                approval: None,
            },
            Some(Ending::Answered) => HopReply {
                status: true,
                should_continue: false,
                progress: narration(&steps[..steps.len() - 1]),
                message: Some(self.last_words().to_owned()),
                approval: None,
            },
            Some(Ending::Stopped) => failure("The turn was stopped."),
            Some(Ending::Failed(reason)) => failure(reason),
        })
    }

    /// The answer, or failing that the last thing that the model said.
    pub fn last_words(&self) -> &str {
        self.steps.iter().rev().map(|step| step.text.as_str()).find(|text| !text.trim().is_empty()).unwrap_or_default()
    }
}

fn narration(steps: &[Step]) -> String {
    let lines =
        steps.iter().flat_map(|step| std::iter::once(&step.text).chain(step.calls.iter().map(|call| &call.label)));
    lines.map(|line| line.trim()).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
