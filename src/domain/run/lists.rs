//! How lists flow. Every wire carries a list, often of one; an item that failed or was left out
//! keeps its place, so that lists which began together still pair up.

use std::sync::Arc;

use super::Item;
use crate::domain::graph::Key;
use crate::domain::words::{count, listing};

pub const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Slot {
    Ready(Item),
    /// Not made yet.
    Pending,
    Skipped,
    Failed,
}

#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// Each with the words that name it, such as its row's first cell.
    pub slots: Vec<(Slot, Arc<str>)>,
    /// The node where the list began.
    pub axis: Key,
    /// It may turn out longer, once what is pending is made.
    pub open_ended: bool,
}

/// For each call, the index into each of `wires`.
pub struct Spread {
    pub calls: usize,
    /// Each wire's index is `call / stride % length`.
    strides: Vec<(usize, usize)>,
    /// Where all the lists began, if that is one place.
    pub axis: Option<Key>,
}

pub enum Mismatch {
    Lengths(String),
    TooMany(String),
}

impl Spread {
    /// A list of one goes with every item of the others. With `combine`, lists that began apart
    /// are multiplied; the columns of one table stay in step either way.
    pub fn of(wires: &[(&str, &Stream)], combine: bool) -> Result<Self, Mismatch> {
        let lists = || wires.iter().filter(|(_, stream)| stream.slots.len() > 1);
        let group = |stream: &Stream| (combine.then_some(stream.axis), stream.slots.len());
        let mut groups = Vec::new();
        for (_, stream) in lists() {
            if !groups.contains(&group(stream)) {
                groups.push(group(stream));
            }
        }
        let product = |groups: &[(Option<Key>, usize)]| {
            groups.iter().fold(1_usize, |product, (_, length)| product.saturating_mul(*length))
        };
        let calls = product(&groups);
        if !combine && groups.len() > 1 {
            let lengths =
                listing(lists().map(|(port, stream)| format!("{port} has {}", count(stream.slots.len(), "item"))));
            return Err(Mismatch::Lengths(format!(
                "The lists do not pair up: {lengths}. Make them equal, or use every combination."
            )));
        }
        if calls > MAX_ITEMS {
            return Err(Mismatch::TooMany(format!("That makes {calls} combinations, over the limit of {MAX_ITEMS}.")));
        }
        let stride = |stream: &Stream| {
            groups.iter().position(|other| *other == group(stream)).map_or(1, |at| product(&groups[at + 1..]))
        };
        let axis = lists().map(|(_, stream)| stream.axis).next().filter(|_| groups.len() == 1);
        Ok(Self {
            calls,
            strides: wires.iter().map(|(_, stream)| (stride(stream), stream.slots.len())).collect(),
            axis,
        })
    }

    pub fn index(&self, call: usize, wire: usize) -> usize {
        let (stride, length) = self.strides[wire];
        call / stride % length
    }
}

/// One list of several, and where it began if its items are still in their rows.
///
/// Branches of one list, which never both hold a row, rejoin in its order: were they put end to
/// end, they would pair up with the wrong rows of the list that they came from.
pub fn collected<'a>(streams: &[&'a Stream]) -> (Vec<&'a (Slot, Arc<str>)>, Option<Key>) {
    let rejoined = |first: &'a Stream| {
        let row = |index: usize| {
            let slots = || streams.iter().map(|stream| &stream.slots[index]);
            let mut held = slots().filter(|(slot, _)| *slot != Slot::Skipped);
            let only = held.next().unwrap_or(&first.slots[index]);
            // A row that failed before the branches parted has failed in each of them.
            held.all(|(slot, _)| *slot == Slot::Failed && only.0 == Slot::Failed).then_some(only)
        };
        let in_step = streams.iter().all(|stream| stream.axis == first.axis && stream.slots.len() == first.slots.len());
        (in_step && streams.len() > 1).then(|| (0..first.slots.len()).map(row).collect::<Option<Vec<_>>>())?
    };
    let Some(first) = streams.first() else { return (Vec::new(), None) };
    if let Some(slots) = rejoined(first) {
        return (slots, Some(first.axis));
    }
    let kept = streams.iter().flat_map(|stream| &stream.slots).filter(|(slot, _)| *slot != Slot::Skipped);
    (kept.take(MAX_ITEMS + 1).collect(), (streams.len() == 1).then_some(first.axis))
}
