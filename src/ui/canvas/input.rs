//! Turns the browser's pointer, wheel, key and drop events into actions on the board.

use leptos::ev::{DragEvent, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent, keydown, keyup};
use leptos::prelude::*;

use super::{Stage, clipboard, commands, files};
use crate::domain::canvas::{Hit, Outcome, Press};
use crate::domain::graph::Point;
use crate::domain::graph::placement::sizes::HEADER_HEIGHT;
use crate::ui::browser::{self, within};

const CONTROLS: &str = "input, textarea, select, button, a, label, .overlay";
const IDLE_FOCUS: &str = "body, :is(.toolbar, .top-bar) button:not(:focus-visible, :active)";
const TEXT_ENTRY: &str = "input:not([type=checkbox], [type=file]), textarea, select";

fn on_canvas(stage: Stage, event: &MouseEvent) -> Point {
    let corner = stage.frame.get_untracked().map(|frame| frame.get_bounding_client_rect());
    let corner = corner.map(|rect| Point::new(rect.left(), rect.top())).unwrap_or_default();
    Point::new(event.client_x().into(), event.client_y().into()) - corner
}

pub fn pointer_down(stage: Stage, event: &PointerEvent) {
    if within(event, ".palette").is_none() && stage.palette.with_untracked(Option::is_some) {
        stage.palette.set(None);
    }
    if within(event, ".menu").is_none() && stage.menu.read_untracked().is_some() {
        stage.menu.set(None);
    }
    stage.input.write_value().pointer = Some(on_canvas(stage, event));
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
    // So that Space and Tab work under the pointer, where the focus is doing nothing else.
    if document().active_element().is_some_and(|focused| focused.matches(IDLE_FOCUS).unwrap_or(false)) {
        stage.focus();
    }
    if !stage.is_idle() {
        stage.act(|board, graph, scene| {
            board.moves_freely = event.alt_key();
            board.moved(graph, scene, event.pointer_id(), at);
        });
    }
}

pub fn pointer_up(stage: Stage, event: &PointerEvent) {
    let outcome = stage.act(|board, graph, scene| board.release(graph, scene, event.pointer_id()));
    // With the edit, so that the nodes are not shown moved twice for a frame.
    stage.drag_offset.set(None);
    stage.moving.set(Default::default());
    match outcome {
        Outcome::Nothing => {}
        Outcome::Edit(operations) => _ = stage.doc.edit(operations),
        Outcome::LooseWire { anchor, at } => stage.open_palette(Some(stage.camera().screen(at)), Some(anchor)),
        Outcome::Refused(reason) => stage.doc.tell(reason),
    }
}

/// A right click, a long press or the menu key.
pub fn context_menu(stage: Stage, event: &MouseEvent) {
    if within(event, TEXT_ENTRY).is_some() {
        return;
    }
    event.prevent_default();
    let at = on_canvas(stage, event);
    stage.act(|board, graph, scene| {
        board.cancel();
        match scene.hit(graph, board.camera.world(at), board.camera.zoom) {
            _ if within(event, ".outline").is_some() => {}
            Hit::Node(id) if board.selection.contains(&id) => {}
            hit => board.click(hit, false),
        }
    });
    stage.menu.set(Some(at));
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
            let Some((key, top)) =
                stage.act(|_, graph, scene| Some((graph.find(&id)?.key, scene.shape(&id)?.rect.min.y)))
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
    clipboard::listen(stage);
    window_event_listener(leptos::ev::resize, move |_| {
        stage.restyled.notify();
        stage.repaint();
    });
    window_event_listener(keyup, move |_| stage.input.write_value().space_held = false);
    window_event_listener(leptos::ev::blur, move |_| stage.input.write_value().space_held = false);
}

/// Returns whether the key was the canvas's.
fn key_down(stage: Stage, event: &KeyboardEvent) -> bool {
    let keys = commands::keys_of(event);
    if event.alt_key() || document().query_selector("dialog[open], .menu").is_ok_and(|open| open.is_some()) {
        return false;
    }
    let is_history = matches!(&*keys, "Ctrl+Z" | "Ctrl+Shift+Z");
    let is_global =
        (keys == "Ctrl+K" && event.key() != "/") || (keys == "Ctrl+Enter" && within(event, ".chat").is_none());
    if within(event, TEXT_ENTRY).is_some() {
        if keys == "Escape" && within(event, ".node, .outline").is_some() {
            stage.focus();
        }
        // An empty chat box has nothing of its own to undo, and is where the focus is after a turn.
        if !(is_global || (is_history && within(event, ".composer").is_some() && event_target_value(event).is_empty()))
        {
            return false;
        }
    } else if !(is_global || is_history || keys == "?") && within(event, ".chat, .top-bar, .runs-panel").is_some() {
        return false;
    }
    let on_canvas_itself = within(event, ".canvas").is_some() && within(event, CONTROLS).is_none();
    let nudge = |x: f64, y: f64| {
        let offset = Point::new(x, y) * if event.shift_key() { 50.0 } else { 10.0 };
        stage.doc.edit(stage.act(|board, graph, _| board.shift_selection(graph, offset)));
    };
    match &*keys {
        // The browser's own events follow these, and bring the clipboard.
        "Ctrl+C" | "Ctrl+V" => return false,
        "Delete" => commands::delete(stage),
        "Escape" => {
            if !stage.act(|board, _, _| board.cancel()) {
                stage.select([]);
                stage.marks.update(|marks| marks.clear());
            }
        }
        // Only under a pointer, so that a keyboard alone can tab on.
        "Tab" if on_canvas_itself && !event.shift_key() && stage.input.read_value().pointer.is_some() => {
            stage.open_palette(stage.input.read_value().pointer, None)
        }
        " " if on_canvas_itself => stage.input.write_value().space_held = true,
        "ArrowLeft" => nudge(-1.0, 0.0),
        "ArrowRight" => nudge(1.0, 0.0),
        "ArrowUp" => nudge(0.0, -1.0),
        "ArrowDown" => nudge(0.0, 1.0),
        _ => {
            return commands::COMMANDS
                .iter()
                .find(|command| command.keys == keys && command.applies(stage))
                .map(|command| (command.run)(stage))
                .is_some();
        }
    }
    true
}

pub fn drop_files(stage: Stage, event: &DragEvent) {
    let dropped = browser::files(event.data_transfer().and_then(|transfer| transfer.files()));
    if !stage.importer.take_drop(event) && !dropped.is_empty() {
        event.prevent_default();
        files::add_nodes(stage, dropped, stage.camera().world(on_canvas(stage, event)));
    }
}
