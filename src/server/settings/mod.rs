//! The agents on offer, the model, and how to reach each provider. The environment wins over
//! what is saved.

mod requests;

use std::collections::BTreeMap;
use std::sync::Arc;

use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};

pub use requests::{
    delete_agent, remove_provider, save_agent, save_budget, save_memory, save_model, save_price, save_provider,
    save_roster,
};

use super::cluster::{Cluster, Notice};
use super::db::{Db, sql};
use super::models::Connection;
use super::secrets::Vault;
use super::{App, Config, Result, memory};
use crate::domain::assistant::tools::TOOLS;
use crate::domain::assistant::{Agent, BUILT_IN, Roster, offline};
use crate::domain::catalog::Task;
use crate::domain::memory::{MemoryChoice, ShortTerm};
use crate::domain::protocol::{Failure, ProviderView, SettingsView, Setup, Source};
use crate::domain::providers::{PROVIDERS, Provider, model_for_node};
use crate::domain::run::{Budget, Price, Prices, Terms};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    roster: Option<Roster>,
    agents: Vec<Agent>,
    model: Option<String>,
    providers: BTreeMap<String, SavedProvider>,
    budget: Option<Budget>,
    memory: Option<MemoryChoice>,
    short_term: ShortTerm,
    /// Laid over the shipped prices, so that those that were not edited stay current.
    prices: BTreeMap<String, Option<Price>>,
    prices_edited: String,
    #[serde(skip)]
    all_prices: Arc<Prices>,
}

impl Saved {
    async fn read(db: &Db) -> Result<Self> {
        Ok(db.records(sql!("SELECT value FROM settings WHERE name = 'app'")).await?.pop().unwrap_or_default())
    }

    fn roster(&self) -> Roster {
        self.roster.clone().unwrap_or_else(Roster::standard)
    }

    fn with_prices_worked_out(mut self) -> Self {
        let mut all = Prices::shipped();
        all.models.retain(|model, _| !self.prices.contains_key(model));
        all.models.extend(self.prices.iter().filter_map(|(model, price)| Some((model.clone(), (*price)?))));
        all.edited = self.prices.keys().cloned().collect();
        all.date = all.date.max(self.prices_edited.clone());
        self.all_prices = all.into();
        self
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedProvider {
    address: String,
    /// Sealed to the address, so that it can be sent nowhere else.
    key: Option<String>,
}

pub struct Settings {
    db: Db,
    cluster: Cluster,
    vault: Vault,
    fixed_model: Option<String>,
    from_environment: Vec<Connection>,
    saved: watch::Sender<Saved>,
    saving: Mutex<()>,
}

/// Resolves whenever the settings change.
pub struct Changes(watch::Receiver<Saved>);

impl Changes {
    pub async fn next(&mut self) -> Option<()> {
        self.0.changed().await.ok()
    }
}

impl Settings {
    pub(super) async fn load(db: Db, cluster: Cluster, vault: Vault, config: &Config) -> anyhow::Result<Self> {
        let saved = Saved::read(&db).await?;
        Ok(Self {
            db,
            cluster,
            vault,
            fixed_model: config.variable("HOPWIRE_MODEL").map(str::to_owned),
            from_environment: Connection::all_from(config).map_err(anyhow::Error::msg)?,
            saved: watch::Sender::new(saved.with_prices_worked_out()),
            saving: Mutex::new(()),
        })
    }

    pub(super) async fn reload(&self) -> Result<()> {
        let _one_at_a_time = self.saving.lock().await;
        self.saved.send_replace(Saved::read(&self.db).await?.with_prices_worked_out());
        Ok(())
    }

    pub(super) fn changes(&self) -> Changes {
        Changes(self.saved.subscribe())
    }

    pub(super) fn setup(&self) -> Setup {
        let (model, forgetful) = (self.model_or_default(""), !self.memory().remembers());
        let saved = self.saved.borrow();
        Setup {
            roster: saved.roster(),
            agents: BUILT_IN.iter().chain(&saved.agents).map(Agent::card).collect(),
            model,
            forgetful,
        }
    }

    /// The main agent, or the one that is offered as this Tool.
    pub(super) fn agent(&self, selected_tool: Option<&str>) -> Result<Agent, &'static str> {
        let saved = self.saved.borrow();
        saved.roster().resolve(&saved.agents, selected_tool).cloned()
    }

    /// `None` means offline commands.
    pub(super) fn model_or_default(&self, named: &str) -> Option<String> {
        if !named.is_empty() {
            return Some(named.to_owned());
        }
        let saved @ Saved { model, .. } = &*self.saved.borrow();
        let is_set_up = |provider: &Provider| self.is_set_up(saved, provider);
        let usable = |model: &String| {
            model == offline::MODEL || Provider::of_model(model).is_ok_and(|(provider, _)| is_set_up(provider))
        };
        let first = || {
            PROVIDERS
                .iter()
                .find(|provider| is_set_up(provider) && provider.model_for(Task::Text).is_some())
                .map(|provider| format!("{}/{}", provider.id, provider.default_model))
        };
        let model = self.fixed_model.clone().or_else(|| model.clone().filter(usable)).or_else(first);
        model.filter(|model| model != offline::MODEL)
    }

    fn is_set_up(&self, saved: &Saved, provider: &Provider) -> bool {
        saved.providers.contains_key(provider.id) || self.environment(provider).is_some()
    }

    /// The editor's.
    pub(super) fn memory(&self) -> MemoryChoice {
        self.saved.borrow().memory.clone().unwrap_or_else(|| MemoryChoice::named("persistent"))
    }

    pub(super) fn short_term(&self) -> ShortTerm {
        self.saved.borrow().short_term
    }

    pub(super) fn signature(&self, text: &str) -> String {
        self.vault.sign(text).to_string()
    }

    pub(super) fn is_signed(&self, text: &str, signature: &str) -> bool {
        blake3::Hash::from_hex(signature).is_ok_and(|signature| signature == self.vault.sign(text))
    }

    pub(super) fn budget(&self) -> Budget {
        self.saved.borrow().budget.unwrap_or_default()
    }

    pub(super) fn prices(&self) -> Arc<Prices> {
        self.saved.borrow().all_prices.clone()
    }

    pub(super) fn terms(&self, workflow: &str, owner: Option<String>) -> Terms {
        let is_set_up = |provider: &&Provider| self.is_set_up(&self.saved.borrow(), provider);
        let (set_up, text_model): (Vec<&Provider>, _) =
            (PROVIDERS.iter().filter(is_set_up).collect(), self.model_or_default(""));
        let model = Box::new(move |task, named: &str| model_for_node(task, named, text_model.as_deref(), &set_up));
        Terms { workflow: workflow.to_owned(), owner, model, prices: self.prices() }
    }

    fn environment(&self, provider: &Provider) -> Option<&Connection> {
        self.from_environment.iter().find(|connection| connection.provider == provider)
    }

    pub(super) fn connection(&self, provider: &'static Provider) -> Result<Connection, String> {
        if let Some(connection) = self.environment(provider) {
            return Ok(connection.clone());
        }
        let saved = self.saved.borrow().providers.get(provider.id).cloned();
        let saved = saved.ok_or_else(|| {
            format!("{} is not set up. Connect it in Settings, or set {}.", provider.name, provider.variable)
        })?;
        let unreadable = || format!("The saved key for {} cannot be read. Enter it again in Settings.", provider.name);
        let key = saved.key.map(|key| self.vault.unseal(&key, &saved.address).ok_or_else(unreadable)).transpose()?;
        Connection::new(provider, &saved.address, key.as_ref().map(ExposeSecret::expose_secret))
    }

    fn view(&self) -> SettingsView {
        let provider = |provider: &'static Provider| {
            let source = match self.environment(provider) {
                Some(_) => Some(Source::Environment),
                None => self.saved.borrow().providers.contains_key(provider.id).then_some(Source::Saved),
            };
            let connection = self.connection(provider).ok();
            ProviderView {
                id: provider.id.to_owned(),
                address: connection
                    .as_ref()
                    .map_or(provider.address, |connection| connection.address.as_str())
                    .to_owned(),
                has_key: connection.is_some_and(|connection| connection.key.is_some()),
                source,
            }
        };
        SettingsView {
            setup: self.setup(),
            model_is_fixed: self.fixed_model.is_some(),
            providers: PROVIDERS.iter().map(provider).collect(),
            budget: self.budget(),
            prices: Prices::clone(&self.prices()),
            memory: self.memory(),
            short_term: self.short_term(),
            backends: memory::forms(),
            own_agents: self.saved.borrow().agents.clone(),
            tools: TOOLS.iter().map(|tool| (tool.name.to_owned(), tool.description.to_owned())).collect(),
        }
    }

    async fn change(&self, change: impl FnOnce(&mut Saved)) -> Result<SettingsView> {
        let _one_at_a_time = self.saving.lock().await;
        let _on_one_server = self.cluster.claim("settings").await?;
        let mut saved = Saved::read(&self.db).await?;
        change(&mut saved);
        let upsert =
            "INSERT INTO settings (name, value) VALUES ('app', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
        self.db.write([sql!(upsert, serde_json::to_string(&saved)?)]).await?;
        self.saved.send_replace(saved.with_prices_worked_out());
        self.cluster.tell(|| Notice::Settings);
        Ok(self.view())
    }

    /// A connection from a form, where a blank key means the saved one.
    pub(super) fn proposed(&self, provider: &str, address: &str, key: &str) -> Result<Connection> {
        let provider = Provider::named(provider).ok_or_else(|| Failure::not_found("provider"))?;
        if let Some(connection) = self.environment(provider) {
            return Ok(connection.clone());
        }
        let mut proposed = Connection::new(provider, address, Some(key)).map_err(Failure::bad_request)?;
        if let Ok(saved) = self.connection(provider)
            && proposed.key.is_none()
            && (address.trim().is_empty() || saved.address == proposed.address)
        {
            proposed = saved;
        }
        if provider.needs_key && proposed.key.is_none() {
            return Err(Failure::bad_request(format!(
                "Enter the API key for {}. A saved key is never sent to a new address.",
                provider.name
            )));
        }
        Ok(proposed)
    }
}

pub fn view(app: &App) -> SettingsView {
    app.settings.view()
}

pub fn setup(app: &App) -> Setup {
    app.settings.setup()
}
