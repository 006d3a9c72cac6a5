//! Node sizes and port positions, computed from data so that nothing needs measuring.

use std::ops::{Add, Mul, Sub};

use crate::domain::catalog::{Category, Control, Kind, Medium, Preview, Setting, Work};
use crate::domain::graph::{Node, Point};

pub const NODE_WIDTH: f64 = 220.0;
pub const HEADER_HEIGHT: f64 = 34.0;
pub const PORT_ROW_HEIGHT: f64 = 24.0;
pub const TAKES_HEIGHT: f64 = 18.0;
/// Between a group's frame and its nodes.
pub const FRAME_MARGIN: f64 = 24.0;
pub const FRAME_TOP: f64 = HEADER_HEIGHT + 16.0;
const EMPTY_FRAME: Point = Point::new(420.0, 280.0);
const FIELD_GAP: f64 = 6.0;
const FOOT_HEIGHT: f64 = 6.0;

impl Point {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    pub fn rounded(self) -> Self {
        Self::new(self.x.round(), self.y.round())
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn between(a: Point, b: Point) -> Self {
        Self { min: Point::new(a.x.min(b.x), a.y.min(b.y)), max: Point::new(a.x.max(b.x), a.y.max(b.y)) }
    }

    pub fn around(rects: impl IntoIterator<Item = Self>) -> Option<Self> {
        rects
            .into_iter()
            .reduce(|a, b| Self { min: Self::between(a.min, b.min).min, max: Self::between(a.max, b.max).max })
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) * 0.5
    }

    pub fn shifted(self, offset: Point) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    pub fn grown(self, margin: f64) -> Self {
        let margin = Point::new(margin, margin);
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(self, point: Point) -> bool {
        (self.min.x..=self.max.x).contains(&point.x) && (self.min.y..=self.max.y).contains(&point.y)
    }

    pub fn holds(self, other: Self) -> bool {
        self.contains(other.min) && self.contains(other.max)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.x < other.max.x && other.min.x < self.max.x && self.min.y < other.max.y && other.min.y < self.max.y
    }
}

pub fn field_height(setting: &Setting) -> f64 {
    match setting.control {
        Control::Text { lines } if lines > 1 => 14.0 + 18.0 * f64::from(lines),
        Control::Asset(Medium::Image | Medium::Video) if setting.name == "asset" => 116.0,
        Control::Asset(Medium::Audio) => 48.0,
        _ => 28.0,
    }
}

pub fn port_rows(node: &Node) -> usize {
    (node.inputs().len() - props(node.spec())).max(node.outputs().len())
}

/// How many of its first inputs are a component's props, whose ports sit beside their fields.
pub fn props(kind: &Kind) -> usize {
    if kind.category == Category::Component { kind.shown_settings().count() } else { 0 }
}

/// How far below the top of its node an input sits.
pub fn input_drop(node: &Node, index: usize) -> f64 {
    let kind = node.spec();
    let Some(row) = index.checked_sub(props(kind)) else {
        let from_here_down: f64 =
            kind.shown_settings().skip(index).map(|setting| field_height(setting) + FIELD_GAP).sum();
        return node_size(node).y - from_here_down + 10.0;
    };
    port_drop(row)
}

/// The form's rows. Two numbers that follow each other share one.
pub fn form_rows(kind: &Kind) -> impl Iterator<Item = (&'static Setting, Option<&'static Setting>)> + use<> {
    let pairs_up = kind.category != Category::Component;
    let is_narrow = move |setting: &Setting| {
        pairs_up && matches!(setting.control, Control::Integer { .. } | Control::Colour { .. })
    };
    let mut settings = kind.shown_settings().peekable();
    std::iter::from_fn(move || {
        settings.next().map(|first| (first, settings.next_if(|second| is_narrow(first) && is_narrow(second))))
    })
}

pub fn preview_height(kind: &Kind) -> f64 {
    match kind.preview {
        Preview::None => 0.0,
        Preview::Lines => 50.0,
        Preview::Small => 88.0,
        Preview::Large => 116.0,
        Preview::Gallery => 150.0,
    }
}

/// A generator has a line for its takes and its price.
pub fn has_takes(kind: &Kind) -> bool {
    matches!(kind.work, Work::Model(_))
}

/// A group's frame: around its nodes, and its own box if it has a size or no nodes.
pub fn frame_rect(group: &Node, members: Option<Rect>) -> Rect {
    let around = members
        .map(|rect| Rect { min: rect.min - Point::new(FRAME_MARGIN, FRAME_TOP), max: rect.grown(FRAME_MARGIN).max });
    let own = group
        .size
        .or(members.is_none().then_some(EMPTY_FRAME))
        .map(|size| Rect::between(group.position, group.position + size));
    Rect::around(own.into_iter().chain(around)).unwrap_or_default()
}

pub fn node_size(node: &Node) -> Point {
    let (least, wanted) = (least_size(node), node.size.unwrap_or_default());
    Point::new(least.x.max(wanted.x), least.y.max(wanted.y))
}

pub fn least_size(node: &Node) -> Point {
    let kind = node.spec();
    let results = [preview_height(kind), if has_takes(kind) { TAKES_HEIGHT } else { 0.0 }];
    let blocks = form_rows(kind).map(|(first, _)| field_height(first)).chain(results).filter(|height| *height > 0.0);
    let body: f64 = blocks.map(|height| height + FIELD_GAP).sum();
    Point::new(NODE_WIDTH, HEADER_HEIGHT + PORT_ROW_HEIGHT * port_rows(node) as f64 + body + FOOT_HEIGHT)
}

pub fn node_rect(node: &Node) -> Rect {
    Rect { min: node.position, max: node.position + node_size(node) }
}

/// How far below the top of its node the port in `row` sits.
pub fn port_drop(row: usize) -> f64 {
    HEADER_HEIGHT + PORT_ROW_HEIGHT * (row as f64 + 0.5)
}

/// The four control points of a wire.
pub fn curve(from: Point, to: Point) -> [Point; 4] {
    let reach = Point::new(((to.x - from.x).abs() * 0.5).clamp(30.0, 200.0), 0.0);
    [from, from + reach, to - reach, to]
}

pub fn distance_to_curve([a, b, c, d]: [Point; 4], point: Point) -> f64 {
    const SEGMENTS: u8 = 24;
    let at = |step: u8| {
        let t = f64::from(step) / f64::from(SEGMENTS);
        let u = 1.0 - t;
        a * (u * u * u) + b * (3.0 * u * u * t) + c * (3.0 * u * t * t) + d * (t * t * t)
    };
    let to_segment = |step: u8| {
        let (start, along) = (at(step), at(step + 1) - at(step));
        let offset = point - start;
        let share = (offset.x * along.x + offset.y * along.y) / (along.x * along.x + along.y * along.y).max(1e-9);
        point.distance(start + along * share.clamp(0.0, 1.0))
    };
    (0..SEGMENTS).map(to_segment).fold(f64::INFINITY, f64::min)
}
