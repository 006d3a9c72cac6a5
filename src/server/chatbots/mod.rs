//! Chatbots, as their owner manages them. `visits` is all that a visitor can reach.

mod answer;
mod repeats;
pub mod visits;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::db::{Argument, Statement, sql};
use super::runs::Published;
use super::{App, Caller, Result, memory, new_id, now_ms, spending};
use crate::domain::chatbot::{BotSettings, Chatbot, ChatbotSummary, Chatbots, INPUT_KIND, Limits};
use crate::domain::memory::MemoryChoice;
use crate::domain::protocol::Failure;
use crate::domain::providers::Provider;
use crate::domain::publishing::answering_part;
use crate::domain::words::clip;

#[derive(Serialize, Deserialize)]
pub struct Bot {
    pub id: String,
    pub settings: BotSettings,
    owner: String,
    /// Parsed only when it is needed, since it may be large.
    published: Option<String>,
    last_error: Option<String>,
}

impl Bot {
    pub async fn find(app: &App, id: &str) -> Result<Self> {
        let found = sql!(
            "SELECT owner, settings, published, last_error FROM chatbots
 WHERE id = $1 AND owner NOT IN (SELECT id FROM users WHERE disabled = 1)",
            id.replace('\0', " ")
        );
        let (owner, settings, published, last_error): (_, String, _, _) =
            app.db.row(found).await?.ok_or_else(|| Failure::not_found("chatbot"))?;
        Ok(Self { id: id.to_owned(), settings: serde_json::from_str(&settings)?, owner, published, last_error })
    }

    async fn owned(app: &App, caller: &Caller, id: &str) -> Result<Self> {
        Some(Self::find(app, id).await?)
            .filter(|bot| bot.owner == caller.id)
            .ok_or_else(|| Failure::not_found("chatbot"))
    }

    fn published(&self) -> Result<Option<Published>> {
        Ok(self.published.as_deref().map(serde_json::from_str).transpose()?)
    }

    async fn publish(&mut self, app: &App, caller: &Caller) -> Result<Option<Published>> {
        let published = match &self.settings.workflow_id {
            Some(workflow) => Some(Published::of(app, caller, workflow, answering_part).await?),
            None => None,
        };
        self.published = published.as_ref().map(serde_json::to_string).transpose()?;
        Ok(published)
    }

    /// The settings as they are stored, and the origins.
    async fn checked(&self, app: &App) -> Result<(Argument, String)> {
        let mut settings = self.settings.clone().checked(&memory::forms()).map_err(Failure::bad_request)?;
        let typed = settings.allowed_origins.iter().filter(|typed| !typed.trim().is_empty());
        settings.allowed_origins = typed.map(|typed| origin(typed.trim())).collect::<Result<_>>()?;
        settings.model = settings.model.trim().to_owned();
        if !settings.model.is_empty() {
            Provider::of_model(&settings.model).map_err(Failure::bad_request)?;
        }
        if !settings.look.avatar.is_empty() {
            app.media.describe(&settings.look.avatar).await?;
        }
        Ok((Argument::json(&settings)?, format!(" {} ", settings.allowed_origins.join(" "))))
    }

    fn republish(&self) -> Statement {
        sql!("UPDATE chatbots SET published = $2, last_error = NULL WHERE id = $1", &self.id, self.published.clone())
    }
}

/// From a site's address as people type it.
fn origin(typed: &str) -> Result<String> {
    let scheme = if super::config::is_loopback(typed.split('/').next().unwrap_or_default()) { "http" } else { "https" };
    let url = Url::parse(&if typed.contains("://") { typed.to_owned() } else { format!("{scheme}://{typed}") }).ok();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || ".-_:/[]".contains(letter);
    let origin =
        url.filter(|url| matches!(url.scheme(), "http" | "https")).map(|url| url.origin().ascii_serialization());
    origin.filter(|origin| origin.chars().all(is_plain)).ok_or_else(|| {
        Failure::bad_request(format!(
            "\"{}\" is not a site such as https://example.com. List each one.",
            clip(typed, 80)
        ))
    })
}

pub async fn create(app: &App, caller: &Caller, settings: BotSettings) -> Result<String> {
    let id = new_id();
    let mut bot = Bot { id: id.clone(), settings, owner: caller.id.clone(), published: None, last_error: None };
    if let Some(Published { graph, .. }) = bot.publish(app, caller).await? {
        let from_input = |key| graph.node(key).is_some_and(|node| node.kind == INPUT_KIND);
        bot.settings.look.accepts_images = graph.edges().any(|edge| edge.output == "images" && from_input(edge.from));
    }
    let (settings, origins) = bot.checked(app).await?;
    let insert =
        "INSERT INTO chatbots (id, owner, settings, origins, published, created_at) VALUES ($1, $2, $3, $4, $5, $6)";
    app.db.write([sql!(insert, &id, bot.owner, settings, origins, bot.published, now_ms())]).await?;
    Ok(id)
}

/// Changes only what `changes` names. Another workflow is published at once.
pub async fn update(app: &App, caller: &Caller, id: &str, changes: Value) -> Result<Chatbot> {
    let mut bot = Bot::owned(app, caller, id).await?;
    let mut merged = serde_json::to_value(&bot.settings)?;
    for (name, value) in changes.as_object().ok_or_else(|| Failure::bad_request("settings must be an object."))? {
        match (&mut merged[name], value) {
            (Value::Object(old), Value::Object(new)) if name != "memory" => old.extend(new.clone()),
            (old, new) => *old = new.clone(),
        }
    }
    let settings = BotSettings::deserialize(merged).map_err(|error| {
        Failure::bad_request(format!("The settings do not fit: {}.", clip(&error.to_string(), 300)))
    })?;
    let before = std::mem::replace(&mut bot.settings, settings);
    let (old, new, usual) = (before.limits, bot.settings.limits, Limits::default());
    let is_dearer = new.daily_usd > old.daily_usd.max(usual.daily_usd)
        || new.daily_unknown_calls > old.daily_unknown_calls.max(usual.daily_unknown_calls);
    if is_dearer && !caller.admin {
        return Err(Failure::new(403, "Only an administrator's chatbot may have a daily cap above the default."));
    }
    let (settings, origins) = bot.checked(app).await?;
    let mut writes = vec![sql!(
        "UPDATE chatbots SET settings = $2, origins = $3, last_error = NULL WHERE id = $1",
        id,
        settings,
        origins
    )];
    if before.workflow_id != bot.settings.workflow_id {
        bot.publish(app, caller).await?;
        writes.push(bot.republish());
    }
    app.db.write(writes).await?;
    get(app, caller, id).await
}

/// Has the chatbot answer with its workflow as that is now.
pub async fn publish(app: &App, caller: &Caller, id: &str) -> Result<Chatbot> {
    let mut bot = Bot::owned(app, caller, id).await?;
    bot.publish(app, caller).await?.ok_or_else(|| Failure::conflict("This chatbot has no workflow to publish."))?;
    app.db.write([bot.republish()]).await?;
    get(app, caller, id).await
}

pub async fn get(app: &App, caller: &Caller, id: &str) -> Result<Chatbot> {
    let bot = Bot::owned(app, caller, id).await?;
    let draft_differs = match bot.published()?.zip(bot.settings.workflow_id.as_ref()) {
        Some((live, workflow)) => match Published::of(app, caller, workflow, answering_part).await {
            Ok(draft) => !draft.works_like(&live),
            Err(failure) => failure.code == 400,
        },
        None => false,
    };
    let spent_today = spending::of_purse_today(app, id).await?.usd;
    Ok(Chatbot { id: bot.id, settings: bot.settings, draft_differs, last_error: bot.last_error, spent_today })
}

pub async fn list(app: &App, caller: &Caller) -> Result<Chatbots> {
    let rows = app
        .db
        .rows(sql!("SELECT id, settings FROM chatbots WHERE owner = $1 ORDER BY created_at DESC", &caller.id))
        .await?;
    let summary = |(id, settings): (String, String)| {
        let BotSettings { look, workflow_id, .. } = serde_json::from_str(&settings)?;
        Ok(ChatbotSummary { id, name: look.name, workflow_id })
    };
    Ok(Chatbots { chatbots: rows.into_iter().map(summary).collect::<Result<_>>()? })
}

/// With its visitors' threads.
pub async fn delete(app: &App, caller: &Caller, id: &str) -> Result<()> {
    Bot::owned(app, caller, id).await?;
    let threads: Vec<(String, String)> =
        app.db.rows(sql!("SELECT memory, thread_id FROM visitors WHERE bot_id = $1", id)).await?;
    let deletions = threads
        .iter()
        .map(async |(backend, thread)| memory::open(app, &MemoryChoice::named(backend))?.delete(thread).await);
    futures::future::try_join_all(deletions).await?;
    Ok(app.db.write([sql!("DELETE FROM chatbots WHERE id = $1", id)]).await?)
}

/// For a preflight, which does not say which chatbot it is for.
pub async fn any_allows(app: &App, origin: &str) -> Result<bool> {
    let listed =
        sql!("SELECT id FROM chatbots WHERE replace(origins, $1, '') <> origins LIMIT 1", format!(" {origin} "));
    Ok(app.db.row::<(String,)>(listed).await?.is_some())
}
