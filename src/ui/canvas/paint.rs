//! Draws the grid, the wires, and the nodes that are not mounted.

use std::collections::BTreeMap;

use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d as Pen, HtmlCanvasElement};

use crate::domain::canvas::geometry::{HEADER_HEIGHT, curve};
use crate::domain::canvas::{Board, Gesture, Rect, Scene, Shape, Side};
use crate::domain::catalog::Medium;
use crate::domain::graph::{Graph, Key, Point};
use crate::domain::history::Mark;
use crate::domain::words::clip;

const GRID: f64 = 24.0;
/// Past this many wires in view they are too small for their curves to show.
const MAX_CURVES: usize = 500;
const TITLE_ZOOM: f64 = 0.22;

// The same as in `style/base.css`.
const DOT: &str = "#2a2e37";
const NODE: &str = "#2b303b";
const TEXT: &str = "#e8eaed";
const ACCENT: &str = "#7b93ff";
const MARKED: &str = "#4ac28e";

fn colour(medium: Medium) -> &'static str {
    match medium {
        Medium::Text => "#4cc3d9",
        Medium::Image => "#b385f5",
        Medium::Video => "#f08bb4",
        Medium::Audio => "#e8c26b",
        Medium::Component => "#f59a6b",
        Medium::Table | Medium::Any => "#9aa1ad",
    }
}

/// What is in view, with a drag under way taken into account.
pub struct View<'a> {
    board: &'a Board,
    scene: &'a Scene,
    viewport: Point,
    area: Rect,
    /// Each shape's offset; empty when nothing is dragged.
    offsets: Vec<Point>,
    pub shapes: Vec<(&'a Shape, Rect)>,
}

impl<'a> View<'a> {
    pub fn new(board: &'a Board, scene: &'a Scene, viewport: Point) -> Self {
        let offsets = board.drag_offset().map_or_else(Vec::new, |offset| {
            scene
                .shapes
                .iter()
                .map(|shape| if board.selection.contains(&shape.id) { offset } else { Point::default() })
                .collect()
        });
        let area = board.camera.visible(viewport).grown(60.0);
        let mut view = Self { board, scene, viewport, area, offsets, shapes: Vec::new() };
        let placed =
            scene.shapes.iter().enumerate().map(|(index, shape)| (shape, shape.rect.shifted(view.offset(index))));
        view.shapes = placed.filter(|(_, rect)| rect.overlaps(area)).collect();
        view
    }

    fn offset(&self, shape: usize) -> Point {
        self.offsets.get(shape).copied().unwrap_or_default()
    }

    pub fn paint(
        &self,
        canvas: &HtmlCanvasElement,
        graph: &Graph,
        marks: &BTreeMap<Key, Mark>,
        with_nodes: bool,
    ) -> Option<()> {
        let density = window().device_pixel_ratio();
        let size = ((self.viewport.x * density) as u32, (self.viewport.y * density) as u32);
        if (canvas.width(), canvas.height()) != size {
            canvas.set_width(size.0);
            canvas.set_height(size.1);
        }
        let pen: Pen = canvas.get_context("2d").ok()??.unchecked_into();
        pen.set_transform(density, 0.0, 0.0, density, 0.0, 0.0).ok()?;
        pen.clear_rect(0.0, 0.0, self.viewport.x, self.viewport.y);
        self.grid(&pen);
        self.wires(&pen);
        if with_nodes {
            self.nodes(&pen, graph, marks);
        }
        self.gesture(&pen);
        Some(())
    }

    fn grid(&self, pen: &Pen) {
        let camera = self.board.camera;
        let step = GRID * camera.zoom * (18.0 / (GRID * camera.zoom)).log2().ceil().max(0.0).exp2();
        let lines = |offset: f64, length: f64| {
            (0..=(length / step) as u32).map(move |line| (offset.rem_euclid(step) + f64::from(line) * step).round())
        };
        pen.set_fill_style_str(DOT);
        for x in lines(camera.offset.x, self.viewport.x) {
            for y in lines(camera.offset.y, self.viewport.y) {
                pen.fill_rect(x, y, 2.0, 2.0);
            }
        }
    }

    fn trace(&self, pen: &Pen, from: Point, to: Point, curved: bool) {
        let [a, b, c, d] = curve(from, to).map(|point| self.board.camera.screen(point));
        pen.move_to(a.x, a.y);
        if curved { pen.bezier_curve_to(b.x, b.y, c.x, c.y, d.x, d.y) } else { pen.line_to(d.x, d.y) }
    }

    fn wires(&self, pen: &Pen) {
        let lifted = if let Gesture::Wiring { lifted, .. } = &self.board.gesture { lifted.as_ref() } else { None };
        let placed = self
            .scene
            .wires
            .iter()
            .map(|wire| (wire, wire.from + self.offset(wire.shapes.0), wire.to + self.offset(wire.shapes.1)));
        let wires: Vec<_> = placed
            .filter(|(wire, from, to)| {
                Rect::between(*from, *to).grown(80.0).overlaps(self.area) && Some(&wire.edge) != lifted
            })
            .collect();
        let curved = wires.len() <= MAX_CURVES;
        pen.set_line_width(if curved {
            (2.0 * self.board.camera.zoom).clamp(1.0, 3.0)
        } else {
            1.0 / window().device_pixel_ratio()
        });
        for medium in Medium::OF_WIRES {
            pen.set_stroke_style_str(colour(medium));
            for (_, from, to) in wires.iter().filter(|(wire, ..)| wire.medium == medium) {
                pen.begin_path();
                self.trace(pen, *from, *to, curved);
                pen.stroke();
            }
        }
        if let Some((_, from, to)) =
            wires.iter().find(|(wire, ..)| Some(&wire.edge) == self.board.selected_wire.as_ref())
        {
            self.highlight(pen, *from, *to, TEXT);
        }
    }

    fn highlight(&self, pen: &Pen, from: Point, to: Point, colour: &str) {
        pen.set_line_width(3.0);
        pen.set_stroke_style_str(colour);
        pen.begin_path();
        self.trace(pen, from, to, true);
        pen.stroke();
    }

    fn on_screen(&self, rect: Rect) -> (Point, Point) {
        (self.board.camera.screen(rect.min), rect.size() * self.board.camera.zoom)
    }

    fn nodes(&self, pen: &Pen, graph: &Graph, marks: &BTreeMap<Key, Mark>) {
        let zoom = self.board.camera.zoom;
        let fill = |colour: &str, height: Option<f64>, wanted: &dyn Fn(&Shape) -> bool| {
            pen.set_fill_style_str(colour);
            for (_, rect) in self.shapes.iter().filter(|(shape, _)| wanted(shape)) {
                let (at, size) = self.on_screen(*rect);
                pen.fill_rect(
                    at.x.round(),
                    at.y.round(),
                    size.x.round().max(1.0),
                    height.unwrap_or(size.y).round().max(1.0),
                );
            }
        };
        fill(NODE, None, &|_| true);
        if zoom > 0.06 {
            Medium::OF_WIRES
                .into_iter()
                .for_each(|medium| fill(colour(medium), Some(10.0 * zoom), &|shape| shape.medium == medium));
        }
        if !marks.is_empty() {
            fill(MARKED, None, &|shape| graph.find(&shape.id).is_some_and(|node| marks.contains_key(&node.key)));
        }
        fill(ACCENT, None, &|shape| self.board.selection.contains(&shape.id));
        if zoom >= TITLE_ZOOM {
            pen.set_font("600 10px Inter, system-ui, sans-serif");
            pen.set_fill_style_str(TEXT);
            for (shape, rect) in &self.shapes {
                let (at, size) = self.on_screen(*rect);
                let title =
                    graph.find(&shape.id).map(|node| clip(&node.title, (size.x / 6.5) as usize)).unwrap_or_default();
                let _ = pen.fill_text(&title, at.x + 4.0, at.y + 6.0 + HEADER_HEIGHT * zoom);
            }
        }
    }

    fn gesture(&self, pen: &Pen) {
        match &self.board.gesture {
            Gesture::Wiring { anchor, end, snapped, .. } => {
                let loose = snapped.as_ref().map_or(*end, |port| port.at);
                let (from, to) = if anchor.side == Side::Output { (anchor.at, loose) } else { (loose, anchor.at) };
                self.highlight(pen, from, to, colour(anchor.port.medium));
            }
            Gesture::Boxing { start, end } => {
                let (at, size) = self.on_screen(Rect::between(*start, *end));
                pen.set_fill_style_str(&format!("{ACCENT}22"));
                pen.fill_rect(at.x, at.y, size.x, size.y);
                pen.set_line_width(1.0);
                pen.set_stroke_style_str(ACCENT);
                pen.stroke_rect(at.x, at.y, size.x, size.y);
            }
            _ => {}
        }
    }
}
