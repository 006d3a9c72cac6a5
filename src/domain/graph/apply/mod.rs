//! Applies a batch of operations: all of it, less what was overtaken, or none of it.

mod arranging;
mod checks;
mod wires;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::checks::{MAX_ID_CHARS, check_id, checked_position, checked_settings, checked_size, checked_title};
use super::wiring::End;
use super::{Change, Edge, Field, Graph, Key, Node, Operation, Point, Rules, Settings};
use crate::domain::catalog::{self, Kind};
use crate::domain::components;
use crate::domain::graph::placement::layout;
use crate::domain::words::{choices, clip};

const MAX_OPERATIONS: usize = 200_000;
const MAX_REASONS: usize = 1_000;
const MAX_WEIGHT: usize = 100 << 20;
const CHANGE_WEIGHT: usize = 500;
const MAX_NODES: usize = 20_000;
pub const MAX_COMMENT_CHARS: usize = 20_000;

/// Something to know about the operation at `index`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Note {
    pub index: usize,
    pub reason: String,
}

#[derive(Debug, Default)]
pub struct Applied {
    pub changes: Vec<Change>,
    pub applied: usize,
    pub skipped: Vec<Note>,
    /// Effects that were not asked for outright, such as a replaced wire.
    pub notes: Vec<Note>,
}

/// Every wrong operation of a batch, none of which was applied.
#[derive(Debug)]
pub struct Refusal(pub Vec<Note>);

enum Obstacle {
    Wrong(String),
    Overtaken(String),
}

impl From<String> for Obstacle {
    fn from(reason: String) -> Self {
        Self::Wrong(reason)
    }
}

pub fn apply(graph: &mut Graph, operations: &[Operation], rules: &Rules) -> Result<Applied, Refusal> {
    if operations.len() > MAX_OPERATIONS {
        let reason = format!("A batch holds at most {MAX_OPERATIONS} operations. Send it in parts.");
        return Err(Refusal(vec![Note { index: MAX_OPERATIONS, reason }]));
    }
    let mut edit = Edit { graph, rules, result: Applied::default(), unplaced: Vec::new(), index: 0, weight: 0 };
    let mut wrong = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        edit.index = index;
        let before = edit.result.changes.len();
        match edit.perform(operation) {
            Ok(()) => edit.result.applied += 1,
            Err(Obstacle::Wrong(_)) if wrong.len() >= MAX_REASONS => {
                wrong.push(Note { index, reason: "It is wrong too.".to_owned() })
            }
            Err(Obstacle::Wrong(reason)) => wrong.push(Note { index, reason }),
            Err(Obstacle::Overtaken(reason)) => {
                edit.graph.roll_back(&edit.result.changes.split_off(before));
                edit.result.skipped.push(Note { index, reason });
            }
        }
        // An import has a limit of its own, and none of the operations that make much of little.
        let is_too_much = edit.weight > MAX_WEIGHT && !rules.is_importer();
        if is_too_much {
            wrong.push(Note {
                index,
                reason: format!("A batch changes at most {} MB. Send it in parts.", MAX_WEIGHT >> 20),
            });
        }
        // An import keeps what is right, and so needs to know all that is wrong.
        if is_too_much || (wrong.len() >= MAX_REASONS && !rules.is_importer()) {
            break;
        }
    }
    if !wrong.is_empty() {
        edit.graph.roll_back(&edit.result.changes);
        return Err(Refusal(wrong));
    }
    edit.place_new_nodes();
    Ok(edit.result)
}

struct Edit<'a> {
    graph: &'a mut Graph,
    rules: &'a Rules,
    result: Applied,
    unplaced: Vec<Key>,
    index: usize,
    /// About the bytes that its changes to fields take, which a short operation can make many of.
    weight: usize,
}

impl Edit<'_> {
    fn perform(&mut self, operation: &Operation) -> Result<(), Obstacle> {
        match operation {
            Operation::AddNode { id, kind, title, settings, position } => {
                self.add(id, kind, title.as_deref(), settings, *position)
            }
            Operation::UpdateNode { id, title, settings, locked } => {
                self.update(id, title.as_deref(), settings, *locked)
            }
            Operation::ReplaceText { id, setting, old, new } => {
                let text = self.changeable(id)?.text(setting);
                let length = text.len();
                let settings = match text.matches(old.as_str()).count() {
                    1 => Settings::from([(setting.clone(), text.replacen(old, new, 1).into())]),
                    times => {
                        return Err(format!("\"old\" occurs {times} times in that text, and must occur once.").into());
                    }
                };
                // Also where it changes nothing, it has copied the text.
                self.weight += if old == new { 2 * length } else { 0 };
                self.update(id, None, &settings, None)
            }
            Operation::MoveNode { id, position } => {
                let key = self.changeable(id)?.key;
                self.set_fields(key, vec![(Field::Position, json!(checked_position(*position)?))])?;
                self.unplaced.retain(|other| *other != key);
                Ok(())
            }
            Operation::Connect { from, to } => self.connect(End::parse(from), End::parse(to)),
            Operation::Disconnect { from, to } => self.disconnect(End::parse(from), End::parse(to)),
            Operation::Reorder { to, order } => self.reorder(End::parse(to), order),
            Operation::ResizeNode { id, size } => {
                self.set_field(id, Field::Size, json!(size.map(checked_size).transpose()?))
            }
            Operation::BypassNode { id, bypassed } => self.set_field(id, Field::Bypassed, json!(bypassed)),
            Operation::CommentNode { comment, .. } if comment.chars().count() > MAX_COMMENT_CHARS => {
                Err(format!("A comment has at most {MAX_COMMENT_CHARS} characters.").into())
            }
            Operation::CommentNode { id, comment } => self.set_field(id, Field::Comment, json!(comment.trim())),
            Operation::Group { id, title, nodes } => self.group(id, title.as_deref(), nodes),
            Operation::Ungroup { nodes } => self.ungroup(nodes),
            Operation::Tidy { nodes } => self.tidy(nodes),
            Operation::RemoveNode { id } => self.remove(id),
        }
    }

    fn record(&mut self, change: Change) {
        self.graph.enact(&change);
        self.result.changes.push(change);
    }

    fn existing(&self, id: &str) -> Result<&Node, Obstacle> {
        self.graph.find(id).ok_or_else(|| Obstacle::Overtaken(self.absence(id)))
    }

    fn absence(&self, id: &str) -> String {
        let shown = clip(id, MAX_ID_CHARS);
        if self.rules.was_removed(id) {
            return format!("A person removed \"{shown}\" meanwhile.");
        }
        // Only for a model, which may mix up ids and titles, and whose batches are small.
        let titled = |node: &&Node| node.title.eq_ignore_ascii_case(id);
        match self.rules.is_assistant().then(|| self.graph.nodes().find(titled)).flatten() {
            Some(node) => format!("There is no node \"{shown}\". The node with that title has the id \"{}\".", node.id),
            None => format!("There is no node \"{shown}\"."),
        }
    }

    fn changeable(&self, id: &str) -> Result<&Node, Obstacle> {
        let node = self.existing(id)?;
        self.rules.check_changeable(self.graph, node)?;
        Ok(node)
    }

    fn add(
        &mut self,
        id: &str,
        kind: &str,
        title: Option<&str>,
        settings: &Settings,
        position: Option<Point>,
    ) -> Result<(), Obstacle> {
        check_id(id)?;
        if self.graph.find(id).is_some() {
            let free = self.graph.free_id(id, |_| false);
            return Err(format!("The id \"{id}\" is in use. Choose another, such as \"{free}\".").into());
        }
        if self.graph.len() >= MAX_NODES {
            return Err(format!("A workflow holds at most {MAX_NODES} nodes.").into());
        }
        let as_saved = self.rules.is_importer() && components::kinds::id_of(kind).is_some();
        let spec = Kind::named(kind).or(as_saved.then_some(&Kind::BLANK)).ok_or_else(|| {
            let fix = choices(kind, catalog::all().map(|kind| kind.name));
            format!("There is no node kind \"{}\". {fix}", clip(kind, 64))
        })?;
        // A component may have lost a prop, or be gone, and its nodes keep their values meanwhile.
        let checked = if as_saved { Ok(settings.clone()) } else { checked_settings(spec, settings) };
        let node = Node {
            key: self.graph.next_key(),
            id: id.to_owned(),
            kind: kind.to_owned(),
            title: checked_title(spec, title.unwrap_or_default())?,
            position: checked_position(position.unwrap_or_default())?,
            settings: checked.iter().flatten().filter(|(_, value)| !value.is_null()).map(cloned_pair).collect(),
            ..Node::default()
        };
        if position.is_none() {
            self.unplaced.push(node.key);
        }
        // Added even with a wrong setting, so that the wires to it are not reported as wrong too.
        self.record(Change::NodeAdded { node });
        Ok(checked.map(drop)?)
    }

    fn update(
        &mut self,
        id: &str,
        title: Option<&str>,
        settings: &Settings,
        locked: Option<bool>,
    ) -> Result<(), Obstacle> {
        let node = self.changeable(id)?;
        let settings = checked_settings(node.spec(), settings)?;
        let mut fields: Vec<_> = settings.into_iter().map(|(name, value)| (Field::Setting(name), value)).collect();
        if let Some(title) = title {
            fields.push((Field::Title, json!(checked_title(node.spec(), title)?)));
        }
        if let Some(locked) = locked {
            if self.rules.is_assistant() {
                return Err("Only the person can lock or unlock a node.".to_owned().into());
            }
            fields.push((Field::Locked, json!(locked)));
        }
        self.set_fields(node.key, fields)
    }

    fn set_field(&mut self, id: &str, field: Field, value: Value) -> Result<(), Obstacle> {
        self.set_fields(self.changeable(id)?.key, vec![(field, value)])
    }

    fn set_fields(&mut self, key: Key, fields: Vec<(Field, Value)>) -> Result<(), Obstacle> {
        let Some(node) = self.graph.node(key) else { return Ok(()) };
        let mut changes = Vec::new();
        for (field, after) in fields {
            let before = field.read(node);
            if before == after {
                continue;
            }
            if self.rules.field_overtaken(key, &field) {
                return Err(overtaken(&format!("changed the {} of", field.name()), node));
            }
            self.weight += CHANGE_WEIGHT
                + [&before, &after].iter().filter_map(|value| value.as_str()).map(str::len).sum::<usize>();
            changes.push(Change::FieldSet { node: key, field, before, after });
        }
        changes.into_iter().for_each(|change| self.record(change));
        Ok(())
    }

    fn remove(&mut self, id: &str) -> Result<(), Obstacle> {
        let node = self.changeable(id)?.clone();
        for target in self.graph.targets(node.key).filter_map(|key| self.graph.node(key)) {
            self.rules.check_unlocked(self.graph, target)?;
        }
        if self.rules.was_worked_on(node.key) {
            return Err(overtaken("worked on", &node));
        }
        let wires: Vec<Edge> = self.graph.wires(node.key).cloned().collect();
        wires.into_iter().for_each(|edge| self.cut(edge));
        self.record(Change::NodeRemoved { node });
        Ok(())
    }

    /// Runs last, because a node's place depends on wires that come later in the batch.
    fn place_new_nodes(&mut self) {
        self.unplaced.retain(|key| self.graph.node(*key).is_some());
        if self.unplaced.is_empty() {
            return;
        }
        let places = layout::place(self.graph, &self.unplaced);
        for change in &mut self.result.changes {
            if let Change::NodeAdded { node } = change
                && let Some(position) = places.get(&node.key)
            {
                node.position = *position;
                self.graph.set_position(node.key, *position);
            }
        }
        self.unplaced.clear();
    }
}

fn cloned_pair((name, value): (&String, &Value)) -> (String, Value) {
    (name.clone(), value.clone())
}

fn overtaken(what: &str, node: &Node) -> Obstacle {
    Obstacle::Overtaken(format!("A person {what} \"{}\" meanwhile, and their change stands.", node.id))
}
