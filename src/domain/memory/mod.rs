//! Conversations as plain values: their messages, the choice of where they are kept, and how much
//! of one a model is shown. Stores nothing.

mod short_term;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use short_term::{ShortTerm, Strategy, summary_note};

use super::assistant::{Message, Reply, Turn};
use super::run::File;
use super::words::{choices, clip};

pub const NO_MEMORY: &str = "none";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    User,
    #[serde(alias = "ai")]
    Assistant,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct ChatMessage {
    pub role: Role,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<File>,
    /// On a chatbot's whole reply, the visitor's name for the request, by which a repeat is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// What a chatbot's workflow did for this reply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<String>,
    /// In the editor, all that the assistant did for this reply. Its narration is in here, so that
    /// however long it is, it takes no other message's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn: Option<Box<Turn>>,
}

impl ChatMessage {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into(), ..Self::default() }
    }

    /// An ended turn's answer.
    pub fn of_turn(turn: &Turn) -> Self {
        Self {
            turn: Some(Box::new(Turn { own_agent: None, ..turn.clone() })),
            ..Self::new(Role::Assistant, turn.last_words())
        }
    }

    pub fn for_model(&self) -> Message {
        let text = if self.text.trim().is_empty() { "(A file.)".to_owned() } else { self.text.clone() };
        match self.role {
            Role::User => {
                Message::User { text, images: self.files.iter().map(|file| file.asset.to_string()).collect() }
            }
            Role::Assistant => Message::Assistant(Reply::saying(text)),
        }
    }
}

/// A line for each message, each cut to `chars`.
pub fn transcript(messages: &[ChatMessage], chars: usize) -> String {
    let line = |message: &ChatMessage| {
        format!("{}: {}", if message.role == Role::User { "User" } else { "Assistant" }, clip(&message.text, chars))
    };
    messages.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// A backend and its settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct MemoryChoice {
    pub backend: String,
    #[serde(flatten)]
    pub settings: BTreeMap<String, Value>,
}

impl MemoryChoice {
    pub fn named(backend: &str) -> Self {
        Self { backend: backend.to_owned(), settings: BTreeMap::new() }
    }

    pub fn remembers(&self) -> bool {
        self.backend != NO_MEMORY
    }

    pub fn number(&self, field: &str) -> Option<u32> {
        self.settings.get(field)?.as_u64()?.try_into().ok()
    }

    /// With the defaults filled in.
    pub fn checked(mut self, backends: &[BackendForm]) -> Result<Self, String> {
        let form = backends.iter().find(|form| form.id == self.backend).ok_or_else(|| {
            let fix = choices(&self.backend, backends.iter().map(|form| &*form.id));
            format!("There is no memory backend \"{}\". {fix}", clip(&self.backend, 64))
        })?;
        self.settings.retain(|_, value| !value.is_null());
        if let Some(name) = self.settings.keys().find(|name| form.fields.iter().all(|field| field.name != **name)) {
            return Err(format!("The {} memory has no setting \"{}\".", form.id, clip(name, 64)));
        }
        for BackendField { name, min, max, default, .. } in &form.fields {
            if !self.settings.contains_key(name) {
                self.settings.extend(default.map(|default| (name.clone(), default.into())));
            } else if self.number(name).is_none_or(|number| !(min..=max).contains(&&number)) {
                return Err(format!("{name} must be a whole number from {min} to {max}."));
            }
        }
        Ok(self)
    }
}

/// What a settings form is drawn from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct BackendForm {
    pub id: String,
    pub label: String,
    pub help: String,
    pub fields: Vec<BackendField>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct BackendField {
    pub name: String,
    pub label: String,
    pub min: u32,
    pub max: u32,
    pub default: Option<u32>,
}

/// One of a workflow's past conversations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Conversation {
    pub thread_id: String,
    pub title: String,
    /// The words around what was searched for.
    pub excerpt: String,
    pub turns: u32,
    pub age_seconds: u32,
    pub current: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Conversations {
    pub conversations: Vec<Conversation>,
    /// The offset from which there are more.
    pub next_offset: Option<u32>,
}
