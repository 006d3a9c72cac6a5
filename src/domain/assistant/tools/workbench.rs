//! Where a hop's tool calls are carried out. A model's edits pass the same checks as a person's.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::domain::assistant::context::{CUT_SHORT, FILE_LEFT_OUT, Page};
use crate::domain::assistant::{Agent, Call, Errand, Seen, ToolCall, ToolResult};
use crate::domain::components::Library;
use crate::domain::graph::{Change, Graph, Note, Operation, Refusal, Rules, apply, problems};
use crate::domain::history::Receipt;
use crate::domain::words::{clip, count, listing};

const REPORT_BYTES: usize = 4_000;

pub struct Workbench<'a> {
    pub graph: &'a mut Graph,
    pub rules: &'a Rules,
    pub receipt: &'a mut Receipt,
    pub library: &'a mut Library,
    pub seen: &'a mut Seen,
    pub changes: Vec<Change>,
    /// What the present call leaves for the server, and whether an earlier one left anything.
    pub errand: Option<Errand>,
    pub has_errands: bool,
}

impl Workbench<'_> {
    /// Returns what the person sees and what the model is told.
    pub fn carry_out(&mut self, agent: &Agent, call: &ToolCall) -> (Call, ToolResult) {
        let tool = agent.tool(&call.name);
        let outcome = match (tool, &call.arguments) {
            (Some(tool), Value::Object(_)) => (tool.run)(self, &call.arguments),
            (Some(_), _) => Err("The arguments were not a valid JSON object. Send the call again.".to_owned()),
            (None, _) => Err(format!(
                "{} has no tool \"{}\". Its tools are: {}.",
                agent.name,
                clip(&call.name, 64),
                listing(&agent.tools)
            )),
        };
        let shown = Call {
            tool: clip(&call.name, 64),
            label: match (tool, &outcome) {
                (Some(tool), Ok(_)) => tool.done.to_owned(),
                (Some(tool), Err(_)) => format!("{} did not work", tool.busy),
                (None, _) => format!("{} may not do that", agent.name),
            },
            arguments: tool.map(|tool| clip((tool.describe)(&call.arguments).trim(), 4_000)).unwrap_or_default(),
            error: outcome.clone().err(),
        };
        let failed = outcome.is_err();
        let (Ok(text) | Err(text)) = outcome;
        (shown, ToolResult { id: call.id.clone(), name: call.name.clone(), text, failed })
    }

    /// Leaves the call for the server, which fills in its result before the model is next asked.
    pub(super) fn send_on(&mut self, errand: Errand) -> Result<String, String> {
        if let Some(unknown) = errand.nodes().iter().find(|id| self.graph.find(id).is_none()) {
            return Err(format!("There is no node \"{}\".", clip(unknown, 64)));
        }
        (self.errand, self.has_errands) = (Some(errand), true);
        Ok(String::new())
    }

    /// Applies one batch and reports truthfully on it.
    pub(super) fn edit(&mut self, operations: &[Operation]) -> Result<String, String> {
        if self.has_errands {
            return Err("Nothing was changed. An edit cannot follow a plan, run or reading of results in one reply; send it again.".to_owned());
        }
        if operations.iter().any(holds_cut_text) {
            return Err(
                "Nothing was changed. You saw only part of that text. Use replace_text, or read it whole first."
                    .to_owned(),
            );
        }
        let mut report = Page::new(REPORT_BYTES);
        let tell = |report: &mut Page, verb: &str, notes: &[Note]| {
            for Note { index, reason } in notes {
                report.push(&format!(
                    "{verb} `{}`: {reason}",
                    operations.get(*index).map(Operation::words).unwrap_or_default()
                ));
            }
        };
        let applied = apply(self.graph, operations, self.rules).map_err(|Refusal(wrong)| {
            report.push("Nothing was changed. Send the whole call again, with these corrected or left out:");
            tell(&mut report, "Refused", &wrong);
            report.text.trim_end().to_owned()
        })?;

        let changes = count(applied.changes.len(), "change");
        report.push(&format!(
            "Applied {} of {}, making {changes}.",
            applied.applied,
            count(operations.len(), "operation")
        ));
        tell(&mut report, "Skipped", &applied.skipped);
        tell(&mut report, "Note on", &applied.notes);
        let touched: BTreeSet<_> = applied.changes.iter().map(Change::subject).collect();
        for node in touched.into_iter().filter_map(|key| self.graph.node(key)) {
            for problem in problems(self.graph, node) {
                report.push(&format!("Still to do on {}: {problem}", node.id));
            }
        }
        applied.skipped.iter().for_each(|note| self.receipt.skip(&note.reason));
        self.receipt.record(self.graph, &applied.changes);
        self.changes.extend(applied.changes);
        Ok(report.text.trim_end().to_owned())
    }
}

/// Writing back a text that was shown in part would lose the rest of it.
fn holds_cut_text(operation: &Operation) -> bool {
    let (Operation::AddNode { settings, .. } | Operation::UpdateNode { settings, .. }) = operation else {
        return false;
    };
    settings.values().filter_map(Value::as_str).any(|text| text.contains(CUT_SHORT) || text.contains(FILE_LEFT_OUT))
}
