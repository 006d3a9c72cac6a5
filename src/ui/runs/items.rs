//! One result, and two under a slider.

use leptos::prelude::*;

use crate::domain::catalog::Medium;
use crate::domain::run::Item;
use crate::ui::browser;

pub fn shown(item: &Item, full_size: bool) -> AnyView {
    let file = match item {
        Item::Text(text) => return view! { <p class="text-item">{text.to_string()}</p> }.into_any(),
        Item::Block(_) => return view! { <p class="text-item quiet">"Component"</p> }.into_any(),
        Item::File(file) => file,
    };
    let source = if full_size || file.medium != Medium::Image {
        browser::original(&file.asset)
    } else {
        browser::thumbnail(&file.asset)
    };
    match file.medium {
        Medium::Video => view! { <video src=source controls=full_size preload="metadata"></video> }.into_any(),
        Medium::Audio if full_size => view! { <audio src=source controls></audio> }.into_any(),
        Medium::Audio => view! { <p class="text-item quiet">"♪ Sound"</p> }.into_any(),
        _ => view! { <img src=source alt="" loading="lazy" draggable="false" /> }.into_any(),
    }
}

pub fn slider(before: &Item, after: &Item, full_size: bool) -> AnyView {
    if before.medium() != Medium::Image || after.medium() != Medium::Image {
        return view! { <div class="side-by-side">{shown(before, full_size)}{shown(after, full_size)}</div> }
            .into_any();
    }
    let split = RwSignal::new("50".to_owned());
    view! {
        <div class="slider" style=move || format!("--split:{}%", split.get())>
            {shown(after, full_size)}{shown(before, full_size)}
            {full_size.then(|| view! { <span>"Before"</span><span>"After"</span><input type="range" aria-label="Before on the left, after on the right" bind:value=split /> })}
        </div>
    }
    .into_any()
}
