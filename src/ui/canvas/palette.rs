//! The searchable list of node kinds.

use leptos::ev::KeyboardEvent;
use leptos::html::Input;
use leptos::prelude::*;

use super::Stage;
use super::stage::Opening;
use crate::domain::canvas::{PortRef, Side};
use crate::domain::catalog::{self, Kind, Port};
use crate::domain::graph::placement::layout;
use crate::domain::graph::placement::sizes::{NODE_WIDTH, node_size, port_drop};
use crate::domain::graph::{Node, Operation, Point};
use crate::ui::browser;
use crate::ui::parts::{is_submit, step_through};

const SIZE: Point = Point::new(300.0, 420.0);
const UNDER_TOOLBAR: Point = Point::new(16.0, 68.0);

/// Partly random, so that two tabs never choose the same one.
pub fn new_node_id(kind: &str) -> String {
    format!("{kind}_{}", &browser::random_id()[..6])
}

fn port_for(kind: &Kind, wire: &PortRef) -> Option<&'static Port> {
    let ports = if wire.side == Side::Output { kind.inputs } else { kind.outputs };
    ports.iter().filter(|port| port.medium.fits(wire.port.medium)).min_by_key(|port| port.secondary)
}

fn add(stage: Stage, Opening { at, wire }: Opening, kind: &Kind) {
    let id = new_node_id(kind.name);
    let point = stage.camera().world(at.unwrap_or(stage.viewport() * 0.4));
    let position = match (&wire, at) {
        (Some(wire), _) => point - Point::new(if wire.side == Side::Input { NODE_WIDTH } else { 0.0 }, port_drop(0)),
        (None, Some(_)) => point,
        (None, None) => stage.doc.graph(|graph| {
            let selected = stage.selection.read_untracked().last().and_then(|id| graph.find(id));
            let size = node_size(&Node { kind: kind.name.to_owned(), settings: kind.examples(), ..Node::default() });
            layout::free_spot(graph, size, selected.filter(|node| !node.is_group()).map_or(point, layout::beside))
        }),
    };
    let mut operations = vec![Operation::AddNode {
        id: id.clone(),
        kind: kind.name.into(),
        title: None,
        settings: kind.examples(),
        position: Some(position.rounded()),
    }];
    if let Some((wire, port)) = wire.as_ref().and_then(|wire| Some((wire, port_for(kind, wire)?))) {
        let (own, other) = (format!("{id}.{}", port.name), wire.end());
        operations.push(if wire.side == Side::Output {
            Operation::connect(&other, &own)
        } else {
            Operation::connect(&own, &other)
        });
    }
    stage.palette.set(None);
    stage.focus();
    if stage.doc.edit(operations) {
        stage.reveal(stage.doc.graph(|graph| graph.find(&id).map(|node| node.key)));
        stage.select([id]);
    }
}

pub fn palette(stage: Stage, opening: Opening) -> AnyView {
    let (wanted, room) = (opening.at.unwrap_or(UNDER_TOOLBAR), stage.viewport() - SIZE);
    let placement =
        format!("left:{}px;top:{}px", wanted.x.min(room.x - 8.0).max(0.0), wanted.y.min(room.y - 8.0).max(0.0));
    let (query, active, opening) = (RwSignal::new(String::new()), RwSignal::new(0_usize), StoredValue::new(opening));
    let found = move || {
        let mut kinds = catalog::search(&query.read());
        opening.with_value(|opening| {
            kinds.retain(|kind| opening.wire.as_ref().is_none_or(|wire| port_for(kind, wire).is_some()))
        });
        kinds
    };
    let input = NodeRef::<Input>::new();
    Effect::new(move || _ = input.get().map(|input| browser::focus(&input)));
    Effect::new(move || {
        _ = document()
            .get_element_by_id(&format!("kind-{}", active.get()))
            .map(|row| row.scroll_into_view_with_bool(false))
    });
    let on_key = move |event: KeyboardEvent| {
        let kinds = untrack(found);
        match event.key().as_str() {
            _ if step_through(&event, active, kinds.len()) => {}
            "Escape" | "Tab" => {
                stage.palette.set(None);
                stage.focus();
            }
            _ if is_submit(&event) => {
                kinds.get(active.get_untracked()).into_iter().for_each(|kind| add(stage, opening.get_value(), kind))
            }
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    let row = move |(index, kind): (usize, &'static Kind)| {
        view! {
            <li role="option" id=format!("kind-{index}") aria-selected=move || (active.get() == index).to_string()
                on:click=move |_| add(stage, opening.get_value(), kind)>
                <strong>{kind.label}</strong><em>{kind.category.label()}</em><span>{kind.summary}</span>
            </li>
        }
    };
    view! {
        <div class="palette overlay" role="dialog" aria-label="Add a node" style=placement>
            <input node_ref=input role="combobox" aria-label="Search nodes" placeholder="Search nodes" aria-expanded="true"
                aria-controls="kinds" aria-activedescendant=move || format!("kind-{}", active.get()) on:keydown=on_key
                on:input=move |event| {
                    query.set(event_target_value(&event));
                    active.set(0);
                } />
            <ul id="kinds" role="listbox" aria-label="Node kinds">{move || found().into_iter().enumerate().map(row).collect_view()}</ul>
            <p class="blank" hidden=move || !found().is_empty()>"No node matches."</p>
        </div>
    }
    .into_any()
}
