//! Typed inputs and outputs.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Medium {
    Text,
    Image,
    Video,
    Audio,
    /// A rendered code component, or a page of them.
    Component,
    /// Only ever a file: a table's columns are text.
    Table,
    Any,
}

impl Medium {
    pub const OF_WIRES: [Self; 6] = [Self::Text, Self::Image, Self::Video, Self::Audio, Self::Component, Self::Any];

    pub fn fits(self, other: Self) -> bool {
        self == other || self == Self::Any || other == Self::Any
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Image => "image",
            Self::Video => "video",
            Self::Audio => "audio",
            Self::Component => "component",
            Self::Table => "table",
            Self::Any => "any",
        }
    }

    pub fn of_mime(mime: &str) -> Self {
        [Self::Image, Self::Video, Self::Audio]
            .into_iter()
            .find(|medium| mime.starts_with(medium.name()))
            .unwrap_or(Self::Table)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Port {
    pub name: Cow<'static, str>,
    pub medium: Medium,
    pub required: bool,
    /// Takes several wires, in order.
    pub many: bool,
    /// Takes a list whole, instead of making the node work on each item.
    pub gathers: bool,
    /// Is meant only when it is named, or when no other port fits.
    pub secondary: bool,
    /// When this output has nothing, an optional input goes without instead of being skipped.
    pub sometimes_empty: bool,
}

impl Port {
    pub const fn new(name: &'static str, medium: Medium) -> Self {
        Self {
            name: Cow::Borrowed(name),
            medium,
            required: true,
            many: false,
            gathers: false,
            secondary: false,
            sometimes_empty: false,
        }
    }

    /// A port that a node's settings give it.
    pub fn named(name: &str, medium: Medium) -> Self {
        Self { name: name.to_owned().into(), ..Self::new("", medium) }
    }

    pub const fn optional(mut self) -> Self {
        self.required = false;
        self
    }

    pub const fn many(mut self) -> Self {
        self.many = true;
        self
    }

    pub const fn gathering(mut self) -> Self {
        self.gathers = true;
        self
    }

    pub const fn sometimes_empty(mut self) -> Self {
        self.sometimes_empty = true;
        self
    }

    pub const fn secondary(mut self) -> Self {
        self.secondary = true;
        self.optional()
    }
}

pub(super) const MAX_NAMED_PORTS: usize = 200;

/// A port for each distinct name.
pub fn named_ports<'a>(names: impl Iterator<Item = &'a str>, medium: Medium) -> Vec<Port> {
    let mut seen = std::collections::HashSet::new();
    let distinct = names.map(str::trim).filter(|name| !name.is_empty() && seen.insert(*name));
    distinct.take(MAX_NAMED_PORTS).map(|name| Port::named(name, medium)).collect()
}
