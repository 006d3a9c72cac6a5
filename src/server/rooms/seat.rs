//! One person's place in a room: their role, their steps of the log, and what only they are told.

use std::ops::Deref;
use std::sync::Arc;

use super::{Draft, Room, State};
use crate::domain::history::Batch;
use crate::domain::protocol::{Event, Failure};
use crate::domain::team::Role;
use crate::server::db::{Db, Statement, sql};
use crate::server::{Caller, Result};

#[derive(Clone)]
pub struct Seat {
    pub(super) room: Arc<Room>,
    pub caller: Caller,
    pub role: Role,
}

pub fn shared_role(name: &str) -> Role {
    if name == Role::Editor.name() { Role::Editor } else { Role::Viewer }
}

/// Of someone who is not the owner.
pub(super) async fn role(db: &Db, workflow: &str, caller: &Caller) -> Result<Role> {
    let found: Option<(String,)> =
        db.row(sql!("SELECT role FROM shares WHERE workflow_id = $1 AND user_id = $2", workflow, &caller.id)).await?;
    found.map(|(name,)| shared_role(&name)).ok_or_else(|| Failure::not_found("workflow"))
}

impl Deref for Seat {
    type Target = Room;

    fn deref(&self) -> &Room {
        &self.room
    }
}

impl Seat {
    pub fn room(&self) -> Arc<Room> {
        self.room.clone()
    }

    /// To this person's tabs only.
    pub fn tell(&self, event: impl FnOnce() -> Event) {
        self.send(Some(&self.caller.id), event);
    }

    pub async fn batches_of(&self, step: &str) -> Result<Vec<Batch>> {
        self.db
            .records(sql!(
                "SELECT batch FROM batches WHERE workflow_id = $1 AND step = $2 ORDER BY revision",
                &self.id,
                self.caller.own(step)
            ))
            .await
    }

    /// Commits `draft`, whose changes the caller has just applied to the graph, together with
    /// `also`. The graph keeps the changes only if the commit succeeds.
    pub async fn commit(&self, state: &mut State, draft: Draft, also: Vec<Statement>) -> Result<()> {
        self.room.append(&self.caller, state, draft, also).await
    }
}
