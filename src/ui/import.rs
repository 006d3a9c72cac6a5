//! Importing a file, a folder or a ZIP, with its progress and its report.

use futures::channel::oneshot;
use js_sys::{Array, Promise};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DragEvent, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, FormData, ProgressEvent,
    XmlHttpRequest,
};

use super::browser;
use super::parts::dialog;
use crate::domain::files::{Imported, MAX_IMPORT_BYTES};
use crate::domain::protocol::Failure;
use crate::domain::words::count;

#[derive(Clone, PartialEq)]
enum State {
    /// The share that has been sent.
    Sending(f64),
    Done(Result<Imported, String>),
}

#[derive(Clone, Copy, Default)]
pub struct Importer(RwSignal<Option<State>>);

pub fn is_workflow_file(file: &File) -> bool {
    [".json", ".zip"].iter().any(|extension| file.name().to_lowercase().ends_with(extension))
}

/// Every file under the entries, with its path.
async fn files_under(mut entries: Vec<FileSystemEntry>) -> Option<Vec<(String, File)>> {
    let mut files = Vec::new();
    while let Some(entry) = entries.pop() {
        if entry.is_file() {
            let file = Promise::new(&mut |done, failed| {
                entry.unchecked_ref::<FileSystemFileEntry>().file_with_callback_and_callback(&done, &failed)
            });
            files.push((
                entry.full_path().trim_start_matches('/').to_owned(),
                JsFuture::from(file).await.ok()?.unchecked_into(),
            ));
            continue;
        }
        // A reader gives a folder's entries in batches, and then an empty one.
        let reader = entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        loop {
            let batch =
                Promise::new(&mut |done, failed| _ = reader.read_entries_with_callback_and_callback(&done, &failed));
            let batch: Array = JsFuture::from(batch).await.ok()?.unchecked_into();
            if batch.length() == 0 {
                break;
            }
            entries.extend(batch.iter().map(JsCast::unchecked_into));
        }
    }
    Some(files)
}

impl Importer {
    /// Returns whether the drop held a workflow or a folder.
    pub fn take_drop(self, event: &DragEvent) -> bool {
        let Some(transfer) = event.data_transfer() else { return false };
        let (items, files) = (transfer.items(), browser::files(transfer.files()));
        let entries: Vec<FileSystemEntry> =
            (0..items.length()).filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?).collect();
        if entries.iter().any(FileSystemEntry::is_directory) {
            self.0.set(Some(State::Sending(0.0)));
            spawn_local(async move { self.send(files_under(entries).await.unwrap_or_default()) });
        } else if files.iter().any(is_workflow_file) {
            self.take_files(files);
        } else {
            return false;
        }
        event.prevent_default();
        true
    }

    pub fn take_files(self, files: Vec<File>) {
        let path = |file: &File| {
            js_sys::Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string().filter(|path| !path.is_empty())
        };
        if !files.is_empty() {
            self.send(files.into_iter().map(|file| (path(&file).unwrap_or_else(|| file.name()), file)).collect());
        }
    }

    fn send(self, files: Vec<(String, File)>) {
        self.0.set(Some(State::Sending(0.0)));
        spawn_local(async move {
            let outcome = match files.iter().map(|(_, file)| file.size()).sum::<f64>() > MAX_IMPORT_BYTES as f64 {
                true => Err(format!("This is too large. The limit is {} MB.", MAX_IMPORT_BYTES >> 20)),
                false => {
                    self.post(&files).await.unwrap_or(Err(Failure::unreachable())).map_err(|failure| failure.message)
                }
            };
            self.0.set(Some(State::Done(outcome)));
        });
    }

    /// Over XMLHttpRequest, since fetch tells nothing of an upload's progress.
    async fn post(self, files: &[(String, File)]) -> Option<Result<Imported, Failure>> {
        let (form, request, (ended, end)) = (FormData::new().ok()?, XmlHttpRequest::new().ok()?, oneshot::channel());
        files.iter().try_for_each(|(path, file)| form.append_with_blob_and_filename("files", file, path)).ok()?;
        let progress = Closure::<dyn Fn(ProgressEvent)>::new(move |event: ProgressEvent| {
            self.0.update(|state| {
                _ = state.as_mut().map(|state| *state = State::Sending(event.loaded() / event.total().max(1.0)))
            });
        });
        request.upload().ok()?.set_onprogress(Some(progress.as_ref().unchecked_ref()));
        request.set_onloadend(Some(Closure::once_into_js(move || _ = ended.send(())).unchecked_ref()));
        request
            .open("POST", "/api/workflows/import")
            .and_then(|()| request.send_with_opt_form_data(Some(&form)))
            .ok()?;
        end.await.ok()?;
        let text = request.response_text().ok()??;
        match request.status().ok()? {
            200 => serde_json::from_str(&text).ok().map(Ok),
            status => Some(Err(Failure::answered(status, &text))),
        }
    }

    pub fn has_imported(self) -> bool {
        matches!(*self.0.read(), Some(State::Done(Ok(_))))
    }

    pub fn view(self) -> AnyView {
        let is_open = Memo::new(move |_| self.0.read().is_some());
        let content = move || {
            match self.0.get() {
            None => ().into_any(),
            Some(State::Sending(share)) => view! {
                <p role="status">{if share < 1.0 { "Sending…" } else { "Reading it, and storing its files…" }}</p>
                <progress aria-label="Import" value=(share < 1.0).then_some(share)></progress>
            }
            .into_any(),
            Some(State::Done(Err(reason))) => view! { <p class="alert" role="alert">{reason}</p><p class="quiet">"Nothing was changed."</p> }.into_any(),
            Some(State::Done(Ok(Imported { id, nodes, edges, problems }))) => view! {
                <p role="status">
                    {format!("Imported {} and {} as a new workflow. ", count(nodes, "node"), count(edges, "wire"))}
                    {if problems.is_empty() { "Everything carried over." } else { "This did not carry over as it was:" }}
                </p>
                <ul class="report" tabindex=(!problems.is_empty()).then_some("0") aria-label="Report">{problems.iter().map(|problem| view! { <li>{problem.clone()}</li> }).collect_view()}</ul>
                <footer class="row"><span class="spacer"></span><a class="button primary" href=format!("/w/{id}")>"Open it"</a></footer>
            }
            .into_any(),
        }
        };
        (move || {
            is_open.get().then(|| dialog("Import".to_owned(), "sheet", content.into_any(), move || self.0.set(None)))
        })
        .into_any()
    }

    pub fn buttons(self) -> AnyView {
        let choose = move |event| self.take_files(browser::chosen_files(&event));
        let folder = NodeRef::<leptos::html::Input>::new();
        Effect::new(move || _ = folder.get().map(|input| input.set_webkitdirectory(true)));
        view! {
            <label class="button" title="A Hopwire or Node Banana file, or a ZIP">"Import"<input type="file" class="unseen" accept=".json,.zip" aria-label="Import a file" on:change=choose /></label>
            <label class="button" title="A Node Banana project folder">"Import a folder"<input type="file" class="unseen" node_ref=folder on:change=choose /></label>
        }
        .into_any()
    }
}
