//! One mounted node. It watches only itself, and takes its sizes from `domain::canvas::geometry`.

use leptos::prelude::*;

use super::dialogs::Dialog;
use super::field::field;
use super::{Stage, commands};
use crate::domain::annotation;
use crate::domain::canvas::{PortRef, Side};
use crate::domain::catalog::{Category, Kind, Setting, Work};
use crate::domain::graph::placement::sizes::{PORT_ROW_HEIGHT, form_rows, has_takes, node_size, port_rows};
use crate::domain::graph::{GROUP_KIND, Node, Operation, problems};
use crate::domain::history::Mark;
use crate::ui::icons::{self, icon};
use crate::ui::parts::{button, icon_button, never, rename_input};
use crate::ui::runs::{self, Which};

pub fn node(stage: Stage, id: String) -> AnyView {
    let doc = stage.doc;
    let Some(first) = doc.graph(|graph| graph.find(&id).cloned()) else { return ().into_any() };
    let (kind, id) = (first.spec(), StoredValue::new(id));
    // A removed node is shown as it last was until the next frame unmounts it.
    let state = Memo::new(move |last: Option<&(Node, Vec<String>)>| {
        let id = id.read_value();
        doc.watch(&id);
        let now = doc.graph(|graph| graph.find(&id).map(|node| (node.clone(), problems(graph, node))));
        now.or_else(|| last.cloned()).unwrap_or_else(|| (first.clone(), Vec::new()))
    });
    let node = Memo::new(move |_| state.with(|(node, _)| node.clone()));
    let selected = Memo::new(move |_| stage.selection.with(|selection| selection.contains(&*id.read_value())));
    let alone = Memo::new(move |_| {
        selected.get() && stage.selection.with(|selection| selection.len() == 1) && stage.drag_offset.get().is_none()
    });
    let renaming = Memo::new(move |_| stage.renaming.with(|renaming| renaming.as_ref() == Some(&*id.read_value())));
    let mark = Memo::new(move |_| stage.marks.with(|marks| marks.get(&node.read().key).copied()));
    let locked = Memo::new(move |_| node.read().locked);
    let ports = Memo::new(move |_| PortRef::all_of(&Node { position: Default::default(), ..node.get() }));

    let placement = move || {
        let (offset, resized) =
            (stage.offset_of(&id.read_value()), stage.resizing.get().filter(|(other, _)| *other == *id.read_value()));
        let (at, size) =
            node.with(|node| (node.position + offset, resized.map_or_else(|| node_size(node), |(_, size)| size)));
        format!("transform:translate({}px,{}px);width:{}px;height:{}px", at.x, at.y, size.x, size.y)
    };
    let renamed = Callback::new(move |title: Option<String>| {
        stage.renaming.set(None);
        stage.focus();
        title.map(|title| doc.edit(vec![Operation::rename(&id.get_value(), &title)]));
    });
    let title = move || match renaming.get() {
        true => rename_input(node.get_untracked().title, renamed),
        false => view! { <strong title=kind.label>{move || node.read().title.clone()}</strong> }.into_any(),
    };
    if kind.name == GROUP_KIND {
        return super::group::header(stage, node, title.into_any());
    }
    let runs = stage.runs;
    let run_state = Memo::new(move |_| runs.status.read().nodes.get(&*id.read_value()).cloned());
    let badge = Memo::new(move |_| match (run_state.read().as_ref().map(|view| runs::badge(view, kind)), mark.get()) {
        _ if node.read().bypassed => ("", "bypassed".to_owned()),
        (Some(busy @ ("running" | "failed", _)), _) => busy,
        (_, Some(mark)) => ("new", if mark == Mark::Added { "new" } else { "changed" }.to_owned()),
        (state, None) => state.unwrap_or_default(),
    });
    let comment = Memo::new(move |_| Some(node.read().comment.clone()).filter(|comment| !comment.is_empty()));
    let needs_fixing = Memo::new(move |_| {
        alone.get()
            && (state.with(|(_, problems)| !problems.is_empty())
                || run_state.read().as_ref().is_some_and(|view| view.error.is_some()))
    });
    let combines = Memo::new(move |_| node.read().text("lists") == "combine");
    let row = move |(first, second): (&'static Setting, Option<&'static Setting>)| {
        view! { <div class="form-row">{field(doc, node, first)}{second.map(|second| field(doc, node, second))}</div> }
    };
    let focus_in = move |_| {
        stage.input.write_value().typing_in = Some(id.get_value());
        if !selected.get_untracked() {
            stage.select([id.get_value()]);
        }
    };
    on_cleanup(move || {
        _ = stage.input.write_value().typing_in.take_if(|typing| Some(&*typing) == id.try_get_value().as_ref())
    });
    view! {
        <div class="node" role="group" aria-label=move || node.read().title.clone() data-node=id.get_value() data-kind=kind.name
            class:of-component=kind.category == Category::Component class:selected=selected class:bypassed=move || node.read().bypassed class:marked=move || mark.get().is_some() style=placement
        >
            {move || alone.get().then(|| actions(stage, id.get_value(), kind, locked.get()))}
            {move || comment.get().map(|text| view! { <button class="remark" title=text.clone() on:click=move |_| stage.dialog.set(Some(Dialog::Comment(id.get_value())))>{text.clone()}</button> })}
            <header>
                {title}
                <span class=move || format!("badge {}", badge.read().0)>{move || badge.get().1}</span>
                {(kind.name == annotation::KIND).then(|| icon_button(icons::EDIT, "Draw on the picture", never, move || stage.dialog.set(Some(Dialog::Annotate(id.get_value())))))}
                {move || locked.get().then(|| view! { <span title="Locked against the assistant">{icon(icons::LOCK)}</span> })}
            </header>
            <div style:height=move || format!("{}px", PORT_ROW_HEIGHT * node.with(port_rows) as f64)>
                {move || ports.get().into_iter().map(|end| port(stage, end)).collect_view()}
            </div>
            {runs::preview(runs, id, kind, run_state)}
            {has_takes(kind).then(|| runs::takes_line(runs, id, run_state))}
            <div class="fields" on:focusin=focus_in on:focusout=move |_| stage.input.write_value().typing_in = None>
                {form_rows(kind).map(row).collect_view()}
            </div>
            <p class="problems">{move || state.with(|(_, problems)| problems.join(" "))}{runs::remedies(runs, id, run_state, combines)}
                {move || needs_fixing.get().then(|| button("button small fix", "Fix this", move || commands::run("Fix this", stage)))}</p>
        </div>
    }
    .into_any()
}

fn port(stage: Stage, end: PortRef) -> AnyView {
    let side = if end.side == Side::Input { "input" } else { "output" };
    let class = format!("port {side} {}", end.port.medium.name());
    let (name, top) = (end.port.name.to_string(), format!("{}px", end.at.y - PORT_ROW_HEIGHT / 2.0));
    let unfit = move || {
        stage
            .wiring
            .with(|anchor| anchor.as_ref().is_some_and(|anchor| anchor.end() != end.end() && !anchor.can_join(&end)))
    };
    view! { <span class=class class:unfit=unfit style:top=top><i data-port=format!("{side}:{name}")></i><span>{name.clone()}</span></span> }
        .into_any()
}

fn actions(stage: Stage, id: String, kind: &Kind, locked: bool) -> AnyView {
    let id = StoredValue::new(id);
    let (is_run, has_takes) = (!matches!(kind.work, Work::Nothing), matches!(kind.work, Work::Model(_) | Work::Review));
    let has_long_text = stage.doc.graph(|graph| graph.find(&id.read_value()).and_then(commands::long_text).is_some());
    let lock_label = if locked { "Unlock" } else { "Lock against the assistant" };
    let edit = move |operation| {
        stage.focus();
        stage.doc.edit(vec![operation]);
    };
    view! {
        <div class="node-actions overlay" style:scale=move || (100.0 / stage.zoom_percent.get().clamp(40, 100) as f64).to_string()>
            {is_run.then(|| icon_button(icons::UP_TO_HERE, "Run up to here", never, move || stage.runs.start(Which::UpTo(vec![id.get_value()]))))}
            {is_run.then(|| icon_button(icons::FROM_HERE, "Run from here", never, move || stage.runs.start(Which::From(id.get_value()))))}
            {has_takes.then(|| icon_button(icons::RETRY, "Generate again", never, move || stage.runs.start(Which::Again(vec![id.get_value()]))))}
            {icon_button(icons::CHAT, "Ask about this", never, move || commands::run("Ask about this", stage))}
            {has_long_text.then(|| icon_button(icons::EXPAND, "Edit in a large editor", never, move || stage.dialog.set(Some(Dialog::LongText(id.get_value())))))}
            {icon_button(icons::EDIT, "Rename node", never, move || stage.renaming.set(Some(id.get_value())))}
            {icon_button(icons::LOCK, lock_label, never, move || edit(Operation::lock(&id.get_value(), !locked)))}
            {icon_button(icons::TRASH, "Delete node", never, move || edit(Operation::remove(&id.get_value())))}
            {icon_button(icons::MORE, "More", never, move || stage.open_menu())}
        </div>
    }
    .into_any()
}
