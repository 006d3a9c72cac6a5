//! Results as files with sensible names.

use std::collections::HashSet;
use std::sync::Arc;

use axum::body::Bytes;
use futures::{Stream, StreamExt};
use serde::{Deserialize, Serialize};

use super::plan::{Reach, Subject};
use super::{store, views};
use crate::domain::catalog::Category;
use crate::domain::protocol::Failure;
use crate::domain::run::{Evaluation, Item, Prepared};
use crate::domain::words::{file_name, first_free};
use crate::server::media::{Rendition, extension};
use crate::server::{App, Caller, Result, archive, pages};

/// One node's results, each with its label.
#[derive(Clone, Serialize, Deserialize)]
pub struct Folder {
    pub id: String,
    pub title: String,
    pub is_result_node: bool,
    pub items: Vec<(Arc<str>, Item)>,
}

pub struct Bundle {
    pub name: String,
    /// Paths without their extensions.
    pub files: Vec<(String, Item)>,
}

/// The result nodes; or with none, the nodes where the work ends.
pub(super) fn result_nodes<'a, 'g>(evaluation: &'a Evaluation<'g>) -> impl Iterator<Item = &'a Prepared<'g>> {
    let is_result = |prepared: &Prepared| prepared.node.spec().category == Category::Result;
    let has_results = evaluation.nodes.iter().any(is_result);
    let mut nodes: Vec<_> = evaluation
        .nodes
        .iter()
        .filter(|prepared| if has_results { is_result(prepared) } else { evaluation.ends_at(prepared.node.key) })
        .collect();
    nodes.sort_by_key(|prepared| prepared.node.key);
    nodes.into_iter()
}

fn folder(prepared: &Prepared) -> Folder {
    Folder {
        id: prepared.node.id.clone(),
        title: prepared.node.title.clone(),
        is_result_node: prepared.node.spec().category == Category::Result,
        items: prepared.results().map(|(label, item)| (label, item.clone())).collect(),
    }
}

pub(super) fn folders(evaluation: &Evaluation) -> Vec<Folder> {
    result_nodes(evaluation).map(folder).collect()
}

impl Bundle {
    fn new(name: &str, folders: Vec<Folder>) -> Result<Self> {
        let (mut taken, mut files) = (HashSet::new(), Vec::new());
        for Folder { title, items, .. } in folders {
            let title = first_free(&file_name(&title), " ", |name| taken.insert(name.to_lowercase()));
            let (alone, digits) = (items.len() == 1, items.len().to_string().len().max(2));
            for (number, (label, item)) in (1_usize..).zip(items) {
                files.push((
                    if alone {
                        title.clone()
                    } else {
                        format!("{title}/{}", file_name(&format!("{number:0digits$} {label}")))
                    },
                    item,
                ));
            }
        }
        if files.is_empty() {
            return Err(Failure::new(404, "There are no results yet. Run the workflow first."));
        }
        Ok(Self { name: file_name(name), files })
    }

    /// A file's whole path and its content.
    pub async fn read(app: &App, (path, item): &(String, Item)) -> Result<(String, Bytes)> {
        Ok(match item {
            Item::Text(text) => (format!("{path}.txt"), text.to_string().into()),
            Item::Block(block) => (format!("{path}.html"), pages::single_file(app, block).await?.into()),
            Item::File(file) => {
                let bytes = app.media.read(&file.asset, Rendition::Original).await?.bytes;
                (format!("{path}.{}", extension(&bytes)), bytes)
            }
        })
    }

    pub fn zip(self, app: Arc<App>) -> impl Stream<Item = Result<Bytes>> {
        archive::zip(futures::stream::iter(self.files).then(move |file| {
            let app = app.clone();
            async move { Self::read(&app, &file).await }
        }))
    }
}

/// The results that are up to date: of one node, or of the whole workflow.
pub async fn of_workflow(app: &App, caller: &Caller, workflow: &str, node: Option<&str>) -> Result<Bundle> {
    let room = app.rooms.view(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let folders = match node {
        Some(node) => views::plan_node(&subject, node)
            .await
            .map(|(planned, index)| vec![folder(&planned.evaluation.nodes[index])])?,
        None => folders(&subject.plan(&Reach::default()).await?.evaluation),
    };
    Bundle::new(&room.lock().await?.name, folders)
}

pub async fn of_run(app: &App, caller: &Caller, id: &str) -> Result<Bundle> {
    let (room, stored) = store::find(app, caller, id, crate::domain::team::Role::Viewer).await?;
    Bundle::new(&room.lock().await?.name, stored.results)
}
