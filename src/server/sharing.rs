//! Who else may see or edit a workflow.

use super::accounts::checked_email;
use super::db::sql;
use super::rooms::shared_role;
use super::{App, Caller, Result, endpoints};
use crate::domain::protocol::Failure;
use crate::domain::team::{Role, Share, Sharing};

pub async fn get(app: &App, caller: &Caller, workflow: &str) -> Result<Sharing> {
    app.rooms.open_as(caller, workflow, Role::Owner).await?;
    let rows = app
        .db
        .rows(sql!(
            "SELECT email, name, role FROM shares JOIN users ON id = user_id WHERE workflow_id = $1 ORDER BY email",
            workflow
        ))
        .await?;
    let share = |(email, name, role): (_, _, String)| Share { email, name, role: shared_role(&role) };
    Ok(Sharing { shares: rows.into_iter().map(share).collect(), form: endpoints::of_workflow(app, workflow).await? })
}

/// With no role, it is no longer shared with that person.
pub async fn set(app: &App, caller: &Caller, workflow: &str, email: &str, role: Option<Role>) -> Result<Sharing> {
    let room = app.rooms.open_as(caller, workflow, Role::Owner).await?;
    let other = sql!("SELECT id FROM users WHERE email = $1 AND id <> $2", checked_email(email)?, &caller.id);
    let (user,): (String,) = app.db.row(other).await?.ok_or_else(|| {
        Failure::bad_request("No one else has an account with that address. An administrator can invite them.")
    })?;
    let write = match role {
        Some(Role::Owner) => return Err(Failure::bad_request("Share it with a viewer or an editor.")),
        Some(role) => sql!(
            "INSERT INTO shares VALUES ($1, $2, $3) ON CONFLICT (workflow_id, user_id) DO UPDATE SET role = $3",
            workflow,
            &user,
            role.name()
        ),
        None => sql!("DELETE FROM shares WHERE workflow_id = $1 AND user_id = $2", workflow, &user),
    };
    app.db.write([write]).await?;
    room.dismiss(&user);
    get(app, caller, workflow).await
}
