//! Ready-made workflows. They are also the assistant's examples.

use std::sync::LazyLock;

use super::graph::{Graph, Rules, apply, text};
use super::words::{Indexed, keywords, rank};

#[derive(Debug)]
pub struct Template {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub graph: &'static str,
}

macro_rules! template {
    ($id:literal, $name:literal, $description:literal) => {
        Template {
            id: $id,
            name: $name,
            description: $description,
            graph: include_str!(concat!("templates/", $id, ".txt")),
        }
    };
}

pub static TEMPLATES: &[Template] = &[
    template!("text-to-image", "Text to image", "Turn a prompt into a picture."),
    template!("product-shots", "Product shots", "Place a product photo in several scenes, squared for the shop."),
    template!("social-post", "Social post", "Write a caption and make a matching picture from one idea."),
    template!("photo-caption", "Photo caption", "Describe a photo as alt text, and make a thumbnail of it."),
];

impl Template {
    pub fn build(&self) -> Result<Graph, String> {
        let mut graph = Graph::default();
        let built = apply(&mut graph, &text::parse(self.graph)?.operations(), &Rules::person());
        built.map(|_| graph).map_err(|refusal| format!("The template {} is wrong: {refusal:?}", self.id))
    }

    /// By id or name, in any letter case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let wanted = keywords(name);
        TEMPLATES.iter().find(|template| keywords(template.name) == wanted || keywords(template.id) == wanted)
    }
}

/// The templates that share words with a request, nearest first.
pub fn nearest(request: &str) -> impl Iterator<Item = &'static Template> + use<> {
    static INDEX: LazyLock<Vec<Indexed<&Template>>> = LazyLock::new(|| {
        TEMPLATES.iter().map(|template| Indexed::new(template, template.name, template.description)).collect()
    });
    rank(&INDEX, request).copied()
}
