//! Chatbots, for their owner.

use serde_json::Value;

use super::endpoint;
use crate::domain::chatbot::{Chatbot, Chatbots};
use crate::domain::memory::MemoryChoice;
use crate::domain::protocol::{Created, Done};
#[cfg(feature = "ssr")]
use crate::{domain::chatbot::BotSettings, server::chatbots};

endpoint!(Edit "chatbots/create", fn create_chatbot(
    name: String,
    instructions: Option<String>,
    workflow_id: Option<String>,
    memory: Option<MemoryChoice>,
    allowed_origins: Option<Vec<String>>,
) -> Created, |app, caller| {
    let mut settings = BotSettings { workflow_id, ..BotSettings::default() };
    (settings.look.name, settings.instructions) = (name, instructions.unwrap_or_default());
    (settings.memory, settings.allowed_origins) = (memory.unwrap_or(settings.memory), allowed_origins.unwrap_or_default());
    chatbots::create(&app, &caller, settings).await.map(|id| Created { id })
});

endpoint!(Read "chatbots/get", fn get_chatbot(id: String) -> Chatbot, |app, caller| chatbots::get(&app, &caller, &id).await);

endpoint!(Read "chatbots/list", fn list_chatbots() -> Chatbots, |app, caller| chatbots::list(&app, &caller).await);

endpoint!(Edit "chatbots/update", fn update_chatbot(id: String, settings: Value) -> Chatbot,
    |app, caller| chatbots::update(&app, &caller, &id, settings).await);

endpoint!(Edit "chatbots/publish", fn publish_chatbot(id: String) -> Chatbot, |app, caller| chatbots::publish(&app, &caller, &id).await);

endpoint!(Edit "chatbots/delete", fn delete_chatbot(id: String) -> Done,
    |app, caller| chatbots::delete(&app, &caller, &id).await.map(|()| Done {}));
