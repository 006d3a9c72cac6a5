//! The library, and edits by hand.

use super::endpoint;
use crate::domain::graph::Operation;
use crate::domain::history::Timeline;
use crate::domain::protocol::{Created, Done, EditReply, RevertReply, Workflow, WorkflowList};
#[cfg(feature = "ssr")]
use crate::server::{edits, versions, workflows};

endpoint!(Edit "workflows/create", fn create_workflow(name: String, template: Option<String>) -> Created,
    |app, caller| workflows::create(&app, &caller, &name, template.as_deref()).await.map(|id| Created { id }));

endpoint!(Read "workflows/get", fn get_workflow(id: String) -> Workflow,
    |app, caller| workflows::get(&app, &caller, &id).await);

endpoint!(Read "workflows/list", fn list_workflows(deleted: Option<bool>, search: Option<String>, offset: Option<u32>) -> WorkflowList,
    |app, caller| workflows::list(&app, &caller, deleted.unwrap_or(false), &search.unwrap_or_default(), offset.unwrap_or(0)).await);

endpoint!(Edit "workflows/edit", fn edit_workflow(id: String, request_id: String, group: Option<String>, operations: Vec<Operation>) -> EditReply,
    |app, caller| edits::edit(&app, &caller, &id, request_id, group.as_deref(), &operations).await);

endpoint!(Edit "workflows/undo", fn undo_step(id: String, request_id: String, step: String) -> RevertReply,
    |app, caller| edits::undo(&app, &caller, &id, request_id, &step).await);

endpoint!(Edit "workflows/rename", fn rename_workflow(id: String, name: String) -> Done,
    |app, caller| workflows::rename(&app, &caller, &id, &name).await.map(|()| Done {}));

endpoint!(Edit "workflows/duplicate", fn duplicate_workflow(id: String) -> Created,
    |app, caller| workflows::duplicate(&app, &caller, &id).await.map(|id| Created { id }));

endpoint!(Edit "workflows/delete", fn delete_workflow(id: String) -> Done,
    |app, caller| workflows::set_deleted(&app, &caller, &id, true).await.map(|()| Done {}));

endpoint!(Edit "workflows/restore", fn restore_workflow(id: String) -> Done,
    |app, caller| workflows::set_deleted(&app, &caller, &id, false).await.map(|()| Done {}));

endpoint!(Edit "workflows/purge", fn purge_workflow(id: String) -> Done,
    |app, caller| workflows::purge(&app, &caller, &id).await.map(|()| Done {}));

endpoint!(Read "history/list", fn list_history(workflow_id: String, until: Option<u64>) -> Timeline,
    |app, caller| versions::timeline(&app, &caller, &workflow_id, until).await);

endpoint!(Edit "history/name", fn name_version(workflow_id: String, revision: Option<u64>, name: String) -> Done,
    |app, caller| versions::name(&app, &caller, &workflow_id, revision, &name).await.map(|()| Done {}));

endpoint!(Edit "history/restore", fn restore_version(workflow_id: String, request_id: String, revision: u64) -> RevertReply,
    |app, caller| versions::restore(&app, &caller, &workflow_id, request_id, revision).await);
