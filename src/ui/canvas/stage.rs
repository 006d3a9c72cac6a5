//! The canvas's state. Handlers change the board and ask for a frame; the frame paints once and
//! passes on to signals only what differs.

use std::collections::{BTreeMap, BTreeSet};

use leptos::html::{Canvas, Div, Section};
use leptos::prelude::*;

use super::paint;
use crate::domain::canvas::geometry::node_rect;
use crate::domain::canvas::{Board, Camera, Gesture, PortRef, Rect, Scene};
use crate::domain::graph::{Change, Graph, Key, Point};
use crate::domain::history::{Mark, mark};
use crate::ui::browser;
use crate::ui::editor::Document;
use crate::ui::runs::Runs;

/// Below this zoom, or above this many nodes in view, nodes are drawn instead of mounted.
const LEGIBLE_ZOOM: f64 = 0.4;
const MAX_MOUNTED: usize = 120;

#[derive(Clone, Copy)]
pub struct Stage {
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
    board: StoredValue<Board>,
    scene: StoredValue<Scene>,
    frame_requested: StoredValue<bool>,
}

#[derive(Default)]
pub(super) struct Input {
    pub viewport: Point,
    /// Where the pointer last was over the canvas.
    pub pointer: Option<Point>,
    pub space_held: bool,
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

    pub(super) fn viewport(self) -> Point {
        self.input.read_value().viewport
    }

    pub(super) fn is_idle(self) -> bool {
        matches!(self.board.read_value().gesture, Gesture::Idle)
    }

    pub(super) fn graph_moved(self) {
        self.scene.set_value(self.doc.graph(Scene::of));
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

    /// Moves the camera only if some of the nodes are out of view or too small to read.
    pub(super) fn reveal(self, keys: impl IntoIterator<Item = Key>) {
        let viewport = self.viewport();
        self.act(|board, graph, _| {
            let Some(area) = Rect::around(keys.into_iter().filter_map(|key| graph.node(key)).map(node_rect)) else {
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
        let legible = zoom >= LEGIBLE_ZOOM && view.shapes.len() <= MAX_MOUNTED;
        self.doc.graph(|graph| {
            let in_view = view.shapes.iter().filter(|_| legible).map(|(shape, _)| &shape.id);
            let mut nodes: Vec<_> = in_view.chain(&input.typing_in).filter_map(|id| graph.find(id)).collect();
            nodes.sort_by_key(|node| node.key);
            nodes.dedup_by_key(|node| node.key);
            set_if_changed(
                self.mounted,
                nodes.into_iter().map(|node| (node.id.clone(), node.spec().name, node.spec().version)).collect(),
            );
            self.marks.with_untracked(|marks| view.paint(&drawing, graph, marks, !legible));
        });
        set_if_changed(self.zoom_percent, (zoom * 100.0).round() as u32);
        set_if_changed(self.drag_offset, board.drag_offset());
        let anchor = if let Gesture::Wiring { anchor, .. } = &board.gesture { Some(anchor.clone()) } else { None };
        set_if_changed(self.wiring, anchor);
    }
}
