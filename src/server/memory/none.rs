//! Keeps nothing. The client sends its history with each message.

use async_trait::async_trait;

use super::{Backend, ChatMemory};
use crate::domain::memory::{BackendForm, ChatMessage, NO_MEMORY};
use crate::server::{Result, new_id};

pub(super) static BACKEND: Backend = Backend {
    form: || BackendForm {
        id: NO_MEMORY.into(),
        label: "None (client-side history)".into(),
        help: "The browser tab keeps the conversation, and the server stores no message.".into(),
        fields: Vec::new(),
    },
    open: |_, _| Box::new(Forgetful),
};

struct Forgetful;

#[async_trait]
impl ChatMemory for Forgetful {
    async fn create_thread(&self) -> Result<String> {
        Ok(new_id())
    }

    async fn has_thread(&self, _: &str) -> Result<bool> {
        Ok(false)
    }

    async fn load(&self, _: &str) -> Result<Vec<ChatMessage>> {
        Ok(Vec::new())
    }

    async fn save(&self, _: &str, _: &[ChatMessage]) -> Result<()> {
        Ok(())
    }

    async fn delete(&self, _: &str) -> Result<()> {
        Ok(())
    }
}
