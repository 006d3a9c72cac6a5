//! A group's header. Its frame is painted.

use leptos::prelude::*;

use super::Stage;
use crate::domain::canvas::Frame;
use crate::domain::catalog::Control;
use crate::domain::graph::{Node, Operation};
use crate::domain::words::count;
use crate::ui::icons;
use crate::ui::parts::{icon_button, never};

pub fn header(stage: Stage, node: Memo<Node>, title: AnyView) -> AnyView {
    let id = StoredValue::new(node.get_untracked().id);
    let shape = Memo::new(move |_| {
        stage.scene_built.track();
        stage
            .scene
            .with_value(|scene| scene.shape(&id.read_value()).map(|shape| (shape.rect, shape.frame)))
            .unwrap_or_default()
    });
    let placement = move || {
        let (rect, offset) = (shape.get().0, stage.offset_of(&id.read_value()));
        format!(
            "transform:translate({}px,{}px);width:{}px",
            rect.min.x + offset.x,
            rect.min.y + offset.y,
            rect.size().x
        )
    };
    let edit = move |operation| {
        stage.focus();
        stage.doc.edit(vec![operation]);
    };
    let controls = move || {
        let (Frame { collapsed, members }, locked) = (shape.get().1?, node.read().locked);
        let (arrow, fold) = if collapsed { (icons::RIGHT, "Expand group") } else { (icons::DOWN, "Collapse group") };
        let recolour = move || {
            let node = node.get_untracked();
            let Some(Control::Choice(colours)) = node.spec().setting("colour").map(|setting| &setting.control) else {
                return;
            };
            let next = colours.iter().cycle().skip_while(|colour| **colour != node.choice("colour")).nth(1);
            stage.doc.edit(vec![Operation::set(&node.id, "colour", next.copied())]);
        };
        Some(view! {
            <span class="quiet">{count(members, "node")}{locked.then_some(" · locked")}</span>
            {icon_button(icons::DROP, "Next colour", never, recolour)}
            {icon_button(icons::LOCK, if locked { "Unlock group" } else { "Lock group" }, never, move || edit(Operation::lock(&id.get_value(), !locked)))}
            {icon_button(arrow, fold, never, move || edit(Operation::set(&id.get_value(), "collapsed", (!collapsed).then_some("true"))))}
        })
    };
    view! {
        <div class="group" role="group" aria-label=move || node.read().title.clone() data-node=id.get_value() data-kind="group" style=placement
            data-colour=move || node.read().choice("colour").to_owned() class:selected=move || stage.selection.read().contains(&*id.read_value())>
            {title}{controls}
        </div>
    }
    .into_any()
}
