//! A workflow's past conversations: finding, reopening, exporting and deleting them.

use std::sync::Arc;

use super::thread;
use crate::domain::assistant::{Ending, Turn};
use crate::domain::memory::{Conversation, Conversations, MemoryChoice};
use crate::domain::protocol::Failure;
use crate::domain::words::{clip, excerpt};
use crate::server::db::sql;
use crate::server::memory::{self, ChatMemory};
use crate::server::rooms::{Room, Seat};
use crate::server::{App, Caller, Result, age_seconds, new_id};

const PAGE: usize = 30;

struct Past {
    thread_id: String,
    memory: Box<dyn ChatMemory>,
    updated_at: i64,
}

impl Past {
    /// One person's, or everyone's. Newest first.
    async fn all(app: &App, room: &Room, owner: Option<&String>) -> Result<Vec<Self>> {
        let threads = sql!(
            "SELECT thread_id, memory, max(updated_at) AS latest FROM turns WHERE workflow_id = $1 AND ($2 IS NULL OR owner = $2)
             GROUP BY thread_id, memory ORDER BY latest DESC",
            &room.id, owner.cloned()
        );
        let open = |(thread_id, backend, updated_at): (String, String, i64)| {
            Ok(Self { thread_id, memory: memory::open(app, &MemoryChoice::named(&backend))?, updated_at })
        };
        app.db.rows(threads).await?.into_iter().map(open).collect()
    }

    async fn find(app: &App, room: &Seat, thread_id: &str) -> Result<Self> {
        match Self::all(app, room, Some(&room.caller.id)).await?.into_iter().find(|past| past.thread_id == thread_id) {
            Some(past) if past.memory.has_thread(thread_id).await? => Ok(past),
            _ => Err(Failure::not_found("conversation")),
        }
    }

    async fn turns(&self) -> Result<Vec<Turn>> {
        Ok(self.memory.load(&self.thread_id).await?.into_iter().filter_map(|message| Some(*message.turn?)).collect())
    }
}

pub async fn list(app: &App, caller: &Caller, workflow: &str, search: &str, offset: u32) -> Result<Conversations> {
    let room = app.rooms.view(caller, workflow).await?;
    drop(room.lock().await?);
    let (current, search) = (thread::current(app, &room).await?.unwrap_or_default(), search.trim());
    let mut found = Conversations::default();
    for (index, past) in (0..).zip(Past::all(app, &room, Some(&caller.id)).await?).skip(offset as usize) {
        if found.conversations.len() == PAGE {
            found.next_offset = Some(index);
            break;
        }
        let turns = past.turns().await?;
        let mut texts = turns.iter().flat_map(|turn| [&turn.request.text, turn.last_words()]);
        let excerpt =
            if search.is_empty() { Some(String::new()) } else { texts.find_map(|text| excerpt(text, search)) };
        found.conversations.extend(turns.first().zip(excerpt).map(|(first, excerpt)| Conversation {
            title: clip(&first.request.text, 80),
            excerpt,
            turns: turns.len() as u32,
            age_seconds: age_seconds(past.updated_at),
            current: past.thread_id == current,
            thread_id: past.thread_id,
        }));
    }
    Ok(found)
}

/// Makes it the current one, to go on with.
pub async fn reopen(app: &Arc<App>, caller: &Caller, workflow: &str, thread_id: &str) -> Result<()> {
    let room = app.rooms.open(caller, workflow).await?;
    let past = Past::find(app, &room, thread_id).await?;
    thread::switch(app, &room, &*super::lock_with_no_live_turn(app, &room).await?, &past.thread_id).await
}

/// Its edits stay in the workflow and in its history.
pub async fn delete(app: &Arc<App>, caller: &Caller, workflow: &str, thread_id: &str) -> Result<()> {
    let room = app.rooms.open(caller, workflow).await?;
    let past = Past::find(app, &room, thread_id).await?;
    if thread::current(app, &room).await?.as_deref() == Some(thread_id) {
        thread::switch(app, &room, &*super::lock_with_no_live_turn(app, &room).await?, &new_id()).await?;
    }
    past.memory.delete(thread_id).await
}

pub(in crate::server) async fn delete_all(app: &App, room: &Room) -> Result<()> {
    for past in Past::all(app, room, None).await? {
        past.memory.delete(&past.thread_id).await?;
    }
    Ok(())
}

pub async fn as_markdown(app: &App, caller: &Caller, workflow: &str, thread_id: &str) -> Result<String> {
    let room = app.rooms.view(caller, workflow).await?;
    let mut text = format!("# {}\n", room.lock().await?.name);
    for turn in Past::find(app, &room, thread_id).await?.turns().await? {
        text += &format!("\n## You\n\n{}\n\n## Assistant\n\n{}\n", turn.request.text, turn.last_words());
        if let Some(Ending::Failed(reason)) = &turn.ending {
            text += &format!("\nIt failed: {reason}\n");
        }
        text.extend(turn.receipt.lines.iter().map(|line| format!("\n- {}", line.words())));
        text += if turn.receipt.lines.is_empty() { "" } else { "\n" };
    }
    Ok(text)
}
