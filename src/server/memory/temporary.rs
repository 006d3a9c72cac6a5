//! Keeps a thread for a while after its last write, and perhaps only its last messages.

use super::Backend;
use super::database::Database;
use crate::domain::memory::{BackendField, BackendForm};

const ID: &str = "temporary";
const DAY_SECONDS: u32 = 86_400;

pub(super) static BACKEND: Backend = Backend {
    form: || BackendForm {
        id: ID.into(),
        label: "Temporary".into(),
        help: "The server deletes a conversation some time after its last message.".into(),
        fields: vec![
            BackendField {
                name: "expiry_seconds".into(),
                label: "Expiry (seconds)".into(),
                min: 60,
                max: 3_650 * DAY_SECONDS,
                default: Some(DAY_SECONDS),
            },
            BackendField {
                name: "max_messages".into(),
                label: "Most messages kept".into(),
                min: 1,
                max: 1_000_000,
                default: None,
            },
        ],
    },
    open: |db, choice| {
        let expiry_seconds = choice.number("expiry_seconds").or(Some(DAY_SECONDS));
        Box::new(Database { db: db.clone(), backend: ID, expiry_seconds, max_messages: choice.number("max_messages") })
    },
};
