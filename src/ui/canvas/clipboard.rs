//! Nodes on the system's clipboard, as the JSON of a workflow file.

use leptos::ev::{ClipboardEvent, copy, cut};
use leptos::prelude::*;

use super::palette::new_node_id;
use super::{Stage, commands, files};
use crate::domain::files::{WorkflowFile, copied, pasted};
use crate::domain::graph::{Operation, Point};
use crate::ui::browser::{self, within};

const DUPLICATE_OFFSET: Point = Point::new(40.0, 40.0);

fn selection(stage: Stage, with_inputs: bool) -> WorkflowFile {
    stage.doc.graph(|graph| copied(graph, &stage.selection.read_untracked(), with_inputs))
}

pub fn text(stage: Stage) -> String {
    serde_json::to_string(&selection(stage, false)).unwrap_or_default()
}

fn add(stage: Stage, file: WorkflowFile, corner: impl Fn(Point) -> Point) {
    let (operations, problems) = stage.doc.graph(|graph| pasted(graph, file, &browser::random_id()[..6], corner));
    let ids =
        Vec::from_iter(operations.iter().filter_map(|operation| {
            if let Operation::AddNode { id, .. } = operation { Some(id.clone()) } else { None }
        }));
    if stage.doc.edit(operations) {
        stage.select(ids);
    }
    problems.first().into_iter().for_each(|problem| stage.doc.tell(format!("Left out: {problem}")));
}

pub fn duplicate(stage: Stage) {
    add(stage, selection(stage, true), |corner| corner + DUPLICATE_OFFSET);
}

/// At the pointer, or beside what was pasted there before.
fn place(stage: Stage) -> Point {
    let wanted = stage.camera().world(stage.input.read_value().pointer.unwrap_or(stage.viewport() * 0.4)).rounded();
    let mut input = stage.input.write_value();
    input.pastes = (wanted, if input.pastes.0 == wanted { input.pastes.1 + 1.0 } else { 0.0 });
    wanted + DUPLICATE_OFFSET * input.pastes.1
}

/// Any other text becomes a Text node.
pub fn paste(stage: Stage, text: &str) {
    let at = place(stage);
    match serde_json::from_str::<WorkflowFile>(text) {
        Ok(file) => add(stage, file, |_| at),
        Err(_) if text.trim().is_empty() => {}
        Err(_) => {
            let id = new_node_id("text");
            stage.doc.edit(vec![Operation::add(&id, "text", Some(at)), Operation::set(&id, "text", text)]);
        }
    }
}

pub fn listen(stage: Stage) {
    let take = move |event: &ClipboardEvent| {
        let on_canvas = document()
            .active_element()
            .is_some_and(|focused| focused.matches(".canvas, .canvas button").unwrap_or(false));
        let data = event.clipboard_data().filter(|_| on_canvas && !stage.selection.read_untracked().is_empty())?;
        event.prevent_default();
        data.set_data("text/plain", &text(stage)).ok()
    };
    window_event_listener(copy, move |event| _ = take(&event));
    window_event_listener(cut, move |event| {
        if take(&event).is_some() {
            // The clipboard has a group's nodes, so they go with it.
            stage.select(selection(stage, false).nodes.into_iter().map(|node| node.id));
            commands::delete(stage);
        }
    });
    window_event_listener(leptos::ev::paste, move |event| {
        let Some(data) = event.clipboard_data().filter(|_| within(&event, "input, textarea, select, dialog").is_none())
        else {
            return;
        };
        match browser::files(data.files()) {
            files if files.is_empty() => paste(stage, &data.get_data("text/plain").unwrap_or_default()),
            files => files::add_nodes(stage, files, place(stage)),
        }
    });
}
