//! Rendered components, and the document that holds them.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::markup::{Markup, PICTURE, escaped};
use super::render::MAX_OUTPUT_BYTES;
use crate::domain::run::{Call, Item};

/// With its frame's sandbox, this leaves a preview no origin, no script and no network.
const PREVIEW_HEAD: &str = "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'\">\n<base target=\"_blank\">\n";
/// A component that is shown alone sits in the middle of its frame.
const ALONE: &str = "main { display: grid; min-height: 100vh; align-content: center; } main:has(> * > :not(section, header, footer)) { padding: 16px; } main:has(> * > :is(button, a, span)) { justify-items: center; }";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Block {
    /// Names all of the rest.
    pub digest: String,
    pub html: String,
    pub css: Vec<Arc<str>>,
    /// A page's title and description.
    pub page: Option<(String, String)>,
}

impl Block {
    pub(super) fn new(html: String, css: Vec<Arc<str>>) -> Self {
        Self::of(html, css, None)
    }

    fn of(html: String, mut css: Vec<Arc<str>>, page: Option<(String, String)>) -> Self {
        let mut seen = HashSet::new();
        css.retain(|sheet| seen.insert(sheet.clone()));
        let digest =
            blake3::hash(&serde_json::to_vec(&(&html, &css, &page)).unwrap_or_default()).to_hex()[..32].to_owned();
        Self { digest, html, css, page }
    }

    /// What a Page node makes.
    pub fn page(call: Call) -> Result<Self, String> {
        let sections: Vec<&Arc<Self>> = call.items("sections").filter_map(Item::as_block).collect();
        if sections.iter().map(|section| section.html.len()).sum::<usize>() > MAX_OUTPUT_BYTES {
            return Err(format!("A page has at most {} MB of HTML.", MAX_OUTPUT_BYTES >> 20));
        }
        let title =
            Some(call.text_or_setting("heading").trim()).filter(|title| !title.is_empty()).unwrap_or(&call.node.title);
        Ok(Self::of(
            sections.iter().map(|section| &*section.html).collect::<Vec<_>>().join("\n"),
            sections.iter().flat_map(|section| section.css.iter().cloned()).collect(),
            Some((title.to_owned(), call.text_or_setting("description").trim().to_owned())),
        ))
    }

    /// Enough to tell whether it changed.
    pub fn outline(&self) -> Self {
        Self { digest: self.digest.clone(), page: self.page.clone(), ..Self::default() }
    }

    /// Roughly, for a model to check a page by.
    pub fn visible_text(&self) -> String {
        let between_tags = self.html.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim()));
        between_tags.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" / ")
    }

    pub fn pictures(&self) -> BTreeSet<&str> {
        self.css
            .iter()
            .map(|sheet| &**sheet)
            .chain([&*self.html])
            .flat_map(|text| text.split(PICTURE).skip(1).step_by(2))
            .collect()
    }

    /// `address` gives each picture's. `None` if the document would pass `limit` bytes.
    pub fn document<'a>(&self, is_preview: bool, limit: usize, address: impl Fn(&str) -> &'a str) -> Option<String> {
        let (title, description) =
            self.page.as_ref().map_or(("Component", ""), |(title, description)| (title, description));
        let marked = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n{}<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <title>{}</title>\n<meta name=\"description\" content=\"{}\">\n<style>\n{}{}\n{}\n</style>\n</head>\n<body>\n<main>\n{}\n</main>\n</body>\n</html>\n",
            if is_preview { PREVIEW_HEAD } else { "" },
            escaped(title),
            escaped(description),
            include_str!("shipped/page.css"),
            if self.page.is_none() { ALONE } else { "" },
            self.css.join("\n"),
            if is_preview { Markup::disconnected(&self.html) } else { self.html.clone() },
        );
        let parts: Vec<&str> = marked
            .split(PICTURE)
            .enumerate()
            .map(|(index, part)| if index % 2 == 0 { part } else { address(part) })
            .collect();
        (parts.iter().map(|part| part.len()).sum::<usize>() <= limit).then(|| parts.concat())
    }
}
