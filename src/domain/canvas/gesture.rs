//! Pointer input as a state machine. A gesture ends in one batch, or leaves no trace.

use std::collections::BTreeSet;

use super::{Camera, Hit, PortRef, Scene, Side, arrange};
use crate::domain::graph::Rect;
use crate::domain::graph::placement::sizes::least_size;
use crate::domain::graph::{Edge, Graph, Node, Operation, Point};

/// In screen pixels.
const DRAG_THRESHOLD: f64 = 4.0;
const SNAP_REACH: f64 = 24.0;

#[derive(Debug, Default)]
pub struct Board {
    pub camera: Camera,
    pub selection: BTreeSet<String>,
    pub selected_wire: Option<Edge>,
    pub gesture: Gesture,
    /// Alt is held, so a drag neither snaps nor splices.
    pub moves_freely: bool,
    /// The pointers that are down, and where each is on the screen.
    pointers: Vec<(i32, Point)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Press {
    pub pointer: i32,
    pub at: Point,
    /// Shift is held.
    pub adds: bool,
    /// The middle button, or Space is held.
    pub pans: bool,
}

/// Points are in the workflow's coordinates, except that of the press.
#[derive(Debug, Default)]
pub enum Gesture {
    #[default]
    Idle,
    Pressed {
        press: Press,
        hit: Hit,
    },
    Panning,
    Pinching,
    Dragging(Drag),
    Resizing {
        id: String,
        start: Point,
        before: Rect,
        size: Point,
    },
    Boxing {
        start: Point,
        end: Point,
    },
    /// `lifted` is the wire that was pulled off an input.
    Wiring {
        anchor: PortRef,
        end: Point,
        snapped: Option<PortRef>,
        lifted: Option<Edge>,
    },
}

#[derive(Debug, Default)]
pub struct Drag {
    start: Point,
    /// Of the node that is held, before the drag.
    rect: Rect,
    pub moving: BTreeSet<String>,
    pub offset: Point,
    pub guides: Vec<Rect>,
    /// The wire that the node would be spliced into.
    pub wire: Option<Edge>,
}

impl Drag {
    fn only<'g>(&self, graph: &'g Graph) -> Option<&'g Node> {
        graph.find(self.moving.first().filter(|_| self.moving.len() == 1)?)
    }
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Nothing,
    Edit(Vec<Operation>),
    /// A new wire was let go over the empty canvas.
    LooseWire {
        anchor: PortRef,
        at: Point,
    },
    Refused(String),
}

impl Board {
    pub fn press(&mut self, graph: &Graph, scene: &Scene, press: Press) {
        self.pointers.retain(|(pointer, _)| *pointer != press.pointer);
        self.pointers.push((press.pointer, press.at));
        self.gesture = if self.pointers.len() > 1 {
            Gesture::Pinching
        } else if press.pans {
            Gesture::Panning
        } else {
            Gesture::Pressed { press, hit: scene.hit(graph, self.camera.world(press.at), self.camera.zoom) }
        };
    }

    pub fn moved(&mut self, graph: &Graph, scene: &Scene, pointer: i32, at: Point) {
        let Some(index) = self.pointers.iter().position(|(other, _)| *other == pointer) else { return };
        if let Gesture::Pressed { press, hit } = &self.gesture {
            if press.at.distance(at) < DRAG_THRESHOLD {
                return;
            }
            self.gesture = self.begin_drag(graph, scene, *press, hit.clone());
        }
        let previous = std::mem::replace(&mut self.pointers[index].1, at);
        let world = self.camera.world(at);
        match &mut self.gesture {
            Gesture::Idle | Gesture::Pressed { .. } => {}
            Gesture::Panning => self.camera.offset = self.camera.offset + at - previous,
            Gesture::Pinching => {
                if let Some((_, other)) = self.pointers.iter().find(|(other, _)| *other != pointer) {
                    self.camera
                        .zoom_by(at.distance(*other) / previous.distance(*other).max(1.0), (previous + *other) * 0.5);
                    self.camera.offset = self.camera.offset + (at - previous) * 0.5;
                }
            }
            Gesture::Dragging(drag) => {
                (drag.offset, drag.guides, drag.wire) = ((world - drag.start).rounded(), Vec::new(), None);
                if !self.moves_freely {
                    let (correction, guides) =
                        arrange::snap(scene, &drag.moving, drag.rect.shifted(drag.offset), self.camera.zoom);
                    (drag.offset, drag.guides) = (drag.offset + correction, guides);
                    drag.wire = drag
                        .only(graph)
                        .and_then(|node| arrange::wire_under(graph, scene, node, drag.rect.shifted(drag.offset)));
                }
            }
            Gesture::Resizing { id, start, before, size } => {
                let (least, wanted) =
                    (graph.find(id).map(least_size).unwrap_or_default(), (before.size() + world - *start).rounded());
                *size = Point::new(wanted.x.max(least.x), wanted.y.max(least.y));
            }
            Gesture::Boxing { end, .. } => *end = world,
            Gesture::Wiring { anchor, end, snapped, .. } => {
                *end = world;
                let fitting = |port: &PortRef| anchor.can_join(port);
                *snapped = scene.port_near(graph, world, SNAP_REACH / self.camera.zoom, fitting).or_else(|| {
                    let node = graph.find(&scene.node_at(world)?.id)?;
                    let is_free = |port: &PortRef| {
                        port.port.many || graph.incoming(node.key).iter().all(|edge| edge.input != port.port.name)
                    };
                    PortRef::all_of(node)
                        .into_iter()
                        .filter(fitting)
                        .min_by_key(|port| (port.port.secondary, !is_free(port)))
                });
            }
        }
    }

    fn begin_drag(&mut self, graph: &Graph, scene: &Scene, press: Press, hit: Hit) -> Gesture {
        let start = self.camera.world(press.at);
        match hit {
            Hit::Port(port) => {
                let (anchor, lifted) = lift(graph, &port).map_or((port, None), |(source, edge)| (source, Some(edge)));
                Gesture::Wiring { anchor, end: start, snapped: None, lifted }
            }
            Hit::Node(id) | Hit::Corner(id) if graph.find(&id).is_some_and(|node| graph.is_pinned(node)) => {
                Gesture::Panning
            }
            Hit::Corner(id) => {
                let before = scene.shape(&id).map(|shape| shape.rect).unwrap_or_default();
                Gesture::Resizing { id, start, before, size: before.size() }
            }
            Hit::Node(id) => {
                let rect = scene.shape(&id).map(|shape| shape.rect).unwrap_or_default();
                if !self.selection.contains(&id) {
                    self.click(Hit::Node(id), press.adds);
                }
                Gesture::Dragging(Drag {
                    start,
                    rect,
                    moving: arrange::moving(graph, &self.selection),
                    ..Drag::default()
                })
            }
            _ if press.adds => Gesture::Boxing { start, end: start },
            _ => Gesture::Panning,
        }
    }

    pub fn release(&mut self, graph: &Graph, scene: &Scene, pointer: i32) -> Outcome {
        self.pointers.retain(|(other, _)| *other != pointer);
        match std::mem::take(&mut self.gesture) {
            Gesture::Idle | Gesture::Panning => {}
            Gesture::Pinching if self.pointers.is_empty() => {}
            Gesture::Pinching => self.gesture = Gesture::Panning,
            Gesture::Pressed { press, hit } => self.click(hit, press.adds),
            Gesture::Dragging(drag) => {
                let mut operations = arrange::shift(graph, &drag.moving, drag.offset);
                operations.extend(arrange::regroup(graph, scene, &drag.moving, drag.offset));
                operations.extend(
                    drag.only(graph)
                        .zip(drag.wire.as_ref())
                        .into_iter()
                        .flat_map(|(node, edge)| arrange::splice(graph, node, edge)),
                );
                return Outcome::Edit(operations);
            }
            Gesture::Resizing { id, before, size, .. } => {
                return Outcome::Edit(vec![
                    Operation::MoveNode { id: id.clone(), position: before.min },
                    Operation::ResizeNode { id, size: Some(size) },
                ]);
            }
            Gesture::Boxing { start, end } => {
                let area = Rect::between(start, end);
                let inside = scene.shapes.iter().filter(|shape| {
                    if shape.is_open_frame() { area.holds(shape.rect) } else { shape.rect.overlaps(area) }
                });
                self.selection.extend(inside.map(|shape| shape.id.clone()));
            }
            Gesture::Wiring { anchor, end, snapped, lifted } => {
                return drop_wire(graph, scene, anchor, end, snapped, lifted);
            }
        }
        Outcome::Nothing
    }

    /// Returns whether a gesture was under way.
    pub fn cancel(&mut self) -> bool {
        self.pointers.clear();
        !matches!(std::mem::take(&mut self.gesture), Gesture::Idle)
    }

    pub fn click(&mut self, hit: Hit, adds: bool) {
        self.selected_wire = None;
        if !adds {
            self.selection.clear();
        }
        match hit {
            Hit::Node(id) | Hit::Corner(id) | Hit::Port(PortRef { node: id, .. }) => {
                if !self.selection.remove(&id) {
                    self.selection.insert(id);
                }
            }
            Hit::Wire(edge) => self.selected_wire = Some(edge),
            Hit::Nothing => {}
        }
    }

    pub fn drag(&self) -> Option<&Drag> {
        if let Gesture::Dragging(drag) = &self.gesture { Some(drag) } else { None }
    }

    pub fn shift_selection(&self, graph: &Graph, offset: Point) -> Vec<Operation> {
        arrange::shift(graph, &arrange::moving(graph, &self.selection), offset)
    }

    pub fn delete_selection(&self, graph: &Graph) -> Vec<Operation> {
        let wire = self.selected_wire.iter().map(|edge| cut(graph, edge));
        wire.chain(self.selection.iter().map(|id| Operation::remove(id))).collect()
    }
}

fn cut(graph: &Graph, edge: &Edge) -> Operation {
    let (from, to) = graph.ends(edge);
    Operation::Disconnect { from, to }
}

/// Dragging from a wired input picks up its newest wire, which then hangs from its source.
fn lift(graph: &Graph, port: &PortRef) -> Option<(PortRef, Edge)> {
    let node = graph.find(&port.node).filter(|_| port.side == Side::Input)?;
    let edge = graph.incoming(node.key).iter().rfind(|edge| edge.input == port.port.name)?;
    let mut ports = PortRef::all_of(graph.node(edge.from)?).into_iter();
    Some((ports.find(|port| port.side == Side::Output && port.port.name == edge.output)?, edge.clone()))
}

fn drop_wire(
    graph: &Graph,
    scene: &Scene,
    anchor: PortRef,
    end: Point,
    snapped: Option<PortRef>,
    lifted: Option<Edge>,
) -> Outcome {
    let removal = lifted.as_ref().map(|edge| cut(graph, edge));
    match (snapped, scene.node_at(end)) {
        (Some(port), _) => {
            let (from, to) =
                if anchor.side == Side::Output { (anchor.end(), port.end()) } else { (port.end(), anchor.end()) };
            if removal == Some(Operation::disconnect(&from, &to)) {
                return Outcome::Nothing;
            }
            Outcome::Edit(removal.into_iter().chain([Operation::Connect { from, to }]).collect())
        }
        (None, Some(shape)) if shape.id == anchor.node => Outcome::Nothing,
        (None, Some(shape)) => {
            let title = graph.find(&shape.id).map_or("That node", |node| &node.title);
            let side = if anchor.side == Side::Output { "input" } else { "output" };
            Outcome::Refused(format!("{title} has no {} {side}.", anchor.port.medium.name()))
        }
        (None, None) => removal.map_or(Outcome::LooseWire { anchor, at: end }, |removal| Outcome::Edit(vec![removal])),
    }
}
