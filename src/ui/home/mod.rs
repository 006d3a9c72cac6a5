//! The home page: the quickstart, the templates and the person's workflows.

mod library;

use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser::{self, Storage};
use super::chat::first_message_key;
use super::parts::{alert, is_submit, section_bar};
use crate::api::workflows::create_workflow;
use crate::domain::canvas::{Scene, curve};
use crate::domain::protocol::{Setup, WorkflowList};
use crate::domain::templates::{TEMPLATES, Template};
use crate::domain::words::name_for;

pub fn page(list: WorkflowList, setup: Setup) -> AnyView {
    let (busy, error) = (RwSignal::new(false), RwSignal::new(None));
    // The editor sends the description, so that the person watches the workflow appear.
    let open_new = move |name: String, template: Option<&'static str>, description: Option<String>| {
        busy.set(true);
        spawn_local(async move {
            match create_workflow(name, template.map(str::to_owned)).await {
                Ok(created) => {
                    description.map(|text| Storage::Tab.set(&first_message_key(&created.id), &text));
                    browser::go_to(&format!("/w/{}", created.id));
                }
                Err(failure) => error.set(Some(failure.message)),
            }
            busy.set(false);
        });
    };
    let importer = super::import::Importer::default();
    let input = NodeRef::<Textarea>::new();
    let describe = move || {
        let Some(input) = input.get_untracked().filter(|_| !busy.get_untracked()) else { return };
        match input.value().trim() {
            "" => browser::focus(&input),
            text => open_new(name_for(text), None, Some(text.to_owned())),
        }
    };
    let template = move |template: &'static Template| {
        view! {
            <button class="template" disabled=busy on:click=move |_| open_new(template.name.into(), Some(template.id), None)>
                {sketch(template)}
                <strong>{template.name}</strong>
                {template.needs_no_key().then(|| view! { <em>"No key needed"</em> })}
                <span>{template.description}</span>
            </button>
        }
    };
    let example = match setup.model {
        Some(_) => "Put my product photo in three scenes and make square versions for the shop",
        None => "Add an image, then add a resize after it with width 800, then add an output after it",
    };
    let model_note = match setup.model {
        Some(model) => view! { <span class="quiet">{model}</span> }.into_any(),
        None => view! {
            <span class="quiet">"No AI model yet, so only plain commands work. " <a href="/settings">"Connect a model"</a></span>
        }
        .into_any(),
    };
    view! {
        {section_bar("Workflows")}
        <main class="page" on:dragover=|event| event.prevent_default() on:drop=move |event| {
            event.prevent_default();
            if !importer.take_drop(&event) {
                importer.take_files(browser::files(event.data_transfer().and_then(|transfer| transfer.files())));
            }
        }>
            <h1><label for="description">"Describe a workflow"</label></h1>
            <div class="composer quickstart">
                <textarea id="description" rows="3" autofocus node_ref=input
                    placeholder=example
                    on:keydown=move |event| {
                        if is_submit(&event) {
                            event.prevent_default();
                            describe();
                        }
                    }
                ></textarea>
                <div class="row">
                    {model_note}
                    <span class="spacer"></span>
                    <button class="button" disabled=busy on:click=move |_| open_new(String::new(), None, None)>"Blank workflow"</button>
                    <button class="button primary" disabled=busy on:click=move |_| describe()>"Build it"</button>
                </div>
            </div>
            {alert(error)}
            {importer.view()}
            {library::library(list, importer)}
            <h2>"Start from a template"</h2>
            <div class="templates">{TEMPLATES.iter().map(template).collect_view()}</div>
        </main>
    }
    .into_any()
}

/// The template's graph in miniature.
fn sketch(template: &Template) -> AnyView {
    let scene = Scene::of(&template.build().unwrap_or_default());
    let frame = scene.bounds().unwrap_or_default().grown(70.0);
    let wires = scene.wires.iter().map(|wire| {
        let [a, b, c, d] = curve(wire.from, wire.to);
        let path = format!("M{} {}C{} {} {} {} {} {}", a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y);
        view! { <path class=wire.medium.name() d=path /> }
    });
    let boxes = scene.shapes.iter().map(|shape| {
        let (at, size) = (shape.rect.min, shape.rect.size());
        view! { <rect x=at.x y=at.y width=size.x height=size.y rx="24" /> }
    });
    let view_box = format!("{} {} {} {}", frame.min.x, frame.min.y, frame.size().x, frame.size().y);
    view! { <svg class="sketch" viewBox=view_box aria-hidden="true">{wires.collect_view()}{boxes.collect_view()}</svg> }
        .into_any()
}
