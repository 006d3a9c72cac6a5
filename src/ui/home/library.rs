//! The person's workflows, and their trash.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::api::workflows::{
    delete_workflow, duplicate_workflow, list_workflows, purge_workflow, rename_workflow, restore_workflow,
};
use crate::domain::protocol::{Failure, WorkflowList, WorkflowSummary};
use crate::domain::words::{age, count};
use crate::ui::icons;
use crate::ui::import::Importer;
use crate::ui::parts::{alert, confirming_button, icon_button, never, rename_input};

#[derive(Clone, Copy)]
struct Library {
    list: RwSignal<WorkflowList>,
    trash: RwSignal<bool>,
    search: RwSignal<String>,
    error: RwSignal<Option<String>>,
    just_deleted: RwSignal<Option<WorkflowSummary>>,
}

impl Library {
    async fn load(self, offset: usize) {
        let query = move || (self.trash.get_untracked(), self.search.get_untracked());
        let (trash, search) = query();
        match list_workflows(Some(trash), Some(search.clone()), Some(offset as u32)).await {
            _ if query() != (trash, search) => {}
            Ok(page) => self.list.update(|list| {
                list.workflows.truncate(offset);
                list.workflows.extend(page.workflows);
                list.has_more = page.has_more;
            }),
            Err(failure) => self.error.set(Some(failure.message)),
        }
    }

    fn change<T>(self, request: impl Future<Output = Result<T, Failure>> + 'static) {
        self.just_deleted.set(None);
        spawn_local(async move {
            self.error.set(request.await.err().map(|failure| failure.message));
            self.load(0).await;
        });
    }
}

pub fn library(list: WorkflowList, importer: Importer) -> AnyView {
    let (trash, search, error, just_deleted) = Default::default();
    let library = Library { list: RwSignal::new(list), trash, search, error, just_deleted };
    let reload = move || spawn_local(library.load(0));
    Effect::new(move || _ = importer.has_imported().then(reload));
    let emptiness = move || {
        library.list.with(|list| list.workflows.is_empty()).then(|| {
            match (trash.get(), search.with(String::is_empty)) {
                (_, false) => "No workflow has that name.",
                (true, _) => "The trash is empty.",
                (false, _) => {
                    "Nothing here yet. Describe a workflow, start from a template, or drop a Node Banana project here."
                }
            }
        })
    };
    let undo = move |workflow: WorkflowSummary| {
        view! {
            <p class="note" role="status">
                {format!("Moved “{}” to the trash. ", workflow.name)}
                <button class="link" on:click=move |_| library.change(restore_workflow(workflow.id.clone()))>"Undo"</button>
            </p>
        }
    };
    view! {
        <div class="row heading">
            <h2>{move || if trash.get() { "Trash" } else { "Your workflows" }}</h2>
            <span class="spacer"></span>
            <input type="search" placeholder="Search" aria-label="Search workflows" on:input=move |event| {
                search.set(event_target_value(&event));
                reload();
            } />
            {importer.buttons()}
            <button class="button" on:click=move |_| {
                trash.update(|trash| *trash = !*trash);
                library.list.set(WorkflowList::default());
                reload();
            }>{move || if trash.get() { "Back to workflows" } else { "Trash" }}</button>
        </div>
        {alert(error)}
        {move || just_deleted.get().map(undo)}
        {move || emptiness().map(|text| view! { <p class="blank">{text}</p> })}
        <ul class="workflows">
            <For each=move || library.list.get().workflows key=|workflow| (workflow.id.clone(), workflow.name.clone())
                children=move |workflow| row(library, workflow) />
        </ul>
        <button class="button" hidden=move || !library.list.with(|list| list.has_more)
            on:click=move |_| spawn_local(library.load(library.list.with_untracked(|list| list.workflows.len())))>"Show more"</button>
    }
    .into_any()
}

fn row(library: Library, workflow: WorkflowSummary) -> AnyView {
    let whose = if workflow.shared { "Shared with you · " } else { "" };
    let facts = format!("{whose}{} · {}", count(workflow.nodes as usize, "node"), age(workflow.age_seconds));
    let (name, workflow) = (workflow.name.clone(), StoredValue::new(workflow));
    let id = move || workflow.get_value().id;
    let renaming = RwSignal::new(false);
    let renamed = Callback::new(move |name: Option<String>| {
        renaming.set(false);
        if let Some(name) = name {
            library.change(rename_workflow(id(), name));
        }
    });
    let actions = if library.trash.get_untracked() {
        view! {
            <button class="button small" on:click=move |_| library.change(restore_workflow(id()))>"Restore"</button>
            {confirming_button("Delete for good", "Really delete for good?", move || library.change(purge_workflow(id())))}
        }
        .into_any()
    } else {
        let delete = move || {
            library.change(async move {
                let deleted = workflow.get_value();
                delete_workflow(deleted.id.clone()).await.map(|_| library.just_deleted.set(Some(deleted)))
            })
        };
        vec![
            icon_button(
                icons::EDIT,
                format!("Rename {name}"),
                move || workflow.read_value().view_only,
                move || renaming.set(true),
            ),
            icon_button(icons::COPY, format!("Duplicate {name}"), never, move || {
                library.change(duplicate_workflow(id()))
            }),
            icon_button(icons::TRASH, format!("Delete {name}"), move || workflow.read_value().shared, delete),
        ]
        .into_any()
    };
    let title = move || match renaming.get() {
        true => rename_input(name.clone(), renamed),
        false => view! { <a href=format!("/w/{}", id())>{name.clone()}</a> }.into_any(),
    };
    view! { <li>{title}<span class="quiet">{facts}</span>{actions}</li> }.into_any()
}
