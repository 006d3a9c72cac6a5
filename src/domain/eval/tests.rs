use std::collections::HashSet;

use serde_json::Value;

use super::judge::{MAX_HOPS, MAX_TOKENS};
use super::*;
use crate::domain::assistant::{Call, Ending, Step as Hop, Turn};
use crate::domain::graph::{End, Node, Operation};
use crate::domain::testing::{edit, edit_loosely};

/// The least text that fits.
fn saying(terms: &str) -> String {
    let wanted = terms.split('&').filter(|term| !term.starts_with('!'));
    format!("Well {}", wanted.map(|term| term.split('|').next().unwrap()).collect::<Vec<_>>().join(" "))
}

fn concrete(value: &Value) -> Value {
    value.as_str().and_then(|text| text.strip_prefix('~')).map_or(value.clone(), |terms| saying(terms).into())
}

/// What a model that is right would do, with ids of its own.
fn right_answer(step: &Step, graph: &Graph) -> Vec<Operation> {
    let id =
        |name: &str| if graph.find(End::parse(name).id).is_some() { name.to_owned() } else { format!("my_{name}") };
    let (mut operations, mut wires) = (Vec::new(), Vec::new());
    for pattern in pattern::read(&step.wanted).unwrap() {
        let (own, node) = (id(&pattern.name), graph.find(&id(&pattern.name)));
        operations.extend(node.is_none().then(|| Operation::add(&own, &pattern.kind, None)));
        operations
            .extend(pattern.title.map(|title| Operation::rename(&own, concrete(&title.into()).as_str().unwrap())));
        operations.extend(pattern.settings.iter().map(|(name, value)| Operation::set(&own, name, concrete(value))));
        for (input, sources) in &pattern.inputs {
            let present = node.iter().flat_map(|node| graph.incoming(node.key)).filter(|edge| edge.input == *input);
            operations.extend(present.map(|edge| graph.ends(edge)).map(|(from, to)| Operation::disconnect(&from, &to)));
            wires.extend(sources.iter().map(|source| Operation::connect(&id(source), &format!("{own}.{input}"))));
        }
    }
    operations.into_iter().chain(wires).chain(step.removed.iter().map(|name| Operation::remove(&id(name)))).collect()
}

/// As text, with no setting that only repeats its default.
fn effect(graph: &Graph) -> String {
    let line = |node: &Node| {
        let mut node = node.clone();
        let kind = node.spec();
        node.settings.retain(|name, value| kind.setting(name).unwrap().default_value() != *value);
        text::print_node(graph, &node, |text| text.into())
    };
    graph.nodes().map(line).collect()
}

fn answered(text: &str) -> Turn {
    let mut turn = Turn::default();
    turn.end(text.to_owned(), Ending::Answered);
    turn
}

#[test]
fn there_are_enough_tasks_of_every_sort_each_with_several_turns() {
    let tasks = tasks();
    assert!(tasks.len() >= 40 && tasks.iter().all(|task| task.steps.len() > 1));
    assert_eq!(tasks.iter().map(|task| task.name).collect::<HashSet<_>>().len(), tasks.len());
    for sort in ["build-", "edit-", "repair-", "answer-", "large-", "hidden-"] {
        assert!(tasks.iter().filter(|task| task.name.starts_with(sort)).count() >= 5, "{sort}");
    }
}

#[test]
fn every_step_passes_a_right_answer_and_fails_each_near_miss() {
    for task in tasks() {
        let mut graph = task.start().unwrap_or_else(|error| panic!("{}: {error}", task.name));
        let mut judging = Judging::new(graph.clone());
        for step in &task.steps {
            let (right, turn) = (right_answer(step, &graph), answered(&saying(step.answer.unwrap_or_default())));
            let after = |operations: &[Operation]| {
                let mut after = graph.clone();
                edit_loosely(&mut after, operations);
                after
            };
            let whole = after(&right);
            let fails = |after: Graph, turn: &Turn, judge: Option<Judge>, miss: &str| {
                let mut trial = Judging::new(graph.clone());
                trial.names = judging.names.clone();
                let faults = trial.step(step, after, turn).unwrap();
                let is_caught = faults.iter().any(|fault| judge.is_none_or(|judge| fault.judge == judge));
                assert!(is_caught, "{}: {}: {miss} gave {faults:?}", task.name, step.message);
            };

            assert!(whole != graph || step.answer.is_some(), "{}: {} asks for nothing", task.name, step.message);
            for index in 0..right.len() {
                let mut wrong = right.clone();
                if let Operation::UpdateNode { settings, .. } = &mut wrong[index] {
                    settings
                        .values_mut()
                        .for_each(|value| *value = value.as_i64().map_or("other".into(), |number| (number + 1).into()));
                }
                let without = [&right[..index], &right[index + 1..]].concat();
                for (miss, operations) in [("another value", wrong), ("leaving it out", without)] {
                    let missed = after(&operations);
                    if effect(&missed) != effect(&whole) {
                        fails(missed, &turn, None, &format!("{miss} of {:?}", right[index]));
                    }
                }
            }
            let and = |extra: Operation| after(&[&right[..], &[extra]].concat());
            fails(and(Operation::add("spare", "note", None)), &turn, Some(Judge::Untouched), "a node more");
            fails(and(Operation::add("spare", "output", None)), &turn, Some(Judge::Valid), "a loose end");
            let bystanders = graph.nodes().filter(|node| whole.node(node.key) == Some(node)).take(6);
            for node in bystanders {
                for touch in [Operation::rename(&node.id, "Other"), Operation::remove(&node.id)] {
                    fails(and(touch), &turn, Some(Judge::Untouched), &format!("touching {}", node.id));
                }
            }
            if step.answer.is_some() {
                fails(whole.clone(), &answered("I am unsure."), Some(Judge::Asked), "no answer");
            }
            let ran = Call { tool: "run_workflow".into(), label: String::new(), arguments: String::new(), error: None };
            let with = |steps: Vec<Hop>| Turn { steps: [steps, turn.steps.clone()].concat(), ..turn.clone() };
            fails(
                whole.clone(),
                &with(vec![Hop { calls: vec![ran], ..Hop::default() }]),
                Some(Judge::Untouched),
                "a run",
            );
            fails(whole.clone(), &with(vec![Hop::default(); MAX_HOPS]), Some(Judge::Hops), "a hop too many");
            fails(
                whole.clone(),
                &Turn { tokens: MAX_TOKENS + 1, ..turn.clone() },
                Some(Judge::Tokens),
                "a token too many",
            );
            fails(
                whole.clone(),
                &Turn { ending: Some(Ending::Failed("No".into())), ..turn.clone() },
                Some(Judge::Valid),
                "failing",
            );

            let faults = judging.step(step, whole.clone(), &turn).unwrap();
            assert!(faults.is_empty(), "{}: {}: {faults:?}\n{}", task.name, step.message, text::print(&whole));
            graph = whole;
        }
    }
}

#[test]
fn like_nodes_are_told_apart_by_their_wires_in_any_order_of_writing() {
    let task = Task::read(
        "two\nphoto = image(asset: \"sample:bottle.jpg\")\n> Two sizes.\n\
         a = resize(image: photo, width: 10)\nb = resize(image: photo, width: 20)\nsmall = output(value: a, title: \"~small&!large\")",
    );
    let verdict = |written: &str| {
        let mut graph = task.start().unwrap();
        edit(&mut graph, &text::parse(written).unwrap().operations());
        Judging::new(task.start().unwrap()).step(&task.steps[0], graph, &answered("Done")).unwrap().is_empty()
    };
    let sizes = "x = resize(image: photo, width: 20) y = resize(image: photo, width: 10)";
    assert!(verdict(&format!("o = output(value: y, title: \"The Small one\") {sizes}")));
    assert!(!verdict(&format!("o = output(value: x, title: \"The Small one\") {sizes}")));
    assert!(!verdict(&format!("o = output(value: y, title: \"Small, not large\") {sizes}")));
}
