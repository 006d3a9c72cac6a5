//! All that can be done on the canvas. The keys, the palette, the menu and the sheet of shortcuts read this one list.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dialogs::Dialog;
use super::palette::new_node_id;
use super::{Stage, clipboard};
use crate::domain::annotation;
use crate::domain::canvas::arrange::{self, Axis};
use crate::domain::catalog::{Control, Setting};
use crate::domain::graph::{Node, Operation};
use crate::domain::run::runnable;
use crate::ui::browser;
use crate::ui::runs::Which;

const ZOOM_STEP: f64 = 1.25;

pub struct Command {
    pub label: &'static str,
    pub keys: &'static str,
    pub needs: Needs,
    pub run: fn(Stage),
}

#[derive(Clone, Copy)]
pub enum Needs {
    Nothing,
    /// At least this many selected.
    Nodes(usize),
    NodesOrWire,
    One(fn(&Node) -> bool),
    Any(fn(&Node) -> bool),
}

const fn command(label: &'static str, keys: &'static str, needs: Needs, run: fn(Stage)) -> Command {
    Command { label, keys, needs, run }
}

pub static COMMANDS: &[Command] = &[
    command("Ask about this", "", Needs::Nodes(1), |stage| {
        stage.question.set(Some(("What does this do, and how could it be better?", false)))
    }),
    command("Fix this", "", Needs::Nodes(1), |stage| {
        stage.question.set(Some(("Find out why this fails or is not ready, and fix it.", true)))
    }),
    command("Run selection", "", Needs::Any(runnable), |stage| stage.runs.start(Which::UpTo(ids(stage)))),
    command("Run from here", "", Needs::One(runnable), |stage| {
        ids(stage).pop().into_iter().for_each(|id| stage.runs.start(Which::From(id)))
    }),
    command("Draw on the picture", "", Needs::One(|node| node.kind == annotation::KIND), |stage| {
        open(stage, Dialog::Annotate)
    }),
    command("Edit in a large editor", "E", Needs::One(|node| long_text(node).is_some()), |stage| {
        open(stage, Dialog::LongText)
    }),
    command("Connect and order wires", "W", Needs::One(|node| !node.inputs().is_empty()), |stage| {
        open(stage, Dialog::Wires)
    }),
    command("Go into its settings", "I", Needs::One(|_| true), |stage| {
        stage.reveal_selection();
        spawn_local(async move {
            browser::sleep(200).await;
            let first = document()
                .query_selector(".selected .fields :is(input, textarea, select), .group.selected button")
                .ok()
                .flatten();
            first.inspect(|first| browser::focus(wasm_bindgen::JsCast::unchecked_ref(first)));
        });
    }),
    command("Rename", "F2", Needs::One(|_| true), |stage| {
        stage.reveal_selection();
        stage.renaming.set(ids(stage).pop());
    }),
    command("Comment", "C", Needs::One(|node| !node.is_group()), |stage| open(stage, Dialog::Comment)),
    command("Bypass, or stop bypassing", "B", Needs::Any(runnable), |stage| {
        let bypassed = !selected(stage).iter().any(|node| node.bypassed);
        edit_each(stage, |node| runnable(&node).then_some(Operation::BypassNode { id: node.id, bypassed }));
    }),
    command("Lock, or unlock", "", Needs::Nodes(1), |stage| {
        let locked = !selected(stage).iter().any(|node| node.locked);
        edit_each(stage, |node| Some(Operation::lock(&node.id, locked)));
    }),
    command("Copy", "Ctrl+C", Needs::Nodes(1), |stage| browser::copy(&clipboard::text(stage))),
    command("Duplicate", "Ctrl+D", Needs::Nodes(1), clipboard::duplicate),
    command("Group", "Ctrl+G", Needs::Any(|node| !node.is_group()), |stage| {
        let (id, nodes) = (
            new_node_id("group"),
            selected(stage).into_iter().filter(|node| !node.is_group()).map(|node| node.id).collect(),
        );
        if stage.doc.edit(vec![Operation::Group { id: id.clone(), title: None, nodes }]) {
            stage.select([id]);
        }
    }),
    command("Ungroup", "Ctrl+Shift+G", Needs::Any(|node| node.is_group() || node.group.is_some()), |stage| {
        stage.doc.edit(vec![Operation::Ungroup { nodes: ids(stage) }]);
    }),
    command("Reset size", "", Needs::Any(|node| node.size.is_some()), |stage| {
        edit_each(stage, |node| Some(Operation::ResizeNode { id: node.id, size: None }))
    }),
    command("Align left", "", Needs::Nodes(2), |stage| align(stage, Axis::X, 0.0)),
    command("Align centres", "", Needs::Nodes(2), |stage| align(stage, Axis::X, 0.5)),
    command("Align right", "", Needs::Nodes(2), |stage| align(stage, Axis::X, 1.0)),
    command("Align top", "", Needs::Nodes(2), |stage| align(stage, Axis::Y, 0.0)),
    command("Align middles", "", Needs::Nodes(2), |stage| align(stage, Axis::Y, 0.5)),
    command("Align bottom", "", Needs::Nodes(2), |stage| align(stage, Axis::Y, 1.0)),
    command("Distribute across", "", Needs::Nodes(3), |stage| distribute(stage, Axis::X)),
    command("Distribute down", "", Needs::Nodes(3), |stage| distribute(stage, Axis::Y)),
    command("Delete", "Delete", Needs::NodesOrWire, delete),
    command("Add a node", "N", Needs::Nothing, |stage| stage.open_palette(None, None)),
    command("Paste", "Ctrl+V", Needs::Nothing, |stage| {
        spawn_local(async move { _ = browser::clipboard_text().await.map(|text| clipboard::paste(stage, &text)) })
    }),
    command("Select all", "Ctrl+A", Needs::Nothing, |stage| {
        stage.select(stage.doc.graph(|graph| Vec::from_iter(graph.nodes().map(|node| node.id.clone()))))
    }),
    command("Tidy", "T", Needs::Nothing, tidy),
    command("Fit", "F", Needs::Nothing, Stage::fit),
    command("Find a node or a command", "Ctrl+K", Needs::Nothing, |stage| stage.dialog.set(Some(Dialog::Commands))),
    command("Outline", "O", Needs::Nothing, |stage| stage.outline_open.update(|open| *open = !*open)),
    command("Run", "Ctrl+Enter", Needs::Nothing, |stage| stage.runs.start(Which::All)),
    command("Undo", "Ctrl+Z", Needs::Nothing, |stage| stage.doc.undo()),
    command("Redo", "Ctrl+Shift+Z", Needs::Nothing, |stage| stage.doc.redo()),
    command("Zoom in", "+", Needs::Nothing, |stage| stage.zoom_to(stage.camera().zoom * ZOOM_STEP)),
    command("Zoom out", "-", Needs::Nothing, |stage| stage.zoom_to(stage.camera().zoom / ZOOM_STEP)),
    command("Zoom to 100%", "0", Needs::Nothing, |stage| stage.zoom_to(1.0)),
    command("History", "H", Needs::Nothing, |stage| stage.history_open.update(|open| *open = !*open)),
    command("Export", "", Needs::Nothing, |stage| stage.dialog.set(Some(Dialog::Export))),
    command("Switch theme: light or dark", "", Needs::Nothing, |_| browser::switch_theme()),
    command("Keyboard shortcuts", "?", Needs::Nothing, |stage| stage.dialog.set(Some(Dialog::Shortcuts))),
];

pub fn run(label: &str, stage: Stage) {
    COMMANDS.iter().filter(|command| command.label == label).for_each(|command| (command.run)(stage));
}

/// The event's keys as the list writes them, with the usual other ways to type some.
pub fn keys_of(event: &KeyboardEvent) -> String {
    let (key, control) = (event.key(), event.ctrl_key() || event.meta_key());
    let key = if key.len() == 1 { key.to_uppercase() } else { key };
    let keys = format!(
        "{}{}{key}",
        if control { "Ctrl+" } else { "" },
        if control && event.shift_key() { "Shift+" } else { "" }
    );
    let usual =
        [("Ctrl+Y", "Ctrl+Shift+Z"), ("Ctrl+F", "Ctrl+K"), ("/", "Ctrl+K"), ("Backspace", "Delete"), ("=", "+")];
    usual.into_iter().find(|(other, _)| *other == keys).map_or(keys, |(_, listed)| listed.to_owned())
}

impl Command {
    pub fn applies(&self, stage: Stage) -> bool {
        stage.doc.graph(|graph| {
            let selection = stage.selection.read_untracked();
            let any = |test: fn(&Node) -> bool| selection.iter().filter_map(|id| graph.find(id)).any(test);
            match self.needs {
                Needs::Nothing => true,
                Needs::Nodes(least) => selection.len() >= least,
                Needs::NodesOrWire => !selection.is_empty() || stage.has_wire_selected(),
                Needs::One(test) => selection.len() == 1 && any(test),
                Needs::Any(test) => any(test),
            }
        })
    }
}

pub fn long_text(node: &Node) -> Option<&'static Setting> {
    node.spec().shown_settings().find(|setting| matches!(setting.control, Control::Text { lines: 2.. }))
}

fn ids(stage: Stage) -> Vec<String> {
    stage.selection.get_untracked().into_iter().collect()
}

fn selected(stage: Stage) -> Vec<Node> {
    stage.doc.graph(|graph| ids(stage).iter().filter_map(|id| graph.find(id)).cloned().collect())
}

fn open(stage: Stage, dialog: fn(String) -> Dialog) {
    stage.dialog.set(ids(stage).pop().map(dialog));
}

fn edit_each(stage: Stage, operation: impl Fn(Node) -> Option<Operation>) {
    stage.doc.edit(selected(stage).into_iter().filter_map(operation).collect());
}

fn align(stage: Stage, axis: Axis, share: f64) {
    stage.doc.edit(stage.act(|board, graph, scene| arrange::align(graph, scene, &board.selection, axis, share)));
}

fn distribute(stage: Stage, axis: Axis) {
    stage.doc.edit(stage.act(|board, graph, scene| arrange::distribute(graph, scene, &board.selection, axis)));
}

pub fn delete(stage: Stage) {
    stage.doc.edit(stage.act(|board, graph, _| board.delete_selection(graph)));
}

/// The selection if that is several nodes or a group, and otherwise everything.
pub fn tidy(stage: Stage) {
    let is_part = matches!(&selected(stage)[..], [_, _, ..]) || selected(stage).iter().any(Node::is_group);
    if stage.doc.edit(vec![Operation::Tidy { nodes: if is_part { ids(stage) } else { Vec::new() } }]) && !is_part {
        stage.graph_moved();
        stage.fit();
    }
}
