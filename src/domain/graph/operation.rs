//! What the pointer, the keyboard, the assistant and the API ask for.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Point, Settings};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case", deny_unknown_fields)]
pub enum Operation {
    AddNode {
        id: String,
        kind: String,
        title: Option<String>,
        #[serde(default)]
        settings: Settings,
        position: Option<Point>,
    },
    UpdateNode {
        id: String,
        title: Option<String>,
        #[serde(default)]
        settings: Settings,
        locked: Option<bool>,
    },
    /// Changes part of a long text. `old` must occur exactly once.
    ReplaceText {
        id: String,
        setting: String,
        old: String,
        #[serde(default)]
        new: String,
    },
    MoveNode {
        id: String,
        position: Point,
    },
    Connect {
        from: String,
        to: String,
    },
    Disconnect {
        from: String,
        to: String,
    },
    /// Puts the wires of an input that takes several in this order. Those left out come last.
    Reorder {
        to: String,
        order: Vec<String>,
    },
    RemoveNode {
        id: String,
    },
}

impl Operation {
    pub fn add(id: &str, kind: &str, position: Option<Point>) -> Self {
        Self::AddNode { id: id.into(), kind: kind.into(), title: None, settings: Settings::new(), position }
    }

    pub fn set(id: &str, setting: &str, value: impl Into<Value>) -> Self {
        let settings = Settings::from([(setting.to_owned(), value.into())]);
        Self::UpdateNode { id: id.into(), title: None, settings, locked: None }
    }

    pub fn rename(id: &str, title: &str) -> Self {
        Self::UpdateNode { id: id.into(), title: Some(title.into()), settings: Settings::new(), locked: None }
    }

    pub fn lock(id: &str, locked: bool) -> Self {
        Self::UpdateNode { id: id.into(), title: None, settings: Settings::new(), locked: Some(locked) }
    }

    pub fn connect(from: &str, to: &str) -> Self {
        Self::Connect { from: from.into(), to: to.into() }
    }

    pub fn disconnect(from: &str, to: &str) -> Self {
        Self::Disconnect { from: from.into(), to: to.into() }
    }

    pub fn remove(id: &str) -> Self {
        Self::RemoveNode { id: id.into() }
    }
}
