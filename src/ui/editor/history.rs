//! Every change and its author, with named versions.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Document;
use crate::api::workflows::{list_history, name_version, restore_version};
use crate::domain::history::{Moment, Timeline, Version, edit_step};
use crate::domain::words::{age, count};
use crate::ui::chat::receipt_line;
use crate::ui::parts::{button, icon_button, never, rename_input};
use crate::ui::{browser, icons};

const REFRESH_PAUSE_MS: u64 = 400;

pub fn panel(doc: Document, open: RwSignal<bool>) -> AnyView {
    let (timeline, naming, asked) =
        (RwSignal::new(None::<Timeline>), RwSignal::new(None::<u64>), StoredValue::new(0_u32));
    let load = move |until: Option<u64>| async move {
        doc.report(list_history(doc.id(), until).await.map(|mut page| {
            let shown = timeline.try_get_untracked().flatten().filter(|_| until.is_some());
            page.entries.splice(..0, shown.unwrap_or_default().entries);
            timeline.try_set(Some(page));
        }));
    };
    Effect::new(move || {
        doc.changed.track();
        let own = asked.get_value() + 1;
        asked.set_value(own);
        spawn_local(async move {
            browser::sleep(if own == 1 { 0 } else { REFRESH_PAUSE_MS }).await;
            doc.settled().await;
            if asked.try_get_value() == Some(own) {
                load(None).await;
            }
        });
    });
    let restore = move |revision: u64| {
        spawn_local(async move {
            let request_id = browser::random_id();
            doc.settled().await;
            match restore_version(doc.id(), request_id.clone(), revision).await {
                Ok(reply) if reply.reverted == 0 => doc.tell("The workflow is like that already.".to_owned()),
                Ok(_) => {
                    doc.history.update(|history| history.push(&edit_step(&request_id)));
                    doc.tell("Restored. Undo takes that back.".to_owned());
                }
                Err(failure) => doc.tell(failure.message),
            }
        })
    };
    let actions = move |revision: u64, name: String| {
        let named = Callback::new(move |name: Option<String>| {
            naming.set(None);
            let Some(name) = name else { return };
            spawn_local(async move {
                doc.report(name_version(doc.id(), Some(revision), name).await);
                load(None).await;
            });
        });
        move || {
            match naming.get() == Some(revision) {
            true => rename_input(name.clone(), named),
            false => view! { {button("link", "Name", move || naming.set(Some(revision)))}{button("link", "Restore", move || restore(revision))} }.into_any(),
        }
        }
    };
    let version = move |Version { revision, name, age_seconds }| {
        view! { <li class="run row"><strong>{name}</strong><span class="quiet spacer">{age(age_seconds)}</span>{button("link", "Restore", move || restore(revision))}</li> }
    };
    let list = move || {
        let Some(Timeline { entries, versions, earlier }) = timeline.get() else {
            return view! { <p class="blank">"Loading…"</p> }.into_any();
        };
        let name_of = |revision| {
            versions
                .iter()
                .find(|version| version.revision == revision)
                .map(|version| version.name.clone())
                .unwrap_or_default()
        };
        let entry = |Moment { revision, author, age_seconds, changes, lines }| {
            let more = (changes > lines.len()).then(|| view! { <li class="quiet"><b></b>{format!("and {}", count(changes - lines.len(), "more change"))}</li> });
            view! {
                <li class="run moment">
                    <div class="row"><strong>{author}</strong><span class="quiet spacer">{age(age_seconds)}</span>{actions(revision, name_of(revision))}</div>
                    <div class="receipt"><ul>{lines.into_iter().map(receipt_line).collect_view()}{more}</ul></div>
                </li>
            }
        };
        let end = match earlier {
            Some(until) => button("button small", "Show earlier changes", move || spawn_local(load(Some(until)))),
            None => view! { <span class="quiet spacer">"As it was created"</span>{actions(0, name_of(0))} }.into_any(),
        };
        view! {
            <div class="scrolling">
                <h3 hidden=versions.is_empty()>"Named versions"</h3>
                <ul aria-label="Named versions">{versions.iter().cloned().map(version).collect_view()}</ul>
                <h3 hidden=versions.is_empty()>"All changes"</h3>
                {entries.is_empty().then(|| view! { <p class="blank">"No changes yet. Each one will be listed here, to name or go back to."</p> })}
                <ul aria-label="Changes">{entries.into_iter().map(entry).collect_view()}<li class="run row">{end}</li></ul>
            </div>
        }
        .into_any()
    };
    view! {
        <aside class="runs-panel history" aria-label="History">
            <header class="row"><h2 class="spacer">"History"</h2>{icon_button(icons::CLOSE, "Close history", never, move || open.set(false))}</header>
            {list}
        </aside>
    }
    .into_any()
}
