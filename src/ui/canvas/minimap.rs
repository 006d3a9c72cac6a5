//! The whole workflow in a corner, with the part that is in view.

use leptos::ev::PointerEvent;
use leptos::html::Canvas;
use leptos::prelude::*;

use super::Stage;
use super::paint::{self, Colours};
use crate::domain::canvas::Camera;
use crate::domain::graph::Point;

const SIZE: Point = Point::new(168.0, 112.0);

pub fn minimap(stage: Stage) -> AnyView {
    let (canvas, held) = (NodeRef::<Canvas>::new(), StoredValue::new(false));
    let camera = Memo::new(move |_| {
        stage.scene_built.track();
        let area = stage.scene.read_value().bounds()?;
        let zoom = ((SIZE.x - 20.0) / area.size().x).min((SIZE.y - 20.0) / area.size().y).min(0.12);
        Some(Camera { zoom, offset: SIZE * 0.5 - area.centre() * zoom })
    });
    Effect::new(move || {
        stage.scene_built.track();
        stage.restyled.track();
        let Some((pen, camera)) = canvas.get().and_then(|canvas| paint::cleared(&canvas, SIZE)).zip(camera.get())
        else {
            return;
        };
        let (colours, selection) = (Colours::current(), stage.selection.read());
        for (colour, chosen) in [(colours.outline, false), (colours.accent, true)] {
            pen.set_fill_style_str(colour);
            for shape in stage
                .scene
                .read_value()
                .shapes
                .iter()
                .filter(|shape| !shape.is_open_frame() && selection.contains(&shape.id) == chosen)
            {
                let (at, size) = (camera.screen(shape.rect.min), shape.rect.size() * camera.zoom);
                pen.fill_rect(at.x.round(), at.y.round(), size.x.round().max(1.0), size.y.round().max(1.0));
            }
        }
    });
    let window = move || {
        let (camera, visible) = (camera.get()?, stage.visible.get());
        let within = |point: Point| Point::new(point.x.clamp(0.0, SIZE.x), point.y.clamp(0.0, SIZE.y));
        let at = within(camera.screen(visible.min));
        let size = within(camera.screen(visible.max)) - at;
        Some(format!(
            "left:{:.0}px;top:{:.0}px;width:{:.0}px;height:{:.0}px",
            at.x,
            at.y,
            size.x.max(4.0),
            size.y.max(4.0)
        ))
    };
    let go = move |event: PointerEvent| {
        let Some(camera) = camera.get_untracked().filter(|_| held.get_value()) else { return };
        let (centre, viewport) =
            (camera.world(Point::new(event.offset_x().into(), event.offset_y().into())), stage.viewport());
        stage.act(|board, _, _| board.camera.offset = viewport * 0.5 - centre * board.camera.zoom);
    };
    view! {
        <div class="minimap overlay" data-testid="minimap" aria-hidden="true" hidden=move || camera.read().is_none()>
            <canvas node_ref=canvas on:pointermove=go on:lostpointercapture=move |_| held.set_value(false) on:pointerdown=move |event| {
                held.set_value(canvas.get_untracked().is_some_and(|canvas| canvas.set_pointer_capture(event.pointer_id()).is_ok()));
                go(event);
            }></canvas>
            <i style=window></i>
        </div>
    }
    .into_any()
}
