//! What the pointer, the keyboard, the assistant and the API ask for.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Point, Settings};
use crate::domain::words::{clip, listing};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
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
    /// With no size, the node takes its own again.
    ResizeNode {
        id: String,
        size: Option<Point>,
    },
    BypassNode {
        id: String,
        bypassed: bool,
    },
    CommentNode {
        id: String,
        #[serde(default)]
        comment: String,
    },
    /// Puts nodes in the group `id`, which is made if there is none.
    Group {
        id: String,
        title: Option<String>,
        nodes: Vec<String>,
    },
    Ungroup {
        nodes: Vec<String>,
    },
    Tidy {
        #[serde(default)]
        nodes: Vec<String>,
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

    /// In a few words.
    pub fn words(&self) -> String {
        let words = match self {
            Self::AddNode { id, kind, .. } => format!("add {id} as {kind}"),
            Self::UpdateNode { id, .. } => format!("update {id}"),
            Self::ReplaceText { id, old, new, .. } => format!("in {id}, replace “{old}” with “{new}”"),
            Self::MoveNode { id, .. } => format!("move {id}"),
            Self::Connect { from, to } => format!("connect {from} → {to}"),
            Self::Disconnect { from, to } => format!("disconnect {from} → {to}"),
            Self::Reorder { to, order } => format!("order {to} as {}", listing(order)),
            Self::ResizeNode { id, .. } => format!("resize {id}"),
            Self::BypassNode { id, .. } => format!("bypass {id}"),
            Self::CommentNode { id, .. } => format!("comment on {id}"),
            Self::Group { id, nodes, .. } => format!("group {} as {id}", listing(nodes)),
            Self::Ungroup { nodes } => format!("ungroup {}", listing(nodes)),
            Self::Tidy { .. } => "tidy".to_owned(),
            Self::RemoveNode { id } => format!("remove {id}"),
        };
        clip(&words, 160)
    }

    pub fn remove(id: &str) -> Self {
        Self::RemoveNode { id: id.into() }
    }
}
