//! A workflow as a file, in which a file's setting may be a path.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use crate::domain::catalog::{Control, Kind};
use crate::domain::files;
use crate::domain::graph::{End, Graph, Operation, Refusal, Rules, apply, text};
use crate::server::{App, upload};

pub struct WorkflowFile {
    operations: Vec<Operation>,
    folder: PathBuf,
}

impl WorkflowFile {
    /// Adds the components that come with it to the library.
    pub async fn read(app: &App, path: &Path) -> anyhow::Result<Self> {
        let bytes = std::fs::read(path)?;
        let (text, _, damaged) = encoding_rs::UTF_8.decode(&bytes);
        anyhow::ensure!(!damaged, "It is not UTF-8 text. Save it as UTF-8; or, for a ZIP, use `hopwire import`.");
        let operations = match text.trim_start().starts_with('{') {
            true => {
                let mut file: files::WorkflowFile = serde_json::from_str(&text)
                    .context("It is not a Hopwire workflow. For a Node Banana file, use `hopwire import`")?;
                let mut problems = Vec::new();
                crate::server::files::add_components(app, &mut file, &mut problems).await?;
                anyhow::ensure!(problems.is_empty(), problems.join("\n"));
                file.operations()
            }
            false => text::parse(&text).map_err(anyhow::Error::msg)?.operations(),
        };
        anyhow::ensure!(!operations.is_empty(), "It holds no nodes.");
        Ok(Self { operations, folder: path.parent().map(Path::to_owned).unwrap_or_default() })
    }

    pub fn set(&mut self, assignment: &str) -> anyhow::Result<()> {
        let parts = assignment.split_once('=').and_then(|(name, value)| Some((name.split_once('.')?, value)));
        let ((node, setting), value) = parts.context("Write it as NODE.SETTING=VALUE")?;
        let settings = self.operations.iter_mut().find_map(|operation| match operation {
            Operation::AddNode { id, settings, .. } if id == node => Some(settings),
            _ => None,
        });
        // A path on the command line is relative to where the command is run, not to the file.
        let path = (setting == "asset" && Path::new(value).exists()).then(|| std::path::absolute(value)).transpose()?;
        let value = path.map_or(value.into(), |path| path.to_string_lossy().into());
        settings.with_context(|| format!("There is no node \"{node}\""))?.insert(setting.to_owned(), value);
        Ok(())
    }

    /// Takes in the files that it names.
    pub async fn into_graph(mut self, app: &App) -> anyhow::Result<Graph> {
        let source = |operation: &Operation| {
            if let Operation::Connect { from, .. } = operation { Some(from.clone()) } else { None }
        };
        let sources: Vec<String> = self.operations.iter().filter_map(source).collect();
        for operation in &mut self.operations {
            let Operation::AddNode { id, kind, settings, .. } = operation else { continue };
            let Some((declared, value)) =
                Kind::named(kind).and_then(|kind| kind.setting("asset")).zip(settings.get("asset"))
            else {
                continue;
            };
            let (Control::Asset(medium), Some(path), Err(_)) =
                (&declared.control, value.as_str(), declared.accept(value))
            else {
                continue;
            };
            let path = self.folder.join(path);
            let read = async { anyhow::Ok(upload(app, std::fs::read(&path)?, *medium).await?) };
            let uploaded = read.await.with_context(|| format!("Cannot use {}", path.display()))?;
            if !uploaded.columns.is_empty() {
                let wired: Vec<&str> = sources
                    .iter()
                    .map(|end| End::parse(end))
                    .filter(|end| end.id == id)
                    .filter_map(|end| end.port)
                    .collect();
                settings.entry("columns".to_owned()).or_insert(uploaded.columns_setting(&wired).into());
            }
            settings.insert("asset".to_owned(), uploaded.asset.into());
        }
        let mut graph = Graph::default();
        let reasons =
            |Refusal(wrong)| anyhow!(wrong.into_iter().map(|note| note.reason).collect::<Vec<_>>().join("\n"));
        apply(&mut graph, &self.operations, &Rules::person()).map_err(reasons)?;
        Ok(graph)
    }
}
