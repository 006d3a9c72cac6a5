//! Where conversations are kept: one trait, and the registry of its backends.

mod database;
pub(super) mod summary;
#[cfg(test)]
mod tests;

use async_trait::async_trait;

use super::db::{Db, Statement};
use super::{App, Result};
use crate::domain::memory::{BackendForm, ChatMessage, MemoryChoice};
use crate::domain::protocol::Failure;

macro_rules! backends {
    ($($name:ident),*) => {
        $(mod $name;)*
        static BACKENDS: &[&Backend] = &[$(&$name::BACKEND),*];
    };
}

backends! { none, temporary, persistent }

/// Only `create_thread` makes a thread. Writing to one that is gone does nothing, so that a reply
/// which ends after Clear History cannot bring it back.
#[async_trait]
pub trait ChatMemory: Send + Sync {
    /// An empty thread, with an id that cannot be guessed.
    async fn create_thread(&self) -> Result<String>;

    async fn has_thread(&self, thread: &str) -> Result<bool>;

    /// Oldest first; empty if there is no such thread.
    async fn load(&self, thread: &str) -> Result<Vec<ChatMessage>>;

    /// Replaces the thread's messages.
    async fn save(&self, thread: &str, messages: &[ChatMessage]) -> Result<()>;

    async fn delete(&self, thread: &str) -> Result<()>;

    /// The default lets one append of this process through at a time.
    async fn append(&self, thread: &str, messages: &[ChatMessage]) -> Result<()> {
        static APPENDING: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
        let _alone = APPENDING.lock().await;
        self.save(thread, &[&self.load(thread).await?, messages].concat()).await
    }

    /// Keeps the thread.
    async fn clear(&self, thread: &str) -> Result<()> {
        self.save(thread, &[]).await
    }

    /// The last `limit` messages, oldest first.
    async fn recent(&self, thread: &str, limit: usize) -> Result<Vec<ChatMessage>> {
        let mut messages = self.load(thread).await?;
        Ok(messages.split_off(messages.len().saturating_sub(limit)))
    }

    /// Appends; or, in Hopwire's own database, returns the statements that do, for a hop's one commit.
    async fn append_in_commit(&self, thread: &str, messages: &[ChatMessage]) -> Result<Vec<Statement>> {
        self.append(thread, messages).await.map(|()| Vec::new())
    }
}

struct Backend {
    form: fn() -> BackendForm,
    /// The choice has passed the form's checks, or has no settings at all when a thread is only read.
    open: fn(&Db, &MemoryChoice) -> Box<dyn ChatMemory>,
}

pub fn forms() -> Vec<BackendForm> {
    BACKENDS.iter().map(|backend| (backend.form)()).collect()
}

pub(super) fn open(app: &App, choice: &MemoryChoice) -> Result<Box<dyn ChatMemory>> {
    let backend = BACKENDS.iter().find(|backend| (backend.form)().id == choice.backend);
    let missing = || Failure::conflict(format!("This Hopwire has no memory backend \"{}\".", choice.backend));
    Ok((backend.ok_or_else(missing)?.open)(&app.db, choice))
}
