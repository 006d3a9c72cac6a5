//! A workflow as readable JSON, or as one archive with its files and results.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::body::Bytes;
use futures::stream::iter;
use futures::{Stream, StreamExt};

use crate::domain::catalog::is_asset_hash;
use crate::domain::components::kinds;
use crate::domain::files::WorkflowFile;
use crate::server::media::{Rendition, extension};
use crate::server::runs::carried;
use crate::server::{App, Caller, Result, archive};

pub async fn file(app: &App, caller: &Caller, id: &str, with_results: bool) -> Result<WorkflowFile> {
    let room = app.rooms.view(caller, id).await?;
    let mut file = room.lock().await.map(|state| WorkflowFile::of(&state.name, &state.graph))?;
    let (library, used) =
        (app.components.library(), BTreeSet::from_iter(file.nodes.iter().filter_map(|node| kinds::id_of(&node.kind))));
    file.components = used
        .into_iter()
        .filter_map(|id| library.get(id))
        .filter(|entry| !entry.is_shipped())
        .map(|entry| entry.component().clone())
        .collect();
    if with_results {
        file.results = carried::gather(app, &room).await?;
    }
    Ok(file)
}

/// The uploads and results that it names, in order.
pub(super) fn assets(file: &WorkflowFile) -> BTreeSet<String> {
    let settings = file.nodes.iter().flat_map(|node| node.settings.values()).filter_map(|value| value.as_str());
    let items = file.results.values().flatten().flat_map(|row| &row.takes).flatten().flatten();
    let examples = file.components.iter().flat_map(|component| &component.interface.props).map(|prop| &*prop.example);
    settings
        .chain(examples)
        .chain(items.filter_map(|item| Some(&*item.as_file()?.asset)))
        .filter(|text| is_asset_hash(text))
        .map(str::to_owned)
        .collect()
}

pub fn json(file: &WorkflowFile) -> Result<String> {
    Ok(serde_json::to_string_pretty(file)? + "\n")
}

pub fn zip(app: Arc<App>, file: &WorkflowFile) -> Result<impl Stream<Item = Result<Bytes>> + use<>> {
    let media = iter(assets(file)).filter_map(move |asset| {
        let app = app.clone();
        async move {
            match app.media.read(&asset, Rendition::Original).await {
                Err(failure) if failure.code == 404 => None,
                found => Some(found.map(|file| (format!("media/{asset}.{}", extension(&file.bytes)), file.bytes))),
            }
        }
    });
    Ok(archive::zip(iter([Ok(("workflow.json".to_owned(), json(file)?.into()))]).chain(media)))
}
