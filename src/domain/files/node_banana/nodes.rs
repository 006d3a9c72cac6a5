//! Each of Node Banana's types as one of Hopwire's kinds, with its files and its past results.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{Conversion, Source, items, marks, text, wires};
use crate::domain::catalog::{Kind, PLACEHOLDER};
use crate::domain::files::{FileNode, PastResult};
use crate::domain::protocol::Uploaded;
use crate::domain::run::{Item, one};
use crate::domain::words::clip;

pub(super) type Sources<'a> = HashMap<&'a str, Source<'a>>;
/// The id of a split grid, and which of its cells an image node shows.
pub(super) type Cell = (String, usize);

pub fn is_its_type(name: &str) -> bool {
    const TYPES: &str = "imageInput audioInput videoInput prompt promptConstructor array nanoBanana llmGenerate generateVideo \
        generateAudio generate3d annotation splitGrid imageResize outputGallery imageCompare conditionalSwitch removeBackground";
    TYPES.split(' ').any(|known| known == name)
}

/// Whether a type that Hopwire lacks hands on its input unchanged.
pub fn is_gate(name: &str) -> bool {
    matches!(name, "switch" | "conditionalSwitch")
}

/// Settings that are null or blank are left out.
pub(super) fn of_kind<const N: usize>(kind: &str, settings: [(&str, Value); N]) -> FileNode {
    let set = settings.into_iter().filter(|(_, value)| !value.is_null() && *value != "");
    FileNode {
        kind: kind.to_owned(),
        settings: set.map(|(name, value)| (name.to_owned(), value)).collect(),
        ..FileNode::default()
    }
}

fn children<'a>(grid: &Source<'a>) -> impl Iterator<Item = &'a str> {
    items(&grid.data["childNodeIds"]).iter().map(|child| text(child.get("imageInput").unwrap_or(child)))
}

pub(super) fn grid_cells<'a>(sources: &Sources<'a>) -> HashMap<&'a str, Cell> {
    let grids = sources.values().filter(|source| source.kind == "splitGrid" && !source.incoming.is_empty());
    grids.flat_map(|grid| children(grid).enumerate().map(|(index, child)| (child, (grid.id.clone(), index)))).collect()
}

/// Which item of an array a wire carries, unless it carries them all.
pub(super) fn array_item(edge: &Value, source: &Source) -> Option<u64> {
    (source.kind == "array" && source.data["batchMode"] != true)
        .then(|| super::number(&edge["data"]["arrayItemIndex"]).map_or(0, |index| index as u64).min(9_999))
}

/// The comment that keeps a text which wired text replaces.
fn last_text(typed: Option<&str>) -> String {
    typed.map(|typed| format!("Its text when it was saved: {}", clip(typed, 9_000))).unwrap_or_default()
}

fn without_secrets(value: &Value) -> Value {
    let is_private = |name: &str| {
        ["path", "directory", "folder", "key", "secret", "token", "password", "authorization"]
            .iter()
            .any(|word| name.to_lowercase().ends_with(word))
    };
    match value {
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| !is_private(name))
            .map(|(name, value)| (name.clone(), without_secrets(value)))
            .collect(),
        Value::Array(all) => all.iter().map(without_secrets).collect(),
        other => other.clone(),
    }
}

fn inline_files<'a>(value: &'a Value, found: &mut std::collections::BTreeSet<&'a str>) {
    match value {
        Value::String(name) if name.starts_with("inline-") => _ = found.insert(name),
        Value::Object(fields) => fields.values().for_each(|value| inline_files(value, found)),
        Value::Array(all) => all.iter().for_each(|value| inline_files(value, found)),
        _ => {}
    }
}

impl Conversion<'_> {
    /// Of a node that has no place for them here, each as a node of its own.
    pub(super) fn keep_loose_files(&mut self, source: &Source) {
        let mut names = Default::default();
        inline_files(source.data, &mut names);
        for name in names {
            match (self.media)(name) {
                Ok(Uploaded { asset, medium, .. }) => {
                    let title = Some(format!("From {}", source.name()));
                    self.push_beside(
                        source,
                        "file",
                        FileNode { title, ..of_kind(medium.name(), [("asset", asset.into())]) },
                    );
                }
                Err(reason) => self.problems.push(format!("A file of {} did not carry over. {reason}", source.name())),
            }
        }
    }

    /// A file is inline in `field`, or named in its twin.
    pub(super) fn file_in(&mut self, source: &Source, field: &str) -> Option<Uploaded> {
        let named = [text(&source.data[field]), text(&source.data[format!("{field}Ref")])]
            .into_iter()
            .find(|named| !named.is_empty())?;
        (self.media)(named)
            .map_err(|reason| {
                self.problems.push(format!("The {field} of {} did not carry over. {reason}", source.name()))
            })
            .ok()
    }

    fn holding(&mut self, source: &Source, kind: &str, field: &str) -> FileNode {
        let optional = (kind == "image" && source.data["isOptional"] == true).then_some("true");
        of_kind(
            kind,
            [("asset", self.file_in(source, field).map(|file| file.asset).into()), ("optional", optional.into())],
        )
    }

    fn model(&mut self, source: &Source) -> Value {
        let chosen = &source.data["selectedModel"];
        let (provider, name) = match text(&chosen["modelId"]) {
            "" => (text(&source.data["provider"]), text(&source.data["model"])),
            name => (text(&chosen["provider"]), name),
        };
        match (provider, name) {
            (_, "") => Value::Null,
            ("" | "gemini" | "google", "nano-banana") => "gemini/gemini-2.5-flash-image".into(),
            ("" | "gemini" | "google", "nano-banana-pro") => "gemini/gemini-3-pro-image".into(),
            ("" | "gemini" | "google", "nano-banana-2") => "gemini/gemini-3.1-flash-image".into(),
            ("" | "google", _) => format!("gemini/{name}").into(),
            _ if crate::domain::providers::Provider::named(provider).is_some() => format!("{provider}/{name}").into(),
            _ => {
                self.problems.push(format!(
                    "{} used {name} on {provider}, which Hopwire does not connect to. It now uses the default model.",
                    source.name()
                ));
                Value::Null
            }
        }
    }

    fn aspect(&mut self, source: &Source, kind: &str) -> Value {
        let accepted =
            Kind::named(kind).and_then(|kind| kind.setting("aspect")?.accept(&source.data["aspectRatio"]).ok());
        if accepted.is_none() && !source.data["aspectRatio"].is_null() {
            self.problems.push(format!(
                "The aspect ratio {} of {} is not one that Hopwire offers.",
                source.data["aspectRatio"],
                source.name()
            ));
        }
        accepted.unwrap_or_default()
    }

    fn keep(&mut self, source: &Source, takes: Vec<Vec<Vec<Item>>>, chosen: usize) {
        self.file.results.insert(source.id.clone(), vec![PastResult { takes, chosen }]);
    }

    /// The output, and the earlier ones as other takes.
    fn keep_files(&mut self, source: &Source, field: &str, history: &str) {
        let Some(shown) = self.file_in(source, field) else { return };
        let earlier = items(&source.data[history])
            .iter()
            .rev()
            .map(|entry| (self.media)(text(entry.get("image").unwrap_or(&entry["id"]))));
        let (found, lost): (Vec<_>, Vec<_>) = earlier.partition(Result::is_ok);
        // The history lists the shown one too.
        let lost = lost.len().saturating_sub(found.iter().flatten().all(|file| file.asset != shown.asset).into());
        if lost > 0 {
            self.problems.push(format!(
                "{} earlier results of {} are not among the files. Import the whole project folder to keep them.",
                lost,
                source.name()
            ));
        }
        let files: Vec<Uploaded> =
            found.into_iter().flatten().filter(|file| file.asset != shown.asset).chain([shown.clone()]).collect();
        self.keep(
            source,
            files.iter().map(|file| one(Item::file(&file.asset, file.medium))).collect(),
            files.len() - 1,
        );
    }

    pub(super) fn node(&mut self, source: &Source, all: &Sources, cell: Option<&Cell>) -> FileNode {
        let data = source.data;
        let feeders = || source.incoming.iter().map(|edge| (*edge, &all[text(&edge["source"])]));
        if let Some((_, index)) = cell {
            return of_kind("pick", [("position", (index + 1).into())]);
        }
        if ["nanoBanana", "annotation", "imageResize", "removeBackground"].contains(&source.kind) {
            self.keep_files(source, "outputImage", "imageHistory");
        }
        match source.kind {
            "imageInput" => self.holding(source, "image", "image"),
            "audioInput" => self.holding(source, "audio", "audioFile"),
            "videoInput" => self.holding(source, "video", "video"),
            "prompt" if source.incoming.is_empty() => FileNode {
                title: Some("Prompt".to_owned()),
                ..of_kind("text", [("text", text(&data["prompt"]).into())])
            },
            "prompt" => {
                let node = match feeders().map(|(edge, feeder)| array_item(edge, feeder)).collect::<Vec<_>>()[..] {
                    [Some(index)] => of_kind("pick", [("position", (index + 1).into())]),
                    _ => of_kind("join", [("separator", wires::PARAGRAPHS.into())]),
                };
                let typed = Some(text(&data["prompt"])).filter(|typed| !typed.is_empty());
                FileNode { title: Some("Prompt".to_owned()), comment: last_text(typed), ..node }
            }
            "promptConstructor" => of_kind("template", [("text", wires::template(source, all).into())]),
            "array" if data["splitMode"] == "regex" => {
                self.problems.push(format!(
                    "{} split by a regular expression. It is now a list of the items that it last made.",
                    source.name()
                ));
                of_kind(
                    "list",
                    [(
                        "text",
                        items(&data["outputItems"])
                            .iter()
                            .map(|item| text(item).replace('\n', " "))
                            .collect::<Vec<_>>()
                            .join("\n")
                            .into(),
                    )],
                )
            }
            "array" => {
                if data["trimItems"] == false || data["removeEmpty"] == false {
                    self.problems.push(format!("{} now trims its items and drops the empty ones.", source.name()));
                }
                of_kind(
                    "split",
                    [(
                        "separator",
                        if data["splitMode"] == "newline" { "" } else { data["delimiter"].as_str().unwrap_or("*") }
                            .into(),
                    )],
                )
            }
            "nanoBanana" => of_kind(
                "generate_image",
                [("model", self.model(source)), ("aspect", self.aspect(source, "generate_image"))],
            ),
            "llmGenerate" => {
                let (typed, output) = (text(&data["inputPrompt"]), text(&data["outputText"]));
                if !output.is_empty() {
                    self.keep(source, vec![one(output.into())], 0);
                }
                // A run copies the wired text into inputPrompt. In a node that never ran, the author wrote it.
                let mut texts = feeders().filter(|(edge, feeder)| wires::is_text(edge, feeder)).peekable();
                let is_unwired = !typed.is_empty()
                    && texts.peek().is_some()
                    && texts.all(|(_, feeder)| feeder.data["prompt"] != typed && feeder.data["outputText"] != typed);
                let is_own = is_unwired && output.is_empty() && data["status"] != "error";
                self.instructed.extend(is_own.then(|| source.name()));
                let system = [text(&data["systemPrompt"]), if is_own { typed } else { "" }].join("\n\n");
                FileNode {
                    comment: last_text(Some(typed).filter(|_| is_unwired && !is_own)),
                    ..of_kind("generate_text", [("model", self.model(source)), ("system", system.trim().into())])
                }
            }
            "generateVideo" => {
                self.keep_files(source, "outputVideo", "videoHistory");
                of_kind(
                    "generate_video",
                    [("model", self.model(source)), ("aspect", self.aspect(source, "generate_video"))],
                )
            }
            "generateAudio" => {
                self.keep_files(source, "outputAudio", "audioHistory");
                of_kind("generate_speech", [("model", self.model(source))])
            }
            "annotation" => {
                let picture = self.file_in(source, "sourceImage").or_else(|| {
                    feeders().find_map(|(_, feeder)| {
                        self.file_in(feeder, "image").or_else(|| self.file_in(feeder, "outputImage"))
                    })
                });
                let (marks, drawn) =
                    (marks::convert(items(&data["annotations"]), picture), items(&data["annotations"]));
                if marks.len() < drawn.len() {
                    self.problems.push(format!(
                        "{} marks of {} did not carry over, since their shape or their picture is unknown.",
                        drawn.len() - marks.len(),
                        source.name()
                    ));
                }
                of_kind(
                    "annotate",
                    [("marks", if marks.is_empty() { Value::Null } else { json!(marks).to_string().into() })],
                )
            }
            "splitGrid" => {
                let tile = |child| {
                    Some(Item::file(
                        &self.file_in(all.get(child)?, "image")?.asset,
                        crate::domain::catalog::Medium::Image,
                    ))
                };
                if let Some(tiles) =
                    children(source).map(tile).collect::<Option<Vec<_>>>().filter(|tiles| !tiles.is_empty())
                {
                    self.keep(source, vec![vec![tiles]], 0);
                }
                of_kind("split_grid", [("rows", data["gridRows"].clone()), ("columns", data["gridCols"].clone())])
            }
            "imageResize" if data["mode"] == "maxEdge" => of_kind(
                "resize",
                [("width", data["maxEdge"].clone()), ("height", data["maxEdge"].clone()), ("fit", "contain".into())],
            ),
            "imageResize" if data["mode"] == "scale" => of_kind("resize", [("percent", data["scalePct"].clone())]),
            "imageResize" => {
                let fit = ["cover", "contain"].into_iter().find(|fit| data["fit"] == *fit).unwrap_or("fill");
                of_kind(
                    "resize",
                    [("width", data["width"].clone()), ("height", data["height"].clone()), ("fit", fit.into())],
                )
            }
            "removeBackground" => of_kind("remove_background", []),
            "gifEncoder" => of_kind("convert", [("format", "gif".into())]),
            "output" => of_kind("output", []),
            "outputGallery" => of_kind("gallery", []),
            "imageCompare" => of_kind("compare", []),
            "router" => FileNode { title: Some("Router".to_owned()), ..of_kind("collect", []) },
            other => {
                self.problems.push(format!(
                    "{} is a {} node, which Hopwire lacks. A placeholder keeps its data and its wires.",
                    source.name(),
                    clip(other, 60)
                ));
                let saved = |field| (self.media)(Some(text(&data[field])).filter(|named| !named.is_empty())?).ok();
                let saved = ["outputImage", "outputVideo", "outputAudio"].into_iter().find_map(saved);
                if let Some(file) = saved {
                    self.keep(source, vec![one(Item::file(&file.asset, file.medium))], 0);
                }
                let names = |edges: &[&Value], field| {
                    edges.iter().map(|edge| wires::handle(edge, field)).collect::<Vec<_>>().join("\n")
                };
                let settings = [
                    ("type", clip(other, 60).into()),
                    ("data", clip(&format!("{:#}", without_secrets(data)), 190_000).into()),
                    ("inputs", names(&source.incoming, "targetHandle").into()),
                    ("outputs", names(&source.outgoing, "sourceHandle").into()),
                ];
                FileNode { title: Some(clip(other, 60)), ..of_kind(PLACEHOLDER, settings) }
            }
        }
    }
}
