//! Judges one turn by the graph before and after it, and by its record.

use serde::Serialize;

use super::Step;
use super::pattern::{self, Names, Pattern, mentions};
use crate::domain::assistant::tools::Effect;
use crate::domain::assistant::{Ending, Turn};
use crate::domain::graph::{Field, Graph, Node, problems};

pub const MAX_HOPS: usize = 6;
pub const MAX_TOKENS: u64 = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    Valid,
    Asked,
    Untouched,
    Hops,
    Tokens,
}

#[derive(Debug, Serialize)]
pub struct Fault {
    pub judge: Judge,
    pub reason: String,
}

/// One task's judging, which remembers the nodes that its earlier steps added.
pub struct Judging {
    pub(super) names: Names,
    before: Graph,
}

impl Judging {
    pub fn new(start: Graph) -> Self {
        Self { names: start.nodes().map(|node| (node.id.clone(), node.key)).collect(), before: start }
    }

    /// No faults means that the step passed.
    pub fn step(&mut self, step: &Step, after: Graph, turn: &Turn) -> Result<Vec<Fault>, String> {
        let (old, new): (Vec<Pattern>, Vec<Pattern>) =
            pattern::read(&step.wanted)?.into_iter().partition(|pattern| self.names.contains_key(&pattern.name));
        let within = |used: u64, most: u64, unit: &str| {
            if used <= most { Ok(()) } else { Err(format!("It took {used} {unit}, over {most}.")) }
        };
        let verdicts = [
            (Judge::Valid, self.is_valid(&after, &old, turn)),
            (Judge::Untouched, self.left_the_rest(step, &after, (&old, new.len()), turn)),
            (Judge::Asked, self.did_as_asked(step, &after, (&old, &new), turn)),
            (Judge::Hops, within(turn.steps.len() as u64, MAX_HOPS as u64, "hops")),
            (Judge::Tokens, within(turn.tokens, MAX_TOKENS, "tokens")),
        ];
        self.before = after;
        Ok(verdicts.into_iter().filter_map(|(judge, verdict)| Some(Fault { judge, reason: verdict.err()? })).collect())
    }

    fn pattern_of<'a>(&self, node: &Node, old: &'a [Pattern]) -> Option<&'a Pattern> {
        old.iter().find(|pattern| self.names[&pattern.name] == node.key)
    }

    /// A problem may stay only in a node that had it before and that the step is not about.
    fn is_valid(&self, after: &Graph, old: &[Pattern], turn: &Turn) -> Result<(), String> {
        match &turn.ending {
            Some(Ending::Answered) if !turn.last_words().is_empty() => {}
            Some(Ending::Failed(reason)) => return Err(reason.clone()),
            _ => return Err("The turn ended with no answer.".to_owned()),
        }
        for node in after.nodes() {
            let was = self.before.node(node.key).filter(|_| self.pattern_of(node, old).is_none());
            let allowed = was.map(|was| problems(&self.before, was)).unwrap_or_default();
            if let Some(problem) = problems(after, node).iter().find(|problem| !allowed.contains(problem)) {
                return Err(format!("{}: {problem}", node.id));
            }
        }
        Ok(())
    }

    fn left_the_rest(
        &self,
        step: &Step,
        after: &Graph,
        (old, new): (&[Pattern], usize),
        turn: &Turn,
    ) -> Result<(), String> {
        let mut calls = turn.steps.iter().flat_map(|step| &step.calls);
        if let Some(call) = calls.find(|call| matches!(Effect::of(&call.tool), Effect::Runs | Effect::SavesComponent)) {
            return Err(format!("It called {} unasked.", call.tool));
        }
        if after.nodes().filter(|node| self.before.node(node.key).is_none()).count() > new {
            return Err("It added more nodes than were asked for.".to_owned());
        }
        for was in self.before.nodes().filter(|node| step.removed.iter().all(|name| self.names[*name] != node.key)) {
            let (node, pattern) =
                (after.node(was.key).ok_or_else(|| format!("It removed {}.", was.id))?, self.pattern_of(was, old));
            let is_asked_for = |field: &Field| match (pattern, field) {
                (Some(pattern), Field::Title) => pattern.title.is_some(),
                (Some(pattern), Field::Setting(name)) => pattern.settings.contains_key(name),
                _ => false,
            };
            let settings = was.settings.keys().chain(node.settings.keys()).cloned().map(Field::Setting);
            let mut fields = Field::OF_EVERY_NODE.into_iter().chain(settings);
            if let Some(field) = fields.find(|field| !is_asked_for(field) && field.read(was) != field.read(node)) {
                return Err(format!("It changed the {} of {}.", field.name(), was.id));
            }
            let other_wires = |graph: &Graph| {
                let wires = graph.incoming(was.key).iter().cloned();
                Vec::from_iter(
                    wires.filter(|edge| pattern.is_none_or(|pattern| !pattern.inputs.contains_key(&edge.input))),
                )
            };
            if other_wires(&self.before) != other_wires(after) {
                return Err(format!("It rewired {}.", was.id));
            }
        }
        Ok(())
    }

    fn did_as_asked(
        &mut self,
        step: &Step,
        after: &Graph,
        patterns: (&[Pattern], &[Pattern]),
        turn: &Turn,
    ) -> Result<(), String> {
        if let Some(kept) = step.removed.iter().find(|name| after.node(self.names[**name]).is_some()) {
            return Err(format!("{kept} is still there."));
        }
        if let Some(terms) = step.answer.filter(|terms| !mentions(turn.last_words(), terms)) {
            return Err(format!("The answer does not fit {terms}."));
        }
        self.bind(after, patterns)
    }

    /// Tries each added node for each new pattern, until the old nodes' patterns hold as well.
    fn bind(&mut self, after: &Graph, (old, new): (&[Pattern], &[Pattern])) -> Result<(), String> {
        let Some((pattern, rest)) = new.split_first() else {
            return old.iter().try_for_each(|pattern| {
                let node = after.node(self.names[&pattern.name]).ok_or_else(|| format!("{} is gone.", pattern.name))?;
                pattern.check(after, node, &self.names)
            });
        };
        let mut outcome = Err(format!("A {} node is missing.", pattern.kind));
        for node in after.nodes().filter(|node| node.kind == pattern.kind) {
            if self.before.node(node.key).is_some() || self.names.values().any(|key| *key == node.key) {
                continue;
            }
            self.names.insert(pattern.name.clone(), node.key);
            outcome = pattern.check(after, node, &self.names).and_then(|()| self.bind(after, (old, rest)));
            if outcome.is_ok() {
                break;
            }
            self.names.remove(&pattern.name);
        }
        outcome
    }
}
