//! The message box, with its attachments and the selection chip.

use leptos::ev::ClipboardEvent;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::mentions::Mentions;
use super::{Chat, tool_menu};
use crate::domain::catalog::Medium;
use crate::domain::protocol::{MAX_ATTACHMENTS, MAX_MESSAGE_CHARS};
use crate::domain::words::count;
use crate::ui::browser::{self, Storage};
use crate::ui::parts::{alert, icon_button, never};
use crate::ui::{conversation, icons};

pub fn composer(chat: Chat) -> AnyView {
    let (area, picker) = (NodeRef::<Textarea>::new(), NodeRef::<Input>::new());
    let (draft, images) = (RwSignal::new(String::new()), RwSignal::new(Vec::<String>::new()));
    let (uploading, error) = (RwSignal::new(0_usize), RwSignal::new(None));
    let draft_key = move || format!("hopwire.draft.{}", chat.stage.doc.id());
    let set_draft = move |text: String| {
        Storage::Tab.set(&draft_key(), &text);
        draft.set(text);
    };
    // The box is never rewritten from state, so that typing survives hydration and every lock.
    Effect::new(move || {
        let Some(area) = area.get() else { return };
        if area.value().is_empty() {
            area.set_value(&Storage::Tab.get::<String>(&draft_key()).unwrap_or_default());
        }
        draft.set(area.value());
    });

    let mentions = Mentions::new(chat, area, Callback::new(set_draft));
    let typed = Callback::new(move |text| {
        set_draft(text);
        mentions.update();
    });
    let attach = move |files: Vec<File>| {
        error.set(None);
        for file in files.into_iter().filter(|_| !chat.running.get_untracked()) {
            if images.read_untracked().len() + uploading.get_untracked() >= MAX_ATTACHMENTS {
                return error.set(Some(format!("A message has at most {MAX_ATTACHMENTS} images.")));
            }
            *uploading.write() += 1;
            spawn_local(async move {
                match browser::upload(&file, Medium::Image).await {
                    Ok(uploaded) if images.read_untracked().contains(&uploaded.asset) => {}
                    Ok(uploaded) => images.write().push(uploaded.asset),
                    Err(reason) => error.set(Some(reason)),
                }
                *uploading.write() -= 1;
            });
        }
    };
    let excess = conversation::excess(draft, MAX_MESSAGE_CHARS);
    let cannot_send = move || {
        uploading.get() > 0 || excess.read().is_some() || (draft.read().trim().is_empty() && images.read().is_empty())
    };
    let send = move || {
        let Some(area) = area.get_untracked().filter(|_| !untrack(|| chat.running.get() || cannot_send())) else {
            return;
        };
        chat.say(area.value().trim().to_owned(), std::mem::take(&mut *images.write()));
        area.set_value("");
        set_draft(String::new());
        error.set(None);
        browser::focus(&area);
    };
    let on_paste = move |event: ClipboardEvent| {
        let pasted = event.clipboard_data().filter(|data| data.get_data("text/plain").unwrap_or_default().is_empty());
        attach(browser::files(pasted.and_then(|data| data.files())));
    };
    let attachment = move |hash: String| {
        let source = browser::thumbnail(&hash);
        let remove = move || images.write().retain(|other| *other != hash);
        view! { <span class="attachment"><img src=source alt="Attached image" />{icon_button(icons::CLOSE, "Remove image", never, remove)}</span> }
    };
    let action = move || {
        match chat.running.get() {
        true => view! { <button class="button" data-testid="chat-stop" on:click=move |_| chat.stop()><i class="square"></i>"Stop"</button> }.into_any(),
        false => conversation::send_button(Signal::derive(cannot_send), Callback::new(move |()| send())),
    }
    };
    view! {
        <div class="chat-foot">
            {alert(error)}{alert(excess)}
            {mentions.menu()}
            <div class="chips">{tool_menu::pill(chat)}{selection_chip(chat)}</div>
            <div class="composer" on:paste=on_paste on:dragover=|event| event.prevent_default() on:drop=move |event| {
                event.prevent_default();
                attach(browser::files(event.data_transfer().and_then(|transfer| transfer.files())));
            }>
                <div class="chips">
                    {move || images.get().into_iter().map(attachment).collect_view()}
                    {move || (uploading.get() > 0).then(|| view! { <span class="quiet">"Uploading…"</span> })}
                </div>
                {conversation::message_box(area, "Describe a change, or ask", typed, Callback::new(move |()| send()), Callback::new(move |event| mentions.key_down(&event)))}
                <div class="row">
                    <input type="file" hidden multiple accept="image/*" node_ref=picker disabled=chat.running
                        on:change=move |event| attach(browser::chosen_files(&event)) />
                    {icon_button(icons::PLUS, "Attach images", move || chat.running.get(), move || _ = picker.get().map(|picker| picker.click()))}
                    {tool_menu::menu(chat)}
                    <span class="spacer"></span>
                    {action}
                </div>
            </div>
        </div>
    }
    .into_any()
}

fn selection_chip(chat: Chat) -> AnyView {
    let (stage, doc) = (chat.stage, chat.stage.doc);
    Effect::new(move || {
        stage.selection.track();
        chat.selection_dismissed.set(false);
    });
    let label = move || {
        doc.changed.track();
        stage.selection.with(|selection| match selection.first().filter(|_| selection.len() == 1) {
            Some(id) => doc.graph(|graph| graph.find(id).map(|node| node.title.clone())).unwrap_or_default(),
            None => count(selection.len(), "node"),
        })
    };
    view! {
        <Show when=move || !stage.selection.read().is_empty() && !chat.selection_dismissed.get()>
            <span class="chip" data-testid="selection-chip">
                <span>{label}</span>
                {icon_button(icons::CLOSE, "Leave the selection out", never, move || chat.selection_dismissed.set(true))}
            </span>
            <label class="check quiet"><input type="checkbox" bind:checked=chat.only_selection />"Only change the selection"</label>
        </Show>
    }
    .into_any()
}
