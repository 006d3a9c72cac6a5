//! Keeps a thread until it is deleted.

use super::Backend;
use super::database::Database;
use crate::domain::memory::BackendForm;

const ID: &str = "persistent";

pub(super) static BACKEND: Backend = Backend {
    form: || BackendForm {
        id: ID.into(),
        label: "Persistent".into(),
        help: "The server keeps a conversation until it is deleted.".into(),
        fields: Vec::new(),
    },
    open: |db, _| Box::new(Database { db: db.clone(), backend: ID, expiry_seconds: None, max_messages: None }),
};
