//! What goes to a model and comes back, whichever provider serves it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::run::Usage;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// Images are hashes of uploads.
    User {
        text: String,
        images: Vec<String>,
    },
    Assistant(Reply),
    /// One for each call of the message before.
    Results(Vec<ToolResult>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's own blocks, such as signed thinking, which it wants back untouched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub native: Vec<Value>,
    pub usage: Usage,
}

impl Reply {
    pub fn saying(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// A string here is what the model wrote instead of valid JSON.
    pub arguments: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub id: String,
    pub name: String,
    pub text: String,
    pub failed: bool,
}
