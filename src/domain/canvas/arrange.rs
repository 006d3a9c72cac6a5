//! Moving nodes: what moves along, lining up, snapping, and where a drop leaves them.

use std::collections::BTreeSet;

use super::curve::{curve, distance_to_curve};
use super::{PortRef, Scene, Shape, Side};
use crate::domain::graph::placement::sizes::node_rect;
use crate::domain::graph::{Edge, Graph, Node, Operation, Point};
use crate::domain::graph::{Rect, with_members};

/// In screen pixels.
const SNAP_PIXELS: f64 = 6.0;
const SNAP_NEIGHBOURHOOD: f64 = 600.0;
const MIN_SNAP_ZOOM: f64 = 0.3;
/// How far outside its frame a node must be dropped to leave its group.
const GROUP_GRIP: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    X,
    Y,
}

impl Axis {
    fn of(self, point: Point) -> f64 {
        if self == Self::X { point.x } else { point.y }
    }

    fn by(self, distance: f64) -> Point {
        if self == Self::X { Point::new(distance, 0.0) } else { Point::new(0.0, distance) }
    }

    /// 0 is a box's start, and 1 its end.
    fn at(self, rect: Rect, share: f64) -> f64 {
        self.of(rect.min + rect.size() * share)
    }
}

/// What a drag of the selection moves.
pub fn moving(graph: &Graph, selection: &BTreeSet<String>) -> BTreeSet<String> {
    with_members(graph, selection)
        .into_iter()
        .filter(|node| !graph.is_pinned(node))
        .map(|node| node.id.clone())
        .collect()
}

pub fn shift(graph: &Graph, ids: &BTreeSet<String>, offset: Point) -> Vec<Operation> {
    let nodes = ids.iter().filter_map(|id| graph.find(id));
    nodes.map(|node| Operation::MoveNode { id: node.id.clone(), position: node.position + offset }).collect()
}

/// The selected boxes, without those that move with a selected group.
fn boxes<'s>(graph: &Graph, scene: &'s Scene, selection: &BTreeSet<String>) -> Vec<&'s Shape> {
    let goes_along = |id: &str| {
        graph.find(id).and_then(|node| graph.group_of(node)).is_some_and(|group| selection.contains(&group.id))
    };
    scene.shapes.iter().filter(|shape| selection.contains(&shape.id) && !goes_along(&shape.id)).collect()
}

fn shift_box(graph: &Graph, shape: &Shape, offset: Point) -> Vec<Operation> {
    shift(graph, &moving(graph, &BTreeSet::from([shape.id.clone()])), offset.rounded())
}

/// `share` is 0 for left or top edges, 0.5 for centres and 1 for the far edges.
pub fn align(graph: &Graph, scene: &Scene, selection: &BTreeSet<String>, axis: Axis, share: f64) -> Vec<Operation> {
    let boxes = boxes(graph, scene, selection);
    let line = axis.at(Rect::around(boxes.iter().map(|shape| shape.rect)).unwrap_or_default(), share);
    boxes.iter().flat_map(|shape| shift_box(graph, shape, axis.by(line - axis.at(shape.rect, share)))).collect()
}

/// Makes the gaps equal.
pub fn distribute(graph: &Graph, scene: &Scene, selection: &BTreeSet<String>, axis: Axis) -> Vec<Operation> {
    let mut boxes = boxes(graph, scene, selection);
    boxes.sort_by(|a, b| axis.of(a.rect.centre()).total_cmp(&axis.of(b.rect.centre())));
    let whole = Rect::around(boxes.iter().map(|shape| shape.rect)).unwrap_or_default();
    let free = axis.of(whole.size()) - boxes.iter().map(|shape| axis.of(shape.rect.size())).sum::<f64>();
    let (gap, mut next) = ((free / (boxes.len().max(2) - 1) as f64).max(16.0), axis.of(whole.min));
    let mut place = |shape: &Shape| {
        let start = next;
        next += axis.of(shape.rect.size()) + gap;
        shift_box(graph, shape, axis.by(start - axis.of(shape.rect.min)))
    };
    boxes.into_iter().flat_map(&mut place).collect()
}

/// The correction that lines `rect` up with a neighbour, and the guides to draw.
pub(super) fn snap(scene: &Scene, moving: &BTreeSet<String>, rect: Rect, zoom: f64) -> (Point, Vec<Rect>) {
    let near = |shape: &&Shape| {
        zoom >= MIN_SNAP_ZOOM
            && shape.rect.overlaps(rect.grown(SNAP_NEIGHBOURHOOD))
            && !shape.is_open_frame()
            && !moving.contains(&shape.id)
    };
    let (neighbours, mut correction, mut guides) =
        (Vec::from_iter(scene.shapes.iter().filter(near)), Point::default(), Vec::new());
    for (axis, across) in [(Axis::X, Axis::Y), (Axis::Y, Axis::X)] {
        let gaps = neighbours.iter().flat_map(|other| {
            [0.0, 1.0].map(|share| (axis.at(other.rect, share) - axis.at(rect, share), other.rect, share))
        });
        if let Some((gap, other, share)) =
            gaps.filter(|(gap, ..)| gap.abs() <= SNAP_PIXELS / zoom).min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))
        {
            let (line, both) = (axis.by(axis.at(other, share)), Rect::around([rect, other]).unwrap_or(rect));
            correction = correction + axis.by(gap);
            guides.push(Rect::between(line + across.by(across.of(both.min)), line + across.by(across.of(both.max))));
        }
    }
    (correction, guides)
}

/// The input and output with which a node could stand in a wire.
fn splicing_ports(graph: &Graph, node: &Node, edge: &Edge) -> Option<(PortRef, PortRef)> {
    let end = |key, side, name: &str| {
        PortRef::all_of(graph.node(key)?).into_iter().find(|end| end.side == side && end.port.name == name)
    };
    let fitting = |other: PortRef| {
        PortRef::all_of(node).into_iter().filter(|own| own.can_join(&other)).min_by_key(|own| own.port.secondary)
    };
    fitting(end(edge.from, Side::Output, &edge.output)?).zip(fitting(end(edge.to, Side::Input, &edge.input)?))
}

/// The wire that a node without wires, dragged to `rect`, would be spliced into.
pub(super) fn wire_under(graph: &Graph, scene: &Scene, node: &Node, rect: Rect) -> Option<Edge> {
    let reach = rect.size().x.min(rect.size().y) * 0.5;
    let wires = scene.wires.iter().filter(|_| graph.wires(node.key).next().is_none());
    let near = wires.filter(|wire| Rect::between(wire.from, wire.to).grown(reach).contains(rect.centre()));
    let touched = near.map(|wire| (distance_to_curve(curve(wire.from, wire.to), rect.centre()), &wire.edge));
    let fitting = touched.filter(|(distance, edge)| *distance <= reach && splicing_ports(graph, node, edge).is_some());
    fitting.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, edge)| edge.clone())
}

/// The node takes the wire's place among those into the same input.
pub(super) fn splice(graph: &Graph, node: &Node, edge: &Edge) -> Vec<Operation> {
    let Some((input, output)) = splicing_ports(graph, node, edge).filter(|_| graph.index_of(edge).is_some()) else {
        return Vec::new();
    };
    let (from, to) = graph.ends(edge);
    let siblings = graph.incoming(edge.to).iter().filter(|other| other.input == edge.input);
    let order: Vec<String> =
        siblings.map(|other| if other == edge { output.end() } else { graph.ends(other).0 }).collect();
    let wires = [
        Operation::disconnect(&from, &to),
        Operation::connect(&from, &input.end()),
        Operation::connect(&output.end(), &to),
    ];
    wires.into_iter().chain((order.len() > 1).then_some(Operation::Reorder { to, order })).collect()
}

/// Nodes that are dropped in a frame join its group, and those dropped well outside their own leave it.
pub(super) fn regroup(graph: &Graph, scene: &Scene, moving: &BTreeSet<String>, offset: Point) -> Vec<Operation> {
    let is_open = |shape: &&Shape| {
        shape.is_open_frame() && !moving.contains(&shape.id) && graph.find(&shape.id).is_some_and(|group| !group.locked)
    };
    let frames: Vec<&Shape> = scene.shapes.iter().filter(is_open).collect();
    let change = |node: &Node| {
        let (centre, own) = (node_rect(node).centre() + offset, graph.group_of(node));
        if let Some(own) = own {
            let frame = frames.iter().find(|frame| frame.id == own.id)?;
            let is_alone = graph.nodes().all(|other| other.group != node.group || moving.contains(&other.id));
            if frame.rect.grown(GROUP_GRIP).contains(centre) || (is_alone && own.size.is_none()) {
                return None;
            }
        }
        let nodes = vec![node.id.clone()];
        match frames.iter().rfind(|frame| frame.rect.contains(centre)) {
            Some(frame) => Some(Operation::Group { id: frame.id.clone(), title: None, nodes }),
            None => own.map(|_| Operation::Ungroup { nodes }),
        }
    };
    moving.iter().filter_map(|id| graph.find(id)).filter(|node| !node.is_group()).filter_map(change).collect()
}
