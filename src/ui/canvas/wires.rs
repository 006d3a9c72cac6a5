//! Connecting, ordering and removing the wires into a node, without a pointer.

use leptos::prelude::*;

use super::Stage;
use crate::domain::catalog::Port;
use crate::domain::graph::downstream;
use crate::domain::graph::{Graph, Node, Operation};
use crate::ui::icons;
use crate::ui::parts::{icon_button, never};

const MOST_OFFERED: usize = 200;

/// An output, as its end and its words.
type Source = (String, String);

fn source(node: &Node, port: &str) -> Source {
    (
        format!("{}.{port}", node.id),
        if node.outputs().len() > 1 { format!("{}, {port}", node.title) } else { node.title.clone() },
    )
}

/// The outputs that fit, nearest first.
fn offered(graph: &Graph, node: &Node, port: &Port) -> Vec<Source> {
    let later = downstream(graph, [node.key]);
    let mut others: Vec<&Node> = graph.nodes().filter(|other| !later.contains(&other.key)).collect();
    others.sort_by(|a, b| a.position.distance(node.position).total_cmp(&b.position.distance(node.position)));
    let outputs = |other: &Node| {
        Vec::from_iter(
            other
                .outputs()
                .iter()
                .filter(|output| output.medium.fits(port.medium))
                .map(|output| source(other, &output.name)),
        )
    };
    others.into_iter().flat_map(outputs).take(MOST_OFFERED).collect()
}

pub fn form(stage: Stage, node: Memo<Node>) -> AnyView {
    let (doc, first) = (stage.doc, node.get_untracked());
    let input = |port: &Port| {
        let (to, name, key) =
            (StoredValue::new(format!("{}.{}", first.id, port.name)), port.name.to_string(), first.key);
        let wired = Memo::new(move |_| {
            doc.changed.track();
            doc.graph(|graph| {
                Vec::from_iter(
                    graph
                        .incoming(key)
                        .iter()
                        .filter(|edge| edge.input == name)
                        .filter_map(|edge| Some(source(graph.node(edge.from)?, &edge.output))),
                )
            })
        });
        let row = move |(from, words): Source| {
            let from = StoredValue::new(from);
            let place = move || wired.read().iter().position(|(end, _)| *end == *from.read_value()).unwrap_or(0);
            let swap = move |other: usize| {
                let mut order: Vec<String> = wired.get_untracked().into_iter().map(|(end, _)| end).collect();
                order.swap(untrack(place), other);
                doc.edit(vec![Operation::Reorder { to: to.get_value(), order }]);
            };
            view! {
                <li class="row">
                    <span class="spacer">{words.clone()}</span>
                    {icon_button(icons::UP, format!("Move {words} up"), move || place() == 0, move || swap(untrack(place) - 1))}
                    {icon_button(icons::DOWN, format!("Move {words} down"), move || place() + 1 >= wired.read().len(), move || swap(untrack(place) + 1))}
                    {icon_button(icons::CLOSE, format!("Disconnect {words}"), never, move || _ = doc.edit(vec![Operation::disconnect(&from.get_value(), &to.get_value())]))}
                </li>
            }
        };
        let (chosen, options) = (RwSignal::new(String::new()), doc.graph(|graph| offered(graph, &first, port)));
        let connect = move |_| _ = doc.edit(vec![Operation::connect(&chosen.get_untracked(), &to.get_value())]);
        view! {
            <fieldset>
                <legend>{port.name.to_string()}</legend>
                <ul><For each=move || wired.get() key=Clone::clone children=row /></ul>
                <div class="row">
                    <select class="spacer" aria-label=format!("Source for {}", port.name) on:change=move |event| chosen.set(event_target_value(&event))>
                        <option value="">{if options.is_empty() { "No node has an output that fits" } else { "Choose a node" }}</option>
                        {options.into_iter().map(|(end, words)| view! { <option value=end>{words}</option> }).collect_view()}
                    </select>
                    <button class="button" disabled=move || chosen.read().is_empty() on:click=connect>"Connect"</button>
                </div>
            </fieldset>
        }
    };
    view! { <div class="form scrolling">{first.inputs().iter().map(input).collect_view()}</div> }.into_any()
}
