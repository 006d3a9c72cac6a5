//! The agent between hops, and what one reply of the model does to a turn.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::seed::Earlier;
use super::tools::Workbench;
use super::{Agent, Ending, Errand, Message, Reply, Step, ToolCall, Turn, context};
use crate::domain::components::{Entry, Library};
use crate::domain::graph::{Change, Graph, Rules};

const VERSION: u32 = 1;
const MAX_HOPS: usize = 24;
const MAX_TOKENS: u64 = 1_000_000;
const MAX_CALLS_IN_A_HOP: usize = 64;
const MAX_SAME_FAILURE: usize = 3;
const MAX_FAILED_HOPS_IN_A_ROW: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parked {
    version: u32,
    pub agent: String,
    /// Only ever appended to once sent, since providers sign thinking against what came before.
    pub messages: Vec<Message>,
    /// The model knows the graph as it was at this revision, and its own edits since.
    pub read_revision: u64,
    /// Time spent waiting for the model.
    pub busy_ms: u64,
    /// What the last calls left for the server to do, each with the index of its result.
    #[serde(default)]
    pub errands: Vec<(usize, Errand)>,
    #[serde(default)]
    pub seen: Seen,
    /// Older messages, whose summary is to open the conversation.
    #[serde(skip)]
    pub to_summarise: Option<String>,
}

/// Which versions of the components the model may write over.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    /// The library's revision when the turn began.
    all: u64,
    since: BTreeMap<String, u64>,
}

impl Seen {
    pub fn note(&mut self, entry: &Entry) {
        self.since.insert(entry.component().interface.id.clone(), entry.revision);
    }

    pub fn is_current(&self, entry: &Entry) -> bool {
        entry.revision <= self.all || self.since.get(&entry.component().interface.id) == Some(&entry.revision)
    }
}

impl Parked {
    /// A fresh agent, from the thread's earlier turns (oldest first) and the present graph.
    pub fn seed(agent: &Agent, earlier: &[Earlier], turn: &Turn, graph: &Graph, revision: u64) -> Self {
        Self::new(agent, super::seed::messages(agent, earlier, turn, graph), revision)
    }

    pub fn new(agent: &Agent, messages: Vec<Message>, revision: u64) -> Self {
        Self {
            version: VERSION,
            agent: agent.id.clone(),
            messages,
            read_revision: revision,
            busy_ms: 0,
            errands: Vec::new(),
            to_summarise: None,
            seen: Seen::default(),
        }
    }

    /// State that cannot be read, or of another version, counts as not parked.
    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|parked: &Self| parked.version == VERSION)
    }

    /// Tells a fresh agent of the owner's own components.
    pub fn introduce(&mut self, agent: &Agent, library: &Library) {
        self.seen.all = library.revision;
        if let Some(Message::User { text, .. }) = self.messages.last_mut().filter(|_| agent.knows_components()) {
            text.insert_str(0, &context::components(library));
        }
    }

    /// Call before anything is sent.
    pub fn open_with(&mut self, note: &str) {
        if let Some(Message::User { text, .. }) = self.messages.first_mut() {
            text.insert_str(0, note);
        }
    }

    /// Tells the model what others changed, if that fits. Whatever it is not told stays guarded;
    /// and once it has run into a person's change, all of them do for the rest of the turn.
    pub fn catch_up(&mut self, turn: &Turn, graph: &Graph, revision: u64, unseen: &[Change]) {
        let Some(news) = context::news(graph, unseen) else { return };
        if let Some(Message::Results(results)) = self.messages.last_mut()
            && let Some(last) = results.last_mut()
        {
            last.text += &news;
            if turn.receipt.skipped.is_empty() {
                self.read_revision = revision;
            }
        }
    }

    /// Fills in what the errands found. Tool results hold only text, so pictures follow in a message.
    pub fn report(&mut self, findings: Vec<(usize, String)>, images: Vec<String>) {
        if let Some(Message::Results(results)) = self.messages.last_mut() {
            for (index, text) in findings {
                results.get_mut(index).into_iter().for_each(|result| result.text.insert_str(0, &text));
            }
        }
        if !images.is_empty() {
            let text = "<note>These are the pictures that read_results listed, in order.</note>".to_owned();
            self.messages.push(Message::User { text, images });
        }
    }

    /// Carries out the reply's tool calls on `graph`, adds the step to `turn`, ends the turn if
    /// it is over, and returns the changes to commit.
    pub fn advance(
        &mut self,
        agent: &Agent,
        turn: &mut Turn,
        reply: Reply,
        graph: &mut Graph,
        library: &mut Library,
        unseen: &[Change],
    ) -> Vec<Change> {
        turn.tokens += reply.usage.input + reply.usage.output;
        if reply.calls.is_empty() || reply.calls.len() > MAX_CALLS_IN_A_HOP {
            let ending = if !reply.calls.is_empty() {
                Ending::Failed(format!(
                    "The model made more than {MAX_CALLS_IN_A_HOP} tool calls at once. Ask for less at a time."
                ))
            } else if reply.text.trim().is_empty() && turn.steps.is_empty() {
                Ending::Failed("The model gave an empty answer. Try again, or choose another model.".to_owned())
            } else {
                Ending::Answered
            };
            turn.end(reply.text, ending);
            return Vec::new();
        }

        let mut rules = Rules::assistant(unseen);
        if let Some(scope) = &turn.scope {
            rules = rules.within(scope.clone(), graph.next_key());
        }
        let mut bench = Workbench {
            graph,
            library,
            seen: &mut self.seen,
            rules: &rules,
            receipt: &mut turn.receipt,
            changes: Vec::new(),
            errand: None,
            has_errands: false,
        };
        let carry_out = |(index, call)| {
            let carried_out = bench.carry_out(agent, call);
            self.errands.extend(bench.errand.take().map(|errand| (index, errand)));
            carried_out
        };
        let (calls, results) = reply.calls.iter().enumerate().map(carry_out).unzip();
        let changes = bench.changes;
        if let Some(scope) = &mut turn.scope {
            scope.extend(
                changes.iter().filter(|change| matches!(change, Change::NodeAdded { .. })).map(Change::subject),
            );
        }
        turn.steps.push(Step { text: reply.text.clone(), calls });
        self.messages.extend([Message::Assistant(reply), Message::Results(results)]);
        turn.ending = self.runaway(turn).map(Ending::Failed);
        changes
    }

    fn runaway(&self, turn: &Turn) -> Option<String> {
        let failures = self.failures();
        if let Some((last, error)) = failures.last() {
            let same = |(call, _): &&(&ToolCall, &str)| call.name == last.name && call.arguments == last.arguments;
            let failed_hops =
                turn.steps.iter().rev().take_while(|step| step.calls.iter().all(|call| call.error.is_some()));
            let habit = if failures.iter().filter(same).count() >= MAX_SAME_FAILURE {
                Some("kept repeating a call that failed")
            } else {
                (failed_hops.count() >= MAX_FAILED_HOPS_IN_A_ROW).then_some("kept making calls that failed")
            };
            if let Some(habit) = habit {
                return Some(format!(
                    "The model {habit}, so the turn was ended. Reword the request or try another model.\n{error}"
                ));
            }
        }
        let limit = if turn.steps.len() >= MAX_HOPS {
            format!("{MAX_HOPS} model calls")
        } else if turn.tokens >= MAX_TOKENS {
            format!("{MAX_TOKENS} tokens")
        } else {
            return None;
        };
        Some(format!("The turn reached its limit of {limit}. Its changes are kept; send another message to go on."))
    }

    fn failures(&self) -> Vec<(&ToolCall, &str)> {
        let exchanges = self.messages.windows(2).filter_map(|pair| match pair {
            [Message::Assistant(reply), Message::Results(results)] => Some(reply.calls.iter().zip(results)),
            _ => None,
        });
        exchanges
            .flatten()
            .filter(|(_, result)| result.failed)
            .map(|(call, result)| (call, result.text.as_str()))
            .collect()
    }
}
