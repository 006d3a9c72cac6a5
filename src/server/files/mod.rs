//! Exporting a workflow, and importing one as a new workflow.

pub mod export;
mod json;
mod parcel;
mod surrogates;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;

pub use parcel::Parcel;
use serde::Deserialize;

use super::runs::carried;
use super::{App, Caller, Result, workflows};
use crate::domain::catalog::{Control, Medium};
use crate::domain::components::{Fault, kinds};
use crate::domain::files::{Format, Imported, WorkflowFile, apply_what_fits, node_banana, recognise};
use crate::domain::graph::{Graph, Node, Rules};
use crate::domain::protocol::{Failure, Uploaded};
use crate::domain::run::Item;
use crate::domain::words::{clip, first_free, listing};

const MAX_PROBLEMS: usize = 500;

/// Blocks, and stores the files that it meets one at a time.
fn read(app: &App, parcel: &Parcel, runtime: &tokio::runtime::Handle) -> Result<(WorkflowFile, Vec<String>)> {
    // A file that the server could not store is no fault of the file, and fails the whole import.
    let fault = OnceCell::new();
    let store = |bytes: Vec<u8>| {
        runtime.block_on(app.media.add(bytes.into(), Medium::Any)).map_err(|failure| {
            if failure.code >= 500 {
                fault.get_or_init(|| failure.clone());
            }
            failure.message
        })
    };
    let read = read_into(parcel, &store);
    fault.into_inner().map_or(read.map_err(Failure::bad_request), Err)
}

fn read_into(parcel: &Parcel, store: json::Store) -> Result<(WorkflowFile, Vec<String>), String> {
    let name = parcel.workflow()?;
    let (json, inline) = parcel.read(&name, |reader| json::read(reader, store))?;
    let found: RefCell<HashMap<String, Result<Uploaded, String>>> = RefCell::new(inline);
    let media = |named: &str| {
        found.borrow_mut().entry(named.to_owned()).or_insert_with(|| store(parcel.media(&name, named)?)).clone()
    };
    let (mut file, problems) = match recognise(&json)? {
        Format::NodeBanana => node_banana::convert(&json, &media),
        Format::Hopwire => {
            let file = WorkflowFile::deserialize(&json)
                .map_err(|error| format!("It does not fit Hopwire's format: {}.", clip(&error.to_string(), 300)))?;
            // What the archive lacks may be on this server already, so it is looked for afterwards.
            let unusable = export::assets(&file).into_iter().filter_map(|asset| media(&asset).err());
            let problems = unusable
                .filter(|reason| reason != parcel::ABSENT)
                .map(|reason| format!("A file did not carry over. {reason}"))
                .collect();
            (file, problems)
        }
    };
    parcel.check_within_limits()?;
    if file.name.trim().is_empty() {
        file.name = clip(parcel::stem(&name), 190);
    }
    Ok((file, problems))
}

/// A component that differs from one of the same id here comes in under another id.
pub async fn add_components(app: &App, file: &mut WorkflowFile, problems: &mut Vec<String>) -> Result<()> {
    let mut editing = app.components.edit(!file.components.is_empty()).await?;
    let mut renamed = HashMap::new();
    for mut component in std::mem::take(&mut file.components) {
        let old = component.interface.id.clone();
        let is_free_or_same = |id: &str| {
            editing.library.get(id).map(|entry| entry.component()).is_none_or(|own| {
                (&own.html, &own.css, &own.interface.props, &own.interface.slots)
                    == (&component.html, &component.css, &component.interface.props, &component.interface.slots)
            })
        };
        let id = first_free(&old, "_", is_free_or_same);
        renamed.insert(kinds::name_of(&old), kinds::name_of(&id));
        component.interface.id.clone_from(&id);
        if editing.library.get(&id).is_none()
            && let Err(faults) = editing.library.save(component)
        {
            problems.push(format!(
                "The component {} did not carry over. {}",
                clip(&old, 60),
                Fault::all_words(&faults)
            ));
        }
    }
    for node in &mut file.nodes {
        renamed.get(&node.kind).inspect(|kind| node.kind.clone_from(kind));
    }
    app.db.write(editing.writes()?).await?;
    editing.publish();
    Ok(())
}

pub async fn import(app: &Arc<App>, caller: &Caller, parcel: Parcel) -> Result<Imported> {
    let (shared, runtime) = (app.clone(), tokio::runtime::Handle::current());
    let (mut file, mut problems) = tokio::task::spawn_blocking(move || read(&shared, &parcel, &runtime)).await??;
    add_components(app, &mut file, &mut problems).await?;
    problems.extend(file.drop_unfit_settings());
    let mut graph = Graph::default();
    let (applied, left_out) = apply_what_fits(&mut graph, file.operations(), &Rules::importer());
    if applied.is_empty() && !file.nodes.is_empty() {
        return Err(Failure::bad_request(format!(
            "Nothing could be imported. {}",
            left_out.first().cloned().unwrap_or_default()
        )));
    }
    problems.extend(left_out.into_iter().map(|reason| format!("Left out: {reason}")));

    let mut missing = Vec::new();
    for asset in export::assets(&file) {
        match app.media.describe(&asset).await {
            Err(Failure { code: 404, .. }) => missing.push(asset),
            found => drop(found?),
        }
    }
    let is_missing = |asset: &str| missing.binary_search_by(|other| other.as_str().cmp(asset)).is_ok();
    let lacks_file = |node: &&Node| {
        node.spec()
            .settings
            .iter()
            .any(|setting| matches!(setting.control, Control::Asset(_)) && is_missing(node.text(setting.name)))
    };
    problems.extend(graph.nodes().filter(lacks_file).map(|node| {
        format!("The file of {} is not on this server. Choose it again, or import an export with media.", node.title)
    }));
    let is_lost = |item: &Item| item.as_block().is_some() || item.as_file().is_some_and(|file| is_missing(&file.asset));
    let lost =
        file.results.extract_if(.., |_, rows| rows.iter().flat_map(|row| &row.takes).flatten().flatten().any(is_lost));
    problems.extend(
        lost.filter_map(|(id, _)| Some(format!("The results of {} are not among the files.", graph.find(&id)?.title))),
    );

    let id = workflows::insert(app, caller, &file.name, &graph, None).await?;
    if let unplaced @ [_, ..] = &carried::adopt(app, &*app.rooms.open_for_server(&id).await?, &file.results).await?[..]
    {
        problems.push(format!("These show their saved results, but will run again, since their inputs or their model are not known yet: {}.", clip(&listing(unplaced), 600)));
    }
    problems.dedup();
    let more = problems.len().saturating_sub(MAX_PROBLEMS);
    problems.truncate(MAX_PROBLEMS);
    problems.extend((more > 0).then(|| format!("And {more} more.")));
    Ok(Imported {
        id,
        nodes: graph.nodes().filter(|node| !node.is_group()).count(),
        edges: graph.edges().count(),
        problems,
    })
}
