//! Node Banana's edges as wires, with the small nodes that some of them need.

use serde_json::Value;

use super::nodes::{Cell, Sources, array_item, of_kind};
use super::{Conversion, Source, text};
use crate::domain::catalog::{Kind, Medium, PLACEHOLDER, Port, variables};
use crate::domain::files::FileNode;
use crate::domain::protocol::WorkflowEdge;
use crate::domain::words::clip;

pub(super) const PARAGRAPHS: &str = "\\n\\n";

pub(super) fn handle(edge: &Value, field: &str) -> String {
    Some(clip(text(&edge[field]).trim(), 60).replace('\n', " "))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "value".to_owned())
}

/// By the source's type if that is known, since forks name their handles freely.
fn medium(edge: &Value, source: &Source) -> Medium {
    let handles = format!("{} {}", text(&edge["sourceHandle"]), text(&edge["targetHandle"])).replace("prompt", "text");
    match source.kind {
        "prompt" | "promptConstructor" | "array" | "llmGenerate" => Medium::Text,
        "imageInput" | "nanoBanana" | "annotation" | "imageResize" | "removeBackground" => Medium::Image,
        "videoInput" | "generateVideo" => Medium::Video,
        "audioInput" | "generateAudio" => Medium::Audio,
        _ => Medium::OF_WIRES.into_iter().find(|medium| handles.contains(medium.name())).unwrap_or(Medium::Any),
    }
}

pub(super) fn is_text(edge: &Value, source: &Source) -> bool {
    medium(edge, source) == Medium::Text
}

/// The wire whose text fills a variable, and whether that is only the part between its tags.
fn filler<'a>(name: &str, target: &Source<'a>, all: &Sources) -> Option<(&'a Value, bool)> {
    let (tag, data) = (format!("<var=\"{name}\">"), |edge: &Value| all[text(&edge["source"])].data);
    let holds_tag = |edge: &&&Value| {
        ["prompt", "outputText", "inputPrompt", "template"].iter().any(|field| text(&data(edge)[field]).contains(&tag))
    };
    let named = target.incoming.iter().find(|edge| data(edge)["variableName"] == name).map(|edge| (*edge, false));
    named.or_else(|| target.incoming.iter().find(holds_tag).map(|edge| (*edge, true)))
}

/// An `@name` that nothing fills stays as it is written.
pub(super) fn template(source: &Source, all: &Sources) -> String {
    variables::keeping_only(text(&source.data["template"]), |name| filler(name, source, all).is_some())
}

impl Conversion<'_> {
    fn connect(&mut self, from: String, to: String) {
        self.file.edges.push(WorkflowEdge { from, to });
    }

    /// Adds a node in front of `target`, fed by `sources`, and returns its id.
    fn helper(&mut self, target: &Source, node: FileNode, sources: Vec<String>) -> String {
        let id = self.push_beside(target, &node.kind.clone(), node);
        sources.into_iter().for_each(|from| self.connect(from, id.clone()));
        id
    }

    /// The end that gives what the edge carried.
    fn origin(&mut self, edge: &Value, source: &Source, target: &Source, is_picked: bool) -> String {
        let is_placeholder = self.file.nodes[self.made[&source.id]].kind == PLACEHOLDER;
        let mut from =
            if is_placeholder { format!("{}.{}", source.id, handle(edge, "sourceHandle")) } else { source.id.clone() };
        if let Some(index) = array_item(edge, source).filter(|_| !is_picked) {
            from = self.helper(target, of_kind("pick", [("position", (index + 1).into())]), vec![from]);
        }
        if edge["data"]["hasPause"] == true {
            from = self.helper(target, of_kind("review", []), vec![from]);
        }
        from
    }

    pub(super) fn wire(&mut self, target: &Source, all: &Sources, cell: Option<&Cell>) {
        if let Some((grid, _)) = cell {
            return self.connect(grid.clone(), target.id.clone());
        }
        let kind = Kind::named(&self.file.nodes[self.made[&target.id]].kind).unwrap_or(&Kind::BLANK);
        if kind.name == "template" {
            return self.wire_variables(target, all);
        }
        let mut inputs: Vec<(&Port, Vec<String>)> = kind
            .inputs
            .iter()
            .filter(|port| kind.name != "list" && port.name != "mask")
            .map(|port| (port, Vec::new()))
            .collect();
        for edge in &target.incoming {
            let source = &all[text(&edge["source"])];
            if kind.name == PLACEHOLDER {
                let from = self.origin(edge, source, target, false);
                self.connect(from, format!("{}.{}", target.id, handle(edge, "targetHandle")));
                continue;
            }
            let is_after = kind.name == "compare" && edge["targetHandle"] == "image-1";
            let fitting =
                inputs.iter_mut().skip(is_after.into()).filter(|(port, _)| port.medium.fits(medium(edge, source)));
            // A second text goes to a generator's context. Any other input that is taken gets a join.
            match fitting
                .min_by_key(|(port, wired)| !port.many && !wired.is_empty())
                .filter(|_| edge["type"] != "reference")
            {
                Some((_, wired)) => wired.push(self.origin(edge, source, target, kind.name == "pick")),
                None if kind.name == "list" => {}
                None => self.problems.push(format!(
                    "The {} wire from {} to {} was left out, since no input there takes it.",
                    handle(edge, "targetHandle"),
                    source.name(),
                    target.name()
                )),
            }
        }
        for (port, mut wired) in inputs {
            if wired.is_empty() && port.required {
                wired.extend(self.own_input(target, port).map(|node| self.helper(target, node, Vec::new())));
            }
            if wired.len() > 1 && !port.many {
                let joiner = match port.medium {
                    Medium::Text => of_kind("join", [("separator", PARAGRAPHS.into())]),
                    _ if matches!(kind.name, "output" | "convert") => of_kind("collect", []),
                    _ => {
                        self.problems.push(format!(
                            "{} takes one {}, so it has only the first of its {}.",
                            target.name(),
                            port.name,
                            wired.len()
                        ));
                        self.connect(wired.remove(0), format!("{}.{}", target.id, port.name));
                        continue;
                    }
                };
                wired = vec![self.helper(target, joiner, wired)];
            }
            wired.into_iter().for_each(|from| self.connect(from, format!("{}.{}", target.id, port.name)));
        }
    }

    /// What a node held for an input that has no wire.
    fn own_input(&mut self, target: &Source, port: &Port) -> Option<FileNode> {
        if port.medium == Medium::Image {
            return Some(of_kind("image", [("asset", self.file_in(target, "sourceImage")?.asset.into())]));
        }
        let typed = ["inputPrompt", "inputText"]
            .into_iter()
            .map(|field| text(&target.data[field]))
            .find(|typed| !typed.is_empty());
        Some(FileNode {
            title: Some("Prompt".to_owned()),
            ..of_kind("text", [("text", typed.filter(|_| port.medium == Medium::Text)?.into())])
        })
    }

    fn wire_variables(&mut self, target: &Source, all: &Sources) {
        let mut unused = target.incoming.clone();
        for Port { name, .. } in variables::ports(&template(target, all), Medium::Text) {
            let Some((edge, is_tagged)) = filler(&name, target, all) else { continue };
            unused.retain(|other| *other != edge);
            let mut from = self.origin(edge, &all[text(&edge["source"])], target, false);
            if is_tagged {
                let pattern = format!("(?s)<var=\"{name}\">(.*?)</var>");
                from = self.helper(
                    target,
                    of_kind("extract", [("by", "regex".into()), ("pattern", pattern.into())]),
                    vec![from],
                );
            }
            self.connect(from, format!("{}.{name}", target.id));
        }
        for source in unused.into_iter().map(|edge| &all[text(&edge["source"])]) {
            self.problems.push(format!(
                "The wire from {} to {} was left out, since it fills no variable there.",
                source.name(),
                target.name()
            ));
        }
    }
}
