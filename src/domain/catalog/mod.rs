//! The node kinds. The palette, the forms, validation, the model's description and the
//! reference page all derive from these declarations.

mod describe;
mod kinds;
mod port;
mod setting;
pub mod variables;
mod work;

#[cfg(test)]
pub use describe::reference_page;
pub use describe::{help, signature};
pub use kinds::KINDS;
pub use port::{Medium, Port, named_ports};
pub use setting::{Control, LISTS, SAMPLE_PREFIX, Setting, colour, is_asset, is_asset_hash};
pub use work::{Lookup, Preview, Task, Work};

use super::components;
use super::graph::{Node, Settings};

/// Only an import makes one.
pub const PLACEHOLDER: &str = "placeholder";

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
    /// For ports that depend on the settings. They take the place of the declared ones.
    pub inputs_for: Option<fn(&Node) -> Vec<Port>>,
    pub outputs_for: Option<fn(&Node) -> Vec<Port>>,
    pub settings: &'static [Setting],
    pub work: Work,
    /// What `Work::Pixels` does.
    #[cfg(feature = "ssr")]
    pub paint: Option<super::pixels::Painter>,
    /// One call may make a list.
    pub fans_out: bool,
    /// Part of the cache key. Raise it when the same inputs come to give another result.
    pub version: u32,
    pub preview: Preview,
    /// A problem that the ports and settings alone do not express.
    pub problem: fn(&Node, IsWired) -> Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Input,
    Ai,
    Text,
    Image,
    Flow,
    Component,
    Result,
}

impl Category {
    pub fn label(self) -> &'static str {
        match self {
            Self::Input => "Inputs",
            Self::Ai => "AI",
            Self::Text => "Text",
            Self::Image => "Image",
            Self::Flow => "Flow",
            Self::Component => "Components",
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
        inputs_for: None,
        outputs_for: None,
        settings: &[],
        work: Work::Nothing,
        #[cfg(feature = "ssr")]
        paint: None,
        fans_out: false,
        version: 1,
        preview: Preview::None,
        problem: |_, _| None,
    };

    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().copied().find(|kind| kind.name == name).or_else(|| components::kinds::named(name))
    }

    /// What a node that a person adds starts with.
    pub fn examples(&self) -> Settings {
        let example =
            |setting: &Setting| Some((setting.name.to_owned(), setting.accept(&setting.example.into()).ok()?));
        self.settings.iter().filter(|setting| !setting.example.is_empty()).filter_map(example).collect()
    }

    pub fn shown_settings(&self) -> impl Iterator<Item = &'static Setting> + use<> {
        self.settings.iter().filter(|setting| !setting.hidden)
    }

    /// A text setting's `@name` variables are its inputs.
    pub fn has_variables(&self) -> bool {
        self.inputs.is_empty() && self.inputs_for.is_some() && self.name != PLACEHOLDER
    }

    /// The kind that holds an uploaded file.
    pub fn holding(medium: Medium) -> Option<&'static Self> {
        Self::named(medium.name())
    }

    pub fn setting(&self, name: &str) -> Option<&'static Setting> {
        self.settings.iter().find(|setting| setting.name == name)
    }
}

/// The built-in kinds, then the components.
pub fn all() -> impl Iterator<Item = &'static Kind> {
    KINDS.iter().copied().filter(|kind| kind.name != PLACEHOLDER).chain(components::kinds::all())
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
    let mut found: Vec<_> = all().filter(|kind| closeness(kind).is_some()).collect();
    found.sort_by_key(|kind| closeness(kind));
    found
}
