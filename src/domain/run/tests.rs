use super::*;
use crate::domain::catalog::Work;
use crate::domain::graph::{Graph, Operation, Point};
use crate::domain::testing::{edit, graph};

fn terms() -> Terms {
    let models = [("test/image".to_owned(), Price { call: Some(0.04), ..Price::default() })].into();
    let model = |_, named: &str| Ok(if named.is_empty() { "test/image" } else { named }.to_owned());
    Terms {
        workflow: String::new(),
        owner: None,
        model: Box::new(model),
        prices: Prices { models, ..Prices::default() }.into(),
    }
}

/// With `echo`, a text generator repeats its prompt, and fails on "bad".
fn evaluate<'a>(graph: &'a Graph, terms: &'a Terms, echo: bool) -> Evaluation<'a> {
    let (mut order, mut evaluation) = (Order::new(graph, None), Evaluation::new(graph, terms));
    while let ready @ [_, ..] = &order.take_ready()[..] {
        for node in ready {
            let mut prepared = evaluation.prepare(node);
            for row in prepared
                .rows
                .iter_mut()
                .filter(|row| echo && row.key.is_some() && matches!(node.spec().work, Work::Model(_)))
            {
                let prompt = Call { node, inputs: &row.inputs }.text("prompt");
                row.outcome = if prompt == "bad" {
                    Outcome::Failed("no".into())
                } else {
                    Outcome::Done(one(prompt.into()).into())
                };
            }
            evaluation.settle(prepared);
            order.finished(node.key);
        }
    }
    evaluation
}

/// What the node `out` makes, with errors in brackets.
#[track_caller]
fn check(source: &str, expected: &str) {
    let (graph, terms) = (graph(source), terms());
    let evaluation = evaluate(&graph, &terms, true);
    let out = evaluation.nodes.iter().find(|node| node.node.id == "out").unwrap();
    let words = |row: &Row| match &row.outcome {
        Outcome::Done(_) => row.items().map(|item| item.as_text().unwrap()).collect::<Vec<_>>().join("|"),
        Outcome::Failed(reason) => format!("[{reason}]"),
        other => format!("[{other:?}]"),
    };
    assert_eq!(out.snag.clone().unwrap_or_else(|| out.rows.iter().map(words).collect::<Vec<_>>().join("|")), expected);
}

#[test]
fn variables_and_their_values_come_through_exactly() {
    let values = r#"a = text(text: "$& @ab $1") ab = text(text: "two")"#;
    check(
        &format!(r#"{values} out = template(a: a, ab: ab, text: "@a/@ab, me@example.com, @@a, @ 5, @2x, (@ab)")"#),
        "$& @ab $1/two, me@example.com, @a, @ 5, @2x, (two)",
    );
    check(&format!(r#"{values} out = template(ab: ab, text: "写真@abです @ab@ab")"#), "写真twoです twotwo");
    check(r#"out = template(text: "Hello @name")"#, "Connect the name input.");
}

const LISTS: &str =
    r#"x = list(text: " a \r\n\nb") y = list(text: "1\n2") z = list(text: "p\nq\nr") one = text(text: "!")"#;

#[test]
fn lists_pair_up_or_offer_every_combination() {
    check(&format!(r#"{LISTS} out = template(x: x, y: y, o: one, text: "@x@y@o")"#), "a1!|b2!");
    let uneven = "The lists do not pair up: x has 2 items, z has 3 items. Make them equal, or use every combination.";
    check(&format!(r#"{LISTS} out = template(x: x, z: z, text: "@x@z")"#), uneven);
    check(&format!(r#"{LISTS} out = template(x: x, y: y, text: "@x@y", lists: "combine")"#), "a1|a2|b1|b2");
    let in_step =
        r#"same = generate_text(prompt: x) out = template(x: x, z: z, s: same, text: "@x@z@s", lists: "combine")"#;
    check(&format!("{LISTS} {in_step}"), "apa|aqa|ara|bpb|bqb|brb");
    let long = format!(r#"x = list(text: "{0}") y = list(text: "{0}")"#, "a\\n".repeat(101));
    check(
        &format!(r#"{long} out = template(x: x, y: y, text: "@x@y", lists: "combine")"#),
        "That makes 10201 combinations, over the limit of 10000.",
    );
}

#[test]
fn a_failed_or_left_out_item_keeps_its_place() {
    let source = r#"x = list(text: "a\nbad\nc") n = list(text: "1\n2\n3") made = generate_text(prompt: x)"#;
    check(&format!(r#"{source} out = template(m: made, n: n, text: "@m@n")"#), "a1|[Blocked]|c3");
    check(&format!("{source} all = collect(items: [made, n]) out = output(value: all)"), "a|[Blocked]|c|1|2|3");
    check(&format!("{source} out = join(texts: [made])"), "[Blocked]");
    let big = r#"big = condition(value: n, test: "above", with: "1")"#;
    check(&format!(r#"{source} {big} out = template(x: x, n: big.yes, text: "@x@n")"#), "[Skipped]|bad2|c3");
    check(&format!(r#"{source} {big} out = join(texts: [big.no, big.yes], separator: "\\n-")"#), "1\n-2\n-3");
}

#[test]
fn branches_rejoin_in_the_order_of_their_rows() {
    let branches = r#"n = list(text: "1\n2\n3") is = condition(value: n, test: "equals", with: "2")
        marked = template(n: is.yes, text: "@n!") all = collect(items: [is.no, marked])"#;
    check(&format!(r#"{branches} out = template(a: all, n: n, text: "@n=@a")"#), "1=1|2=2!|3=3");
    check(&format!("{branches} out = collect(items: [n, marked])"), "1|2|3|2!");
}

#[test]
fn text_and_flow_kinds_do_what_they_say() {
    let source = r#"t = text(text: "a, b,,c") parts = split(text: t, separator: ",")"#;
    check(&format!("{source} out = pick(items: parts, position: -1)"), "c");
    check(
        &format!("{source} out = pick(items: parts, position: 4)"),
        "[There is no item 4 in a list of 3. The first is 1.]",
    );
    check(
        &format!(
            r#"{source} s = switch(value: t, routes: "draft, final", route: "Final") out = output(value: s.final)"#
        ),
        "a, b,,c",
    );
    check(
        &format!(
            r#"{source} s = switch(value: t, routes: "draft, final", route: "final") out = join(texts: [s.draft])"#
        ),
        "[Skipped]",
    );
    check(
        &format!(r#"{source} out = switch(value: t, route: parts, routes: "a, b")"#),
        "a, b,,c|a, b,,c|[There is no route \"c\".]",
    );
    check(
        &format!(r#"{source} out = condition(value: parts, test: "below", with: "3")"#).replace("a, b,,c", "x"),
        "[\"x\" is not a number such as 12.5.]",
    );
    check(
        &format!("{source} any = pick(items: parts) out = resize(image: any, width: 5)"),
        "[The image input takes image, but got text.]",
    );
}

#[test]
fn a_key_follows_what_changes_the_result_and_nothing_else() {
    let key = |operations: &[Operation]| {
        let (mut graph, terms) = (graph(r#"t = text(text: "a") g = generate_image(prompt: t)"#), terms());
        edit(&mut graph, operations);
        evaluate(&graph, &terms, false).nodes[1].rows[0].key.unwrap()
    };
    let moved = Operation::MoveNode { id: "g".into(), position: Point::new(9.0, 9.0) };
    let same = [
        moved,
        Operation::rename("g", "x"),
        Operation::lock("g", true),
        Operation::set("g", "aspect", "auto"),
        Operation::set("g", "model", "test/image"),
    ];
    assert_eq!(key(&same), key(&[]));
    for change in [
        Operation::set("t", "text", "b"),
        Operation::set("g", "aspect", "1:1"),
        Operation::set("g", "model", "test/other"),
    ] {
        assert_ne!(key(&[change]), key(&[]));
    }
}

#[test]
fn an_estimate_counts_each_distinct_call_and_owns_up_to_what_it_cannot_know() {
    let words = |source: &str| evaluate(&graph(source), &terms(), false).estimate().words();
    let scenes = r#"x = list(text: "a\nb\nb") g = generate_image(prompt: x)"#;
    assert_eq!(words(scenes), "about $0.08");
    assert_eq!(words(&format!("{scenes} again = generate_image(prompt: x, images: [g])")), "about $0.20");
    assert_eq!(
        words(&format!(r#"{scenes} u = upscale(image: g, model: "test/other")"#)),
        "about $0.08, plus 3 calls of unknown price"
    );
    assert_eq!(
        words(r#"t = text(text: "a") w = generate_text(prompt: t) l = list(text: w) g = generate_image(prompt: l)"#),
        "at least $0.08"
    );
    assert_eq!(words(LISTS), "free");
}

#[test]
fn the_shipped_prices_are_dated_and_sound() {
    let prices = Prices::shipped();
    assert!(prices.date.len() == 10 && prices.models.len() > 5 && prices.models.values().all(Price::is_sound));
}
