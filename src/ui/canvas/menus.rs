//! The ways to reach a command: the palette, the menu at the pointer, and the sheet of shortcuts.

use leptos::ev::KeyboardEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::Stage;
use super::commands::{COMMANDS, Command, Needs};
use crate::domain::graph::Point;
use crate::ui::browser;
use crate::ui::parts::{is_submit, step_through};

const FOUND_NODES: usize = 30;
const MENU_WIDTH: f64 = 250.0;
const MENU_ROW: f64 = 27.0;
const GESTURES: &[(&str, &str)] = &[
    ("Pan", "Drag, or two fingers"),
    ("Zoom", "Wheel, or pinch"),
    ("Select with a box", "Shift+drag"),
    ("Move without snapping", "Alt+drag"),
    ("Move the selection", "Arrows"),
    ("Add a node here", "Tab, or double-click"),
    ("Menu", "Right-click"),
    ("Cut", "Ctrl+X"),
    ("Cancel, or select nothing", "Escape"),
];

#[derive(Clone)]
enum Found {
    Command(&'static Command),
    Node { id: String, title: String, kind: &'static str },
}

fn run(stage: Stage, command: &'static Command) {
    stage.dialog.set(None);
    stage.menu.set(None);
    // Once the dialog is gone, since nothing behind it can take the focus.
    request_animation_frame(move || {
        stage.focus();
        (command.run)(stage);
    });
}

pub fn palette(stage: Stage) -> AnyView {
    let (query, active) = (RwSignal::new(String::new()), RwSignal::new(0_usize));
    let found = move || {
        let query = query.get().trim().to_lowercase();
        let commands =
            COMMANDS.iter().filter(|command| command.label.to_lowercase().contains(&query) && command.applies(stage));
        let mut found: Vec<Found> = commands.map(Found::Command).collect();
        stage.doc.graph(|graph| {
            let nodes = graph.nodes().filter(|node| !query.is_empty() && node.mentions(&query)).take(FOUND_NODES);
            found.extend(nodes.map(|node| Found::Node {
                id: node.id.clone(),
                title: node.title.clone(),
                kind: node.spec().label,
            }));
        });
        found
    };
    let choose = move |found: Found| match found {
        Found::Command(command) => run(stage, command),
        Found::Node { id, .. } => {
            stage.dialog.set(None);
            stage.go_to(id);
            request_animation_frame(move || stage.focus());
        }
    };
    Effect::new(move || {
        _ = document()
            .get_element_by_id(&format!("found-{}", active.get()))
            .map(|row| row.scroll_into_view_with_bool(false))
    });
    let on_key = move |event: KeyboardEvent| {
        let found = untrack(found);
        if !step_through(&event, active, found.len()) && is_submit(&event) {
            event.prevent_default();
            found.get(active.get_untracked()).cloned().map(choose);
        }
    };
    let row = move |(index, found): (usize, Found)| {
        let (label, detail) = match &found {
            Found::Command(command) => (command.label.to_owned(), command.keys.to_owned()),
            Found::Node { title, kind, .. } => (title.clone(), format!("{kind} node")),
        };
        view! {
            <li role="option" id=format!("found-{index}") aria-selected=move || (active.get() == index).to_string() on:click=move |_| choose(found.clone())>
                <span>{label}</span><kbd>{detail}</kbd>
            </li>
        }
    };
    view! {
        <input role="combobox" aria-label="Find a node or a command" placeholder="Type a node's title or text, or a command"
            aria-expanded="true" aria-controls="found" aria-activedescendant=move || format!("found-{}", active.get()) on:keydown=on_key
            on:input=move |event| {
                query.set(event_target_value(&event));
                active.set(0);
            } />
        <ul id="found" class="choices" role="listbox" tabindex="-1" aria-label="Found">{move || found().into_iter().enumerate().map(row).collect_view()}</ul>
        <p class="blank" hidden=move || !found().is_empty()>"No node or command has those words."</p>
    }
    .into_any()
}

/// The selection's commands, or with nothing selected the canvas's own.
pub fn menu(stage: Stage, at: Point) -> AnyView {
    let has_selection = !stage.selection.read_untracked().is_empty() || stage.has_wire_selected();
    let is_wanted = |command: &&Command| {
        (matches!(command.needs, Needs::Nothing) != has_selection || command.label == "Tidy") && command.applies(stage)
    };
    let commands: Vec<&'static Command> = COMMANDS.iter().filter(is_wanted).collect();
    let (length, active, element) = (commands.len(), RwSignal::new(0_usize), NodeRef::<Div>::new());
    let room = stage.viewport() - Point::new(MENU_WIDTH + 8.0, length as f64 * MENU_ROW + 20.0);
    Effect::new(move || {
        let item = element
            .get()
            .and_then(|menu| menu.query_selector(&format!(":nth-child({} of button)", active.get() + 1)).ok()?);
        item.inspect(|item| browser::focus(wasm_bindgen::JsCast::unchecked_ref(item)));
    });
    let on_key = move |event: KeyboardEvent| {
        event.stop_propagation();
        if !step_through(&event, active, length) && matches!(event.key().as_str(), "Escape" | "Tab") {
            event.prevent_default();
            stage.menu.set(None);
            stage.focus();
        }
    };
    let item = move |command: &'static Command| view! { <button role="menuitem" on:click=move |_| run(stage, command)><span>{command.label}</span><kbd aria-hidden="true">{command.keys}</kbd></button> };
    view! {
        <div class="menu choices overlay" role="menu" aria-label="Commands" node_ref=element on:keydown=on_key
            style=format!("left:{}px;top:{}px;width:{MENU_WIDTH}px", at.x.min(room.x).max(0.0), at.y.min(room.y).max(0.0))>
            {commands.into_iter().map(item).collect_view()}
        </div>
    }
    .into_any()
}

pub fn shortcuts() -> AnyView {
    let keyed = COMMANDS.iter().filter(|command| !command.keys.is_empty()).map(|command| (command.label, command.keys));
    let row = |(label, keys): (&'static str, &'static str)| view! { <li><span>{label}</span><kbd>{keys}</kbd></li> };
    view! {
        <ul class="choices shortcuts" tabindex="0" aria-label="Shortcuts">{GESTURES.iter().copied().chain(keyed).map(row).collect_view()}</ul>
        <p class="quiet">"On a Mac, Ctrl is Cmd."</p>
    }
    .into_any()
}
