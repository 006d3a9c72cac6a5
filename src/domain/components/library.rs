//! The shipped components and the owner's own, with what was changed in this copy.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::{Deserialize, Serialize};

use super::{Compiled, Component, Fault, Interface};
use crate::domain::words::{choices, clip};

const MAX_COMPONENTS: usize = 1_000;

macro_rules! shipped {
    ($($id:literal),*) => {
        // Apart, so that the browser's build holds the interfaces without the code.
        const INTERFACES: &[(&str, &str)] = &[$(($id, include_str!(concat!("shipped/", $id, ".json")))),*];
        const CODE: &[(&str, &str)] = &[$((include_str!(concat!("shipped/", $id, ".html")), include_str!(concat!("shipped/", $id, ".css")))),*];
    };
}

shipped!("header", "hero", "banner", "grid", "gallery", "card", "text", "quote", "button", "footer");

pub(super) fn shipped_interfaces() -> impl Iterator<Item = Interface> {
    INTERFACES
        .iter()
        .map(|(id, json)| Interface { id: (*id).to_owned(), ..serde_json::from_str(json).unwrap_or_default() })
}

#[derive(Debug)]
pub struct Entry {
    pub compiled: Compiled,
    /// The library's, when it was saved; 0 for a shipped one.
    pub revision: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentChange {
    pub id: String,
    pub before: Option<Component>,
    pub after: Option<Component>,
}

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Library {
    entries: Arc<BTreeMap<String, Arc<Entry>>>,
    pub revision: u64,
    /// Not committed yet.
    pub changes: Vec<ComponentChange>,
}

impl Default for Library {
    fn default() -> Self {
        static SHIPPED: LazyLock<Library> = LazyLock::new(|| {
            let component = |(interface, (html, css)): (Interface, &(&str, &str))| {
                (Component { interface, html: (*html).into(), css: (*css).into() }, 0)
            };
            Library { entries: Arc::default(), revision: 0, changes: Vec::new() }
                .with(shipped_interfaces().zip(CODE).map(component))
        });
        SHIPPED.clone()
    }
}

impl Entry {
    pub fn component(&self) -> &Component {
        &self.compiled.component
    }

    pub fn is_shipped(&self) -> bool {
        self.revision == 0
    }
}

impl Library {
    /// Adds components that were checked when they were saved.
    pub fn with(mut self, stored: impl Iterator<Item = (Component, u64)>) -> Self {
        for (component, revision) in stored {
            self.revision = self.revision.max(revision);
            let id = component.interface.id.clone();
            Arc::make_mut(&mut self.entries)
                .extend(Compiled::new(component).ok().map(|compiled| (id, Arc::new(Entry { compiled, revision }))));
        }
        self
    }

    pub fn get(&self, id: &str) -> Option<&Entry> {
        self.entries.get(id).map(|entry| &**entry)
    }

    /// By id, or by the name of its kind.
    pub fn find(&self, id: &str) -> Result<&Entry, String> {
        self.get(id).or_else(|| self.get(super::kinds::id_of(id)?)).ok_or_else(|| {
            format!(
                "There is no component \"{}\". {}",
                clip(id, 64),
                clip(&choices(id, self.entries.keys().map(String::as_str)), 600)
            )
        })
    }

    /// The owner's own first, newest first.
    pub fn entries(&self) -> Vec<&Entry> {
        let mut entries: Vec<&Entry> = self.entries.values().map(|entry| &**entry).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.revision));
        entries
    }

    pub fn interfaces(&self) -> impl Iterator<Item = &Interface> {
        self.entries().into_iter().map(|entry| &entry.component().interface)
    }

    /// Returns whether anything changed.
    pub fn save(&mut self, component: Component) -> Result<bool, Vec<Fault>> {
        let compiled = Compiled::new(component)?;
        let id = compiled.component.interface.id.clone();
        let refuse = |reason: String| Err(vec![Fault::new("props", None, reason)]);
        let before = match self.get(&id) {
            Some(old) if old.is_shipped() => {
                return refuse(format!(
                    "\"{id}\" is shipped with Hopwire and cannot change. Save yours under another id."
                ));
            }
            Some(old) if *old.component() == compiled.component => return Ok(false),
            None if self.entries.len() >= MAX_COMPONENTS => {
                return refuse(format!("There are at most {MAX_COMPONENTS} components."));
            }
            old => old.map(|old| old.component().clone()),
        };
        self.revision += 1;
        self.changes.push(ComponentChange { id: id.clone(), before, after: Some(compiled.component.clone()) });
        Arc::make_mut(&mut self.entries).insert(id, Arc::new(Entry { compiled, revision: self.revision }));
        Ok(true)
    }

    pub fn remove(&mut self, id: &str) {
        if let Some(old) = Arc::make_mut(&mut self.entries).remove(id) {
            self.changes.push(ComponentChange {
                id: id.to_owned(),
                before: Some(old.component().clone()),
                after: None,
            });
        }
    }

    /// Takes back `changes`, given oldest first, and returns what it kept and why. `uses` names
    /// the places that have a component.
    pub fn revert(&mut self, changes: &[ComponentChange], uses: impl Fn(&str) -> Option<String>) -> Vec<String> {
        let (mut kept, mut held) = (Vec::new(), Vec::new());
        // A component that the changes made stays as it is now if it is in use, not as they first made it.
        for (id, places) in changes
            .iter()
            .filter(|change| change.before.is_none())
            .filter_map(|change| Some((&change.id, uses(&change.id)?)))
        {
            kept.extend(self.get(id).map(|entry| {
                format!("Kept the component {}, which is used in {places}.", entry.component().interface.name)
            }));
            held.push(id);
        }
        for ComponentChange { id, before, after } in changes.iter().rev() {
            let now = self.get(id).map(Entry::component);
            match before {
                _ if held.contains(&id) => {}
                _ if now != after.as_ref() => {
                    kept.extend(
                        now.map(|now| format!("Kept the component {}, which was edited since.", now.interface.name)),
                    );
                    held.push(id);
                }
                Some(before) => kept.extend(self.save(before.clone()).err().map(|faults| Fault::all_words(&faults))),
                None => self.remove(id),
            }
        }
        kept
    }
}
