//! Works through a graph node by node. A plan and a run share it: they differ only in whether a
//! call that the cache lacks is left pending or carried out.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::lists::{MAX_ITEMS, Mismatch, Slot, Spread, Stream, collected};
use super::prepared::{Outcome, Prepared, Row, absorb, row};
use super::{Call, Estimate, Item, Prices};
use crate::domain::catalog::{Control, PLACEHOLDER, Port, Task, Work};
use crate::domain::graph::{Edge, Graph, Key, Node, problems};
use crate::domain::words::count;

const MAX_TEXT_BYTES: usize = 64 << 20;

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

pub struct Evaluation<'a> {
    graph: &'a Graph,
    terms: &'a Terms,
    streams: HashMap<Key, Vec<Stream>>,
    text_bytes: AtomicUsize,
    pub nodes: Vec<Prepared<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn new(graph: &'a Graph, terms: &'a Terms) -> Self {
        Self { graph, terms, streams: HashMap::new(), text_bytes: AtomicUsize::new(0), nodes: Vec::new() }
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
                let is_new = |item: &&Item| matches!(item, Item::Text(text) if Arc::strong_count(text) == 1);
                let made = row.items().filter(is_new).map(|item| item.content().len()).sum();
                if self.text_bytes.fetch_add(made, Ordering::Relaxed) + made > MAX_TEXT_BYTES {
                    return Err(format!("The run makes more than {} MB of text.", MAX_TEXT_BYTES >> 20));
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

    /// What a bypassed node's first output takes from its first wire that fits. A placeholder's outputs all do.
    fn passed_by(&self, node: &Node, output: usize) -> Option<Stream> {
        let medium =
            (node.bypassed && (output == 0 || node.kind == PLACEHOLDER)).then(|| node.outputs()[output].medium)?;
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
