//! Threads in Hopwire's own database, a row for each message.

use async_trait::async_trait;

use super::ChatMemory;
use crate::domain::memory::ChatMessage;
use crate::server::db::{Argument, Db, Statement, sql};
use crate::server::{Result, new_id, now_ms};

pub(super) struct Database {
    pub db: Db,
    pub backend: &'static str,
    pub expiry_seconds: Option<u32>,
    pub max_messages: Option<u32>,
}

/// A statement about one thread, which sees it only until it expires. Its own arguments start at `$4`.
macro_rules! about_thread {
    ($memory:ident, $thread:ident, $before:literal, $after:literal $(, $argument:expr)*) => {
        sql!(
            concat!($before, " threads.id = $1 AND backend = $2 AND (expires_at IS NULL OR expires_at > $3) ", $after),
            $thread, $memory.backend, now_ms() $(, $argument)*
        )
    };
}

impl Database {
    fn expires_at(&self) -> Option<i64> {
        self.expiry_seconds.map(|seconds| now_ms() + 1_000 * i64::from(seconds))
    }

    /// The first statement locks the thread, so that appends at once get positions of their own.
    fn appending(&self, thread: &str, messages: &[ChatMessage]) -> Result<Vec<Statement>> {
        let mut statements = vec![about_thread!(
            self,
            thread,
            "UPDATE threads SET length = length + $4, expires_at = $5 WHERE",
            "",
            messages.len(),
            self.expires_at()
        )];
        for (index, message) in messages.iter().enumerate() {
            statements.push(about_thread!(
                self,
                thread,
                "INSERT INTO messages (thread_id, position, message) SELECT id, length - $4, $5 FROM threads WHERE",
                "",
                messages.len() - index,
                Argument::json(message)?
            ));
        }
        let prune =
            "DELETE FROM messages WHERE thread_id = $1 AND position < (SELECT length - $2 FROM threads WHERE id = $1)";
        statements.extend(self.max_messages.map(|most| sql!(prune, thread, most)));
        Ok(statements)
    }
}

#[async_trait]
impl ChatMemory for Database {
    async fn create_thread(&self) -> Result<String> {
        let (id, insert) = (new_id(), "INSERT INTO threads (id, backend, length, expires_at) VALUES ($1, $2, 0, $3)");
        self.db.write([sql!(insert, &id, self.backend, self.expires_at())]).await?;
        Ok(id)
    }

    async fn has_thread(&self, thread: &str) -> Result<bool> {
        Ok(self.db.row::<(String,)>(about_thread!(self, thread, "SELECT id FROM threads WHERE", "")).await?.is_some())
    }

    async fn load(&self, thread: &str) -> Result<Vec<ChatMessage>> {
        self.recent(thread, usize::MAX).await
    }

    async fn save(&self, thread: &str, messages: &[ChatMessage]) -> Result<()> {
        let mut statements = self.appending(thread, messages)?;
        let old =
            about_thread!(self, thread, "DELETE FROM messages WHERE thread_id IN (SELECT id FROM threads WHERE", ")");
        statements.insert(1, old);
        Ok(self.db.write(statements).await?)
    }

    async fn delete(&self, thread: &str) -> Result<()> {
        Ok(self.db.write([sql!("DELETE FROM threads WHERE id = $1 AND backend = $2", thread, self.backend)]).await?)
    }

    async fn append(&self, thread: &str, messages: &[ChatMessage]) -> Result<()> {
        Ok(self.db.write(self.appending(thread, messages)?).await?)
    }

    async fn recent(&self, thread: &str, limit: usize) -> Result<Vec<ChatMessage>> {
        let newest_first = about_thread!(
            self,
            thread,
            "SELECT message FROM messages WHERE thread_id = (SELECT id FROM threads WHERE",
            ") ORDER BY position DESC LIMIT $4",
            limit
        );
        Ok(self.db.records(newest_first).await?.into_iter().rev().collect())
    }

    async fn append_in_commit(&self, thread: &str, messages: &[ChatMessage]) -> Result<Vec<Statement>> {
        self.appending(thread, messages)
    }
}
