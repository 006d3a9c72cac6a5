use proptest::prelude::*;

use super::*;
use crate::domain::graph::placement::sizes::node_rect;
use crate::domain::graph::{Graph, Operation, Point, text};
use crate::domain::testing::{self, any_graph, edit, graph};

struct Table {
    graph: Graph,
    board: Board,
}

impl Table {
    fn new() -> Self {
        let graph = graph("idea = text()\nshot = generate_image(prompt: idea)\nsmall = resize()");
        Self { graph, board: Board::default() }
    }

    fn header(&self, id: &str) -> Point {
        self.board.camera.screen(self.graph.find(id).unwrap().position + Point::new(60.0, 10.0))
    }

    fn port(&self, end: &str, side: Side) -> Point {
        let mut ports = self.graph.nodes().flat_map(PortRef::all_of);
        self.board.camera.screen(ports.find(|port| port.end() == end && port.side == side).unwrap().at)
    }

    fn hold(&mut self, from: Point, to: Point, adds: bool) {
        let scene = Scene::of(&self.graph);
        self.board.press(&self.graph, &scene, Press { at: from, adds, ..Press::default() });
        self.board.moved(&self.graph, &scene, 0, to);
    }

    fn let_go(&mut self) -> Outcome {
        self.board.release(&self.graph, &Scene::of(&self.graph), 0)
    }

    fn drag(&mut self, from: Point, to: Point) -> Outcome {
        self.hold(from, to, false);
        self.let_go()
    }
}

const FAR: Point = Point::new(-400.0, -400.0);

#[test]
fn a_shaky_click_selects_and_a_drag_is_one_batch() {
    let mut table = Table::new();
    let at = table.header("idea");
    assert_eq!(table.drag(at, at + Point::new(2.0, 2.0)), Outcome::Nothing);
    assert_eq!(table.board.selection, ["idea".to_owned()].into());
    table.board.camera.zoom = 0.5;
    let at = table.header("idea");
    let moved = Operation::MoveNode { id: "idea".into(), position: Point::new(100.0, 20.0) };
    assert_eq!(table.drag(at, at + Point::new(50.0, 10.0)), Outcome::Edit(vec![moved]));
}

#[test]
fn escape_or_deletion_mid_drag_leaves_no_trace() {
    let mut table = Table::new();
    table.hold(table.header("idea"), FAR, false);
    assert!(table.board.cancel());
    assert_eq!(table.let_go(), Outcome::Nothing);
    table.hold(table.header("idea"), FAR, false);
    edit(&mut table.graph, &[Operation::remove("idea")]);
    assert_eq!(table.let_go(), Outcome::Edit(vec![]));
}

#[test]
fn wires_snap_to_ports_of_their_type_only() {
    let mut table = Table::new();
    let near = table.port("small.image", Side::Input) + Point::new(-12.0, 8.0);
    assert_eq!(
        table.drag(table.port("shot.image", Side::Output), near),
        Outcome::Edit(vec![Operation::connect("shot.image", "small.image")])
    );
    assert_eq!(
        table.drag(table.port("idea.text", Side::Output), table.header("small")),
        Outcome::Refused("Resize has no text input.".into())
    );
    assert_eq!(
        table.drag(table.port("shot.prompt", Side::Input), FAR),
        Outcome::Edit(vec![Operation::disconnect("idea.text", "shot.prompt")])
    );
    assert!(matches!(table.drag(table.port("idea.text", Side::Output), FAR), Outcome::LooseWire { .. }));
}

#[test]
fn the_background_pans_and_with_shift_selects_a_box() {
    let mut table = Table::new();
    table.hold(FAR, table.header("shot"), true);
    table.let_go();
    assert_eq!(table.board.selection, ["idea".to_owned(), "shot".to_owned()].into());
    let before = table.board.camera.offset;
    table.drag(FAR, FAR + Point::new(30.0, 40.0));
    assert_eq!(table.board.camera.offset, before + Point::new(30.0, 40.0));
}

#[test]
fn a_second_finger_turns_a_drag_into_a_pinch() {
    let mut table = Table::new();
    let (at, scene) = (table.header("idea"), Scene::of(&table.graph));
    table.hold(at + Point::new(10.0, 0.0), at, false);
    table.board.press(&table.graph, &scene, Press { pointer: 1, at: at + Point::new(100.0, 0.0), ..Press::default() });
    table.board.moved(&table.graph, &scene, 1, at + Point::new(200.0, 0.0));
    assert_eq!((table.board.camera.zoom, table.let_go()), (2.0, Outcome::Nothing));
}

#[test]
fn a_new_chain_flows_left_to_right_on_one_level() {
    let chain = graph("out = output(value: shot)\nshot = generate_image(prompt: idea)\nidea = text()");
    let at = |id| chain.find(id).unwrap().position;
    assert!(at("idea").x < at("shot").x && at("shot").x < at("out").x);
    assert_eq!((at("idea").y, at("shot").y), (at("out").y, at("out").y));
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn new_nodes_overlap_nothing_and_move_nothing(old in any_graph(), added in any_graph()) {
        let mut script = text::parse(&text::print(&added)).unwrap();
        script.avoid_ids_of(&old);
        let mut graph = old.clone();
        edit(&mut graph, &script.operations());
        for node in graph.nodes() {
            match old.node(node.key) {
                Some(before) => prop_assert_eq!(node.position, before.position),
                None => prop_assert!(graph.nodes().all(|other| other.key == node.key || !node_rect(other).overlaps(node_rect(node)))),
            }
        }
    }
}

impl Table {
    fn drag_and_apply(&mut self, from: Point, to: Point) {
        let Outcome::Edit(operations) = self.drag(from, to) else { panic!("no edit") };
        edit(&mut self.graph, &operations);
    }
}

#[test]
fn a_node_dropped_on_a_wire_takes_its_place_among_the_inputs_wires() {
    let graph = graph("a = image()\nb = image()\ng = gallery(images: [a, b])\nr = resize()");
    let mut table = Table { graph, board: Board::default() };
    edit(&mut table.graph, &[Operation::MoveNode { id: "g".into(), position: Point::new(1_500.0, 0.0) }]);
    let (wire, resize) = (Scene::of(&table.graph).wires.remove(0), node_rect(table.graph.find("r").unwrap()));
    table.drag_and_apply(table.header("r"), table.header("r") + (wire.from + wire.to) * 0.5 - resize.centre());
    let printed = text::print(&table.graph);
    assert!(printed.contains("gallery(images: [r, b])") && printed.contains("resize(image: a)"), "{printed}");
}

#[test]
fn a_group_carries_its_nodes_takes_in_what_is_dropped_on_it_and_hides_them_when_collapsed() {
    let mut table = Table::new();
    edit(
        &mut table.graph,
        &[Operation::Group { id: "g".into(), title: None, nodes: vec!["idea".into(), "shot".into()] }],
    );
    let header =
        |table: &Table| table.board.camera.screen(Scene::of(&table.graph).shapes[0].rect.min + Point::new(40.0, 10.0));
    let (before, by) = (table.header("idea"), Point::new(2_000.0, 0.0));
    table.drag_and_apply(header(&table), header(&table) + by);
    assert_eq!(table.header("idea"), before + by);
    table.drag_and_apply(table.header("small"), table.header("idea") + Point::new(0.0, 190.0));
    table.drag_and_apply(table.header("idea"), FAR);
    assert_eq!(["idea", "shot", "small"].map(|id| table.graph.find(id).unwrap().group.is_some()), [false, true, true]);

    edit(&mut table.graph, &[Operation::set("g", "collapsed", "true"), Operation::lock("g", true)]);
    let scene = Scene::of(&table.graph);
    assert_eq!((scene.shapes.len(), scene.wires[0].shapes), (2, (1, 0)));
    assert_eq!(table.drag(header(&table), FAR), Outcome::Nothing);
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn tidy_overlaps_nothing_and_wires_run_rightwards(mut graph in any_graph(), grouped in any::<bool>()) {
        let nodes = graph.nodes().step_by(2).filter(|_| grouped).map(|node| node.id.clone()).collect();
        edit(&mut graph, &[Operation::Group { id: "g".into(), title: None, nodes }, Operation::Tidy { nodes: Vec::new() }]);
        let (scene, nodes) = (Scene::of(&graph), Vec::from_iter(graph.nodes().filter(|node| !node.is_group())));
        for (index, node) in nodes.iter().enumerate() {
            prop_assert!(nodes[..index].iter().all(|other| !node_rect(other).overlaps(node_rect(node))));
            prop_assert!(!grouped || node.group.is_some() == scene.shapes[0].rect.overlaps(node_rect(node)));
        }
        prop_assert!(grouped || scene.wires.iter().all(|wire| wire.from.x < wire.to.x));
    }
}

#[test]
fn a_second_tidy_moves_nothing() {
    let mut graph = graph(&String::from_iter((0..9).map(|number| format!("n{number} = text() "))));
    edit(&mut graph, &[Operation::Tidy { nodes: Vec::new() }]);
    assert_eq!(edit(&mut graph, &[Operation::Tidy { nodes: Vec::new() }]), []);
}

#[test]
fn a_node_spliced_between_neighbours_lands_between_them() {
    let mut graph = graph("photo = image() out = output(value: photo)");
    edit(
        &mut graph,
        &[Operation::add("soft", "blur", None), Operation::connect("photo", "soft"), Operation::connect("soft", "out")],
    );
    assert!(
        ["photo", "soft", "out"].map(|id| graph.find(id).unwrap().position.x).is_sorted_by(|left, right| left < right)
    );
}
