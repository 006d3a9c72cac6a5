use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::domain::graph::{Field, Operation as Op, Point, text};
use crate::domain::testing::{self, any_graph, assert_valid, edit, edit_loosely, graph};

enum Who {
    Assistant(Op),
    Person(Op),
}
use Who::{Assistant, Person};

#[track_caller]
fn story(start: &str, edits: Vec<Who>, expected: &str, kept: &[&str]) {
    let mut graph = graph(start);
    let mut turn = Vec::new();
    for who in edits {
        match who {
            Assistant(operation) => turn.extend(edit(&mut graph, &[operation])),
            Person(operation) => drop(edit(&mut graph, &[operation])),
        }
    }
    let before = graph.clone();
    let reverted = revert(&mut graph, &turn);
    assert_valid(&graph);
    assert_eq!(text::print(&graph).trim_end().replace('\n', "; "), expected);
    assert_eq!(reverted.kept, kept);
    revert(&mut graph, &reverted.changes);
    assert_eq!(graph, before, "a revert can itself be undone");
}

fn say(id: &str, text: &str) -> Op {
    Op::set(id, "text", text)
}

const A: &str = r#"n = text(text: "a")"#;
const CHANGED: &str = "Kept the text of Text, which was changed since.";

#[test]
fn a_field_goes_back_unless_it_was_changed_since() {
    story(
        A,
        vec![Assistant(say("n", "b")), Person(Op::rename("n", "Mine"))],
        r#"n = text(text: "a", title: "Mine")"#,
        &[],
    );
    story(A, vec![Assistant(say("n", "b")), Person(say("n", "c"))], r#"n = text(text: "c")"#, &[CHANGED]);
    story(
        A,
        vec![Assistant(say("n", "b")), Person(Op::remove("n"))],
        "",
        &["Left the text of a node that was removed since."],
    );
}

#[test]
fn a_turn_is_not_squashed() {
    story(
        A,
        vec![Assistant(say("n", "b")), Person(say("n", "c")), Assistant(say("n", "d"))],
        r#"n = text(text: "c")"#,
        &[CHANGED],
    );
    story(
        A,
        vec![Assistant(say("n", "b")), Assistant(say("n", "c")), Person(say("n", "b"))],
        r#"n = text(text: "b")"#,
        &[CHANGED],
    );
}

#[test]
fn an_added_node_goes_unless_it_was_edited_or_wired() {
    let add = || Assistant(Op::add("x", "list", None));
    let moved = Op::MoveNode { id: "x".into(), position: Point::new(5.0, 5.0) };
    story(A, vec![add(), Assistant(Op::connect("n", "x")), Person(moved)], A, &[]);
    let edited = ["Kept List, which was edited since."];
    story("", vec![add(), Person(say("x", "mine"))], r#"x = list(text: "mine")"#, &edited);
    story("", vec![add(), Assistant(say("x", "b")), Person(Op::lock("x", true))], r#"x = list(text: "b")"#, &edited);
    story("", vec![add(), Person(say("x", "mine")), Assistant(say("x", "b"))], r#"x = list(text: "mine")"#, &edited);
    let wired = format!(r#"{A}; x = list(text: n, text: "b")"#);
    story(
        A,
        vec![add(), Assistant(say("x", "b")), Person(Op::connect("n", "x"))],
        &wired,
        &["Kept List, which was wired since."],
    );
}

#[test]
fn a_node_with_the_same_id_is_not_mistaken_for_the_turns() {
    let again = || [Person(Op::remove("n")), Person(Op::add("n", "text", None))];
    story("", [Assistant(Op::add("n", "text", None))].into_iter().chain(again()).collect(), "n = text()", &[]);
    let wired = format!("{A}; out = output(value: n)");
    let restored = r#"n_2 = text(text: "a"); out = output(value: n_2); n = image()"#;
    story(&wired, vec![Assistant(Op::remove("n")), Person(Op::add("n", "image", None))], restored, &[]);
}

#[test]
fn a_removed_wire_returns_only_where_it_still_can() {
    let start = "a = list(); b = list(text: a); c = text()";
    let cut = || Assistant(Op::disconnect("a", "b"));
    story(start, vec![Assistant(Op::connect("c", "b"))], start, &[]);
    let taken = "Did not restore the wire List → List. That input has another wire now.";
    story(start, vec![cut(), Person(Op::connect("c", "b"))], "a = list(); b = list(text: c); c = text()", &[taken]);
    let gone = "Did not restore the wire a removed node → List. One of its nodes is gone.";
    story(start, vec![cut(), Person(Op::remove("a"))], "b = list(); c = text()", &[gone]);
    let cycle = "Did not restore the wire List → List. It would make a cycle, as \"a\" already depends on \"b\". Remove a wire between them first.";
    story(start, vec![cut(), Person(Op::connect("b", "a"))], "a = list(text: b); b = list(); c = text()", &[cycle]);
}

#[test]
fn a_receipt_shows_the_words_that_changed() {
    let mut graph =
        graph(r#"scene = text(text: "Studio shot of the bottle on marble, hard noon light", title: "Scene")"#);
    let changes = edit(
        &mut graph,
        &[
            say("scene", "Studio shot of the bottle on marble, soft morning light"),
            Op::add("out", "output", None),
            Op::connect("scene", "out"),
        ],
    );
    let mut receipt = Receipt::default();
    receipt.record(&graph, &changes);
    let lines: Vec<_> = receipt
        .lines
        .iter()
        .map(|line| [line.mark.symbol(), &line.subject, &line.before, &line.after].join("|"))
        .collect();
    assert_eq!(lines, ["~|Scene|hard noon|soft morning", "+|Output||", "+|Scene → Output||"]);
}

#[derive(Clone, Debug)]
enum Move {
    Person(Vec<Op>),
    Turn(usize, Vec<Op>),
    Revert(usize),
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn reverts_in_any_order_keep_the_graph_valid_and_the_persons_work(
        mut graph in any_graph(),
        moves in prop::collection::vec(prop_oneof![
            testing::operations(4).prop_map(Move::Person),
            (0..3usize, testing::operations(6)).prop_map(|(turn, operations)| Move::Turn(turn, operations)),
            (0..3usize).prop_map(Move::Revert),
        ], 1..30),
    ) {
        let mut turns = [Vec::new(), Vec::new(), Vec::new()];
        // What the person did last and no turn has touched since.
        let mut values = HashMap::new();
        let mut wires = Vec::new();
        for (index, next) in moves.into_iter().enumerate() {
            let (changes, by_person) = match next {
                Move::Revert(turn) => {
                    revert(&mut graph, &turns[turn]);
                    (Vec::new(), false)
                }
                Move::Turn(turn, operations) => {
                    let changes = edit_loosely(&mut graph, &operations);
                    turns[turn].extend(changes.clone());
                    (changes, false)
                }
                Move::Person(mut operations) => {
                    // A value that equals the turn's own is the turn's to take back, so make each distinct.
                    for operation in &mut operations {
                        if let Op::UpdateNode { settings, title, .. } = operation {
                            settings.values_mut().for_each(|value| *value = if value.is_string() { format!("mine {index}").into() } else { (3000 + index).into() });
                            title.iter_mut().for_each(|title| *title = format!("Mine {index}"));
                        }
                    }
                    (edit_loosely(&mut graph, &operations), true)
                }
            };
            for change in changes {
                match change {
                    Change::FieldSet { field: Field::Position, .. } | Change::NodeAdded { .. } => {}
                    Change::FieldSet { node, field, after, .. } if by_person => drop(values.insert((node, field), after)),
                    Change::FieldSet { node, field, .. } => drop(values.remove(&(node, field))),
                    Change::NodeRemoved { node } => values.retain(|(key, _), _| *key != node.key),
                    Change::EdgeAdded { edge, .. } => {
                        let is_a_turns = turns.iter().flatten().any(|old| matches!(old, Change::EdgeAdded { edge: old, .. } if *old == edge));
                        wires.extend((!is_a_turns).then_some(edge));
                    }
                    Change::EdgeMoved { .. } => {}
                    Change::EdgeRemoved { edge, .. } => wires.retain(|other| *other != edge),
                }
            }
            assert_valid(&graph);
            for ((key, field), value) in &values {
                prop_assert_eq!(graph.node(*key).map(|node| field.read(node)), Some(value.clone()));
            }
            prop_assert!(wires.iter().all(|edge| graph.index_of(edge).is_some()));
        }
    }
}

proptest! {
    #![proptest_config(crate::domain::testing::seeded())]

    #[test]
    fn any_earlier_state_can_be_restored_and_the_restore_undone(earlier in crate::domain::testing::any_graph(), later in crate::domain::testing::operations(30)) {
        let mut graph = earlier.clone();
        crate::domain::testing::edit_loosely(&mut graph, &later);
        let present = graph.clone();
        let changes = graph.become_like(&earlier);
        prop_assert_eq!(&graph, &earlier);
        prop_assert!(revert(&mut graph, &changes).kept.is_empty());
        prop_assert_eq!(graph, present);
    }
}
