//! Copying and pasting nodes, in one workflow or between them.

use std::collections::{BTreeSet, HashMap};

use super::{WorkflowFile, apply_what_fits};
use crate::domain::graph::{End, Graph, Operation, Point, Rules};
use crate::domain::graph::{Rect, with_members};
use crate::domain::protocol::WorkflowEdge;

/// The selection with its groups' nodes and the wires among them, and perhaps the wires into them.
pub fn copied(graph: &Graph, selection: &BTreeSet<String>, with_inputs: bool) -> WorkflowFile {
    let keys = with_members(graph, selection).iter().map(|node| node.key).collect();
    let mut file = WorkflowFile::of("", &graph.only(&keys));
    if with_inputs {
        let edges = keys.iter().flat_map(|key| graph.incoming(*key)).map(|edge| graph.ends(edge));
        file.edges = edges.map(|(from, to)| WorkflowEdge { from, to }).collect();
    }
    file
}

/// The operations that add the nodes under ids that end in `suffix`, and what had to be left out.
/// `corner` gives their top left from where it was.
pub fn pasted(
    graph: &Graph,
    mut file: WorkflowFile,
    suffix: &str,
    corner: impl Fn(Point) -> Point,
) -> (Vec<Operation>, Vec<String>) {
    let places = file.nodes.iter().filter_map(|node| node.position).map(|place| Rect::between(place, place));
    let old_corner = Rect::around(places).unwrap_or_default().min;
    let offset = (corner(old_corner) - old_corner).rounded();
    let fresh = |(index, kind): (usize, &str)| format!("{}_{suffix}{index}", kind.chars().take(40).collect::<String>());
    let ids: HashMap<String, String> =
        file.nodes.iter().enumerate().map(|(index, node)| (node.id.clone(), fresh((index, &node.kind)))).collect();
    for node in &mut file.nodes {
        (node.id, node.group) = (ids[&node.id].clone(), node.group.as_ref().and_then(|group| ids.get(group).cloned()));
        node.position = node.position.map(|place| place + offset);
    }
    file.edges.iter_mut().flat_map(|edge| [&mut edge.from, &mut edge.to]).for_each(|end| End::rename(end, &ids));
    let unfit = file.drop_unfit_settings();
    let (operations, left_out) = apply_what_fits(&mut graph.clone(), file.operations(), &Rules::person());
    (operations, [left_out, unfit].concat())
}
