//! Code components: typed props, slots, an HTML template and scoped CSS. Reads no file and runs no script.
//!
//! The template language is Hopwire's own small one. It has no expressions, so nothing in it can grow
//! but the output, and it knows the place of each value, which general engines do not.

mod definition;
pub mod kinds;
mod library;
mod markup;
mod page;
mod render;
mod template;
#[cfg(test)]
mod tests;

pub use definition::{Component, Fault, Interface, Prop, PropType};
pub use library::{ComponentChange, Entry, Library};
pub use page::Block;
pub use render::{Compiled, RichText};
use serde::{Deserialize, Serialize};

pub const PAGE_KIND: &str = "page";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Components {
    pub components: Vec<Interface>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct StoredComponent {
    #[serde(flatten)]
    pub component: Component,
    /// 0 for one that is shipped, or not saved yet.
    pub revision: u64,
    pub shipped: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Preview {
    /// A whole document that needs no network; absent if there are faults.
    pub html: Option<String>,
    pub faults: Vec<Fault>,
}
