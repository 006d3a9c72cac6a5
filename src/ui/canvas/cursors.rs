//! Where the other people in the workflow point.

use leptos::prelude::*;

use super::Stage;

pub fn view(stage: Stage) -> AnyView {
    let cursor = move |person: String| {
        let hue = person.bytes().fold(0, |hue, byte| (hue * 31 + u32::from(byte)) % 360);
        let own = Memo::new(move |_| stage.cursors.read().get(&person).cloned().unwrap_or_default());
        let style = move || {
            let (at, scale) = (own.read().1, 100.0 / stage.zoom_percent.get().max(1) as f64);
            format!("--hue:{hue};translate:{}px {}px;scale:{scale}", at.x, at.y)
        };
        view! { <span class="cursor" aria-hidden="true" style=style>{move || own.get().0}</span> }
    };
    view! { <For each=move || Vec::from_iter(stage.cursors.get().into_keys()) key=Clone::clone children=cursor /> }
        .into_any()
}
