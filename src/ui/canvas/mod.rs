//! The canvas: a drawing for wires and distant nodes, and DOM for the nodes that can be read.

mod annotator;
mod clipboard;
mod commands;
mod completion;
mod cursors;
mod dialogs;
mod field;
mod files;
mod group;
mod input;
mod menus;
mod minimap;
mod node;
mod outline;
mod paint;
mod palette;
mod stage;
mod wires;

use leptos::prelude::*;

pub use dialogs::Dialog;
pub use stage::Stage;

use super::browser;
use super::icons;
use super::parts::{button, icon_button, never};

pub fn canvas(stage: Stage) -> AnyView {
    let doc = stage.doc;
    let (outline_open, command) = (stage.outline_open, move |label| move || commands::run(label, stage));
    let several = Memo::new(move |_| stage.selection.read().len() > 1);
    let is_empty = Memo::new(move |_| {
        doc.geometry.track();
        doc.graph(|graph| graph.is_empty())
    });
    Effect::new(move || {
        if let Some(frame) = stage.frame.get() {
            input::listen_to_keys(stage);
            browser::on_resize(&frame, move || stage.resized());
        }
    });
    Effect::new(move || {
        doc.geometry.track();
        untrack(|| stage.graph_moved());
    });
    Effect::new(move || {
        doc.changed.track();
        stage.text_changed();
    });
    Effect::new(move || {
        stage.marks.track();
        stage.repaint();
    });
    Effect::new(move || stage.runs.show_nodes(stage.mounted.get().into_iter().map(|(id, ..)| id).collect()));
    view! {
        <section class="canvas" data-testid="canvas" aria-label="Canvas" tabindex="-1" node_ref=stage.frame
            on:pointerdown=move |event| input::pointer_down(stage, &event)
            on:pointermove=move |event| input::pointer_move(stage, &event)
            on:pointerup=move |event| input::pointer_up(stage, &event)
            on:pointercancel=move |_| stage.cancel_gesture()
            on:dblclick=move |event| input::double_click(stage, &event)
            on:contextmenu=move |event| input::context_menu(stage, &event)
            on:wheel=move |event| input::wheel(stage, &event)
            on:dragover=|event| event.prevent_default()
            on:drop=move |event| input::drop_files(stage, &event)
        >
            <canvas node_ref=stage.drawing aria-hidden="true"></canvas>
            <div class="toolbar overlay" role="toolbar" aria-label="Canvas">
                <button class="button" on:click=move |_| stage.open_palette(None, None)>"+ Add node"<kbd aria-hidden="true">"Tab"</kbd></button>
                {button("button", "Tidy", command("Tidy"))}
                <button class="button" on:click=move |_| stage.fit()>"Fit"</button>
                <button class="button" aria-expanded=move || outline_open.get().to_string()
                    on:click=move |_| outline_open.update(|open| *open = !*open)>"Outline"</button>
                {move || several.get().then(|| [button("button", "Run selection", command("Run selection")), button("button", "Arrange", move || stage.open_menu())])}
                {icon_button(icons::SEARCH, "Find a node or a command", never, command("Find a node or a command"))}
                {icon_button(icons::HELP, "Keyboard shortcuts", never, command("Keyboard shortcuts"))}
                <button class="zoom" title="Zoom to 100%" on:click=move |_| stage.zoom_to(1.0)>{move || format!("{}%", stage.zoom_percent.get())}</button>
            </div>
            {move || outline_open.get().then(|| outline::outline(stage))}
            <div class="world" node_ref=stage.world>
                <For each=move || stage.mounted.get() key=Clone::clone children=move |(id, ..)| node::node(stage, id) />
                {cursors::view(stage)}
            </div>
            {minimap::minimap(stage)}
            {move || stage.menu.get().map(|at| menus::menu(stage, at))}
            {field::model_lists()}
            <div class="canvas-hint" hidden=move || !is_empty.get()>
                <strong>"An empty canvas"</strong>
                "Tell the assistant what to build, double-click to add a node, or drop an image, a spreadsheet or a Node Banana file here."
            </div>
            {move || stage.palette.get().map(|opening| palette::palette(stage, opening))}
            <div class="notice overlay" role="status">{move || doc.notice.get().map(|notice| view! { <p>{notice}</p> })}</div>
        </section>
        {move || stage.dialog.get().map(|which| untrack(|| dialogs::view(stage, which)))}
        {stage.importer.view()}
    }
    .into_any()
}
