//! Places new nodes near their neighbours, overlapping nothing and moving nothing.

use std::collections::{HashMap, HashSet, VecDeque};

use super::sizes::{NODE_WIDTH, node_rect, node_size};
use crate::domain::graph::Rect;
use crate::domain::graph::{Graph, Key, Node, Point};

const COLUMN_STEP: f64 = NODE_WIDTH + 60.0;
/// Leaves room for a problem shown under a node.
const GAP: f64 = 44.0;
const CELL: f64 = 400.0;
const MAX_CELLS: usize = 64;

pub fn place(graph: &Graph, new: &[Key]) -> HashMap<Key, Point> {
    let mut waiting: HashSet<Key> = new.iter().copied().collect();
    let mut layout = Layout { graph, new: waiting.clone(), places: HashMap::new(), ground: Ground::default() };
    let old = || graph.nodes().filter(|node| !waiting.contains(&node.key) && !node.is_group()).map(node_rect);
    old().for_each(|rect| layout.ground.occupy(rect));

    // Groups wired to nothing old are stacked under the graph, in shelves that stay roughly square.
    let top = Rect::around(old()).map_or(Point::default(), |old| Point::new(old.min.x, old.max.y + GAP));
    let shelf_height = (250.0 * (new.len() as f64).sqrt()).max(1_000.0);
    let (mut cursor, mut shelf_right) = (top, top.x);
    for key in new {
        let group = take_group(graph, *key, &mut waiting);
        let is_loose = group.iter().all(|key| graph.neighbours(*key).all(|other| layout.new.contains(&other)));
        if let Some(bounds) = layout.place_group(&group, cursor).filter(|_| is_loose) {
            shelf_right = shelf_right.max(bounds.max.x);
            cursor.y = bounds.max.y + GAP;
            if cursor.y - top.y > shelf_height {
                cursor = Point::new(shelf_right + COLUMN_STEP - NODE_WIDTH, top.y);
            }
        }
    }
    layout.places
}

/// Where the node that comes after it would go.
pub fn beside(node: &Node) -> Point {
    Point::new(node_rect(node).max.x + COLUMN_STEP - NODE_WIDTH, node.position.y)
}

/// Room for a new node, at or below `wanted`.
pub fn free_spot(graph: &Graph, size: Point, wanted: Point) -> Point {
    let mut ground = Ground::default();
    graph.nodes().filter(|node| !node.is_group()).for_each(|node| ground.occupy(node_rect(node)));
    ground.claim(wanted, size).min
}

/// The waiting nodes that are wired to `start`, directly or not, oldest first.
fn take_group(graph: &Graph, start: Key, waiting: &mut HashSet<Key>) -> Vec<Key> {
    let mut group: Vec<Key> = waiting.take(&start).into_iter().collect();
    let mut next = 0;
    while let Some(key) = group.get(next).copied() {
        group.extend(graph.neighbours(key).filter(|other| waiting.remove(other)));
        next += 1;
    }
    group.sort();
    group
}

struct Layout<'a> {
    graph: &'a Graph,
    new: HashSet<Key>,
    places: HashMap<Key, Point>,
    ground: Ground,
}

impl Layout<'_> {
    fn position(&self, key: Key) -> Option<Point> {
        if self.new.contains(&key) {
            self.places.get(&key).copied()
        } else {
            self.graph.node(key).map(|node| node.position)
        }
    }

    /// Spreads out from the nodes that have a place, so that each lands level with a neighbour.
    fn place_group(&mut self, group: &[Key], origin: Point) -> Option<Rect> {
        let columns = self.columns(group, origin.x);
        let anchored = group.iter().filter(|key| self.graph.neighbours(**key).any(|other| !self.new.contains(&other)));
        let mut queue: VecDeque<Key> = anchored.copied().collect();
        if queue.is_empty() {
            // From the top input of the last node, so that the wires into it do not cross.
            let upstream = std::iter::successors(group.last().copied(), |key| self.graph.sources(*key).next());
            queue.extend(upstream.last());
        }
        let mut rects = Vec::new();
        while let Some(key) = queue.pop_front() {
            let Some(node) = self.graph.node(key).filter(|_| !self.places.contains_key(&key)) else { continue };
            let level = self.graph.neighbours(key).find_map(|other| self.position(other)).unwrap_or(origin).y;
            let rect = self.ground.claim(Point::new(columns[&key], level), node_size(node));
            self.places.insert(key, rect.min);
            rects.push(rect);
            queue.extend(self.graph.neighbours(key).filter(|other| self.position(*other).is_none()));
        }
        Rect::around(rects)
    }

    /// Right of every source; or, with no source to follow, just left of the nearest target.
    fn columns(&self, group: &[Key], origin: f64) -> HashMap<Key, f64> {
        let order = self.sources_first(group);
        let old_x = |key: Key| self.position(key).map(|position| position.x);
        let mut columns: HashMap<Key, f64> = HashMap::new();
        let follow_sources = |columns: &HashMap<Key, f64>, key: Key| {
            let sources = self.graph.sources(key).filter_map(|source| columns.get(&source).copied().or(old_x(source)));
            sources.reduce(f64::max).map(|x| x + COLUMN_STEP)
        };
        let lead_targets = |columns: &HashMap<Key, f64>, key: Key| {
            let targets = self.graph.targets(key).filter_map(|target| columns.get(&target).copied().or(old_x(target)));
            targets.reduce(f64::min).map(|x| x - COLUMN_STEP)
        };
        for key in &order {
            // With no column free before its target, halfway, so that neither wire turns far back.
            let latest = lead_targets(&HashMap::new(), *key).unwrap_or(f64::INFINITY);
            let between = |x: f64| x.min((x + latest) / 2.0).max(x - COLUMN_STEP / 2.0);
            columns.extend(follow_sources(&columns, *key).map(|x| (*key, between(x))));
        }
        for key in order.iter().rev() {
            if !columns.contains_key(key) {
                columns.extend(lead_targets(&columns, *key).map(|x| (*key, x)));
            }
        }
        for key in &order {
            if !columns.contains_key(key) {
                columns.insert(*key, follow_sources(&columns, *key).unwrap_or(origin));
            }
        }
        columns
    }

    fn sources_first(&self, group: &[Key]) -> Vec<Key> {
        let new_sources =
            |key: Key| self.graph.sources(key).filter(|source| self.new.contains(source)).collect::<HashSet<_>>().len();
        let mut unmet: HashMap<Key, usize> = group.iter().map(|key| (*key, new_sources(*key))).collect();
        let mut order: Vec<Key> = group.iter().copied().filter(|key| unmet[key] == 0).collect();
        let mut next = 0;
        while let Some(key) = order.get(next).copied() {
            for target in self.graph.targets(key) {
                if let Some(left) = unmet.get_mut(&target) {
                    *left -= 1;
                    order.extend((*left == 0).then_some(target));
                }
            }
            next += 1;
        }
        order
    }
}

/// What is taken, in a grid so that finding room does not slow down as the graph grows.
#[derive(Default)]
struct Ground {
    cells: HashMap<(i64, i64), Vec<Rect>>,
    /// Those that would fill too many cells.
    large: Vec<Rect>,
    /// Where the last search from each point ended, so that a wide fan is not searched again.
    resume: HashMap<(u64, u64), f64>,
}

impl Ground {
    fn cells_of(rect: Rect) -> impl Iterator<Item = (i64, i64)> {
        let span = |from: f64, to: f64| (from / CELL).floor() as i64..=(to / CELL).floor() as i64;
        span(rect.min.x, rect.max.x).flat_map(move |x| span(rect.min.y, rect.max.y).map(move |y| (x, y)))
    }

    fn occupy(&mut self, rect: Rect) {
        if Self::cells_of(rect).nth(MAX_CELLS).is_some() {
            return self.large.push(rect);
        }
        Self::cells_of(rect).for_each(|cell| self.cells.entry(cell).or_default().push(rect));
    }

    /// Takes the first free place at or below `wanted`.
    fn claim(&mut self, wanted: Point, size: Point) -> Rect {
        let start = (wanted.x.to_bits(), wanted.y.to_bits());
        let mut at = Point::new(wanted.x, self.resume.get(&start).copied().unwrap_or(wanted.y));
        loop {
            let rect = Rect { min: at, max: at + size };
            let needed = rect.grown(GAP - 1.0);
            let nearby = Self::cells_of(needed).filter_map(|cell| self.cells.get(&cell)).flatten().chain(&self.large);
            match nearby.filter(|other| other.overlaps(needed)).map(|other| other.max.y).reduce(f64::max) {
                Some(bottom) => at.y = bottom + GAP,
                None => {
                    self.resume.insert(start, at.y);
                    self.occupy(rect);
                    return rect;
                }
            }
        }
    }
}
