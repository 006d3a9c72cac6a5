//! A turn's changes in words, made from what was committed and never from what the model said.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::annotation;
use crate::domain::catalog::{Control, SAMPLE_PREFIX};
use crate::domain::graph::{Change, Field, Graph, Key, Node};
use crate::domain::words::{clip, count};

const MAX_LINES: usize = 100;
const VALUE_CHARS: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Receipt {
    /// Counts the changes beyond the listed lines too.
    pub total: usize,
    pub lines: Vec<ReceiptLine>,
    pub skipped: Vec<String>,
    pub nodes: BTreeMap<Key, Mark>,
    /// The ids of the components that were saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ReceiptLine {
    pub mark: Mark,
    pub subject: String,
    /// For a changed value, the words that went and the words that came.
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Added,
    Changed,
    Removed,
}

impl Mark {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Changed => "~",
            Self::Removed => "−",
        }
    }
}

impl ReceiptLine {
    pub fn words(&self) -> String {
        let has_values = !(self.before.is_empty() && self.after.is_empty());
        let values =
            if has_values { format!(": “{}” to “{}”", self.before, self.after) } else { String::new() };
        format!("{} {}{values}", self.mark.symbol(), self.subject)
    }
}

impl Receipt {
    /// `graph` is the graph after `changes`.
    pub fn record(&mut self, graph: &Graph, changes: &[Change]) {
        let removed: HashMap<Key, &Node> = (changes.iter())
            .filter_map(|change| match change {
                Change::NodeRemoved { node } => Some((node.key, node)),
                _ => None,
            })
            .collect();
        let node = |key| graph.node(key).or_else(|| removed.get(&key).copied());
        let room = MAX_LINES.saturating_sub(self.lines.len());
        self.lines.extend(changes.iter().filter_map(|change| line(change, node)).take(room));
        mark(&mut self.nodes, changes);
        self.total += changes.len();
    }

    pub fn record_component(&mut self, id: &str, name: &str, is_new: bool) {
        let (mark, subject) = (if is_new { Mark::Added } else { Mark::Changed }, format!("Component {name}"));
        self.lines.extend((self.lines.len() < MAX_LINES).then(|| ReceiptLine {
            mark,
            subject,
            before: String::new(),
            after: String::new(),
        }));
        self.components.retain(|other| other != id);
        self.components.push(id.to_owned());
        self.total += 1;
    }

    pub fn skip(&mut self, reason: &str) {
        if self.skipped.len() < MAX_LINES && !self.skipped.iter().any(|other| other == reason) {
            self.skipped.push(reason.to_owned());
        }
    }
}

/// A node that was added stays marked as added, whatever else happens to it.
pub fn mark(nodes: &mut BTreeMap<Key, Mark>, changes: &[Change]) {
    for change in changes {
        let mark = if matches!(change, Change::NodeAdded { .. }) { Mark::Added } else { Mark::Changed };
        nodes.entry(change.subject()).or_insert(mark);
    }
}

fn line<'a>(change: &Change, node: impl Fn(Key) -> Option<&'a Node>) -> Option<ReceiptLine> {
    let plain = |mark, subject| ReceiptLine { mark, subject, before: String::new(), after: String::new() };
    let wire = |from, to| Some(format!("{} → {}", node(from)?.title, node(to)?.title));
    Some(match change {
        Change::NodeAdded { node } => plain(Mark::Added, summary(node)),
        Change::NodeRemoved { node } => plain(Mark::Removed, node.title.clone()),
        Change::EdgeAdded { edge, .. } => plain(Mark::Added, wire(edge.from, edge.to)?),
        Change::EdgeRemoved { edge, .. } => plain(Mark::Removed, wire(edge.from, edge.to)?),
        Change::EdgeMoved { edge, .. } => plain(Mark::Changed, format!("Reordered {}", wire(edge.from, edge.to)?)),
        Change::FieldSet { node: key, field, before, after } => {
            let node = node(*key)?;
            let (before, after) =
                differing_words(&shown(node, field.name(), before), &shown(node, field.name(), after));
            let switched = |is_on: bool, on: &str, off: &str| {
                Some(plain(Mark::Changed, format!("{} {}", if is_on { on } else { off }, node.title)))
            };
            let subject = match field {
                Field::Position => return Some(plain(Mark::Changed, format!("Moved {}", node.title))),
                Field::Size => return Some(plain(Mark::Changed, format!("Resized {}", node.title))),
                Field::Group => return switched(!after.is_empty(), "Grouped", "Ungrouped"),
                Field::Locked => return switched(after == "true", "Locked", "Unlocked"),
                Field::Bypassed => return switched(after == "true", "Bypassed", "Stopped bypassing"),
                Field::Title => "Title".to_owned(),
                _ if node.spec().shown_settings().map(|setting| setting.name).eq([field.name()]) => node.title.clone(),
                _ => format!("{}, {}", node.title, field.name()),
            };
            ReceiptLine { mark: Mark::Changed, subject, before, after }
        }
    })
}

fn shown(node: &Node, setting: &str, value: &Value) -> String {
    match (node.spec().setting(setting).map(|setting| &setting.control), value) {
        (_, Value::Null) => String::new(),
        (Some(Control::Asset(_)), Value::String(hash)) => {
            format!("file {}", hash.strip_prefix(SAMPLE_PREFIX).map_or_else(|| clip(hash, 6), str::to_owned))
        }
        (_, Value::String(marks)) if node.kind == annotation::KIND && setting == "marks" => {
            count(annotation::read(marks).unwrap_or_default().len(), "mark")
        }
        (_, Value::String(text)) => text.clone(),
        (_, other) => other.to_string(),
    }
}

fn summary(node: &Node) -> String {
    let settings = node.spec().shown_settings().filter_map(|setting| {
        let value = shown(node, setting.name, node.settings.get(setting.name)?);
        Some(match setting.control {
            Control::Text { .. } => format!("“{}”", clip(&value, 40)),
            Control::Integer { .. } => format!("{} {value}", setting.name),
            _ => value,
        })
    });
    std::iter::once(node.title.clone()).chain(settings).collect::<Vec<_>>().join(", ")
}

/// Drops the words that two long texts begin and end with, so that a small edit stays readable.
fn differing_words(before: &str, after: &str) -> (String, String) {
    if before.len().max(after.len()) <= VALUE_CHARS / 2 {
        return (before.to_owned(), after.to_owned());
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (before.split(' ').collect(), after.split(' ').collect());
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let (old, new) = (&old[head..], &new[head..]);
    let tail = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
    let middle = |words: &[&str]| clip(&words[..words.len() - tail].join(" "), VALUE_CHARS);
    (middle(old), middle(new))
}
