//! A node's calls: what goes into each, its cache key, and how it came out.

use std::sync::Arc;

use super::lists::{Slot, Stream};
use super::{CacheKey, Call, Item, Prices, Produced, Quote};
use crate::domain::catalog::{Medium, Port, Task, Work};
use crate::domain::graph::{Key, Node};
use crate::domain::words::clip;

const LABEL_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done(Arc<Produced>),
    /// The call has to be made, or waits on one that has.
    Pending,
    Skipped,
    Failed(String),
    /// Its input failed.
    Blocked,
}

/// One call of a node.
#[derive(Clone, Debug)]
pub struct Row {
    pub label: Arc<str>,
    pub inputs: Vec<(Arc<str>, Item)>,
    /// Known once all of its inputs are.
    pub key: Option<CacheKey>,
    pub outcome: Outcome,
}

/// A node's calls. Those with a key that are still pending are for the caller to settle.
#[derive(Debug)]
pub struct Prepared<'a> {
    pub node: &'a Node,
    pub model: String,
    pub rows: Vec<Row>,
    /// Why the node cannot run at all.
    pub snag: Option<String>,
    pub offers_combinations: bool,
    pub(super) axis: Option<Key>,
    pub(super) open_ended: bool,
}

pub(super) fn absorb(hasher: &mut blake3::Hasher, text: &str) {
    hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
}

pub(super) fn row<'s>(
    stem: &blake3::Hasher,
    label: Arc<str>,
    slots: impl IntoIterator<Item = (&'s Port, &'s Arc<str>, &'s Slot)>,
) -> Row {
    let mut row = Row { label, inputs: Vec::new(), key: None, outcome: Outcome::Pending };
    let mut complete = true;
    for (port, name, slot) in slots {
        match slot {
            Slot::Ready(item) if port.medium.fits(item.medium()) => {
                row.inputs.push((name.clone(), item.clone()));
                continue;
            }
            Slot::Skipped => return Row { outcome: Outcome::Skipped, ..row },
            Slot::Ready(item) => {
                row.outcome = Outcome::Failed(format!(
                    "The {} input takes {}, but got {}.",
                    port.name,
                    port.medium.name(),
                    item.medium().name()
                ))
            }
            Slot::Failed => row.outcome = Outcome::Blocked,
            Slot::Pending => {}
        }
        complete = false;
    }
    row.key = complete.then(|| {
        let mut hasher = stem.clone();
        for (port, item) in &row.inputs {
            [port, item.medium().name(), item.content()].into_iter().for_each(|part| absorb(&mut hasher, part));
        }
        hasher.finalize()
    });
    row
}

impl Row {
    /// What it made for its first output that has anything.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        let produced = if let Outcome::Done(produced) = &self.outcome { &produced[..] } else { &[] };
        produced.iter().find(|items| !items.is_empty()).into_iter().flatten()
    }

    pub(super) fn slot_count(&self, output: usize) -> usize {
        if let Outcome::Done(produced) = &self.outcome {
            produced.get(output).map_or(1, |items| items.len().max(1))
        } else {
            1
        }
    }

    /// The name of one of several items that it made.
    pub fn label_of(&self, index: usize, fans_out: bool) -> Arc<str> {
        let Outcome::Done(produced) = &self.outcome else { return self.label.clone() };
        match produced.first().filter(|items| items.len() > 1 || fans_out).and_then(|items| items.get(index)) {
            Some(Item::Text(text)) => clip(text, LABEL_CHARS).into(),
            Some(Item::File(_)) if !self.label.is_empty() => format!("{} {}", self.label, index + 1).into(),
            _ => self.label.clone(),
        }
    }
}

impl Prepared<'_> {
    pub fn pending(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.outcome == Outcome::Pending)
    }

    /// Names the results of quick work as a whole, to record that a run has been through it.
    pub fn signature(&self) -> Option<CacheKey> {
        let mut hasher = blake3::Hasher::new();
        absorb(&mut hasher, &self.node.kind);
        for row in &self.rows {
            match (&row.outcome, row.key) {
                (Outcome::Done(_), Some(key)) => hasher.update(key.as_bytes()),
                (Outcome::Skipped, _) => hasher.update(b"skipped"),
                _ => return None,
            };
        }
        Some(hasher.finalize())
    }

    /// `None` where the price is unknown.
    pub fn quote(&self, prices: &Prices, row: &Row) -> Option<Quote> {
        const USUAL_PROMPT_BYTES: usize = 600;
        let call = Call { node: self.node, inputs: &row.inputs };
        let bytes =
            self.node.text("system").len() + if row.key.is_some() { call.text_bytes() } else { USUAL_PROMPT_BYTES };
        let images = row.inputs.iter().filter(|(_, item)| item.medium() == Medium::Image).count();
        let Work::Model(task) = self.node.spec().work else { return None };
        // A shipped price is for the usual input, and here the input may ask for any amount of work.
        if task == Task::Any && !prices.edited.contains(&self.model) {
            return None;
        }
        prices.of(&self.model)?.quote(task, bytes, images)
    }

    /// Its results with their names, in order.
    pub fn results(&self) -> impl Iterator<Item = (Arc<str>, &Item)> {
        let fans_out = self.node.spec().fans_out;
        self.rows.iter().flat_map(move |row| {
            row.items().enumerate().map(move |(index, item)| (row.label_of(index, fans_out), item))
        })
    }

    pub(super) fn stream(&self, output: usize) -> Stream {
        let fans_out = self.node.spec().fans_out;
        let mut slots = Vec::with_capacity(self.rows.len());
        for row in &self.rows {
            let only = match &row.outcome {
                Outcome::Done(produced) => match produced.get(output).filter(|items| !items.is_empty()) {
                    Some(items) => {
                        slots.extend(
                            items
                                .iter()
                                .enumerate()
                                .map(|(index, item)| (Slot::Ready(item.clone()), row.label_of(index, fans_out))),
                        );
                        continue;
                    }
                    None => Slot::Skipped,
                },
                Outcome::Pending => Slot::Pending,
                Outcome::Skipped => Slot::Skipped,
                Outcome::Failed(_) | Outcome::Blocked => Slot::Failed,
            };
            slots.push((only, row.label.clone()));
        }
        if slots.is_empty() {
            slots.push((Slot::Skipped, "".into()));
        }
        let axis = self.axis.filter(|_| slots.len() == self.rows.len()).unwrap_or(self.node.key);
        // Which of its items a collection keeps is not known until they are made.
        let reshapes = fans_out || matches!(self.node.spec().work, Work::Collect);
        Stream { slots, axis, open_ended: self.open_ended || (reshapes && self.pending().next().is_some()) }
    }
}
