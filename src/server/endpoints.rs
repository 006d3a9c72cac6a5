//! A published workflow that takes only its declared inputs, as an endpoint and as a form.

use std::collections::BTreeMap;

use super::db::{Argument, sql};
use super::runs::{Guest, Published};
use super::spending::Purse;
use super::{App, Caller, Result, new_id};
use crate::domain::catalog::Medium;
use crate::domain::chatbot::Limits;
use crate::domain::protocol::Failure;
use crate::domain::publishing::{Filled, Form, FormInput, published_part};
use crate::domain::team::Role;
use crate::domain::words::{choices, clip};
use crate::server::media::holders;

pub(super) async fn of_workflow(app: &App, workflow: &str) -> Result<Option<Form>> {
    Ok(app.db.records(sql!("SELECT form FROM endpoints WHERE workflow_id = $1", workflow)).await?.pop())
}

/// Publishing again keeps the id.
pub async fn publish(app: &App, caller: &Caller, workflow: &str, inputs: &[String]) -> Result<Form> {
    let name = app.rooms.open_as(caller, workflow, Role::Owner).await?.lock().await?.name.clone();
    let published = Published::of(app, caller, workflow, |graph| published_part(graph, inputs)).await?;
    let input = |id: &String| {
        let wrong = || {
            Failure::bad_request(format!(
                "\"{}\" is not a Text, List or Image node that leads to a result.",
                clip(id, 64)
            ))
        };
        FormInput::of(&published.graph, id).ok_or_else(wrong)
    };
    let form = Form {
        id: of_workflow(app, workflow).await?.map_or_else(new_id, |form| form.id),
        name,
        inputs: inputs.iter().map(input).collect::<Result<_>>()?,
    };
    let upsert = "INSERT INTO endpoints VALUES ($1, $2, $3, $4) ON CONFLICT (workflow_id) DO UPDATE SET id = $1, form = $3, published = $4";
    app.db.write([sql!(upsert, &form.id, workflow, Argument::json(&form)?, Argument::json(&published)?)]).await?;
    Ok(form)
}

pub async fn unpublish(app: &App, caller: &Caller, workflow: &str) -> Result<()> {
    app.rooms.open_as(caller, workflow, Role::Owner).await?;
    Ok(app.db.write([sql!("DELETE FROM endpoints WHERE workflow_id = $1", workflow)]).await?)
}

async fn find(app: &App, id: &str) -> Result<(Form, String)> {
    let found = sql!(
        "SELECT form, published FROM endpoints JOIN workflows ON workflows.id = workflow_id WHERE endpoints.id = $1 AND deleted = 0
         AND owner NOT IN (SELECT id FROM users WHERE disabled = 1)",
        id.replace('\0', " ")
    );
    let (form, published): (String, String) =
        app.db.row(found).await?.ok_or_else(|| Failure::not_found("published workflow"))?;
    Ok((serde_json::from_str(&form)?, published))
}

pub async fn form(app: &App, id: &str) -> Result<Form> {
    find(app, id).await.map(|(form, _)| form)
}

/// Anyone who has an account and the id may call it.
pub async fn call(app: &App, caller: &Caller, id: &str, mut given: BTreeMap<String, String>) -> Result<Filled> {
    let (form, published) = find(app, id).await?;
    let (published, mut values): (Published, _) = (serde_json::from_str(&published)?, Vec::new());
    if let Some(unknown) = given.keys().find(|name| form.inputs.iter().all(|input| input.id != **name)) {
        return Err(Failure::bad_request(format!(
            "There is no input \"{}\". {}",
            clip(unknown, 64),
            choices(unknown, form.inputs.iter().map(|input| &*input.id))
        )));
    }
    for input in &form.inputs {
        let value = given.remove(&input.id).filter(|value| !value.trim().is_empty());
        let value =
            value.ok_or_else(|| Failure::bad_request(format!("Fill in {} (\"{}\").", input.title, input.id)))?;
        let node = published
            .graph
            .find(&input.id)
            .ok_or_else(|| Failure::internal("A form names a node that is not published"))?;
        node.spec().settings[0]
            .accept(&value.as_str().into())
            .map_err(|reason| Failure::bad_request(format!("{}: {reason}", input.title)))?;
        if input.medium == Medium::Image {
            holders::check_may_fetch(app, caller, &value).await?;
        }
        values.push((node.key, input.setting(), value));
    }
    let limits = Limits::default();
    let purse = caller.purse().unwrap_or(Purse {
        id: form.id,
        usd: limits.daily_usd,
        unknown_calls: limits.daily_unknown_calls,
    });
    let (mut filled, guest) = (Filled::default(), Guest::new(&purse, &|_| {}, &|_| {}));
    for (node, items) in published.run(app, values, guest).await? {
        filled.titles.insert(node.id.clone(), node.title);
        filled.outputs.insert(node.id, items);
    }
    holders::shown(app, &caller.id, filled).await
}
