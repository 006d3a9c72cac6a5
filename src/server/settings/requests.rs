//! The requests that change a setting, each with its checks.

use secrecy::ExposeSecret;

use super::{Saved, SavedProvider};
use crate::domain::assistant::{Agent, Roster, offline};
use crate::domain::catalog::Task;
use crate::domain::memory::{MemoryChoice, ShortTerm};
use crate::domain::protocol::{Failure, SettingsView};
use crate::domain::providers::Provider;
use crate::domain::run::{Budget, Price};
use crate::server::models::Connection;
use crate::server::{App, Result, memory};

pub async fn save_roster(app: &App, roster: Roster) -> Result<SettingsView> {
    roster.check(&app.settings.saved.borrow().agents).map_err(Failure::bad_request)?;
    app.settings.change(|saved| saved.roster = Some(roster)).await
}

/// One with no id is new, and is offered as a Tool at once.
pub async fn save_agent(app: &App, mut agent: Agent) -> Result<SettingsView> {
    agent.model = agent.model.trim().to_owned();
    agent.tools.sort();
    agent.tools.dedup();
    agent.check().map_err(Failure::bad_request)?;
    if app
        .settings
        .setup()
        .agents
        .iter()
        .any(|other| other.id != agent.id && other.name.eq_ignore_ascii_case(agent.name.trim()))
    {
        return Err(Failure::conflict("Another agent has that name."));
    }
    if agent.id.is_empty() {
        agent.id = format!("own_{}", &crate::server::new_id()[..12]);
        let add = |saved: &mut Saved| {
            saved.roster.get_or_insert_with(Roster::standard).tools.push(agent.id.clone());
            saved.agents.push(agent);
        };
        return app.settings.change(add).await;
    }
    check_own(app, &agent.id)?;
    app.settings
        .change(|saved| saved.agents.iter_mut().filter(|old| old.id == agent.id).for_each(|old| old.clone_from(&agent)))
        .await
}

/// If it was the main agent, the Assistant is again.
pub async fn delete_agent(app: &App, id: &str) -> Result<SettingsView> {
    check_own(app, id)?;
    let remove = |saved: &mut Saved| {
        let Roster { main, mut tools } = saved.roster();
        let main = if main == id { Roster::standard().main } else { main };
        tools.retain(|tool| tool != id && *tool != main);
        saved.roster = Some(Roster { main, tools });
        saved.agents.retain(|agent| agent.id != id);
    };
    app.settings.change(remove).await
}

fn check_own(app: &App, id: &str) -> Result<()> {
    app.settings
        .saved
        .borrow()
        .agents
        .iter()
        .any(|agent| agent.id == id)
        .then_some(())
        .ok_or_else(|| Failure::not_found("agent of your own"))
}

pub async fn save_memory(app: &App, choice: MemoryChoice, short_term: Option<ShortTerm>) -> Result<SettingsView> {
    let short_term = short_term.unwrap_or(app.settings.short_term());
    let choice = short_term.check().and(choice.checked(&memory::forms())).map_err(Failure::bad_request)?;
    app.settings.change(|saved| (saved.memory, saved.short_term) = (Some(choice), short_term)).await
}

pub async fn save_model(app: &App, model: &str) -> Result<SettingsView> {
    let model = model.trim();
    if app.settings.fixed_model.is_some() {
        return Err(Failure::conflict("HOPWIRE_MODEL decides the model. Unset it to choose one here."));
    }
    if model != offline::MODEL {
        let (provider, _) = Provider::of_model(model).map_err(Failure::bad_request)?;
        provider
            .check_does(Task::Text)
            .and_then(|()| app.settings.connection(provider))
            .map_err(Failure::bad_request)?;
    }
    app.settings.change(|saved| saved.model = Some(model.to_owned())).await
}

pub async fn save_provider(app: &App, provider: &str, address: &str, key: &str) -> Result<SettingsView> {
    let Connection { provider, address, key } = app.settings.proposed(provider, address, key)?;
    if app.settings.environment(provider).is_some() {
        return Err(Failure::conflict(format!("{} is set up by the environment. Change it there.", provider.name)));
    }
    let seal = |key: secrecy::SecretString| {
        app.settings
            .vault
            .seal(key.expose_secret(), address.as_str())
            .ok_or_else(|| Failure::internal("A key could not be sealed"))
    };
    let entry = SavedProvider { key: key.map(seal).transpose()?, address: address.into() };
    app.settings.change(|saved| drop(saved.providers.insert(provider.id.to_owned(), entry))).await
}

pub async fn remove_provider(app: &App, provider: &str) -> Result<SettingsView> {
    app.settings.change(|saved| drop(saved.providers.remove(provider))).await
}

pub async fn save_budget(app: &App, budget: Budget) -> Result<SettingsView> {
    if ![Some(budget.threshold_usd), budget.daily_cap_usd].into_iter().flatten().all(|usd| (0.0..1e9).contains(&usd)) {
        return Err(Failure::bad_request("An amount is a number of dollars, zero or more."));
    }
    app.settings.change(|saved| saved.budget = Some(budget)).await
}

/// With no price, the model's becomes unknown.
pub async fn save_price(app: &App, model: &str, price: Option<Price>) -> Result<SettingsView> {
    let model = model.trim();
    Provider::of_model(model).map_err(Failure::bad_request)?;
    if price.is_some_and(|price| !price.is_sound()) {
        return Err(Failure::bad_request(
            "A price has at least one of input, output and call, each in dollars, zero or more.",
        ));
    }
    let edit = |saved: &mut Saved| {
        saved.prices.insert(model.to_owned(), price);
        saved.prices_edited = crate::server::spending::date_of(crate::server::now_ms());
    };
    app.settings.change(edit).await
}
