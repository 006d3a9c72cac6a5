//! Draws the grid, the wires, and the nodes that are not mounted.

use std::collections::{BTreeMap, BTreeSet};

use leptos::prelude::window;
use wasm_bindgen::JsCast;
use web_sys::{CanvasRenderingContext2d as Pen, HtmlCanvasElement};

use crate::domain::canvas::curve;
use crate::domain::canvas::{Board, Gesture, Scene, Shape, Side};
use crate::domain::catalog::Medium;
use crate::domain::graph::Rect;
use crate::domain::graph::placement::sizes::HEADER_HEIGHT;
use crate::domain::graph::{Graph, Key, Point};
use crate::domain::history::Mark;
use crate::domain::words::clip;

const GRID: f64 = 24.0;
/// Past this many wires in view they are too small for their curves to show.
const MAX_CURVES: usize = 500;
pub const TITLE_ZOOM: f64 = 0.2;

/// The same as in `style/base.css`.
pub struct Colours {
    dot: &'static str,
    node: &'static str,
    pub outline: &'static str,
    text: &'static str,
    pub accent: &'static str,
    marked: &'static str,
    /// In the order of `Medium::OF_WIRES`.
    wires: [&'static str; 6],
}

impl Colours {
    pub fn current() -> &'static Self {
        const DARK: Colours = Colours {
            dot: "#2a2e37",
            node: "#2b303b",
            outline: "#3f4554",
            text: "#e8eaed",
            accent: "#7b93ff",
            marked: "#4ac28e",
            wires: ["#4cc3d9", "#b385f5", "#f08bb4", "#e8c26b", "#f59a6b", "#9aa1ad"],
        };
        const LIGHT: Colours = Colours {
            dot: "#d3d7e0",
            node: "#dde1ea",
            outline: "#c0c6d2",
            text: "#1b1e26",
            accent: "#7b93ff",
            marked: "#4ac28e",
            wires: ["#0b7488", "#7a41cf", "#b93570", "#a07400", "#c2551b", "#585f6e"],
        };
        if crate::ui::browser::is_light() { &LIGHT } else { &DARK }
    }

    fn of(&self, medium: Medium) -> &'static str {
        self.wires[Medium::OF_WIRES.iter().position(|other| *other == medium).unwrap_or(5)]
    }
}

fn group_colour(name: &str) -> &'static str {
    let colours =
        [("blue", "#5b82f5"), ("green", "#3fb27f"), ("purple", "#a06cf0"), ("orange", "#ee9440"), ("red", "#ea5f66")];
    colours.into_iter().find(|(known, _)| *known == name).map_or("#8a92a1", |(_, colour)| colour)
}

/// A pen for a blank canvas of this size.
pub fn cleared(canvas: &HtmlCanvasElement, size: Point) -> Option<Pen> {
    let density = window().device_pixel_ratio();
    let pixels = ((size.x * density) as u32, (size.y * density) as u32);
    if (canvas.width(), canvas.height()) != pixels {
        canvas.set_width(pixels.0);
        canvas.set_height(pixels.1);
    }
    let pen: Pen = canvas.get_context("2d").ok()??.unchecked_into();
    pen.set_transform(density, 0.0, 0.0, density, 0.0, 0.0).ok()?;
    pen.clear_rect(0.0, 0.0, size.x, size.y);
    Some(pen)
}

/// What is in view, with a drag under way taken into account.
pub struct View<'a> {
    board: &'a Board,
    scene: &'a Scene,
    viewport: Point,
    colours: &'static Colours,
    area: Rect,
    /// Each shape's offset; empty when nothing is dragged.
    offsets: Vec<Point>,
    pub shapes: Vec<(&'a Shape, Rect)>,
}

impl<'a> View<'a> {
    pub fn new(board: &'a Board, scene: &'a Scene, viewport: Point) -> Self {
        let offsets = board.drag().map_or_else(Vec::new, |drag| {
            scene
                .shapes
                .iter()
                .map(|shape| if drag.moving.contains(&shape.id) { drag.offset } else { Point::default() })
                .collect()
        });
        let area = board.camera.visible(viewport).grown(60.0);
        let mut view = Self { board, scene, viewport, colours: Colours::current(), area, offsets, shapes: Vec::new() };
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
        mounted: &BTreeSet<&str>,
    ) -> Option<()> {
        let pen = cleared(canvas, self.viewport)?;
        self.grid(&pen);
        self.frames(&pen, graph);
        self.wires(&pen);
        self.nodes(&pen, graph, marks, mounted);
        self.gesture(&pen);
        Some(())
    }

    fn grid(&self, pen: &Pen) {
        let camera = self.board.camera;
        let step = GRID * camera.zoom * (18.0 / (GRID * camera.zoom)).log2().ceil().max(0.0).exp2();
        let lines = |offset: f64, length: f64| {
            (0..=(length / step) as u32).map(move |line| (offset.rem_euclid(step) + f64::from(line) * step).round())
        };
        pen.set_fill_style_str(self.colours.dot);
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
            pen.set_stroke_style_str(self.colours.of(medium));
            for (_, from, to) in wires.iter().filter(|(wire, ..)| wire.medium == medium) {
                pen.begin_path();
                self.trace(pen, *from, *to, curved);
                pen.stroke();
            }
        }
        let chosen = self.board.drag().and_then(|drag| drag.wire.as_ref()).or(self.board.selected_wire.as_ref());
        if let Some((_, from, to)) = wires.iter().find(|(wire, ..)| Some(&wire.edge) == chosen) {
            self.highlight(pen, *from, *to, self.colours.text);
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

    fn frames(&self, pen: &Pen, graph: &Graph) {
        let zoom = self.board.camera.zoom;
        for (shape, rect) in self.shapes.iter().take_while(|(shape, _)| shape.frame.is_some()) {
            let (colour, (at, mut size)) =
                (group_colour(graph.find(&shape.id).map_or("", |group| group.choice("colour"))), self.on_screen(*rect));
            if let Gesture::Resizing { id, size: wanted, .. } = &self.board.gesture
                && *id == shape.id
            {
                size = *wanted * zoom;
            }
            for (height, opacity) in [(HEADER_HEIGHT * zoom, "38"), (size.y, "14")] {
                pen.set_fill_style_str(&format!("{colour}{opacity}"));
                pen.begin_path();
                let _ = pen.round_rect_with_f64(at.x, at.y, size.x, height, 12.0 * zoom);
                pen.fill();
            }
            let is_selected = self.board.selection.contains(&shape.id);
            pen.set_line_width(if is_selected { 2.0 } else { 1.0 });
            pen.set_stroke_style_str(&format!("{colour}{}", if is_selected { "ff" } else { "80" }));
            pen.stroke();
        }
    }

    fn nodes(&self, pen: &Pen, graph: &Graph, marks: &BTreeMap<Key, Mark>, mounted: &BTreeSet<&str>) {
        let (zoom, shapes) = (
            self.board.camera.zoom,
            Vec::from_iter(self.shapes.iter().filter(|(shape, _)| !mounted.contains(&*shape.id))),
        );
        let fill = |colour: &str, height: Option<f64>, wanted: &dyn Fn(&Shape) -> bool| {
            pen.set_fill_style_str(colour);
            for (_, rect) in shapes.iter().filter(|(shape, _)| shape.frame.is_none() && wanted(shape)) {
                let (at, size) = self.on_screen(*rect);
                pen.fill_rect(
                    at.x.round(),
                    at.y.round(),
                    size.x.round().max(1.0),
                    height.unwrap_or(size.y).round().max(1.0),
                );
            }
        };
        fill(self.colours.node, None, &|_| true);
        if zoom > 0.06 {
            Medium::OF_WIRES
                .into_iter()
                .for_each(|medium| fill(self.colours.of(medium), Some(10.0 * zoom), &|shape| shape.medium == medium));
        }
        if !marks.is_empty() {
            fill(self.colours.marked, None, &|shape| {
                graph.find(&shape.id).is_some_and(|node| marks.contains_key(&node.key))
            });
        }
        fill(self.colours.accent, None, &|shape| self.board.selection.contains(&shape.id));
        if zoom >= TITLE_ZOOM {
            pen.set_font("600 10px Inter, system-ui, sans-serif");
            pen.set_fill_style_str(self.colours.text);
            for (shape, rect) in shapes {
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
                self.highlight(pen, from, to, self.colours.of(anchor.port.medium));
            }
            Gesture::Boxing { start, end } => {
                let (at, size) = self.on_screen(Rect::between(*start, *end));
                pen.set_fill_style_str(&format!("{}22", self.colours.accent));
                pen.fill_rect(at.x, at.y, size.x, size.y);
                pen.set_line_width(1.0);
                pen.set_stroke_style_str(self.colours.accent);
                pen.stroke_rect(at.x, at.y, size.x, size.y);
            }
            Gesture::Dragging(drag) => {
                pen.set_fill_style_str(self.colours.accent);
                for (at, size) in drag.guides.iter().map(|guide| self.on_screen(*guide)) {
                    pen.fill_rect(at.x.round() - 1.0, at.y.round() - 1.0, size.x.max(1.0), size.y.max(1.0));
                }
            }
            _ => {}
        }
    }
}
