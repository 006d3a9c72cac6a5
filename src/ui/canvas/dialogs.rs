//! The canvas's dialogs.

use leptos::prelude::*;

use super::{Stage, annotator, commands, field, menus, wires};
use crate::domain::graph::{MAX_COMMENT_CHARS, Node, Operation};
use crate::domain::words::{count, too_long};
use crate::ui::browser;
use crate::ui::parts::{alert, dialog};

/// Those about a node hold its id.
#[derive(Clone, PartialEq)]
pub enum Dialog {
    Commands,
    Shortcuts,
    Export,
    Share,
    LongText(String),
    Comment(String),
    Wires(String),
    Annotate(String),
}

pub fn view(stage: Stage, which: Dialog) -> AnyView {
    let find = |selector| document().query_selector(selector).ok().flatten();
    let in_outline = find(".outline :focus").is_some();
    let about = |id: String, class, what: &str, content: fn(Stage, Memo<Node>) -> AnyView| {
        let first = stage.doc.graph(|graph| graph.find(&id).cloned())?;
        let title = format!("{what}{}", first.title);
        let node = Memo::new(move |last: Option<&Node>| {
            stage.doc.watch(&id);
            stage.doc.graph(|graph| graph.find(&id).or(last).unwrap_or(&first).clone())
        });
        Some((title, class, content(stage, node)))
    };
    let shown = match which {
        Dialog::Commands => Some(("Find".to_owned(), "sheet finder", menus::palette(stage))),
        Dialog::Shortcuts => Some(("Keyboard shortcuts".to_owned(), "wide", menus::shortcuts())),
        Dialog::Export => Some(("Export".to_owned(), "sheet", export(stage.doc.id()))),
        Dialog::Share => Some(("Share".to_owned(), "sheet", crate::ui::team::share::dialog(stage.doc))),
        Dialog::LongText(id) => about(id, "wide long-text", "", long_text),
        Dialog::Comment(id) => about(id, "sheet", "Comment on ", comment),
        Dialog::Wires(id) => about(id, "sheet", "Wires into ", wires::form),
        Dialog::Annotate(id) => about(id, "viewer", "", annotator::view),
    };
    let close = move || {
        stage.dialog.set(None);
        request_animation_frame(move || match find(".outline [aria-pressed=true]").filter(|_| in_outline) {
            Some(row) => browser::focus(wasm_bindgen::JsCast::unchecked_ref(&row)),
            None => stage.focus(),
        });
    };
    shown.map(|(title, class, content)| dialog(title, class, content, close)).into_any()
}

fn long_text(stage: Stage, node: Memo<Node>) -> AnyView {
    let Some(setting) = commands::long_text(&node.read_untracked()) else { return ().into_any() };
    let size = move || {
        let text = node.with(|node| node.text(setting.name).to_owned());
        format!("{} · {}", count(text.split_whitespace().count(), "word"), count(text.chars().count(), "character"))
    };
    view! { {field::field(stage.doc, node, setting)}<p class="quiet">{size}</p> }.into_any()
}

fn comment(stage: Stage, node: Memo<Node>) -> AnyView {
    let (group, Node { id, comment, .. }) = (browser::random_id(), node.get_untracked());
    let excess = RwSignal::new(None);
    let typed = move |event| {
        let comment = event_target_value(&event);
        excess.set(too_long("A comment", &comment, MAX_COMMENT_CHARS));
        if excess.read_untracked().is_none() {
            stage.doc.edit_in(&group, vec![Operation::CommentNode { id: id.clone(), comment }]);
        }
    };
    view! { <textarea aria-label="Comment" rows="6" placeholder="For whoever opens this workflow next" prop:value=comment on:input=typed></textarea>{alert(excess)} }.into_any()
}

fn export(id: String) -> AnyView {
    let option = |extension: &str, title: &'static str, detail: &'static str| {
        view! { <a class="template" download href=format!("/w/{id}/export.{extension}")><strong>{title}</strong><span>{detail}</span></a> }
    };
    view! {
        <div class="pair">
            {option("zip", "One file, with media", "A ZIP with the uploads and the results, so nothing has to be run again.")}
            {option("json", "Readable JSON", "Nodes, wires and prompts without media, for version control.")}
        </div>
        <p class="quiet">"Neither holds a key or a conversation. Drop either on Hopwire to import it."</p>
    }
    .into_any()
}
