//! Graph builders, the validity check and generators shared by the domain's tests.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::catalog::KINDS;
use super::graph::{Change, Graph, Operation, Point, Rules, apply, text};

/// Each case has a seed of its own, drawn from the fixed one. HOPWIRE_CASES asks for more.
pub fn seeded() -> Config {
    let cases = std::env::var("HOPWIRE_CASES").map_or(300, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn graph(source: &str) -> Graph {
    let mut graph = Graph::default();
    edit(&mut graph, &text::parse(source).unwrap().operations());
    graph
}

pub fn edit(graph: &mut Graph, operations: &[Operation]) -> Vec<Change> {
    apply(graph, operations, &Rules::person()).unwrap().changes
}

/// Applies each operation that can be applied.
pub fn edit_loosely(graph: &mut Graph, operations: &[Operation]) -> Vec<Change> {
    operations
        .iter()
        .filter_map(|operation| apply(graph, std::slice::from_ref(operation), &Rules::person()).ok())
        .flat_map(|applied| applied.changes)
        .collect()
}

/// Checks the graph without the help of its own indexes or of `apply`.
pub fn assert_valid(graph: &Graph) {
    let mut edges: Vec<_> = graph.edges().collect();
    for node in graph.nodes() {
        assert_eq!(graph.find(&node.id), Some(node), "ids are unique");
    }
    for edge in &edges {
        let output =
            graph.node(edge.from).unwrap().outputs().iter().find(|port| port.name == edge.output).unwrap().clone();
        let input = graph.node(edge.to).unwrap().inputs().iter().find(|port| port.name == edge.input).unwrap().clone();
        assert!(output.medium.fits(input.medium));
        assert_eq!(edges.iter().filter(|other| other == &edge).count(), 1);
        assert!(
            input.many || edges.iter().filter(|other| other.to == edge.to && other.input == edge.input).count() == 1
        );
    }
    while !edges.is_empty() {
        let fed: Vec<_> = edges.iter().map(|edge| edge.to).collect();
        edges.retain(|edge| fed.contains(&edge.from));
        assert!(edges.len() < fed.len(), "there is a cycle");
    }
    assert_eq!(&serde_json::from_str::<Graph>(&serde_json::to_string(graph).unwrap()).unwrap(), graph);
}

/// Operations over so few ids that they often meet.
pub fn operation() -> impl Strategy<Value = Operation> {
    let id = || prop::sample::select(vec!["a", "b", "c", "d", "2-e", "true"]);
    let kinds = ["text", "list", "list", "generate_text", "generate_text", "generate_image", "resize", "output"];
    assert!(kinds.iter().all(|name| KINDS.iter().any(|kind| kind.name == *name)));
    let words = || prop_oneof!["[a-z]{6}", "\\PC{6,12}", Just("say \"hi\"\n\\ # (x)".to_owned())];
    prop_oneof![
        4 => (id(), prop::sample::select(kinds.to_vec())).prop_map(|(id, kind)| Operation::add(id, kind, None)),
        4 => (id(), prop::sample::select(vec!["text", "system"]), words()).prop_map(|(id, name, text)| Operation::set(id, name, text)),
        1 => (id(), 1..2000).prop_map(|(id, width)| Operation::set(id, "width", width)),
        1 => (id(), words()).prop_map(|(id, title)| Operation::rename(id, &title)),
        1 => (id(), -500.0..500.0).prop_map(|(id, x)| Operation::MoveNode { id: id.into(), position: Point::new(x, x / 3.0) }),
        8 => (id(), id()).prop_map(|(from, to)| Operation::connect(from, to)),
        1 => (id(), id()).prop_map(|(from, to)| Operation::disconnect(from, to)),
        2 => id().prop_map(Operation::remove),
    ]
}

pub fn operations(most: usize) -> impl Strategy<Value = Vec<Operation>> {
    prop::collection::vec(operation(), 1..=most)
}

pub fn any_graph() -> impl Strategy<Value = Graph> {
    prop::collection::vec(operation(), 20..60).prop_map(|operations| {
        let mut graph = Graph::default();
        edit_loosely(&mut graph, &operations);
        graph
    })
}
