//! What flows along wires, and one node's work on one set of inputs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::domain::catalog::{Medium, variables};
use crate::domain::components::Block;
use crate::domain::graph::Node;

const MAX_TEXT_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Item {
    Text(Arc<str>),
    File(File),
    Block(Arc<Block>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct File {
    pub asset: Arc<str>,
    pub medium: Medium,
}

impl Item {
    pub fn file(asset: &str, medium: Medium) -> Self {
        Self::File(File { asset: asset.into(), medium })
    }

    pub fn medium(&self) -> Medium {
        match self {
            Self::Text(_) => Medium::Text,
            Self::File(file) => file.medium,
            Self::Block(_) => Medium::Component,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_file(&self) -> Option<&File> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    pub fn as_block(&self) -> Option<&Arc<Block>> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }

    /// The text, the file's id or the block's digest.
    pub fn content(&self) -> &str {
        match self {
            Self::Text(text) | Self::File(File { asset: text, .. }) => text,
            Self::Block(block) => &block.digest,
        }
    }
}

impl From<&str> for Item {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// A call's items for each output, in order. An output with none is skipped.
pub type Produced = Vec<Vec<Item>>;

pub fn one(item: Item) -> Produced {
    vec![vec![item]]
}

/// The hash of a kind, its version, settings, model and input values.
pub type CacheKey = blake3::Hash;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub node: &'a Node,
    /// By port, in the order of the wires.
    pub inputs: &'a [(Arc<str>, Item)],
}

impl<'a> Call<'a> {
    pub fn items(self, port: &'a str) -> impl Iterator<Item = &'a Item> {
        self.inputs.iter().filter(move |(name, _)| **name == *port).map(|(_, item)| item)
    }

    pub fn files(self, port: &'a str) -> impl Iterator<Item = &'a File> {
        self.items(port).filter_map(Item::as_file)
    }

    fn wired_text(self, port: &str) -> Option<&'a str> {
        self.inputs.iter().find(|(name, _)| **name == *port)?.1.as_text()
    }

    pub fn text(self, port: &str) -> &'a str {
        self.wired_text(port).unwrap_or_default()
    }

    /// For an input that has a setting of the same name to fall back on.
    pub fn text_or_setting(self, name: &str) -> &'a str {
        self.wired_text(name).unwrap_or_else(|| self.node.text(name))
    }

    pub fn joined(self, port: &'a str, separator: &str) -> Result<String, String> {
        let texts: Vec<&str> = self.items(port).filter_map(Item::as_text).collect();
        let bytes: usize = texts.iter().map(|text| text.len() + separator.len()).sum();
        (bytes <= MAX_TEXT_BYTES).then(|| texts.join(separator)).ok_or_else(too_long)
    }

    /// `template` with each variable replaced by its input.
    pub fn fill(self, template: &'a str) -> Result<String, String> {
        variables::check_count(template)?;
        variables::fill(template, MAX_TEXT_BYTES, |name| self.text(name)).ok_or_else(too_long)
    }

    /// Sends an input on to one output, and skips the others.
    pub fn pass(self, port: &'a str, output: usize) -> Produced {
        let mut produced = vec![Vec::new(); output];
        produced.push(self.items(port).cloned().collect());
        produced
    }

    pub fn text_bytes(self) -> usize {
        self.inputs.iter().filter_map(|(_, item)| item.as_text()).map(str::len).sum()
    }
}

fn too_long() -> String {
    format!("The text would be longer than {} MB.", MAX_TEXT_BYTES >> 20)
}
