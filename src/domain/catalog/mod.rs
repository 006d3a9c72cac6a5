//! The node kinds. The palette, the forms, validation, the model's description and the
//! reference page all derive from these declarations.

mod describe;
mod kinds;
mod port;
mod setting;

pub use describe::{help, reference_page, signature};
pub use kinds::KINDS;
pub use port::{Medium, Port};
pub use setting::{Control, Setting, is_asset_hash};

use super::graph::Node;

/// Whether the named input has a wire.
pub type IsWired<'a> = &'a dyn Fn(&str) -> bool;

#[derive(Debug)]
pub struct Kind {
    pub name: &'static str,
    pub label: &'static str,
    pub category: Category,
    pub summary: &'static str,
    /// Other words that people search for.
    pub aliases: &'static [&'static str],
    pub inputs: &'static [Port],
    pub outputs: &'static [Port],
    pub settings: &'static [Setting],
    /// A problem that the ports and settings alone do not express.
    pub problem: fn(&Node, IsWired) -> Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Input,
    Ai,
    Image,
    Result,
}

impl Category {
    pub fn label(self) -> &'static str {
        match self {
            Self::Input => "Inputs",
            Self::Ai => "AI",
            Self::Image => "Image",
            Self::Result => "Results",
        }
    }
}

impl Kind {
    /// What a declaration leaves out, and how a stored kind that this build lacks behaves.
    pub const BLANK: Self = Self {
        name: "unknown",
        label: "Unknown",
        category: Category::Input,
        summary: "",
        aliases: &[],
        inputs: &[],
        outputs: &[],
        settings: &[],
        problem: |_, _| None,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().copied().find(|kind| kind.name == name)
    }

    pub fn setting(&self, name: &str) -> Option<&'static Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }
}

/// The kinds for the palette: matches in the name first, then in aliases, then in the summary.
pub fn search(query: &str) -> Vec<&'static Kind> {
    let query = query.trim().to_lowercase();
    let closeness = |kind: &Kind| {
        let label = kind.label.to_lowercase();
        [
            label.starts_with(&query),
            label.contains(&query) || kind.name.contains(&query),
            kind.aliases.iter().any(|alias| alias.contains(&query)),
            kind.summary.to_lowercase().contains(&query),
        ]
        .iter()
        .position(|matched| *matched)
    };
    let mut found: Vec<_> = KINDS.iter().copied().filter(|kind| closeness(kind).is_some()).collect();
    found.sort_by_key(|kind| closeness(kind));
    found
}
