//! Agents, the model and providers.

use super::endpoint;
use crate::domain::protocol::{Models, SettingsView};
#[cfg(feature = "ssr")]
use crate::{domain::assistant::Roster, server::models, server::settings};

endpoint!("settings/get", fn get_settings() -> SettingsView, |app, _| Ok(settings::view(&app)));

endpoint!("settings/agents", fn save_agents(main: String, tools: Vec<String>) -> SettingsView,
    |app, _| settings::save_roster(&app, Roster { main, tools }).await);

endpoint!("settings/model", fn save_model(model: String) -> SettingsView,
    |app, _| settings::save_model(&app, &model).await);

endpoint!("providers/save", fn save_provider(provider: String, address: Option<String>, key: Option<String>) -> SettingsView,
    |app, _| settings::save_provider(&app, &provider, &address.unwrap_or_default(), &key.unwrap_or_default()).await);

endpoint!("providers/remove", fn remove_provider(provider: String) -> SettingsView,
    |app, _| settings::remove_provider(&app, &provider).await);

endpoint!("providers/models", fn list_models(provider: String, address: Option<String>, key: Option<String>) -> Models,
    |app, _| models::list(&app, &provider, &address.unwrap_or_default(), &key.unwrap_or_default()).await.map(|models| Models { models }));
