//! Who else may see or edit a workflow, and who may fetch its files.

use std::collections::BTreeSet;

use serde::Serialize;

use super::accounts::checked_email;
use super::db::{Db, Statement, sql};
use super::{App, Caller, Result, endpoints};
use crate::domain::catalog::{SAMPLE_PREFIX, is_asset_hash};
use crate::domain::protocol::Failure;
use crate::domain::team::{Role, Share, Sharing};

fn shared_role(name: &str) -> Role {
    if name == Role::Editor.name() { Role::Editor } else { Role::Viewer }
}

/// Of someone who is not the owner.
pub(super) async fn role(db: &Db, workflow: &str, caller: &Caller) -> Result<Role> {
    let found: Option<(String,)> =
        db.row(sql!("SELECT role FROM shares WHERE workflow_id = $1 AND user_id = $2", workflow, &caller.id)).await?;
    found.map(|(name,)| shared_role(&name)).ok_or_else(|| Failure::not_found("workflow"))
}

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

fn files_named(json: &str) -> BTreeSet<&str> {
    json.split('"').filter(|text| is_asset_hash(text)).collect()
}

/// Lets `holder`, a user or whoever may see a workflow, fetch the files that the JSON names.
pub(super) fn holding(holder: &str, json: &str) -> Vec<Statement> {
    files_named(json)
        .into_iter()
        .map(|hash| sql!("INSERT INTO holders VALUES ($1, $2) ON CONFLICT DO NOTHING", hash, holder))
        .collect()
}

/// Passes on an answer, having made sure that its files can be fetched.
pub(super) async fn shown<T: Serialize>(app: &App, holder: &str, answer: T) -> Result<T> {
    if app.accounts.are_on {
        let (json, mut writes) = (serde_json::to_string(&answer)?, Vec::new());
        for hash in files_named(&json).into_iter().filter(|hash| !app.media.is_known_to_hold(holder, hash)) {
            writes.extend(holding(holder, hash));
        }
        app.db.write(writes).await?;
        app.media.note_holding(holder, files_named(&json));
    }
    Ok(answer)
}

/// A file that has no holder is from before there were accounts.
pub(super) async fn check_may_fetch(app: &App, caller: &Caller, asset: &str) -> Result<()> {
    let holder = sql!(
        "SELECT holder FROM holders WHERE hash = $1 AND (holder = $2 OR holder IN (SELECT id FROM workflows WHERE owner = $2)
             OR holder IN (SELECT workflow_id FROM shares WHERE user_id = $2))
         UNION ALL SELECT '' WHERE $2 = $3 AND NOT EXISTS (SELECT 1 FROM holders WHERE hash = $1) LIMIT 1",
        asset, &caller.id, Caller::local().id
    );
    let is_open = !app.accounts.are_on || asset.starts_with(SAMPLE_PREFIX);
    if is_open || (is_asset_hash(asset) && app.db.row::<(String,)>(holder).await?.is_some()) {
        Ok(())
    } else {
        Err(super::media::missing())
    }
}
