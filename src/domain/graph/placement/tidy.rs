//! Lays nodes out in columns, so that wires run from left to right and few of them cross.

use std::collections::{BTreeMap, HashMap};

use super::sizes::{FRAME_MARGIN, FRAME_TOP, node_rect};
use crate::domain::graph::Rect;
use crate::domain::graph::{Graph, Key, Node, Point};

const GAP: Point = Point::new(70.0, 44.0);
const SWEEPS: usize = 4;

/// New positions. A group is laid out first, then placed whole. The result starts where the nodes did.
pub fn tidy(graph: &Graph, nodes: &[&Node]) -> Vec<(Key, Point)> {
    let mut nodes: Vec<&Node> = nodes.iter().copied().filter(|node| !node.is_group()).collect();
    let as_read =
        |a: &Node, b: &Node| a.position.y.total_cmp(&b.position.y).then(a.position.x.total_cmp(&b.position.x));
    nodes.sort_by(|a, b| as_read(a, b));
    let mut clusters: BTreeMap<Key, Vec<&Node>> = BTreeMap::new();
    nodes.iter().for_each(|node| clusters.entry(graph.group_of(node).unwrap_or(node).key).or_default().push(node));
    let mut clusters: Vec<Vec<&Node>> = clusters.into_values().collect();
    clusters.sort_by(|a, b| as_read(a[0], b[0]));

    let wires = |nodes: &[&Node], index: &HashMap<Key, usize>| -> Vec<(usize, usize)> {
        let edges = nodes.iter().flat_map(|node| graph.incoming(node.key));
        edges
            .filter_map(|edge| Some((*index.get(&edge.from)?, index[&edge.to])))
            .filter(|(from, to)| from != to)
            .collect()
    };
    let inside = |members: &Vec<&Node>| {
        let sizes: Vec<Point> = members.iter().map(|node| node_rect(node).size()).collect();
        let (places, size) = arrange(&sizes, &wires(members, &members.iter().map(|node| node.key).zip(0..).collect()));
        let inset =
            if graph.group_of(members[0]).is_some() { Point::new(FRAME_MARGIN, FRAME_TOP) } else { Point::default() };
        (places.into_iter().map(|place| place + inset).collect::<Vec<_>>(), size + inset + Point::new(inset.x, inset.x))
    };
    let (inner, sizes): (Vec<_>, Vec<_>) = clusters.iter().map(inside).unzip();
    let cluster_of = clusters
        .iter()
        .zip(0..)
        .flat_map(|(members, index)| members.iter().map(move |node| (node.key, index)))
        .collect();
    let (outer, _) = arrange(&sizes, &wires(&nodes, &cluster_of));

    let places = clusters.iter().zip(inner).zip(outer).flat_map(|((members, inner), corner)| {
        members.iter().zip(inner).map(move |(node, place)| (node.key, corner + place))
    });
    let mut places: Vec<(Key, Point)> = places.collect();
    let corner = |points: &mut dyn Iterator<Item = Point>| {
        Rect::around(points.map(|point| Rect::between(point, point))).unwrap_or_default().min
    };
    let shift =
        corner(&mut nodes.iter().map(|node| node.position)) - corner(&mut places.iter().map(|(_, place)| *place));
    places.iter_mut().for_each(|(_, place)| *place = (*place + shift).rounded());
    places
}

struct Links {
    sources: Vec<Vec<usize>>,
    targets: Vec<Vec<usize>>,
}

/// The boxes' places and the size of it all. Parts that no wire joins go in rows, as they are read, so that a second tidy keeps their order.
fn arrange(sizes: &[Point], wires: &[(usize, usize)]) -> (Vec<Point>, Point) {
    let mut links = Links { sources: vec![Vec::new(); sizes.len()], targets: vec![Vec::new(); sizes.len()] };
    for (from, to) in wires {
        links.sources[*to].push(*from);
        links.targets[*from].push(*to);
    }
    let (columns, mut places, mut seen) =
        (columns(&links), vec![Point::default(); sizes.len()], vec![false; sizes.len()]);
    let area: f64 = sizes.iter().map(|size| (size.x + GAP.x) * (size.y + GAP.y)).sum();
    let (row_width, mut cursor, mut whole) = (area.sqrt(), Point::default(), Point::default());
    for start in 0..sizes.len() {
        let mut part = Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some(start));
        let mut next = 0;
        while let Some(index) = part.get(next).copied() {
            part.extend(
                links.sources[index]
                    .iter()
                    .chain(&links.targets[index])
                    .filter(|other| !std::mem::replace(&mut seen[**other], true)),
            );
            next += 1;
        }
        if part.is_empty() {
            continue;
        }
        part.sort_unstable();
        let bounds = place_part(&part, &columns, &links, sizes, &mut places);
        if cursor.x > 0.0 && cursor.x + bounds.size().x > row_width.max(whole.x) {
            cursor = Point::new(0.0, whole.y + GAP.y);
        }
        part.iter().for_each(|index| places[*index] = places[*index] - bounds.min + cursor);
        let end = cursor + bounds.size();
        (whole, cursor.x) = (Point::new(whole.x.max(end.x), whole.y.max(end.y)), end.x + 2.0 * GAP.x);
    }
    (places, whole)
}

/// Each box right of its sources, and then as near to its targets as it can be.
fn columns(links: &Links) -> Vec<usize> {
    let mut unmet: Vec<usize> = links.sources.iter().map(Vec::len).collect();
    let (mut order, mut columns) =
        (Vec::from_iter((0..unmet.len()).filter(|index| unmet[*index] == 0)), vec![0_usize; unmet.len()]);
    for next in 0..unmet.len() {
        // Groups may feed each other. Such a cycle is broken at its topmost box.
        if next == order.len() {
            order.extend(unmet.iter().position(|left| *left > 0).inspect(|index| unmet[*index] = 0));
        }
        let index = order[next];
        for target in &links.targets[index] {
            if unmet[*target] > 0 {
                (unmet[*target], columns[*target]) = (unmet[*target] - 1, columns[*target].max(columns[index] + 1));
                order.extend((unmet[*target] == 0).then_some(*target));
            }
        }
    }
    for index in order.into_iter().rev().filter(|index| links.sources[*index].len() <= links.targets[*index].len()) {
        let nearest = links.targets[index].iter().map(|target| columns[*target]).min();
        columns[index] = nearest.map_or(columns[index], |nearest| columns[index].max(nearest.saturating_sub(1)));
    }
    columns
}

fn place_part(part: &[usize], columns: &[usize], links: &Links, sizes: &[Point], places: &mut [Point]) -> Rect {
    let mut by_column: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    part.iter().for_each(|index| by_column.entry(columns[*index]).or_default().push(*index));
    let (mut stacks, mut x): (Vec<Vec<usize>>, _) = (by_column.into_values().collect(), 0.0);
    for stack in &stacks {
        let mut y = 0.0;
        for index in stack {
            places[*index] = Point::new(x, y);
            y += sizes[*index].y + GAP.y;
        }
        x += stack.iter().map(|index| sizes[*index].x).fold(0.0, f64::max) + GAP.x;
    }
    for sweep in 0..SWEEPS {
        let neighbours = if sweep % 2 == 0 { &links.targets } else { &links.sources };
        stacks.reverse();
        for stack in &mut stacks {
            let level = |index: usize| match neighbours[index].len() {
                0 => places[index].y,
                count => neighbours[index].iter().map(|other| places[*other].y).sum::<f64>() / count as f64,
            };
            let mut wanted: Vec<(f64, usize)> = stack.iter().map(|index| (level(*index), *index)).collect();
            wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (mut floor, mut pushed) = (f64::MIN, 0.0);
            for (level, index) in &wanted {
                places[*index].y = level.max(floor);
                (floor, pushed) = (places[*index].y + sizes[*index].y + GAP.y, pushed + places[*index].y - level);
            }
            *stack = wanted.into_iter().map(|(_, index)| index).collect();
            stack.iter().for_each(|index| places[*index].y -= pushed / stack.len() as f64);
        }
    }
    Rect::around(part.iter().map(|index| Rect { min: places[*index], max: places[*index] + sizes[*index] }))
        .unwrap_or_default()
}
