use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::domain::templates::TEMPLATES;
use crate::domain::testing::{self, any_graph, assert_valid, edit, edit_loosely, graph};

const SHOP: &str = r#"
idea = text(text: "A bottle")
photo = image()
shot = generate_image(prompt: idea, images: [photo])
small = resize(image: shot, width: 512)
"#;

fn refusal(operations: &[Operation], rules: &Rules, graph: &mut Graph) -> Vec<Note> {
    let before = graph.clone();
    let Refusal(wrong) = apply(graph, operations, rules).unwrap_err();
    assert_eq!(*graph, before, "a refused batch changes nothing");
    wrong
}

#[test]
fn each_wrong_operation_refuses_the_batch_and_names_its_fix() {
    let cases = [
        (Operation::add("x", "resise", None), "Did you mean \"resize\"?"),
        (Operation::add("idea", "text", None), "such as \"idea_2\""),
        (Operation::add("a.b", "text", None), "letters, digits"),
        (Operation::set("small", "widht", 5), "Did you mean \"width\"?"),
        (Operation::set("small", "width", "wide"), "a whole number from 1 to 16384"),
        (Operation::set("small", "width", 0), "a whole number"),
        (Operation::set("small", "fit", "squash"), "one of cover, contain, fill"),
        (Operation::set("shot", "prompt", "A jar"), "is an input"),
        (Operation::set("idea", "text", 5), "must be text"),
        (Operation::set("idea", "text", "x".repeat(200_001)), "up to 200000"),
        (Operation::connect("idea", "small"), "does not fit"),
        (Operation::connect("idea", "shot.promt"), "Did you mean \"prompt\"?"),
        (Operation::connect("small", "shot"), "cycle"),
        (Operation::connect("small", "small"), "cycle"),
        (Operation::connect("ghost", "shot"), "no node \"ghost\""),
        (Operation::MoveNode { id: "idea".into(), position: Point::new(f64::NAN, 0.0) }, "within"),
    ];
    for (wrong, fix) in cases {
        let notes = refusal(&[Operation::remove("photo"), wrong], &Rules::person(), &mut graph(SHOP));
        assert!(matches!(&notes[..], [Note { index: 1, reason }] if reason.contains(fix)), "{notes:?} lacks {fix}");
    }
}

#[test]
fn a_refusal_gives_every_reason_but_no_knock_on_ones() {
    let operations = text::parse("a = resize(width: 0)\nb = output(value: a)\nc = nothing()").unwrap().operations();
    let indexes: Vec<_> =
        refusal(&operations, &Rules::person(), &mut Graph::default()).iter().map(|note| note.index).collect();
    assert_eq!(indexes, [0, 2]);
}

#[test]
fn a_gone_target_is_skipped_and_the_rest_applies() {
    let mut shop = graph(SHOP);
    let operations = [
        Operation::set("gone", "text", "x"),
        Operation::set("small", "width", " 64 "),
        Operation::disconnect("idea", "small"),
    ];
    let applied = apply(&mut shop, &operations, &Rules::person()).unwrap();
    assert_eq!((applied.applied, applied.skipped.iter().map(|note| note.index).collect()), (1, vec![0, 2]));
    assert_eq!(shop.find("small").unwrap().settings["width"], json!(64));
}

#[test]
fn a_wire_into_an_occupied_input_replaces_the_old_one_and_says_so() {
    let mut shop = graph(SHOP);
    let applied = apply(&mut shop, &[Operation::connect("photo", "small")], &Rules::person()).unwrap();
    assert_eq!(applied.notes[0].reason, "It replaced the wire from shot.image to small.image.");
    assert!(text::print(&shop).contains("small = resize(image: photo,"));
}

#[test]
fn what_a_person_changed_after_the_model_read_it_stands() {
    let mut shop = graph(SHOP);
    let unseen = edit(
        &mut shop,
        &[Operation::set("idea", "text", "Mine"), Operation::remove("photo"), Operation::disconnect("shot", "small")],
    );
    let operations = [
        Operation::set("idea", "text", "Theirs"),
        Operation::remove("idea"),
        Operation::connect("photo", "small"),
        Operation::connect("shot", "small"),
        Operation::rename("idea", "Idea"),
    ];
    let applied = apply(&mut shop, &operations, &Rules::assistant(&unseen)).unwrap();
    assert_eq!((applied.applied, applied.skipped.len()), (1, 4));
    assert!(text::print(&shop).starts_with("idea = text(text: \"Mine\", title: \"Idea\")"));
}

#[test]
fn locks_and_scope_hold_the_assistant_and_not_the_person() {
    let mut shop = graph(SHOP);
    edit(&mut shop, &[Operation::lock("shot", true)]);
    let locked = [
        Operation::set("shot", "aspect", "1:1"),
        Operation::remove("shot"),
        Operation::remove("idea"),
        Operation::disconnect("idea", "shot"),
        Operation::lock("shot", false),
        Operation::lock("idea", true),
    ];
    assert_eq!(refusal(&locked, &Rules::assistant([]), &mut shop).len(), locked.len());
    edit(&mut shop, &[Operation::set("shot", "aspect", "1:1"), Operation::lock("shot", false)]);

    let rules = Rules::assistant([]).within([shop.find("small").unwrap().key].into(), shop.next_key());
    let outside = [
        Operation::add("new", "image", None),
        Operation::set("idea", "text", "x"),
        Operation::connect("new", "shot"),
        Operation::remove("photo"),
    ];
    assert_eq!(refusal(&outside, &rules, &mut shop).len(), 3);
    let inside = [
        Operation::set("small", "width", 9),
        Operation::add("out", "output", None),
        Operation::connect("small", "out"),
    ];
    assert_eq!(apply(&mut shop, &inside, &rules).unwrap().applied, 3);

    let rules = Rules::assistant([]).within([shop.find("shot").unwrap().key].into(), shop.next_key());
    let insertion =
        [Operation::add("mid", "resize", None), Operation::connect("shot", "mid"), Operation::connect("mid", "small")];
    assert_eq!(apply(&mut shop, &insertion, &rules).unwrap().applied, 3);
}

#[test]
fn an_unfinished_workflow_lists_its_problems() {
    let draft = graph("small = resize()\nidea = text(text: \"x\")");
    assert_eq!(
        problems(&draft, draft.find("small").unwrap()),
        ["Connect the image input.", "Set a width or a height."]
    );
    assert!(problems(&draft, draft.find("idea").unwrap()).is_empty());
}

#[test]
fn graph_text_reads_as_models_write_it() {
    let loose = "\u{feff}```\r\n// later lines may be named first\r\nout = output(\r\n  value = idea.text,\r\n);\r\nidea = text(text: \"one\r\ntwo\") # why\r\n```";
    assert_eq!(text::print(&graph(loose)), "out = output(value: idea)\nidea = text(text: \"one\\ntwo\")\n");
    let error = text::parse("a = text()\nb = text(text \"x\")").unwrap_err();
    assert_eq!(error, "Line 2, column 15: expected `:` after the name, found `\"x\")`.");
}

#[test]
fn graph_text_refuses_several_wires_into_a_single_input() {
    assert!(text::parse("out = output(value: [a, b])").unwrap_err().contains("out.value takes one wire"));
}

#[test]
fn part_of_a_text_is_replaced_only_where_it_is_unambiguous() {
    let mut shop = graph(SHOP);
    let replace = |old: &str| Operation::ReplaceText {
        id: "idea".into(),
        setting: "text".into(),
        old: old.into(),
        new: "$& jar".into(),
    };
    assert_eq!(refusal(&[replace("t"), replace("vase"), replace("")], &Rules::person(), &mut shop).len(), 3);
    edit(&mut shop, &[replace("bottle")]);
    assert_eq!(shop.find("idea").unwrap().text("text"), "A $& jar");
}

#[test]
fn every_template_builds_twice_into_one_graph_with_all_inputs_wired() {
    for template in TEMPLATES {
        let mut built = graph(template.graph);
        let (nodes, edges) = (built.len(), built.edges().count());
        let mut again = text::parse(template.graph).unwrap();
        assert_eq!(again.avoid_ids_of(&built).len(), nodes);
        let first_new = built.next_key();
        edit(&mut built, &again.operations());
        assert_eq!(built.edges().filter(|edge| edge.from >= first_new).count(), edges);
        assert!(
            built.nodes().flat_map(|node| problems(&built, node)).all(|problem| !problem.starts_with("Connect")),
            "{}",
            template.id
        );
    }
}

proptest! {
    #![proptest_config(testing::seeded())]

    #[test]
    fn an_edit_and_its_inverse_cancel(before in any_graph(), operations in testing::operations(20)) {
        let mut graph = before.clone();
        let changes = edit_loosely(&mut graph, &operations);
        assert_valid(&graph);
        let after = graph.clone();
        graph.roll_back(&changes);
        prop_assert_eq!(&graph, &before);
        graph.replay(&changes);
        prop_assert_eq!(&graph, &after);
        let reverted = crate::domain::history::revert(&mut graph, &changes);
        prop_assert_eq!((graph, reverted.kept), (before, vec![]));
    }

    #[test]
    fn graph_text_round_trips(original in any_graph()) {
        let copy = graph(&text::print(&original));
        let content = |graph: &Graph| {
            let mut wires: Vec<_> = graph.edges().map(|edge| graph.ends(edge)).collect();
            wires.sort_by(|a, b| a.1.cmp(&b.1));
            (graph.nodes().map(|node| json!([node.id, node.kind, node.title, node.settings])).collect::<Vec<_>>(), wires)
        };
        prop_assert_eq!(content(&copy), content(&original));
    }

    #[test]
    fn broken_graph_text_names_its_place(source in "[a-c=(),:\\[\\]\"`\\\\ \n#.1é-]{0,30}") {
        if let Err(error) = text::parse(&source) {
            prop_assert!(error.starts_with("Line "));
        }
    }
}

#[test]
fn an_operation_that_is_skipped_leaves_no_part_of_itself() {
    let mut graph = graph("a = text() b = text()");
    edit(&mut graph, &[Operation::Group { id: "all".into(), title: None, nodes: vec!["a".into(), "b".into()] }]);
    assert_eq!(edit(&mut graph, &[Operation::Ungroup { nodes: vec!["a".into(), "gone".into(), "b".into()] }]), []);
    assert!(graph.find("a").unwrap().group.is_some());
}

#[test]
fn a_wire_may_wait_for_one_port_only_if_its_other_end_has_one() {
    let mut graph = graph("memo = note() idea = text() card = template()");
    assert!(apply(&mut graph, &[Operation::connect("memo.x", "card.gone")], &Rules::importer()).is_err());
    assert!(apply(&mut graph, &[Operation::connect("idea.text", "card.gone")], &Rules::importer()).is_ok());
}

#[test]
fn graph_text_refuses_a_vast_name_and_a_repeated_id() {
    assert!(text::parse(&format!("x = join({}: [a, a])", "A".repeat(1_000))).unwrap_err().contains("a shorter name"));
    assert!(text::parse("a = text() a = text()").unwrap_err().contains("is in use"));
}
