use super::*;
use crate::domain::assistant::{Parked, Turn};
use crate::domain::graph::text;
use crate::domain::testing::graph;

const START: &str = r#"idea = text(text: "A bottle", title: "Prompt")
shot = generate_image(prompt: idea, title: "Text to picture")
out = output(value: shot)
"#;

/// Runs a whole turn, and returns the lines of the graph that are new, and the answer.
fn turn(start: &str, message: &str, selection: &[&str]) -> (String, String) {
    let (agent, mut graph) = (Agent::built_in("assistant").unwrap(), graph(start));
    let request = Request {
        text: message.into(),
        selection: selection.iter().map(|id| id.to_string()).collect(),
        ..Request::default()
    };
    let mut turn = Turn { request, ..Turn::default() };
    let mut parked = Parked::seed(agent, &[], &turn, &graph, 0);
    while turn.ending.is_none() {
        let reply = reply(agent, &turn.request, &parked.messages, &graph);
        parked.advance(agent, &mut turn, reply, &mut graph, &mut Default::default(), &[]);
    }
    let printed = text::print(&graph);
    (printed.lines().filter(|line| !start.contains(line)).collect::<Vec<_>>().join("; "), turn.last_words().to_owned())
}

#[test]
fn plain_commands_edit_the_graph() {
    let cases = [
        ("add a resize node", "resize = resize()"),
        ("Please add a Resize node.", "resize = resize()"),
        (
            "add a resize after Text to picture with width 512px and height 256",
            "resize = resize(image: shot, height: 256, width: 512)",
        ),
        (
            "insert a resize called Small between shot and Output",
            r#"out = output(value: resize); resize = resize(image: shot, title: "Small")"#,
        ),
        ("add a text node saying tea with milk and sugar", r#"text = text(text: "tea with milk and sugar")"#),
        (
            "add a photo, then connect it to Text to picture",
            r#"shot = generate_image(prompt: idea, images: [image], title: "Text to picture"); image = image()"#,
        ),
        ("add a crop before Output", "out = output(value: crop); crop = crop(image: shot)"),
        ("connect Prompt to out.value", "out = output(value: idea)"),
        ("disconnect Text to picture from the output node", "out = output()"),
        (
            "set Prompt to a road to Rome; then a hill",
            r#"idea = text(text: "a road to Rome; then a hill", title: "Prompt")"#,
        ),
        ("set the text of idea to \"one and add two\"", r#"idea = text(text: "one and add two", title: "Prompt")"#),
        ("set aspect to 16:9", r#"shot = generate_image(prompt: idea, aspect: "16:9", title: "Text to picture")"#),
        ("SET shot.aspect TO 1:1.", r#"shot = generate_image(prompt: idea, aspect: "1:1", title: "Text to picture")"#),
        ("rename output to “Final é”", r#"out = output(value: shot, title: "Final é")"#),
        ("remove the generate image node", "out = output()"),
    ];
    for (command, expected) in cases {
        let (changed, answer) = turn(START, command, &[]);
        assert_eq!(changed, expected, "{command}: {answer}");
        assert!(answer.starts_with("Done"), "{command}: {answer}");
    }
    assert!(turn("", "start from the Product Shots template", &[]).0.contains("scenes = list("));
}

#[test]
fn what_is_not_understood_changes_nothing_and_says_why() {
    let cases = [
        ("make a nice product photo", "start from the product shots template"),
        ("add a teleporter", "no kind of node called \"teleporter\""),
        ("add a resize, then set width to huge", "a whole number"),
        ("connect Prompt", "Write it as"),
        ("remove it", "Select one node"),
        ("set colour of Prompt to red", "no setting \"colour\""),
        ("how do I add a resize node?", "**Add a node**"),
        ("can you remove Output?", ""),
    ];
    for (command, expected) in cases {
        let (changed, answer) = turn(START, command, &[]);
        assert!(changed.is_empty() && answer.contains(expected) && !answer.starts_with("Done"), "{command}: {answer}");
    }
}

#[test]
fn an_ambiguous_name_needs_the_selection() {
    let two = "a = resize()\nb = resize()";
    assert!(turn(two, "set width of Resize to 5", &[]).1.contains("Several nodes match"));
    assert_eq!(turn(two, "set width of Resize to 5", &["b"]).0, "b = resize(width: 5)");
    assert_eq!(turn(two, "set width to 5", &["a"]).0, "a = resize(width: 5)");
}
