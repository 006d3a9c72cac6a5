//! Turns a Node Banana workflow into Hopwire's format, and says what did not carry over.

mod marks;
mod nodes;
mod routers;
mod wires;

use std::collections::{HashMap, HashSet};

use serde_json::Value;

pub use self::nodes::{is_gate, is_its_type};
use super::{FileNode, WorkflowFile};
use crate::domain::graph::{GROUP_KIND, Point};
use crate::domain::protocol::Uploaded;
use crate::domain::words::{clip, first_free};

/// Finds a stored file by what a field holds: what stands in for its inline data, or a file's name.
pub type Media<'a> = &'a dyn Fn(&str) -> Result<Uploaded, String>;

/// A node of the file, and the id that it gets.
struct Source<'a> {
    id: String,
    kind: &'a str,
    json: &'a Value,
    data: &'a Value,
    incoming: Vec<&'a Value>,
    outgoing: Vec<&'a Value>,
}

struct Conversion<'a> {
    sources: HashMap<&'a str, Source<'a>>,
    media: Media<'a>,
    file: WorkflowFile,
    ids: HashSet<String>,
    /// Indexes into the file's nodes.
    made: HashMap<String, usize>,
    problems: Vec<String>,
    /// The text generators whose own prompt became their instructions.
    instructed: Vec<String>,
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn point(value: &Value, x: &str, y: &str) -> Option<Point> {
    Some(Point::new(number(&value[x])?, number(&value[y])?))
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| text(value).trim().parse().ok()).filter(|number: &f64| number.is_finite())
}

impl Source<'_> {
    fn title(&self) -> Option<String> {
        let named = ["customTitle", "label"]
            .into_iter()
            .map(|field| text(&self.data[field]).trim())
            .find(|title| !title.is_empty());
        named.map(|title| clip(title, 190))
    }

    fn name(&self) -> String {
        self.title().unwrap_or_else(|| self.id.clone())
    }
}

pub fn convert(json: &Value, media: Media) -> (WorkflowFile, Vec<String>) {
    let file = WorkflowFile { name: clip(text(&json["name"]), 190), ..WorkflowFile::default() };
    let bundles = routers::bundles(json);
    let edges = routers::straight_edges(json, &bundles);
    let (sources, ids, made, problems, instructed) = Default::default();
    let (mut all, mut order) = (Conversion { sources, media, file, ids, made, problems, instructed }, Vec::new());
    for node in items(&json["nodes"]) {
        let old = text(&node["id"]);
        if old.is_empty() || all.sources.contains_key(old) {
            all.problems
                .push(format!("A {} node was left out, since it has no id of its own.", clip(text(&node["type"]), 40)));
            continue;
        }
        let source = Source {
            id: all.new_id(old),
            kind: text(&node["type"]),
            json: node,
            data: &node["data"],
            incoming: Vec::new(),
            outgoing: Vec::new(),
        };
        if bundles.contains_key(old) {
            all.problems
                .push(format!("The router {} is gone, and its wires go straight to what it fed.", source.name()));
            continue;
        }
        all.sources.insert(old, source);
        order.push(old);
    }
    for edge in edges.iter().map(|edge| &**edge) {
        let (from, to) = (text(&edge["source"]), text(&edge["target"]));
        match all.sources.get(from).zip(all.sources.get(to)) {
            None => all.problems.push(format!(
                "The wire from {} to {} was left out, since one of them is not in the file.",
                clip(from, 60),
                clip(to, 60)
            )),
            Some((from, to)) if edge["data"]["isLoop"] == true => {
                all.problems.push(format!(
                    "The loop from {} back to {} was left out. Hopwire runs each node once.",
                    from.name(),
                    to.name()
                ));
            }
            Some(_) => {
                all.sources.entry(from).and_modify(|source| source.outgoing.push(edge));
                all.sources.entry(to).and_modify(|target| target.incoming.push(edge));
            }
        }
    }
    let groups = all.groups(&json["groups"]);
    let sources = std::mem::take(&mut all.sources);
    let cells = nodes::grid_cells(&sources);
    for source in order.iter().map(|old| &sources[old]) {
        let mut node = all.node(source, &sources, cells.get(text(&source.json["id"])));
        let size = [&source.json["style"], source.json, &source.json["measured"]]
            .into_iter()
            .find_map(|holder| point(holder, "width", "height"));
        (node.id, node.title, node.position, node.size) =
            (source.id.clone(), source.title().or(node.title), point(&source.json["position"], "x", "y"), size);
        node.group = groups.get(text(&source.json["groupId"])).cloned();
        node.comment = [text(&source.data["comment"]), &node.comment].join("\n\n").trim().to_owned();
        let holds_files = node.kind == crate::domain::catalog::PLACEHOLDER
            || (source.kind.starts_with("output") && source.incoming.is_empty());
        all.push(node);
        if holds_files {
            all.keep_loose_files(source);
        }
    }
    order.iter().for_each(|old| all.wire(&sources[old], &sources, cells.get(old)));
    all.tell_of_lost_settings(order.iter().map(|old| &sources[old]));
    if !all.instructed.is_empty() {
        all.problems.push(format!(
            "A prompt that was typed beside wired text is now the instructions, in: {}.",
            all.instructed.join(", ")
        ));
    }
    (all.file, all.problems)
}

impl Conversion<'_> {
    fn new_id(&mut self, wanted: &str) -> String {
        let plain =
            wanted.chars().take(52).map(|letter| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' });
        first_free(&plain.collect::<String>(), "_", |id| self.ids.insert(id.to_owned()))
    }

    fn push(&mut self, node: FileNode) {
        self.made.insert(node.id.clone(), self.file.nodes.len());
        self.file.nodes.push(node);
    }

    /// A node that Hopwire needs beside `source`, in its group. Returns its id.
    fn push_beside(&mut self, source: &Source, suffix: &str, node: FileNode) -> String {
        let id = self.new_id(&format!("{}-{suffix}", source.id));
        self.push(FileNode { id: id.clone(), group: self.file.nodes[self.made[&source.id]].group.clone(), ..node });
        id
    }

    /// Returns the new ids by the old.
    fn groups(&mut self, groups: &Value) -> HashMap<String, String> {
        let mut ids = HashMap::new();
        for (old, group) in groups.as_object().into_iter().flatten() {
            let id = self.new_id(&format!("group-{}", old.trim_start_matches("group-")));
            let colour = Some(text(&group["color"]))
                .filter(|colour| ["blue", "green", "purple", "orange", "red"].contains(colour));
            let locked = group["locked"] == true;
            if locked {
                self.problems.push(format!("The group {} is locked against moving and against the assistant, but its nodes run when they are out of date.", text(&group["name"])));
            }
            self.push(FileNode {
                title: Some(clip(text(&group["name"]), 190)),
                position: point(&group["position"], "x", "y"),
                size: point(&group["size"], "width", "height"),
                locked,
                id: id.clone(),
                ..nodes::of_kind(GROUP_KIND, [("colour", colour.unwrap_or("grey").into())])
            });
            ids.insert(old.clone(), id);
        }
        ids
    }

    /// One line for each kind of setting that Hopwire's nodes lack.
    fn tell_of_lost_settings<'s>(&mut self, sources: impl Iterator<Item = &'s Source<'s>> + Clone) {
        const LOST: &[&str] = &[
            "temperature",
            "maxTokens",
            "resolution",
            "parameters",
            "useGoogleSearch",
            "useImageSearch",
            "quality",
            "format",
            "prompts",
        ];
        for field in LOST {
            let is_set = |source: &&Source| match &source.data[field] {
                Value::Null | Value::Bool(false) => false,
                Value::Object(fields) => !fields.is_empty(),
                Value::Array(variants) => variants.len() > 1,
                _ => true,
            };
            let holders = sources
                .clone()
                .filter(is_set)
                .filter(|source| self.file.nodes[self.made[&source.id]].kind != crate::domain::catalog::PLACEHOLDER);
            if let names @ [_, ..] = &holders.map(Source::name).collect::<Vec<_>>()[..] {
                self.problems.push(format!("The setting {field} did not carry over, in: {}.", names.join(", ")));
            }
        }
    }
}
