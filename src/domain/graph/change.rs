//! What an operation did: the before and after of one field, node or wire.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Edge, Key, Node, Point};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Field {
    Title,
    Position,
    Locked,
    Size,
    Group,
    Bypassed,
    Comment,
    Setting(String),
}

impl Field {
    pub const OF_EVERY_NODE: [Self; 7] =
        [Self::Title, Self::Position, Self::Locked, Self::Size, Self::Group, Self::Bypassed, Self::Comment];

    /// It says only where the node is drawn.
    pub fn is_layout(&self) -> bool {
        matches!(self, Self::Position | Self::Size | Self::Group)
    }

    /// An unset setting reads as null.
    pub fn read(&self, node: &Node) -> Value {
        match self {
            Self::Title => json!(node.title),
            Self::Position => json!(node.position),
            Self::Locked => json!(node.locked),
            Self::Size => json!(node.size),
            Self::Group => json!(node.group),
            Self::Bypassed => json!(node.bypassed),
            Self::Comment => json!(node.comment),
            Self::Setting(name) => node.settings.get(name).cloned().unwrap_or_default(),
        }
    }

    pub(super) fn write(&self, node: &mut Node, value: &Value) {
        match self {
            Self::Title => node.title = value.as_str().unwrap_or_default().to_owned(),
            Self::Position => node.position = Point::deserialize(value).unwrap_or_default(),
            Self::Locked => node.locked = value.as_bool().unwrap_or_default(),
            Self::Size => node.size = Point::deserialize(value).ok(),
            Self::Group => node.group = Key::deserialize(value).ok(),
            Self::Bypassed => node.bypassed = value.as_bool().unwrap_or_default(),
            Self::Comment => node.comment = value.as_str().unwrap_or_default().to_owned(),
            Self::Setting(name) if value.is_null() => drop(node.settings.remove(name)),
            Self::Setting(name) => drop(node.settings.insert(name.clone(), value.clone())),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Title => "title",
            Self::Position => "position",
            Self::Locked => "lock",
            Self::Size => "size",
            Self::Group => "group",
            Self::Bypassed => "bypass",
            Self::Comment => "comment",
            Self::Setting(name) => name,
        }
    }
}

/// A node's wires are removed, each as its own change, before the node is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    NodeAdded { node: Node },
    NodeRemoved { node: Node },
    FieldSet { node: Key, field: Field, before: Value, after: Value },
    EdgeAdded { edge: Edge, index: usize },
    EdgeRemoved { edge: Edge, index: usize },
    EdgeMoved { edge: Edge, before: usize, after: usize },
}

impl Change {
    pub fn inverse(&self) -> Self {
        match self.clone() {
            Self::NodeAdded { node } => Self::NodeRemoved { node },
            Self::NodeRemoved { node } => Self::NodeAdded { node },
            Self::FieldSet { node, field, before, after } => {
                Self::FieldSet { node, field, before: after, after: before }
            }
            Self::EdgeAdded { edge, index } => Self::EdgeRemoved { edge, index },
            Self::EdgeMoved { edge, before, after } => Self::EdgeMoved { edge, before: after, after: before },
            Self::EdgeRemoved { edge, index } => Self::EdgeAdded { edge, index },
        }
    }

    /// The node that changed. A wire belongs to the node that it feeds.
    pub fn subject(&self) -> Key {
        match self {
            Self::NodeAdded { node } | Self::NodeRemoved { node } => node.key,
            Self::FieldSet { node, .. } => *node,
            Self::EdgeAdded { edge, .. } | Self::EdgeRemoved { edge, .. } | Self::EdgeMoved { edge, .. } => edge.to,
        }
    }

    pub fn is_move(&self) -> bool {
        matches!(self, Self::FieldSet { field, .. } if field.is_layout())
    }
}
