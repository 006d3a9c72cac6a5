//! Agents, the model and providers.

use super::endpoint;
use crate::domain::memory::{MemoryChoice, ShortTerm};
use crate::domain::protocol::{Models, SettingsView};
use crate::domain::run::Price;
#[cfg(feature = "ssr")]
use crate::{domain::assistant::Roster, domain::run::Budget, server::models, server::settings};

endpoint!(Admin "settings/get", fn get_settings() -> SettingsView, |app, _| Ok(settings::view(&app)));

endpoint!(Admin "settings/agents", fn save_agents(main: String, tools: Vec<String>) -> SettingsView,
    |app, _| settings::save_roster(&app, Roster { main, tools }).await);

endpoint!(Admin "settings/model", fn save_model(model: String) -> SettingsView,
    |app, _| settings::save_model(&app, &model).await);

endpoint!(Admin "providers/save", fn save_provider(provider: String, address: Option<String>, key: Option<String>) -> SettingsView,
    |app, _| settings::save_provider(&app, &provider, &address.unwrap_or_default(), &key.unwrap_or_default()).await);

endpoint!(Admin "providers/remove", fn remove_provider(provider: String) -> SettingsView,
    |app, _| settings::remove_provider(&app, &provider).await);

endpoint!(Admin "providers/models", fn list_models(provider: String, address: Option<String>, key: Option<String>) -> Models,
    |app, _| models::list(&app, &provider, &address.unwrap_or_default(), &key.unwrap_or_default()).await.map(|models| Models { models }));

endpoint!(Admin "settings/budget", fn save_budget(threshold_usd: f64, daily_cap_usd: Option<f64>, daily_unknown_calls: u32) -> SettingsView,
    |app, _| settings::save_budget(&app, Budget { threshold_usd, daily_cap_usd, daily_unknown_calls }).await);

endpoint!(Admin "settings/price", fn save_price(model: String, price: Option<Price>) -> SettingsView,
    |app, _| settings::save_price(&app, &model, price).await);

endpoint!(Admin "settings/memory", fn save_memory(memory: MemoryChoice, short_term: Option<ShortTerm>) -> SettingsView,
    |app, _| settings::save_memory(&app, memory, short_term).await);

endpoint!(Admin "agents/save", fn save_agent(
    id: Option<String>,
    name: String,
    description: Option<String>,
    instructions: Option<String>,
    model: Option<String>,
    tools: Vec<String>,
) -> SettingsView, |app, _| {
    let [id, description, instructions, model] = [id, description, instructions, model].map(Option::unwrap_or_default);
    settings::save_agent(&app, crate::domain::assistant::Agent { id, name, description, instructions, model, tools }).await
});

endpoint!(Admin "agents/delete", fn delete_agent(id: String) -> SettingsView, |app, _| settings::delete_agent(&app, &id).await);
