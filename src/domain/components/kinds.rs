//! Every component as a node kind.
//!
//! Nodes find their kind by name alone, so these stand in one table for the process, beside the
//! built-in kinds. Kinds are static: each saved change leaves about a kilobyte behind until a restart.

use std::collections::BTreeMap;
use std::sync::{LazyLock, PoisonError, RwLock};

use super::{Interface, Prop, PropType};
use crate::domain::catalog::{Category, Control, Kind, LISTS, Lookup, Medium, Port, Preview, Setting, Work};

const PREFIX: &str = "component_";
const OUTPUT: &[Port] = &[Port::new("component", Medium::Component)];

static INSTALLED: LazyLock<RwLock<BTreeMap<&'static str, &'static Kind>>> = LazyLock::new(|| {
    RwLock::new(
        super::library::shipped_interfaces().map(|interface| kind(&interface)).map(|kind| (kind.name, kind)).collect(),
    )
});

pub fn name_of(id: &str) -> String {
    format!("{PREFIX}{id}")
}

pub fn id_of(kind: &str) -> Option<&str> {
    kind.strip_prefix(PREFIX)
}

pub fn named(name: &str) -> Option<&'static Kind> {
    id_of(name)?;
    INSTALLED.read().ok()?.get(name).copied()
}

pub fn all() -> Vec<&'static Kind> {
    INSTALLED.read().map(|installed| installed.values().copied().collect()).unwrap_or_default()
}

/// Makes these the only ones.
pub fn install<'a>(interfaces: impl Iterator<Item = &'a Interface>) {
    let current =
        |interface: &Interface| named(&name_of(&interface.id)).filter(|kind| kind.version == interface.version);
    let kinds = interfaces
        .map(|interface| current(interface).unwrap_or_else(|| kind(interface)))
        .map(|kind| (kind.name, kind))
        .collect();
    *INSTALLED.write().unwrap_or_else(PoisonError::into_inner) = kinds;
}

fn forever(text: &str) -> &'static str {
    text.to_owned().leak()
}

fn setting(prop: &Prop) -> Setting {
    let unset = forever(&prop.unset());
    let choice = |options: &[&str]| {
        Control::Choice(
            [unset]
                .into_iter()
                .chain(options.iter().filter(|option| **option != unset).map(|option| forever(option)))
                .collect::<Vec<_>>()
                .leak(),
        )
    };
    let control = match prop.kind {
        PropType::Text | PropType::Link => Control::Text { lines: 1 },
        PropType::RichText => Control::Text { lines: 3 },
        PropType::Number => Control::Decimal { default: unset },
        PropType::Boolean => choice(&["false", "true"]),
        PropType::Choice => choice(&Vec::from_iter(prop.options.iter().map(String::as_str))),
        PropType::Colour => Control::Colour { default: unset },
        PropType::Image => Control::Asset(Medium::Image),
    };
    let (name, example) = (forever(&prop.name), forever(&prop.example));
    let label = forever(&(name[..1].to_uppercase() + &name[1..].replace('_', " ")));
    Setting {
        required: prop.required && unset.is_empty(),
        example: if unset.is_empty() { example } else { "" },
        ..Setting::new(name, label, control, example)
    }
}

fn kind(interface: &Interface) -> &'static Kind {
    let port = |prop: &Prop| match prop.kind {
        PropType::Image => Port::named(&prop.name, Medium::Image).optional(),
        PropType::Text | PropType::RichText => Port::named(&prop.name, Medium::Text).optional(),
        _ => Port::named(&prop.name, Medium::Text).secondary(),
    };
    let slots = interface.slots.iter().map(|slot| Port::named(slot, Medium::Component).optional().many().gathering());
    Box::leak(Box::new(Kind {
        name: name_of(&interface.id).leak(),
        label: forever(&interface.name),
        category: Category::Component,
        summary: forever(&interface.description),
        aliases: vec![forever(&format!("{} component", interface.name.to_lowercase()))].leak(),
        inputs: interface.props.iter().map(port).chain(slots).collect::<Vec<_>>().leak(),
        outputs: OUTPUT,
        settings: interface.props.iter().map(setting).chain([LISTS]).collect::<Vec<_>>().leak(),
        work: Work::Lookup(Lookup::Block),
        version: interface.version,
        preview: Preview::Large,
        ..Kind::BLANK
    }))
}
