//! Works through a graph node by node. A plan and a run share it: they differ only in whether a
//! call that the cache lacks is left pending or carried out.

use std::collections::HashMap;
use std::sync::Arc;

use super::lists::{MAX_ITEMS, Mismatch, Slot, Spread, Stream, collected};
use super::{CacheKey, Call, Estimate, Item, Prices, Produced, Quote};
use crate::domain::catalog::{Control, Medium, Port, Task, Work};
use crate::domain::graph::{Edge, Graph, Key, Node, problems};
use crate::domain::words::{clip, count};

const LABEL_CHARS: usize = 40;
const MAX_TEXT_BYTES_OF_A_NODE: usize = 64 << 20;

/// From a node's task and its model setting: the model, or why it has none.
type ModelChooser = dyn Fn(Task, &str) -> Result<String, String> + Send + Sync;

/// What a run depends on besides the graph.
pub struct Terms {
    /// The workflow's id. A person's approval holds for one node of one workflow.
    pub workflow: String,
    /// Keeps one person's paid results from another. Absent for the first person, so that turning accounts on changes no key.
    pub owner: Option<String>,
    pub model: Box<ModelChooser>,
    pub prices: Arc<Prices>,
}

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
    axis: Option<Key>,
    open_ended: bool,
}

pub struct Evaluation<'a> {
    graph: &'a Graph,
    terms: &'a Terms,
    streams: HashMap<Key, Vec<Stream>>,
    pub nodes: Vec<Prepared<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(graph: &'a Graph, terms: &'a Terms) -> Self {
        Self { graph, terms, streams: HashMap::new(), nodes: Vec::new() }
    }

    /// Call once the node's sources are settled. Instant work is done here.
    pub fn prepare(&self, node: &'a Node) -> Prepared<'a> {
        let mut prepared = Prepared {
            node,
            model: String::new(),
            rows: Vec::new(),
            snag: None,
            offers_combinations: false,
            axis: None,
            open_ended: false,
        };
        if node.bypassed {
            prepared.rows.push(Row { label: "".into(), inputs: Vec::new(), key: None, outcome: Outcome::Skipped });
        } else if let Err(snag) = self.fill(&mut prepared) {
            prepared.rows = vec![Row { label: "".into(), inputs: Vec::new(), key: None, outcome: Outcome::Blocked }];
            prepared.snag = Some(snag);
        }
        prepared
    }

    fn fill(&self, prepared: &mut Prepared<'a>) -> Result<(), String> {
        let (node, work) = (prepared.node, prepared.node.spec().work);
        if let found @ [_, ..] = &problems(self.graph, node)[..] {
            return Err(found.join(" "));
        }
        if let Work::Model(task) = work {
            prepared.model = (self.terms.model)(task, node.text("model"))?;
        }
        let ports = node.inputs();
        let wires = self.wires(node, &ports);
        prepared.open_ended = wires.iter().any(|(_, stream)| stream.open_ended);
        let stem = self.key_stem(prepared);
        if matches!(work, Work::Collect) {
            let streams: Vec<&Stream> = wires.iter().map(|(_, stream)| *stream).collect();
            let (slots, axis) = collected(&streams);
            prepared.axis = axis;
            for (port, (slot, label)) in ports.iter().cycle().zip(slots) {
                let mut row = row(&stem, label.clone(), [(port, &Arc::from(""), slot)]);
                if row.key.is_some() {
                    row.outcome = Outcome::Done(Arc::new(vec![vec![row.inputs[0].1.clone()]]));
                }
                prepared.rows.push(row);
            }
            return Ok(());
        }

        let mapped: Vec<(&str, &Stream)> =
            wires.iter().filter(|(port, _)| !port.gathers).map(|(port, stream)| (&*port.name, *stream)).collect();
        let spread = match Spread::of(&mapped, node.text("lists") == "combine") {
            Ok(spread) => spread,
            // Lengths that are not final yet may still come to match.
            Err(_) if prepared.open_ended => {
                prepared.rows.push(Row { label: "".into(), inputs: Vec::new(), key: None, outcome: Outcome::Pending });
                return Ok(());
            }
            Err(Mismatch::Lengths(reason)) => {
                prepared.offers_combinations = true;
                return Err(reason);
            }
            Err(Mismatch::TooMany(reason)) => return Err(reason),
        };
        prepared.axis = spread.axis;
        prepared.open_ended = mapped.iter().any(|(_, stream)| stream.open_ended);
        let names: Vec<Arc<str>> = wires.iter().map(|(port, _)| Arc::from(&*port.name)).collect();
        let mut bytes = 0;
        for call in 0..spread.calls {
            let (mut slots, mut labels, mut next_mapped) = (Vec::new(), Vec::<&str>::new(), 0..);
            for ((port, stream), name) in wires.iter().zip(&names) {
                if port.gathers {
                    let kept = || stream.slots.iter().map(|(slot, _)| slot).filter(|slot| **slot != Slot::Skipped);
                    slots.extend(kept().map(|slot| (*port, name, slot)));
                    continue;
                }
                let (slot, label) = &stream.slots[spread.index(call, next_mapped.next().unwrap_or(0))];
                slots.push((*port, name, slot));
                let names_it = stream.slots.len() > 1 && (labels.is_empty() || spread.axis.is_none());
                labels.extend(Some(&**label).filter(|label| names_it && !labels.contains(label)));
            }
            let nothing_came = slots.is_empty() && !wires.is_empty();
            let mut row = row(&stem, labels.join(" ").into(), slots);
            if nothing_came {
                (row.key, row.outcome) = (None, Outcome::Skipped);
            } else if let (Work::Instant(work), Some(_)) = (work, row.key) {
                row.outcome = work(&Call { node, inputs: &row.inputs })
                    .map_or_else(Outcome::Failed, |produced| Outcome::Done(produced.into()));
                bytes += row.items().map(|item| item.content().len()).sum::<usize>();
                if bytes > MAX_TEXT_BYTES_OF_A_NODE {
                    return Err(format!("It makes more than {} MB of text.", MAX_TEXT_BYTES_OF_A_NODE >> 20));
                }
            }
            prepared.rows.push(row);
        }
        Ok(())
    }

    /// In the order of the ports. A wire into a port that the node no longer has is passed over.
    fn wires<'p>(&self, node: &Node, ports: &'p [Port]) -> Vec<(&'p Port, &Stream)> {
        let edges = ports.iter().flat_map(|port| {
            self.graph.incoming(node.key).iter().filter(|edge| edge.input == port.name).map(move |edge| (port, edge))
        });
        let stream = |port: &Port, edge: &Edge| {
            let source = self.graph.node(edge.from)?;
            let outputs = source.outputs();
            let index = outputs.iter().position(|output| output.name == edge.output)?;
            let goes_without = (outputs[index].sometimes_empty || source.bypassed) && !port.required;
            self.streams
                .get(&edge.from)?
                .get(index)
                .filter(|stream| !(goes_without && stream.slots.iter().all(|(slot, _)| *slot == Slot::Skipped)))
        };
        edges.filter_map(|(port, edge)| Some((port, stream(port, edge)?))).collect()
    }

    /// Titles, positions and the way lists meet do not change what one call makes.
    fn key_stem(&self, Prepared { node, model, .. }: &Prepared) -> blake3::Hasher {
        let (kind, mut hasher) = (node.spec(), blake3::Hasher::new());
        for part in [kind.name, &kind.version.to_string(), model] {
            absorb(&mut hasher, part);
        }
        for setting in
            kind.settings.iter().filter(|setting| setting.name != "lists" && !matches!(setting.control, Control::Model))
        {
            // A default counts as unset, so that a kind can gain a setting and keep its cache.
            if let Some(value) = node.settings.get(setting.name).filter(|value| **value != setting.default_value()) {
                absorb(&mut hasher, setting.name);
                absorb(&mut hasher, &value.to_string());
            }
        }
        if matches!(kind.work, Work::Review) {
            absorb(&mut hasher, &format!("{} {}", self.terms.workflow, node.key.number()));
        }
        if let (Work::Model(_), Some(owner)) = (kind.work, &self.terms.owner) {
            absorb(&mut hasher, owner);
        }
        hasher
    }

    /// Passes the node's results on to its wires.
    pub fn settle(&mut self, mut prepared: Prepared<'a>) {
        let outputs = 0..prepared.node.outputs().len();
        let longest = outputs.clone().map(|output| prepared.rows.iter().map(|row| row.slot_count(output)).sum()).max();
        if longest.unwrap_or(prepared.rows.len()) > MAX_ITEMS {
            prepared.rows.truncate(1);
            prepared.rows[0].outcome = Outcome::Blocked;
            prepared.snag = Some(format!("It makes a list of more than {}.", count(MAX_ITEMS, "item")));
        }
        let streams = outputs
            .map(|output| self.passed_by(prepared.node, output).unwrap_or_else(|| prepared.stream(output)))
            .collect();
        self.streams.insert(prepared.node.key, streams);
        self.nodes.push(prepared);
    }

    /// What a bypassed node's first output takes from its first wire that fits.
    fn passed_by(&self, node: &Node, output: usize) -> Option<Stream> {
        let medium = (node.bypassed && output == 0).then(|| node.outputs()[0].medium)?;
        self.wires(node, &node.inputs())
            .into_iter()
            .find(|(port, _)| port.medium.fits(medium))
            .map(|(_, stream)| stream.clone())
    }

    /// Whether it feeds no node that took part.
    pub fn ends_at(&self, key: Key) -> bool {
        self.graph.targets(key).all(|target| !self.streams.contains_key(&target))
    }

    pub fn has_unready_generator(&self) -> bool {
        let is_held_up = |node: &Prepared| node.rows.iter().all(|row| row.outcome == Outcome::Blocked);
        self.nodes.iter().any(|node| matches!(node.node.spec().work, Work::Model(_)) && is_held_up(node))
    }

    /// What the pending calls would cost. Calls with the same key are made once.
    pub fn estimate(&self) -> Estimate {
        let mut seen = std::collections::HashSet::new();
        let mut estimate = Estimate::default();
        for node in self.nodes.iter().filter(|node| matches!(node.node.spec().work, Work::Model(_))) {
            for row in node.pending().filter(|row| row.key.is_none_or(|key| seen.insert(key))) {
                estimate.add(node.quote(&self.terms.prices, row));
                estimate.at_least |= node.open_ended;
            }
        }
        estimate
    }
}

fn absorb(hasher: &mut blake3::Hasher, text: &str) {
    hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
}

fn row<'s>(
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

    fn slot_count(&self, output: usize) -> usize {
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

    fn stream(&self, output: usize) -> Stream {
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
