//! The graph flattened for painting and hit testing. Rebuilt only when geometry changes.

use std::collections::HashMap;

use super::curve::{curve, distance_to_curve};
use crate::domain::catalog::{Medium, Port};
use crate::domain::graph::Rect;
use crate::domain::graph::placement::sizes::{HEADER_HEIGHT, frame_rect, input_drop, node_rect, port_drop};
use crate::domain::graph::{Edge, Graph, Key, Node, Point};

const COLLAPSED_WIDTH: f64 = 280.0;

#[derive(Debug, Default)]
pub struct Scene {
    /// Back to front, so groups first. A collapsed group stands for its nodes.
    pub shapes: Vec<Shape>,
    pub wires: Vec<Wire>,
}

#[derive(Debug)]
pub struct Shape {
    pub id: String,
    pub rect: Rect,
    pub medium: Medium,
    /// Present for a group.
    pub frame: Option<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub collapsed: bool,
    pub members: usize,
}

impl Shape {
    pub fn is_open_frame(&self) -> bool {
        self.frame.is_some_and(|frame| !frame.collapsed)
    }
}

#[derive(Debug)]
pub struct Wire {
    pub edge: Edge,
    /// Indexes into the shapes.
    pub shapes: (usize, usize),
    pub from: Point,
    pub to: Point,
    pub medium: Medium,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Input,
    Output,
}

impl Side {
    fn drop(self, node: &Node, index: usize) -> f64 {
        if self == Self::Input { input_drop(node, index) } else { port_drop(index) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PortRef {
    pub node: String,
    pub side: Side,
    pub port: Port,
    pub at: Point,
}

impl PortRef {
    pub fn all_of(node: &Node) -> Vec<Self> {
        let on = |side: Side, ports: &[Port], x: f64| -> Vec<Self> {
            let at = |row| node.position + Point::new(x, side.drop(node, row));
            let port =
                |(row, port): (usize, &Port)| Self { node: node.id.clone(), side, port: port.clone(), at: at(row) };
            ports.iter().enumerate().map(port).collect()
        };
        [on(Side::Input, &node.inputs(), 0.0), on(Side::Output, &node.outputs(), node_rect(node).size().x)].concat()
    }

    pub fn end(&self) -> String {
        format!("{}.{}", self.node, self.port.name)
    }

    pub fn can_join(&self, other: &Self) -> bool {
        self.side != other.side && self.node != other.node && self.port.medium.fits(other.port.medium)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hit {
    Port(PortRef),
    Node(String),
    /// The bottom right of a node or a frame.
    Corner(String),
    Wire(Edge),
    Nothing,
}

impl Scene {
    pub fn of(graph: &Graph) -> Self {
        let plain: Vec<(&Node, Rect)> =
            graph.nodes().filter(|node| !node.is_group()).map(|node| (node, node_rect(node))).collect();
        let mut members: HashMap<Key, Vec<Rect>> = HashMap::new();
        plain
            .iter()
            .filter_map(|(node, rect)| Some((node.group?, *rect)))
            .for_each(|(group, rect)| members.entry(group).or_default().push(rect));
        let (mut shapes, mut shape_of) = (Vec::new(), HashMap::new());
        for group in graph.nodes().filter(|node| node.is_group()) {
            let members = members.remove(&group.key).unwrap_or_default();
            let frame = Frame { collapsed: group.text("collapsed") == "true", members: members.len() };
            let open = frame_rect(group, Rect::around(members));
            let rect = if frame.collapsed {
                Rect::between(open.min, open.min + Point::new(COLLAPSED_WIDTH, HEADER_HEIGHT))
            } else {
                open
            };
            shape_of.extend(frame.collapsed.then_some((group.key, shapes.len())));
            shapes.push(Shape { id: group.id.clone(), rect, medium: Medium::Any, frame: Some(frame) });
        }
        for (node, rect) in plain {
            let collapsed = node.group.and_then(|group| shape_of.get(&group)).copied();
            shape_of.insert(node.key, collapsed.unwrap_or(shapes.len()));
            let medium = node.outputs().first().map_or(Medium::Any, |port| port.medium);
            shapes.extend(collapsed.is_none().then(|| Shape { id: node.id.clone(), rect, medium, frame: None }));
        }
        let wire = |edge: &Edge| {
            let (first, second) = Some((*shape_of.get(&edge.from)?, *shape_of.get(&edge.to)?))
                .filter(|(first, second)| first != second)?;
            // A wire whose port is hidden, or gone for now, hangs from the header, where it can still be deleted.
            let end = |shape: &Shape, node: &Node, side: Side, ports: &[Port], name: &str| {
                let index = ports.iter().position(|port| port.name == name).filter(|_| shape.frame.is_none());
                let x = if side == Side::Input { shape.rect.min.x } else { shape.rect.max.x };
                Point::new(x, shape.rect.min.y + index.map_or(HEADER_HEIGHT / 2.0, |index| side.drop(node, index)))
            };
            let (source, target) = (graph.node(edge.from)?, graph.node(edge.to)?);
            let outputs = source.outputs();
            Some(Wire {
                edge: edge.clone(),
                shapes: (first, second),
                from: end(&shapes[first], source, Side::Output, &outputs, &edge.output),
                to: end(&shapes[second], target, Side::Input, &target.inputs(), &edge.input),
                medium: outputs.iter().find(|port| port.name == edge.output).map_or(Medium::Any, |port| port.medium),
            })
        };
        Self { wires: graph.edges().filter_map(wire).collect(), shapes }
    }

    pub fn shape(&self, id: &str) -> Option<&Shape> {
        self.shapes.iter().find(|shape| shape.id == id)
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.shapes.iter().map(|shape| shape.rect))
    }

    pub fn node_at(&self, point: Point) -> Option<&Shape> {
        self.shapes.iter().rev().find(|shape| shape.rect.contains(point) && !shape.is_open_frame())
    }

    /// The nearest wanted port within `reach`.
    pub fn port_near(
        &self,
        graph: &Graph,
        point: Point,
        reach: f64,
        wanted: impl Fn(&PortRef) -> bool,
    ) -> Option<PortRef> {
        (self.shapes.iter())
            .filter(|shape| shape.rect.grown(reach).contains(point))
            .filter_map(|shape| graph.find(&shape.id))
            .flat_map(PortRef::all_of)
            .filter(|port| port.at.distance(point) <= reach && wanted(port))
            .min_by(|a, b| a.at.distance(point).total_cmp(&b.at.distance(point)))
    }

    pub fn hit(&self, graph: &Graph, point: Point, zoom: f64) -> Hit {
        const PORT_REACH: f64 = 12.0;
        const CORNER_REACH: f64 = 14.0;
        const MIN_RESIZE_ZOOM: f64 = 0.3;
        if let Some(port) = self.port_near(graph, point, PORT_REACH, |_| true) {
            return Hit::Port(port);
        }
        let is_corner = |shape: &Shape| {
            shape.frame.is_none_or(|frame| !frame.collapsed)
                && zoom >= MIN_RESIZE_ZOOM
                && shape.rect.max.distance(point) <= CORNER_REACH
        };
        // An open frame is held by its header, and the rest of it counts as the background.
        let is_held = |shape: &Shape| {
            shape.rect.contains(point)
                && (!shape.is_open_frame() || point.y < shape.rect.min.y + HEADER_HEIGHT.max(14.0 / zoom))
        };
        if let Some(shape) = self.shapes.iter().rev().find(|shape| is_corner(shape) || is_held(shape)) {
            return if is_corner(shape) { Hit::Corner(shape.id.clone()) } else { Hit::Node(shape.id.clone()) };
        }
        let reach = 6.0 / zoom;
        (self.wires.iter())
            .filter(|wire| Rect::between(wire.from, wire.to).grown(reach + 80.0).contains(point))
            .find(|wire| distance_to_curve(curve(wire.from, wire.to), point) <= reach)
            .map_or(Hit::Nothing, |wire| Hit::Wire(wire.edge.clone()))
    }
}
