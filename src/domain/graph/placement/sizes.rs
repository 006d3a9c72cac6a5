//! Node sizes and port positions, computed from data so that nothing needs measuring.

use crate::domain::catalog::{Category, Control, Kind, Medium, Preview, Setting, Work};
use crate::domain::graph::{Node, Point, Rect};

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
