//! The graph flattened for painting and hit testing. Rebuilt only when geometry changes.

use std::collections::HashMap;

use super::Rect;
use super::geometry::{HEADER_HEIGHT, NODE_WIDTH, curve, distance_to_curve, node_rect, port_drop};
use crate::domain::catalog::{Medium, Port};
use crate::domain::graph::{Edge, Graph, Node, Point};

#[derive(Debug, Default)]
pub struct Scene {
    /// Back to front.
    pub shapes: Vec<Shape>,
    pub wires: Vec<Wire>,
}

#[derive(Debug)]
pub struct Shape {
    pub id: String,
    pub rect: Rect,
    pub medium: Medium,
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

#[derive(Clone, Debug, PartialEq)]
pub struct PortRef {
    pub node: String,
    pub side: Side,
    pub port: Port,
    pub at: Point,
}

impl PortRef {
    pub fn all_of(node: &Node) -> Vec<Self> {
        let on = |side, ports: &[Port], x: f64| -> Vec<Self> {
            let at = |row| node.position + Point::new(x, port_drop(row));
            let port =
                |(row, port): (usize, &Port)| Self { node: node.id.clone(), side, port: port.clone(), at: at(row) };
            ports.iter().enumerate().map(port).collect()
        };
        [on(Side::Input, &node.inputs(), 0.0), on(Side::Output, &node.outputs(), NODE_WIDTH)].concat()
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
    Wire(Edge),
    Nothing,
}

impl Scene {
    pub fn of(graph: &Graph) -> Self {
        let nodes: HashMap<_, _> = graph.nodes().enumerate().map(|(index, node)| (node.key, (index, node))).collect();
        let shape = |node: &Node| Shape {
            id: node.id.clone(),
            rect: node_rect(node),
            medium: node.outputs().first().map_or(Medium::Any, |port| port.medium),
        };
        let wire = |edge: &Edge| {
            let ((first, source), (second, target)) = (nodes.get(&edge.from)?, nodes.get(&edge.to)?);
            // A wire whose port is gone for now hangs from the node's header, where it can still be deleted.
            let drop_to = |ports: &[Port], name: &str| {
                ports.iter().position(|port| port.name == name).map_or(HEADER_HEIGHT / 2.0, port_drop)
            };
            let outputs = source.outputs();
            Some(Wire {
                edge: edge.clone(),
                shapes: (*first, *second),
                from: source.position + Point::new(NODE_WIDTH, drop_to(&outputs, &edge.output)),
                to: target.position + Point::new(0.0, drop_to(&target.inputs(), &edge.input)),
                medium: outputs.iter().find(|port| port.name == edge.output).map_or(Medium::Any, |port| port.medium),
            })
        };
        Self { shapes: graph.nodes().map(shape).collect(), wires: graph.edges().filter_map(wire).collect() }
    }

    pub fn bounds(&self) -> Option<Rect> {
        Rect::around(self.shapes.iter().map(|shape| shape.rect))
    }

    pub fn node_at(&self, point: Point) -> Option<&Shape> {
        self.shapes.iter().rev().find(|shape| shape.rect.contains(point))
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
        if let Some(port) = self.port_near(graph, point, PORT_REACH, |_| true) {
            return Hit::Port(port);
        }
        if let Some(shape) = self.node_at(point) {
            return Hit::Node(shape.id.clone());
        }
        let reach = 6.0 / zoom;
        (self.wires.iter())
            .filter(|wire| Rect::between(wire.from, wire.to).grown(reach + 80.0).contains(point))
            .find(|wire| distance_to_curve(curve(wire.from, wire.to), point) <= reach)
            .map_or(Hit::Nothing, |wire| Hit::Wire(wire.edge.clone()))
    }
}
