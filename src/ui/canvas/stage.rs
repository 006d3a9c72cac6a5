//! The canvas's state. Handlers change the board and ask for a frame; the frame paints once and
//! passes on to signals only what differs.

use std::collections::{BTreeMap, BTreeSet};

use leptos::html::{Canvas, Div, Section};
use leptos::prelude::*;

use super::dialogs::Dialog;
use super::paint;
use crate::domain::canvas::{Board, Camera, Gesture, PortRef, Scene};
use crate::domain::graph::Rect;
use crate::domain::graph::placement::sizes::node_rect;
use crate::domain::graph::{Change, Graph, Key, Node, Point};
use crate::domain::history::{Mark, mark};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::import::Importer;
use crate::ui::runs::Runs;

/// Below this zoom, or above this many nodes in view, nodes are drawn instead of mounted.
const LEGIBLE_ZOOM: f64 = 0.4;
/// A workflow this small keeps its pictures further out.
const FEW: usize = 60;
const MAX_MOUNTED: usize = 120;
/// Mounting is dear, so it waits for the zoom to rest and is spread over frames. Until then a node is painted.
const ZOOM_REST_MS: f64 = 90.0;
const MOUNTS_A_FRAME: usize = 8;

#[derive(Clone, Copy)]
pub struct Stage {
    /// Each other person's name and pointer, by their id.
    pub cursors: RwSignal<BTreeMap<String, (String, Point)>>,
    pub doc: Document,
    pub runs: Runs,
    pub selection: RwSignal<BTreeSet<String>>,
    /// The nodes that the assistant just changed, or that a receipt is showing.
    pub marks: RwSignal<BTreeMap<Key, Mark>>,
    pub(super) frame: NodeRef<Section>,
    pub(super) drawing: NodeRef<Canvas>,
    pub(super) world: NodeRef<Div>,
    /// Ids with their kinds and those kinds' versions, since either may change under an id.
    pub(super) mounted: RwSignal<Vec<(String, &'static str, u32)>>,
    pub(super) drag_offset: RwSignal<Option<Point>>,
    pub(super) wiring: RwSignal<Option<PortRef>>,
    pub(super) zoom_percent: RwSignal<u32>,
    pub(super) palette: RwSignal<Option<Opening>>,
    pub(super) renaming: RwSignal<Option<String>>,
    pub(super) input: StoredValue<Input>,
    /// What "Ask about this" or "Fix this" wants the chat to send, and whether it may change anything.
    pub question: RwSignal<Option<(&'static str, bool)>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub history_open: RwSignal<bool>,
    pub importer: Importer,
    pub(super) outline_open: RwSignal<bool>,
    /// Where the menu is open, on the screen.
    pub(super) menu: RwSignal<Option<Point>>,
    /// The nodes that are being dragged.
    pub(super) moving: RwSignal<BTreeSet<String>>,
    pub(super) resizing: RwSignal<Option<(String, Point)>>,
    pub(super) visible: RwSignal<Rect>,
    pub(super) scene_built: Trigger,
    /// Fires when the theme or the pixel density changes.
    pub(super) restyled: Trigger,
    pub(super) scene: StoredValue<Scene>,
    board: StoredValue<Board>,
    /// The zoom at the last frame, and when it last changed.
    zooming: StoredValue<(f64, f64)>,
    /// Some titles are painted, so a change of text needs a frame.
    paints_titles: StoredValue<bool>,
    frame_requested: StoredValue<bool>,
}

#[derive(Default)]
pub(super) struct Input {
    pub viewport: Point,
    /// Where the pointer last was over the canvas.
    pub pointer: Option<Point>,
    pub space_held: bool,
    /// Where the last paste went, and how many went there before it.
    pub pastes: (Point, f64),
    /// When the wheel last turned, and whether it zoomed.
    pub wheel: (f64, bool),
    /// The node that has the keyboard. It stays mounted wherever the camera goes.
    pub typing_in: Option<String>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Opening {
    /// On the screen.
    pub at: Option<Point>,
    /// A loose wire that the new node should take.
    pub wire: Option<PortRef>,
}

fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}

impl Stage {
    pub fn new(doc: Document) -> Self {
        Self {
            cursors: RwSignal::default(),
            doc,
            runs: Runs::new(doc),
            selection: RwSignal::default(),
            marks: RwSignal::default(),
            frame: NodeRef::new(),
            drawing: NodeRef::new(),
            world: NodeRef::new(),
            mounted: RwSignal::default(),
            drag_offset: RwSignal::default(),
            wiring: RwSignal::default(),
            zoom_percent: RwSignal::new(100),
            palette: RwSignal::default(),
            renaming: RwSignal::default(),
            input: StoredValue::default(),
            question: RwSignal::default(),
            dialog: RwSignal::default(),
            history_open: RwSignal::default(),
            importer: Importer::default(),
            outline_open: RwSignal::default(),
            menu: RwSignal::default(),
            moving: RwSignal::default(),
            resizing: RwSignal::default(),
            visible: RwSignal::default(),
            scene_built: Trigger::new(),
            restyled: Trigger::new(),
            zooming: StoredValue::default(),
            paints_titles: StoredValue::default(),
            board: StoredValue::default(),
            scene: StoredValue::default(),
            frame_requested: StoredValue::new(false),
        }
    }

    /// The one way to change the board.
    pub(super) fn act<T>(self, action: impl FnOnce(&mut Board, &Graph, &Scene) -> T) -> T {
        let result = self.doc.graph(|graph| action(&mut self.board.write_value(), graph, &self.scene.read_value()));
        let board = self.board.read_value();
        if self.selection.with_untracked(|shown| *shown != board.selection) {
            self.selection.set(board.selection.clone());
        }
        self.repaint();
        result
    }

    pub(super) fn camera(self) -> Camera {
        self.board.read_value().camera
    }

    pub fn pointer_in_world(self) -> Option<Point> {
        self.input.read_value().pointer.map(|at| self.camera().world(at))
    }

    pub(super) fn viewport(self) -> Point {
        self.input.read_value().viewport
    }

    pub(super) fn has_wire_selected(self) -> bool {
        self.board.read_value().selected_wire.is_some()
    }

    pub(super) fn is_idle(self) -> bool {
        matches!(self.board.read_value().gesture, Gesture::Idle)
    }

    pub(super) fn graph_moved(self) {
        self.scene.set_value(self.doc.graph(Scene::of));
        self.scene_built.notify();
        self.act(|board, graph, _| {
            board.selection.retain(|id| graph.find(id).is_some());
            board.selected_wire.take_if(|edge| graph.index_of(edge).is_none());
        });
    }

    pub(super) fn resized(self) {
        let Some(frame) = self.frame.get_untracked() else { return };
        let size = Point::new(frame.client_width().into(), frame.client_height().into());
        let before = std::mem::replace(&mut self.input.write_value().viewport, size);
        if before == Point::default() {
            self.fit();
            self.zooming.set_value((self.camera().zoom, 0.0));
        }
        self.paint();
    }

    pub fn fit(self) {
        let viewport = self.viewport();
        self.act(|board, _, scene| {
            board.camera = scene.bounds().map(|area| Camera::fitting(area, viewport)).unwrap_or_default()
        });
    }

    pub(super) fn zoom_to(self, zoom: f64) {
        let centre = self.viewport() * 0.5;
        self.act(|board, _, _| board.camera.zoom_by(zoom / board.camera.zoom, centre));
    }

    pub(super) fn cancel_gesture(self) {
        self.act(|board, _, _| board.cancel());
    }

    pub fn select(self, ids: impl IntoIterator<Item = String>) {
        self.act(|board, _, _| (board.selection, board.selected_wire) = (ids.into_iter().collect(), None));
    }

    pub(super) fn focus(self) {
        self.frame.get_untracked().inspect(browser::focus);
    }

    pub(super) fn open_palette(self, at: Option<Point>, wire: Option<PortRef>) {
        self.palette.set(Some(Opening { at, wire }));
    }

    pub(super) fn open_menu(self) {
        self.menu.set(Some(self.input.read_value().pointer.unwrap_or(self.viewport() * 0.4)));
    }

    pub(super) fn text_changed(self) {
        if self.paints_titles.get_value() {
            self.repaint();
        }
    }

    /// How far a node is drawn from where the document has it.
    pub(super) fn offset_of(self, id: &str) -> Point {
        self.moving.read().contains(id).then(|| self.drag_offset.get()).flatten().unwrap_or_default()
    }

    pub(super) fn reveal_selection(self) {
        self.reveal(self.doc.graph(|graph| {
            Vec::from_iter(self.selection.read_untracked().iter().filter_map(|id| Some(graph.find(id)?.key)))
        }));
    }

    /// Selects a node and brings it into view, or the collapsed group that hides it.
    pub fn go_to(self, id: String) {
        let hiding = self.doc.graph(|graph| {
            graph
                .group_of(graph.find(&id)?)
                .filter(|group| group.text("collapsed") == "true")
                .map(|group| group.id.clone())
        });
        self.select([hiding.unwrap_or(id)]);
        self.reveal_selection();
    }

    /// Moves the camera only if some of the nodes are out of view or too small to read.
    pub(super) fn reveal(self, keys: impl IntoIterator<Item = Key>) {
        let viewport = self.viewport();
        self.act(|board, graph, scene| {
            let rect = |node: &Node| {
                node.is_group()
                    .then(|| scene.shape(&node.id))
                    .flatten()
                    .map_or_else(|| node_rect(node), |shape| shape.rect)
            };
            let Some(area) = Rect::around(keys.into_iter().filter_map(|key| graph.node(key)).map(rect)) else {
                return;
            };
            let visible = board.camera.visible(viewport);
            if board.camera.zoom < LEGIBLE_ZOOM || !(visible.contains(area.min) && visible.contains(area.max)) {
                let whole = Rect::around(graph.nodes().map(node_rect)).map(|whole| Camera::fitting(whole, viewport));
                board.camera = whole
                    .filter(|camera| camera.zoom >= 1.25 * LEGIBLE_ZOOM)
                    .unwrap_or_else(|| Camera::fitting(area, viewport));
            }
        });
    }

    /// Marks what the assistant just did, and brings it into view unless the person is busy here.
    pub fn present(self, changes: &[Change]) {
        self.marks.update(|marks| mark(marks, changes));
        if self.is_idle() && self.input.read_value().typing_in.is_none() {
            self.reveal(changes.iter().map(Change::subject));
        }
    }

    /// Highlights a receipt's nodes.
    pub fn show(self, nodes: &BTreeMap<Key, Mark>) {
        if self.doc.graph(|graph| nodes.keys().all(|key| graph.node(*key).is_none())) {
            self.doc.tell("None of those nodes is on the canvas now.".to_owned());
        }
        self.marks.set(nodes.clone());
        self.reveal(nodes.keys().copied());
    }

    pub(super) fn repaint(self) {
        if !std::mem::replace(&mut *self.frame_requested.write_value(), true) {
            request_animation_frame(move || {
                self.frame_requested.set_value(false);
                self.paint();
            });
        }
    }

    fn paint(self) {
        let (Some(drawing), Some(world)) = (self.drawing.get_untracked(), self.world.get_untracked()) else { return };
        let (board, scene, input) = (self.board.read_value(), self.scene.read_value(), self.input.read_value());
        let Camera { offset, zoom } = board.camera;
        let transform = format!("translate({}px, {}px) scale({zoom})", offset.x, offset.y);
        let _ = web_sys::HtmlElement::style(&world).set_property("transform", &transform);

        let view = paint::View::new(&board, &scene, input.viewport);
        let legible = zoom >= if scene.shapes.len() <= FEW { paint::TITLE_ZOOM } else { LEGIBLE_ZOOM }
            && view.shapes.len() <= MAX_MOUNTED;
        let now = js_sys::Date::now();
        self.zooming.update_value(|zooming| *zooming = (zoom, if zooming.0 == zoom { zooming.1 } else { now }));
        let mut room = if now - self.zooming.get_value().1 < ZOOM_REST_MS { 0 } else { MOUNTS_A_FRAME };
        let before = self.mounted.get_untracked();
        let in_view = view.shapes.iter().filter(|_| legible).map(|(shape, _)| &*shape.id);
        let takes_room = |id: &&str| {
            before.iter().any(|(mounted, ..)| mounted == id) || room.checked_sub(1).map(|left| room = left).is_some()
        };
        let mut ids: BTreeSet<&str> = in_view.filter(takes_room).collect();
        if legible && ids.len() < view.shapes.len() {
            self.repaint();
        }
        self.paints_titles.set_value(zoom >= paint::TITLE_ZOOM && ids.len() < view.shapes.len());
        ids.extend(input.typing_in.as_deref());
        self.doc.graph(|graph| {
            let mut nodes: Vec<&Node> = ids.iter().filter_map(|id| graph.find(id)).collect();
            nodes.sort_by_key(|node| (!node.is_group(), node.key));
            set_if_changed(
                self.mounted,
                nodes.into_iter().map(|node| (node.id.clone(), node.spec().name, node.spec().version)).collect(),
            );
            self.marks.with_untracked(|marks| view.paint(&drawing, graph, marks, &ids));
        });
        set_if_changed(self.visible, board.camera.visible(input.viewport));
        if self.moving.read_untracked().is_empty() != board.drag().is_none_or(|drag| drag.moving.is_empty()) {
            self.moving.set(board.drag().map(|drag| drag.moving.clone()).unwrap_or_default());
        }
        set_if_changed(
            self.resizing,
            if let Gesture::Resizing { id, size, .. } = &board.gesture { Some((id.clone(), *size)) } else { None },
        );
        set_if_changed(self.zoom_percent, (zoom * 100.0).round() as u32);
        set_if_changed(self.drag_offset, board.drag().map(|drag| drag.offset));
        let anchor = if let Gesture::Wiring { anchor, .. } = &board.gesture { Some(anchor.clone()) } else { None };
        set_if_changed(self.wiring, anchor);
    }
}
