//! Who may fetch a file.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::domain::catalog::{SAMPLE_PREFIX, is_asset_hash};
use crate::server::db::{Statement, sql};
use crate::server::{App, Caller, Result};

const MAX_KNOWN: usize = 20_000;

fn files_named(json: &str) -> BTreeSet<&str> {
    json.split('"').filter(|text| is_asset_hash(text)).collect()
}

fn holds(holder: &str, hash: &str) -> Statement {
    sql!("INSERT INTO holders VALUES ($1, $2) ON CONFLICT DO NOTHING", hash, holder)
}

/// Lets `holder`, a user or whoever may see a workflow, fetch the files that the JSON names.
pub fn holding(holder: &str, json: &str) -> Vec<Statement> {
    files_named(json).into_iter().map(|hash| holds(holder, hash)).collect()
}

/// Passes on an answer, having made sure that its files can be fetched.
pub async fn shown<T: Serialize>(app: &App, holder: &str, answer: T) -> Result<T> {
    if app.accounts.are_on {
        let (json, known) = (serde_json::to_string(&answer)?, &app.media.holdings);
        let mut new = files_named(&json);
        new.retain(|hash| !known.lock().contains(&(holder.to_owned(), (*hash).to_owned())));
        app.db.write(Vec::from_iter(new.iter().map(|hash| holds(holder, hash)))).await?;
        let mut known = known.lock();
        if known.len() > MAX_KNOWN {
            known.clear();
        }
        known.extend(new.into_iter().map(|hash| (holder.to_owned(), hash.to_owned())));
    }
    Ok(answer)
}

/// A file that has no holder is from before there were accounts.
pub async fn check_may_fetch(app: &App, caller: &Caller, asset: &str) -> Result<()> {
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
        Err(super::missing())
    }
}
