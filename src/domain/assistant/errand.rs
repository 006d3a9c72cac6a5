//! Tool calls that need the server, and how what it finds is put to the model.

use serde::{Deserialize, Serialize};

use super::context::{Page, without_media};
use crate::domain::run::{Item, NodeError, NodeState, NodeView, Plan, Results, Run, RunStatus};
use crate::domain::words::{clip, count, listing};

const SHOWN_TEXTS: usize = 5;
const REPORT_BYTES: usize = 8_000;

/// No nodes means all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Plan { targets: Vec<String> },
    Run { targets: Vec<String>, again: bool },
    Results { nodes: Vec<String>, look: bool },
}

impl Errand {
    pub fn nodes(&self) -> &[String] {
        let (Self::Plan { targets: nodes } | Self::Run { targets: nodes, .. } | Self::Results { nodes, .. }) = self;
        nodes
    }
}

fn push_errors(page: &mut Page, verb: &str, errors: &[NodeError]) {
    const ALIKE: usize = 3;
    let mut seen = std::collections::HashMap::new();
    let distinct =
        errors.iter().filter(|error| *seen.entry(&error.message).and_modify(|times| *times += 1).or_insert(1) <= ALIKE);
    let shown = distinct
        .take(20)
        .filter(|error| page.push(&clip(&format!("{verb} {} ({})", error.words(), error.node), 600)))
        .count();
    if shown < errors.len() {
        page.push(&format!("And {} more.", errors.len() - shown));
    }
}

fn item_words(item: &Item, chars: usize) -> String {
    match item {
        Item::Text(text) => format!("{:?}", clip(&without_media(text), chars)),
        Item::Block(block) => format!("[component] {:?}", clip(&block.visible_text(), chars)),
        other => format!("[{}]", other.medium().name()),
    }
}

pub fn plan_words(plan: &Plan) -> String {
    let mut page = Page::new(REPORT_BYTES);
    page.push(&format!("Would run {}: {}.", count(plan.run.len(), "node"), clip(&listing(&plan.run), 500)));
    let cost = match plan.estimate_usd {
        None if plan.estimate.unknown_calls == 0 => "unknown until every generator is ready".to_owned(),
        _ => plan.estimate.words(),
    };
    page.push(&format!("Cached: {}. Cost: {cost}.", count(plan.cached.len(), "node")));
    push_errors(&mut page, "Not ready:", &plan.problems);
    page.text
}

pub fn run_words(run: &Run) -> String {
    let mut page = Page::new(REPORT_BYTES);
    page.push(match run.status {
        RunStatus::Succeeded if run.ran == 0 => "Nothing had changed, so nothing ran.",
        RunStatus::Succeeded => "The run succeeded.",
        RunStatus::Failed => "The run failed.",
        RunStatus::Stopped => "The person declined or stopped the run. It is not to be started again unasked.",
        RunStatus::Running | RunStatus::Paused => "The run is paused until the person has reviewed some items.",
    });
    page.push(&run.tally());
    push_errors(&mut page, "Failed:", &run.errors);
    for (id, items) in &run.outputs {
        let texts = items.iter().filter(|item| item.as_text().is_some());
        let first: Vec<String> = texts.clone().take(SHOWN_TEXTS).map(|item| item_words(item, 200)).collect();
        let quoted = if first.is_empty() { String::new() } else { format!(": {}", listing(first)) };
        let more = if texts.count() > SHOWN_TEXTS { " and more" } else { "" };
        page.push(&format!("{id} has {}{quoted}{more}.", count(items.len(), "item")));
    }
    page.text
}

/// Each node's state and, for those asked about, their results.
pub fn results_words(nodes: &[(String, NodeView, Option<Results>)]) -> String {
    let mut page = Page::new(REPORT_BYTES);
    let mut by_urgency: Vec<_> = nodes.iter().collect();
    by_urgency.sort_by_key(|(_, view, _)| view.error.is_none());
    for (id, view, results) in by_urgency {
        let state = match view.state {
            NodeState::Cached => "up to date",
            NodeState::OutOfDate if view.stale => "out of date, with results from before it changed",
            NodeState::OutOfDate if view.total > 0 => "ready",
            NodeState::OutOfDate => "not run",
            NodeState::Running { .. } => "running",
            NodeState::Failed => "failed",
            NodeState::Unready => "not ready",
            NodeState::Skipped => "skipped by a switch or a condition",
        };
        let model = if view.model.is_empty() { String::new() } else { format!(" ({})", view.model) };
        page.push(format!("{id}{model}: {state}. {}", clip(view.error.as_deref().unwrap_or_default(), 600)).trim_end());
        for row in results.iter().flat_map(|results| &results.rows).take(30) {
            let made = row
                .error
                .clone()
                .unwrap_or_else(|| listing(row.items.iter().take(30).map(|item| item_words(item, 2_000))));
            let label = if row.label.is_empty() { String::new() } else { format!("{}: ", row.label) };
            page.push(&format!("  {}. {label}{}", row.index + 1, clip(&made, 2_100)));
        }
    }
    if nodes.is_empty() { "The workflow has nothing to run.".to_owned() } else { page.text }
}
