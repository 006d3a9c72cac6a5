//! Files that are chosen in a node, or dropped or pasted on the canvas.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::Stage;
use super::palette::new_node_id;
use crate::domain::catalog::{Kind, Medium, Setting};
use crate::domain::graph::placement::layout::free_spot;
use crate::domain::graph::placement::sizes::NODE_WIDTH;
use crate::domain::graph::{Node, Operation, Point};
use crate::domain::protocol::Uploaded;
use crate::domain::run::Item;
use crate::domain::words::{clip, count};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::runs::shown;

/// Enough for a picture, or for a table of many columns.
const ROOM: Point = Point::new(NODE_WIDTH, 340.0);

fn hold(id: &str, setting: &str, uploaded: Uploaded, old_columns: &str) -> impl Iterator<Item = Operation> {
    let columns = (uploaded.medium == Medium::Table)
        .then(|| Operation::set(id, "columns", uploaded.columns_setting(&Vec::from_iter(old_columns.lines()))));
    [Operation::set(id, setting, uploaded.asset)].into_iter().chain(columns)
}

/// Each file becomes a new node. Nothing is replaced.
pub fn add_nodes(stage: Stage, files: Vec<File>, at: Point) {
    spawn_local(async move {
        let (doc, group) = (stage.doc, browser::random_id());
        for file in files {
            let (kind, uploaded) = match browser::upload(&file, Medium::Any).await {
                Ok(uploaded) => (Kind::holding(uploaded.medium).map_or("", |kind| kind.name), uploaded),
                Err(reason) => {
                    doc.tell(reason);
                    continue;
                }
            };
            let (id, name) = (new_node_id(kind), file.name());
            let title = clip(name.rsplit_once('.').map_or(&name, |(stem, _)| stem), 60);
            let added = [
                Operation::add(&id, kind, Some(doc.graph(|graph| free_spot(graph, ROOM, at.rounded())))),
                Operation::rename(&id, &title),
            ];
            doc.edit_in(&group, added.into_iter().chain(hold(&id, "asset", uploaded, "")).collect());
        }
    });
}

pub fn control(doc: Document, node: Memo<Node>, setting: &'static Setting, medium: Medium) -> AnyView {
    let (busy, asset) = (RwSignal::new(false), Memo::new(move |_| node.read().text(setting.name).to_owned()));
    let take = move |files: Vec<File>| {
        let (Some(file), node) = (files.into_iter().next(), node.get_untracked()) else { return };
        busy.set(true);
        // The node may be unmounted by the time the upload ends.
        spawn_local(async move {
            match browser::upload(&file, medium).await {
                Ok(uploaded) => _ = doc.edit(hold(&node.id, setting.name, uploaded, node.text("columns")).collect()),
                Err(reason) => doc.tell(reason),
            }
            busy.try_set(false);
        });
    };
    let (noun, accepts) = match medium {
        Medium::Video => ("a video", "video/*"),
        Medium::Audio => ("a sound", "audio/*"),
        Medium::Table => ("a spreadsheet", ".csv,.tsv,.txt,.xlsx"),
        _ => ("an image", "image/*"),
    };
    let content = move || match asset.get() {
        _ if busy.get() => "Uploading…".into_any(),
        asset if asset.is_empty() && setting.name != "asset" => "Choose".into_any(),
        asset if asset.is_empty() => format!("Choose or drop {noun}").into_any(),
        _ if medium == Medium::Table => {
            (move || format!("{} · Replace", count(node.read().outputs().len(), "column"))).into_any()
        }
        asset => shown(&Item::file(&asset, medium), false),
    };
    view! {
        <label class="asset" class:vacant=move || asset.read().is_empty() title=setting.help on:drop=move |event| {
            event.prevent_default();
            event.stop_propagation();
            take(browser::files(event.data_transfer().and_then(|transfer| transfer.files())));
        }>
            {(setting.name != "asset").then(|| view! { <span>{setting.label}</span> })}
            {content}
            <input type="file" class="unseen" accept=accepts aria-label=node.get_untracked().spec().label on:change=move |event| take(browser::chosen_files(&event)) />
        </label>
    }
    .into_any()
}
