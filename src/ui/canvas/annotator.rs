//! Drawing an Annotate node's marks over its input.

use leptos::ev::PointerEvent;
use leptos::html::Img;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Stage;
use crate::api::runs::node_results;
use crate::domain::annotation::{self, Mark, Tool};
use crate::domain::graph::{Node, Operation, Point};
use crate::ui::browser;
use crate::ui::form::{self, Bound};
use crate::ui::parts::button;

const TOOLS: [(Tool, &str); 6] = [
    (Tool::Box, "Box"),
    (Tool::Ellipse, "Ellipse"),
    (Tool::Arrow, "Arrow"),
    (Tool::Pen, "Pen"),
    (Tool::Text, "Text"),
    (Tool::Mask, "Mask brush"),
];
/// A freehand line gets a new point once the pointer has gone this share of the picture.
const MIN_STEP: f64 = 0.004;

fn drawn(mark: &Mark, picture: Point) -> AnyView {
    let (line, pixels) = (mark.line(picture), mark.pixels(picture));
    if mark.tool == Tool::Text {
        return view! { <text x=line[0].x y=line[0].y + pixels * 0.97 font-size=pixels fill=mark.colour.clone()>{mark.text.clone()}</text> }.into_any();
    }
    let points: Vec<String> = line.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect();
    let ink = if mark.tool == Tool::Mask { "#3d7bff99".to_owned() } else { mark.colour.clone() };
    view! { <polyline points=points.join(" ") stroke=ink stroke-width=pixels /> }.into_any()
}

pub fn view(stage: Stage, node: Memo<Node>) -> AnyView {
    let (doc, image, picture) = (stage.doc, NodeRef::<Img>::new(), RwSignal::new(Point::new(1.0, 1.0)));
    let (tool, colour, words, weight) =
        (RwSignal::new(Tool::Box), RwSignal::new("#ff3b30".to_owned()), RwSignal::new(String::new()), RwSignal::new(3));
    let (input, drawing) = (RwSignal::new(None::<Option<String>>), RwSignal::new(None::<Mark>));
    let marks = Memo::new(move |_| annotation::read(node.read().text("marks")).unwrap_or_default());
    let save = move |marks: Vec<Mark>| {
        _ = doc.edit(vec![Operation::set(
            &node.read_untracked().id,
            "marks",
            serde_json::to_string(&marks).unwrap_or_default(),
        )])
    };
    let source = doc.graph(|graph| Some(graph.node(graph.sources(node.read_untracked().key).next()?)?.id.clone()));
    spawn_local(async move {
        doc.settled().await;
        let results = async { node_results(doc.id(), source?).await.ok() }.await.unwrap_or_default();
        input.try_set(Some(
            results
                .rows
                .iter()
                .flat_map(|row| &row.items)
                .find_map(|item| Some(browser::original(&item.as_file()?.asset))),
        ));
    });
    let point = move |event: &PointerEvent| {
        let area = image.get_untracked()?.get_bounding_client_rect();
        Some(Mark::point(
            Point::new(f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top()),
            Point::new(area.width(), area.height()),
        ))
    };
    let press = move |event: PointerEvent| {
        let (tool, text) = (tool.get_untracked(), words.get_untracked());
        let size = f64::from(weight.get_untracked())
            * match tool {
                Tool::Text => 2.0,
                Tool::Mask => 3.0,
                _ => 0.25,
            };
        let text = if tool != Tool::Text {
            String::new()
        } else if text.trim().is_empty() {
            "Text".to_owned()
        } else {
            text
        };
        let _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        drawing.set(point(&event).map(|at| Mark {
            tool,
            points: vec![at],
            colour: colour.get_untracked(),
            size,
            text,
        }));
    };
    let extend = move |event: PointerEvent| {
        let Some((mut mark, at)) = drawing.get_untracked().zip(point(&event)) else { return };
        match (mark.tool, mark.points[mark.points.len() - 1]) {
            (Tool::Pen | Tool::Mask, [x, y]) => {
                mark.points.extend(((at[0] - x).hypot(at[1] - y) >= MIN_STEP).then_some(at))
            }
            (Tool::Text, _) => mark.points = vec![at],
            _ => mark.points = vec![mark.points[0], at],
        }
        drawing.set(Some(mark));
    };
    let release = move |_| {
        let mark = drawing
            .write()
            .take()
            .filter(|mark| mark.points.len() > 1 || matches!(mark.tool, Tool::Pen | Tool::Mask | Tool::Text));
        mark.into_iter().for_each(|mark| save([marks.get_untracked(), vec![mark]].concat()));
    };
    let loaded = move |_| {
        _ = image
            .get_untracked()
            .map(|image| picture.set(Point::new(image.natural_width().into(), image.natural_height().into())))
    };
    let sheet = move || {
        match input.get() {
        None => view! { <p class="blank">"Loading…"</p> }.into_any(),
        Some(None) => view! { <p class="blank">"There is no picture yet. Connect one, or run the node that makes it."</p> }.into_any(),
        Some(Some(address)) => view! {
            <div class="drawing" data-testid="drawing" style=move || format!("--ratio:{}", picture.with(|size| size.x / size.y))
                on:pointerdown=press on:pointermove=extend on:pointerup=release on:pointercancel=move |_| drawing.set(None)>
                <img src=address alt="The node's input" draggable="false" node_ref=image on:load=loaded />
                <svg aria-hidden="true" viewBox=move || picture.with(|size| format!("0 0 {} {}", size.x, size.y))>
                    {move || marks.read().iter().map(|mark| drawn(mark, picture.get())).collect_view()}
                    {move || drawing.get().map(|mark| drawn(&mark, picture.get()))}
                </svg>
            </div>
        }
        .into_any(),
    }
    };
    let option = move |(own, name): (Tool, &'static str)| view! { <button class="button" aria-pressed=move || (tool.get() == own).to_string() on:click=move |_| tool.set(own)>{name}</button> };
    let whole = |signal: RwSignal<String>| Bound::new(move || signal.get(), move |text| signal.set(text));
    view! {
        <div class="row tools">
            {TOOLS.map(option).collect_view()}
            {form::input("Colour", "color", "", whole(colour))}
            {form::whole("Size", [1, 10], Bound::new(move || weight.get(), move |size: u32| weight.set(size.clamp(1, 10))))}
            {move || (tool.get() == Tool::Text).then(|| form::input("Words", "text", "Then click the picture", whole(words)))}
        </div>
        <div class="stage easel">{sheet}</div>
        <footer class="row">
            <span class="quiet spacer">"The marks are drawn again on any new input. The mask brush fills the mask output."</span>
            {button("button", "Remove last mark", move || save(marks.with_untracked(|marks| marks[..marks.len().saturating_sub(1)].to_vec())))}
            {button("button", "Clear", move || save(Vec::new()))}
            {button("button primary", "Done", move || {
                let id = node.get_untracked().id;
                stage.dialog.set(None);
                stage.runs.start_if_free(id);
            })}
        </footer>
    }
    .into_any()
}
