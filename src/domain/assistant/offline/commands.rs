//! The commands, each turned into operations. Kinds, ports and settings come from the catalogue.

use super::names;
use super::phrase::{commands, skip_last_word, skip_word, splits, strip_word, unquote};
use crate::domain::catalog::Kind;
use crate::domain::catalog::{Control, Setting};
use crate::domain::graph::{End, Graph, Node, Operation, Refusal, Rules, apply};
use crate::domain::templates::{TEMPLATES, Template};
use crate::domain::words::listing;

const MAX_COMMANDS: usize = 200;
/// A name is short, so only the first few readings of a long command can be the right one.
const MAX_READINGS: usize = 12;

pub enum Plan {
    Template(&'static Template),
    Edit(Vec<Operation>),
}

pub enum Misunderstood {
    NoCommand,
    Because(String),
}

type Command = fn(&mut Session, &str) -> Result<(), String>;

const COMMANDS: &[(&[&str], Command)] = &[
    (&["add", "insert"], Session::add),
    (&["connect", "wire", "link"], |session, words| session.wire(words, &["to", "into", "with"], Operation::connect)),
    (&["disconnect", "unlink"], |session, words| session.wire(words, &["from", "to"], Operation::disconnect)),
    (&["set", "change"], Session::set),
    (&["tidy"], |session, _| session.perform(Operation::Tidy { nodes: Vec::new() })),
    (&["rename"], Session::rename),
    (&["remove", "delete"], Session::remove),
];

pub fn plan(text: &str, selection: &[String], graph: &Graph) -> Result<Plan, Misunderstood> {
    let text = skip_word(text, &["please"]);
    if let Some(words) = strip_word(text, &["start from", "start with"]) {
        let name = skip_word(
            skip_last_word(words.trim_end_matches('.'), "template"),
            &["the template", "a template", "template"],
        );
        let known = listing(TEMPLATES.iter().map(|template| template.name));
        let unknown = || Misunderstood::Because(format!("Name one of the templates: {known}."));
        return Template::named(name).map(Plan::Template).ok_or_else(unknown);
    }
    let verbs: Vec<&str> = COMMANDS.iter().flat_map(|(verbs, _)| verbs.iter().copied()).collect();
    strip_word(text, &verbs).ok_or(Misunderstood::NoCommand)?;
    let lines = commands(text, &verbs);
    if lines.len() > MAX_COMMANDS {
        return Err(Misunderstood::Because(format!("Send at most {MAX_COMMANDS} commands at once.")));
    }
    let mut session = Session { graph: graph.clone(), focus: selection.to_vec(), operations: Vec::new() };
    for line in lines {
        let found = COMMANDS.iter().find_map(|(verbs, command)| Some((command, strip_word(line, verbs)?)));
        let (command, words) = found.ok_or(Misunderstood::NoCommand)?;
        command(&mut session, words).map_err(Misunderstood::Because)?;
    }
    Ok(Plan::Edit(session.operations))
}

/// Works on a copy, so that a command can name what the one before it made.
struct Session {
    graph: Graph,
    focus: Vec<String>,
    operations: Vec<Operation>,
}

/// The first reading that makes sense, or else what was wrong with the first.
fn first_sound<T>(readings: impl Iterator<Item = Result<T, String>>, usage: &str) -> Result<T, String> {
    let mut first_error = None;
    for reading in readings.take(MAX_READINGS) {
        match reading {
            Ok(found) => return Ok(found),
            Err(error) => drop(first_error.get_or_insert(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| format!("Write it as: {usage}.")))
}

impl Session {
    fn perform(&mut self, operation: Operation) -> Result<(), String> {
        let notes = match apply(&mut self.graph, std::slice::from_ref(&operation), &Rules::person()) {
            Ok(applied) => applied.skipped,
            Err(Refusal(wrong)) => wrong,
        };
        self.operations.push(operation);
        notes.into_iter().next().map_or(Ok(()), |note| Err(note.reason))
    }

    fn node(&self, words: &str) -> Result<&Node, String> {
        names::node(&self.graph, &self.focus, words)
    }

    fn add(&mut self, words: &str) -> Result<(), String> {
        const CLAUSES: &[&str] = &["called", "named", "after", "before", "between", "with", "saying"];
        let (kind, mut clause) = match splits(words, CLAUSES).next() {
            Some((kind, word, rest)) => (kind, Some((word, rest))),
            None => (words, None),
        };
        let kind = names::kind(kind)?;
        let id = self.graph.free_id(kind.name, |_| false);
        let mut extras = Vec::new();
        let mut title = None;
        while let Some((word, rest)) = clause {
            // Text that is not in quotes runs to the end, whatever words it holds.
            let next = splits(rest, CLAUSES)
                .next()
                .filter(|(argument, ..)| word != "saying" || unquote(argument) != *argument);
            let argument = next.map_or(rest, |(argument, ..)| argument);
            match word {
                "called" | "named" => title = Some(unquote(argument).to_owned()),
                "after" => extras.push(Operation::connect(&self.end(argument)?, &id)),
                "before" => {
                    let target = self.end(argument)?;
                    extras.extend(self.feeder(End::parse(&target), kind).map(|from| Operation::connect(&from, &id)));
                    extras.push(Operation::connect(&id, &target));
                }
                "between" => {
                    let (from, to) = self.ends(argument, &["and"])?;
                    extras.extend([
                        Operation::disconnect(&from, &to),
                        Operation::connect(&from, &id),
                        Operation::connect(&id, &to),
                    ]);
                }
                "saying" => extras.push(Operation::set(&id, "text", unquote(argument))),
                _ => extras.extend(settings_in(&id, kind.settings, argument)?),
            }
            clause = next.map(|(_, word, rest)| (word, rest));
        }
        self.perform(Operation::AddNode {
            id: id.clone(),
            kind: kind.name.into(),
            title,
            settings: kind.examples(),
            position: None,
        })?;
        self.focus = vec![id];
        extras.into_iter().try_for_each(|operation| self.perform(operation))
    }

    /// The source whose wire a new node of `kind` would replace at `target`, if the new node can take it in.
    fn feeder(&self, target: End, kind: &Kind) -> Option<String> {
        let (node, made) = (self.graph.find(target.id)?, kind.outputs.first()?.medium);
        let inputs = node.inputs();
        let input =
            inputs.iter().find(|port| target.port.is_none_or(|named| named == port.name) && port.medium.fits(made))?;
        let edge = self.graph.incoming(node.key).iter().find(|edge| edge.input == input.name && !input.many)?;
        let given = self.graph.node(edge.from)?.outputs().iter().find(|port| port.name == edge.output)?.medium;
        kind.inputs.first()?.medium.fits(given).then(|| self.graph.ends(edge).0)
    }

    /// `node` or `node.port`.
    fn end(&self, words: &str) -> Result<String, String> {
        self.node(words).map(|node| node.id.clone()).or_else(|error| match End::parse(words.trim_end_matches('.')) {
            End { id, port: Some(port) } => Ok(format!("{}.{}", self.node(id)?.id, port.to_lowercase())),
            _ => Err(error),
        })
    }

    fn ends(&self, words: &str, joints: &[&str]) -> Result<(String, String), String> {
        let readings = splits(words, joints).map(|(from, _, to)| Ok((self.end(from)?, self.end(to)?)));
        first_sound(readings, &format!("one node {} another", joints[0]))
    }

    fn wire(&mut self, words: &str, joints: &[&str], operation: fn(&str, &str) -> Operation) -> Result<(), String> {
        let (from, to) = self.ends(words, joints)?;
        self.perform(operation(&from, &to))
    }

    fn set(&mut self, words: &str) -> Result<(), String> {
        let readings = splits(words, &["to", "="]).map(|(target, _, value)| Ok((self.setting(target)?, value)));
        let ((node, setting), value) = first_sound(readings, "set width of Resize to 512")?;
        let (id, value) = (node.id.clone(), value_for(setting, value));
        self.focus = vec![id.clone()];
        self.perform(Operation::set(&id, setting.name, value))
    }

    /// "width of Resize", "Resize width", "Resize's width", "resize.width", "Prompt" or "width".
    fn setting(&self, words: &str) -> Result<(&Node, &'static Setting), String> {
        let pair = |node: &str, setting: &str| {
            let node = self.node(node.trim_end_matches("'s").trim_end_matches("’s"))?;
            Ok((node, names::setting(node, setting)?))
        };
        if let Ok(node) = self.node(words)
            && let [only] = node.spec().shown_settings().collect::<Vec<_>>()[..]
        {
            return Ok((node, only));
        }
        if let Some((setting, _, node)) = splits(words, &["of", "on", "in", "for"]).next() {
            return pair(node, setting);
        }
        let holders: Vec<_> =
            self.graph.nodes().filter_map(|node| Some((node, names::setting(node, words).ok()?))).collect();
        let focused: Vec<_> = holders.iter().copied().filter(|(node, _)| self.focus.contains(&node.id)).collect();
        match (&holders[..], &focused[..]) {
            ([only], _) | (_, [only]) => Ok(*only),
            ([], _) => {
                let readings = words.rmatch_indices([' ', '.']).map(|(at, _)| pair(&words[..at], &words[at + 1..]));
                first_sound(readings, "set width of Resize to 512")
            }
            _ => Err(format!(
                "Several nodes have that setting. Say which, as in: set {words} of {} to …",
                holders[0].0.title
            )),
        }
    }

    fn rename(&mut self, words: &str) -> Result<(), String> {
        let readings = splits(words, &["to", "as"]).map(|(node, _, title)| Ok((self.node(node)?.id.clone(), title)));
        let (id, title) = first_sound(readings, "rename Resize to Thumbnail")?;
        self.focus = vec![id.clone()];
        self.perform(Operation::rename(&id, unquote(title)))
    }

    fn remove(&mut self, words: &str) -> Result<(), String> {
        let whole_selection =
            ["selection", "these", "selected nodes"].contains(&skip_word(words, &["the"]).to_lowercase().as_str());
        let ids = if whole_selection && !self.focus.is_empty() {
            self.focus.clone()
        } else {
            vec![self.node(words)?.id.clone()]
        };
        ids.iter().try_for_each(|id| self.perform(Operation::remove(id)))
    }
}

/// "width 512 and height 256".
fn settings_in(id: &str, settings: &[Setting], mut words: &str) -> Result<Vec<Operation>, String> {
    let named = |words| {
        let words = skip_word(words, &["the", "an", "a"]);
        settings.iter().find_map(|setting| {
            Some((setting, skip_word(strip_word(words, &[setting.name, setting.label])?, &["of", "to", "="])))
        })
    };
    let mut operations = Vec::new();
    while !words.is_empty() {
        let known = || {
            format!(
                "After \"with\", name a setting and its value. The settings are: {}.",
                listing(settings.iter().map(|setting| setting.name))
            )
        };
        let (setting, rest) = named(words).ok_or_else(known)?;
        let (value, _, next) =
            splits(rest, &["and"]).find(|(.., next)| named(next).is_some()).unwrap_or((rest, "", ""));
        operations.push(Operation::set(id, setting.name, value_for(setting, value)));
        words = next;
    }
    Ok(operations)
}

fn value_for(setting: &Setting, words: &str) -> String {
    let value = unquote(words);
    match setting.control {
        Control::Text { .. } => value,
        Control::Integer { .. } => value.trim_end_matches('.').trim_end_matches("pixels").trim_end_matches("px"),
        _ => value.trim_end_matches('.'),
    }
    .to_owned()
}
