//! One component's props, code and preview, side by side.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::frame::{self, Shown};
use super::props;
use crate::api::components::{delete_component, preview_component, save_component};
use crate::domain::components::{Fault, StoredComponent};
use crate::ui::browser;
use crate::ui::form::{self, Bound, Outcome, bound};
use crate::ui::parts::{alert, confirming_button, top_bar};

const TYPING_PAUSE_MS: u64 = 200;

pub fn page(StoredComponent { component, revision, shipped }: StoredComponent) -> AnyView {
    let (draft, saved, revision) =
        (RwSignal::new(component.clone()), RwSignal::new(component), RwSignal::new(revision));
    let (outcome, faults, html) =
        (Outcome::default(), RwSignal::new(Vec::<Fault>::new()), RwSignal::new(Shown::Loading));
    let unsaved = Memo::new(move |_| *draft.read() != *saved.read());
    browser::warn_before_leaving(unsaved.into());
    Effect::new(move || {
        let component = draft.get();
        outcome.error.set(None);
        spawn_local(async move {
            browser::sleep(if *html.read_untracked() == Shown::Loading { 0 } else { TYPING_PAUSE_MS }).await;
            let is_current = || *draft.read_untracked() == component;
            if is_current() {
                match preview_component(None, Some(component.clone())).await {
                    _ if !is_current() => {}
                    Ok(preview) => {
                        faults.set(preview.faults);
                        preview.html.map(|document| html.try_set(Shown::Document(document)));
                    }
                    Err(failure) => html.set(Shown::Words(failure.message)),
                }
            }
        });
    });
    let save = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        outcome.follow(async move {
            let (sent, before) = (draft.get_untracked(), revision.get_untracked());
            let stored = save_component(sent.clone(), Some(before)).await?;
            saved.set(sent);
            revision.set(stored.revision);
            if before == 0 {
                browser::go_to(&format!("/components/{}", stored.component.interface.id));
            }
            Ok("Saved.")
        });
    };
    let id = draft.get_untracked().interface.id;
    let (copy, is_stored) = (format!("/new-component?from={id}"), revision.get_untracked() > 0);
    let delete = move || {
        outcome.follow(async move {
            delete_component(saved.get_untracked().interface.id).await?;
            saved.set(draft.get_untracked());
            browser::go_to("/components");
            Ok("")
        })
    };
    let status = move || match (shipped, unsaved.get()) {
        (true, _) => Some("Shipped with Hopwire. Duplicate it to make it yours.".to_owned()),
        (_, true) => Some("Not saved".to_owned()),
        _ => outcome.success.get(),
    };
    let bar = view! {
        <a class="crumb" href="/components">"Components /"</a><h1>{move || saved.get().interface.name}</h1>
        <span class="spacer"></span>
        <span class="quiet" class:warning=unsaved role="status">{status}</span>
        {is_stored.then(|| confirming_button("Delete", "Really delete?", delete))}
        {(is_stored || shipped).then(|| view! { <a class="button" href=copy>"Duplicate"</a> })}
        <button class="button primary" form="component" hidden=shipped disabled=outcome.busy>"Save"</button>
    };
    view! {
        <div class="editor">
            {top_bar(bar.into_any())}
            {alert(outcome.error)}
            <main>
                <form id="component" class="workbench" on:submit=save on:keydown=move |event| {
                    if (event.ctrl_key() || event.meta_key()) && event.key() == "s" && !shipped {
                        event.prevent_default();
                        let _ = document().get_element_by_id("component").map(|form| wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlFormElement>(form).request_submit());
                    }
                }>
                    <div role="group" aria-label="Props and slots" tabindex=shipped.then_some("0")><fieldset class="form" disabled=shipped>
                        {faults_of("props", faults)}
                        {form::input("Name", "text", "", bound!(draft, interface.name))}
                        {(!is_stored).then(|| form::input("Id", "text", "", bound!(draft, interface.id)))}
                        {form::area("Description", "", bound!(draft, interface.description))}
                        {props::form(draft)}
                    </fieldset></div>
                    <div class="form sources">{code("HTML", "html", bound!(draft, html), faults, shipped)}{code("CSS", "css", bound!(draft, css), faults, shipped)}</div>
                    <div class="form" class:stale=move || !faults.read().is_empty()>{frame::at_widths(html, 0)}</div>
                </form>
            </main>
        </div>
    }
    .into_any()
}

fn faults_of(part: &'static str, faults: RwSignal<Vec<Fault>>) -> AnyView {
    let shown = move || {
        faults
            .get()
            .iter()
            .filter(|fault| fault.part == part)
            .map(|fault| view! { <p class="alert">{fault.words()}</p> })
            .collect_view()
    };
    view! { <div class="faults" role="status">{shown}</div> }.into_any()
}

fn code(
    label: &'static str,
    part: &'static str,
    source: Bound<String>,
    faults: RwSignal<Vec<Fault>>,
    readonly: bool,
) -> AnyView {
    let lines = Memo::new(move |_| source.get.read().split('\n').count() as u32);
    let number = move |line: u32| {
        let is_wrong = faults.read().iter().any(|fault| fault.part == part && fault.line == Some(line));
        view! { <li class:bad=is_wrong>{line}</li> }
    };
    view! {
        <h2>{label}<span class="quiet">{if part == "html" { " {{ prop }}, {% if prop %}, {% for item in slot %}" } else { " Scoped to this component" }}</span></h2>
        <div class="code">
            <ul aria-hidden="true">{move || (1..=lines.get()).map(number).collect_view()}</ul>
            <textarea aria-label=label wrap="off" spellcheck="false" autocapitalize="off" readonly=readonly rows=lines prop:value=source.get
                on:input=move |event| source.set.run(event_target_value(&event))></textarea>
        </div>
        {faults_of(part, faults)}
    }
    .into_any()
}
