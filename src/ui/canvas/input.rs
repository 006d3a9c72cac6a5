//! Turns the browser's pointer, wheel, key and drop events into actions on the board.

use leptos::ev::{DragEvent, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent, keydown, keyup, paste};
use leptos::prelude::*;

use super::{Stage, files};
use crate::domain::canvas::geometry::HEADER_HEIGHT;
use crate::domain::canvas::{Hit, Outcome, Press};
use crate::domain::graph::Point;
use crate::ui::browser::{self, within};
use crate::ui::runs::Which;

const CONTROLS: &str = "input, textarea, select, button, a, label, .overlay";
const TEXT_ENTRY: &str = "input:not([type=checkbox], [type=file]), textarea, select";
const ZOOM_STEP: f64 = 1.25;

fn on_canvas(stage: Stage, event: &MouseEvent) -> Point {
    let corner = stage.frame.get_untracked().map(|frame| frame.get_bounding_client_rect());
    let corner = corner.map(|rect| Point::new(rect.left(), rect.top())).unwrap_or_default();
    Point::new(event.client_x().into(), event.client_y().into()) - corner
}

pub fn pointer_down(stage: Stage, event: &PointerEvent) {
    if within(event, ".palette").is_none() && stage.palette.with_untracked(Option::is_some) {
        stage.palette.set(None);
    }
    let pans = event.button() == 1 || stage.input.read_value().space_held;
    if event.button() > 1 || (!pans && within(event, CONTROLS).is_some()) {
        return;
    }
    event.prevent_default();
    stage.focus();
    stage.frame.get_untracked().map(|frame| frame.set_pointer_capture(event.pointer_id()));
    let press = Press { pointer: event.pointer_id(), at: on_canvas(stage, event), adds: event.shift_key(), pans };
    stage.act(|board, graph, scene| board.press(graph, scene, press));
}

pub fn pointer_move(stage: Stage, event: &PointerEvent) {
    let at = on_canvas(stage, event);
    stage.input.write_value().pointer = Some(at);
    if !stage.is_idle() {
        stage.act(|board, graph, scene| board.moved(graph, scene, event.pointer_id(), at));
    }
}

pub fn pointer_up(stage: Stage, event: &PointerEvent) {
    let outcome = stage.act(|board, graph, scene| board.release(graph, scene, event.pointer_id()));
    // With the edit, so that the nodes are not shown moved twice for a frame.
    stage.drag_offset.set(None);
    match outcome {
        Outcome::Nothing => {}
        Outcome::Edit(operations) => _ = stage.doc.edit(operations),
        Outcome::LooseWire { anchor, at } => stage.open_palette(Some(stage.camera().screen(at)), Some(anchor)),
        Outcome::Refused(reason) => stage.doc.tell(reason),
    }
}

pub fn double_click(stage: Stage, event: &MouseEvent) {
    if within(event, CONTROLS).is_some() {
        return;
    }
    let at = on_canvas(stage, event);
    let world = stage.camera().world(at);
    match stage.act(|board, graph, scene| scene.hit(graph, world, board.camera.zoom)) {
        Hit::Nothing => stage.open_palette(Some(at), None),
        Hit::Node(id) => {
            let Some((key, top)) = stage.doc.graph(|graph| graph.find(&id).map(|node| (node.key, node.position.y)))
            else {
                return;
            };
            if stage.mounted.with_untracked(Vec::is_empty) {
                stage.reveal([key]);
            } else if world.y - top < HEADER_HEIGHT {
                stage.renaming.set(Some(id));
            }
        }
        _ => {}
    }
}

/// A mouse wheel and a pinch zoom; two fingers on a trackpad pan.
pub fn wheel(stage: Stage, event: &WheelEvent) {
    let pinch = event.ctrl_key() || event.meta_key();
    if !pinch && within(event, ".overlay, textarea:focus").is_some() {
        return;
    }
    event.prevent_default();
    let scale = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 32.0 };
    let (delta, at) = (Point::new(event.delta_x(), event.delta_y()) * scale, on_canvas(stage, event));
    let (last, zoomed) = stage.input.read_value().wheel;
    // A fast swipe can look like a notch of a wheel, so a gesture keeps the meaning it began with.
    let notched = if event.time_stamp() - last < 150.0 { zoomed } else { delta.y.abs() >= 50.0 };
    let zooms = notched && delta.x == 0.0 && !event.shift_key();
    stage.input.write_value().wheel = (event.time_stamp(), zooms);
    stage.act(|board, _, _| match (pinch, zooms) {
        (false, false) => board.camera.offset = board.camera.offset - delta,
        (_, true) => board.camera.zoom_by((-delta.y * 0.0015).exp(), at),
        (true, false) => board.camera.zoom_by((-delta.y * 0.01).exp(), at),
    });
}

pub fn listen_to_keys(stage: Stage) {
    window_event_listener(keydown, move |event| {
        if key_down(stage, &event) {
            event.prevent_default();
        }
    });
    window_event_listener(paste, move |event| {
        if within(&event, TEXT_ENTRY).is_none() {
            let at = stage.input.read_value().pointer.unwrap_or(stage.viewport() * 0.4);
            files::add_nodes(
                stage,
                browser::files(event.clipboard_data().and_then(|data| data.files())),
                stage.camera().world(at),
            );
        }
    });
    window_event_listener(keyup, move |_| stage.input.write_value().space_held = false);
    window_event_listener(leptos::ev::blur, move |_| stage.input.write_value().space_held = false);
}

/// Returns whether the key was the canvas's.
fn key_down(stage: Stage, event: &KeyboardEvent) -> bool {
    let (doc, key, command) = (stage.doc, event.key().to_lowercase(), event.ctrl_key() || event.meta_key());
    if document().query_selector("dialog[open]").is_ok_and(|dialog| dialog.is_some()) {
        return false;
    }
    if command && key == "enter" && within(event, ".chat").is_none() {
        stage.runs.start(Which::All);
        return true;
    }
    if within(event, TEXT_ENTRY).is_some() {
        if key == "escape" && within(event, ".node").is_some() {
            stage.focus();
        }
        // An empty chat box has nothing of its own to undo, and is where the focus is after a turn.
        let idle_chat = within(event, ".composer").is_some() && event_target_value(event).is_empty();
        if !(idle_chat && command && matches!(key.as_str(), "z" | "y")) {
            return false;
        }
    }
    let on_canvas_itself = within(event, ".canvas").is_some() && within(event, CONTROLS).is_none();
    let nudge = |x: f64, y: f64| {
        let offset = Point::new(x, y) * if event.shift_key() { 50.0 } else { 10.0 };
        doc.edit(stage.act(|board, graph, _| board.shift_selection(graph, offset)));
    };
    match (key.as_str(), command) {
        ("z", true) if event.shift_key() => doc.redo(),
        ("z", true) => doc.undo(),
        ("y", true) => doc.redo(),
        _ if within(event, ".chat, .top-bar, .runs-panel").is_some() || event.alt_key() => return false,
        ("a", true) => stage.select(doc.graph(|graph| graph.nodes().map(|node| node.id.clone()).collect::<Vec<_>>())),
        ("delete" | "backspace", false) => _ = doc.edit(stage.act(|board, graph, _| board.delete_selection(graph))),
        ("escape", _) => {
            if !stage.act(|board, _, _| board.cancel()) {
                stage.select([]);
                stage.marks.update(|marks| marks.clear());
            }
        }
        ("tab", false) if on_canvas_itself && !event.shift_key() => {
            stage.open_palette(stage.input.read_value().pointer, None)
        }
        (" ", false) if on_canvas_itself => stage.input.write_value().space_held = true,
        ("f", false) => stage.fit(),
        ("f2", false) => stage.renaming.set(stage.selection.get_untracked().pop_first()),
        ("+" | "=", false) => stage.zoom_to(stage.camera().zoom * ZOOM_STEP),
        ("-", false) => stage.zoom_to(stage.camera().zoom / ZOOM_STEP),
        ("0", false) => stage.zoom_to(1.0),
        ("arrowleft", false) => nudge(-1.0, 0.0),
        ("arrowright", false) => nudge(1.0, 0.0),
        ("arrowup", false) => nudge(0.0, -1.0),
        ("arrowdown", false) => nudge(0.0, 1.0),
        _ => return false,
    }
    true
}

pub fn drop_files(stage: Stage, event: &DragEvent) {
    let dropped = browser::files(event.data_transfer().and_then(|transfer| transfer.files()));
    if !dropped.is_empty() {
        event.prevent_default();
        files::add_nodes(stage, dropped, stage.camera().world(on_canvas(stage, event)));
    }
}
