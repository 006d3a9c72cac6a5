use std::collections::BTreeMap;

use async_trait::async_trait;
use tokio::sync::Mutex;

use super::{Backend, ChatMemory};
use crate::domain::memory::{BackendForm, ChatMessage};
use crate::server::{Result, new_id};

pub(super) static BACKEND: Backend = Backend {
    form: || BackendForm {
        id: "in_process".into(),
        label: "In process".into(),
        help: "Conversations last until the server restarts.".into(),
        fields: Vec::new(),
    },
    open: |_, _| Box::new(InProcess),
};

static THREADS: Mutex<BTreeMap<String, Vec<ChatMessage>>> = Mutex::const_new(BTreeMap::new());

struct InProcess;

#[async_trait]
impl ChatMemory for InProcess {
    async fn create_thread(&self) -> Result<String> {
        let id = new_id();
        THREADS.lock().await.insert(id.clone(), Vec::new());
        Ok(id)
    }

    async fn has_thread(&self, thread: &str) -> Result<bool> {
        Ok(THREADS.lock().await.contains_key(thread))
    }

    async fn load(&self, thread: &str) -> Result<Vec<ChatMessage>> {
        Ok(THREADS.lock().await.get(thread).cloned().unwrap_or_default())
    }

    async fn save(&self, thread: &str, messages: &[ChatMessage]) -> Result<()> {
        if let Some(stored) = THREADS.lock().await.get_mut(thread) {
            *stored = messages.to_vec();
        }
        Ok(())
    }

    async fn delete(&self, thread: &str) -> Result<()> {
        THREADS.lock().await.remove(thread);
        Ok(())
    }
}
