//! Ready-made workflows. They are also the assistant's examples.

use std::sync::LazyLock;

use super::catalog::Work;
use super::graph::{Graph, Operation, Rules, apply, text};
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
    template!("social-sizes", "Social sizes", "Resize one photo to square, story and banner, as WebP."),
    template!("offer-cards", "Offer cards", "Write each row of a spreadsheet on a product photo, with a logo."),
    template!(
        "scene-mockups",
        "Scene mockups",
        "Stand a cutout on several backdrops, as a contact sheet and an animated GIF."
    ),
    template!("photo-touch-up", "Photo touch-up", "Adjust colour and sharpen a photo, and compare before and after."),
    template!("landing-page", "Landing page", "A web page with a hero, feature cards and a quote, ready to download."),
    template!("product-catalogue-page", "Product page", "A web page with a card for each row of a spreadsheet."),
    template!("product-shots", "Product shots", "Place a product photo in several scenes, squared for the shop."),
    template!("catalogue", "Catalogue", "Make a picture and a description for each row of a spreadsheet."),
    template!("text-to-image", "Text to image", "Turn a prompt into a picture."),
    template!("social-post", "Social post", "Write a caption and make a matching picture from one idea."),
    template!("photo-caption", "Photo caption", "Describe a photo as alt text, and make a thumbnail of it."),
    template!(
        "pick-and-upscale",
        "Pick and upscale",
        "Draw an idea in several styles, review them, and upscale the ones you pick."
    ),
    template!("new-background", "New background", "Remove a photo's background and put it on a generated one."),
    template!("support-chatbot", "Support chatbot", "Answer a site's visitors, ready to publish as a chatbot."),
    template!("video-ad", "Video ad", "Animate a product photo, with a written script and a voice-over."),
];

const TIDIED_ABOVE: usize = 20;

impl Template {
    /// It runs as it is, on the samples.
    pub fn needs_no_key(&self) -> bool {
        self.build().is_ok_and(|graph| graph.nodes().all(|node| !matches!(node.spec().work, Work::Model(_))))
    }

    pub fn build(&self) -> Result<Graph, String> {
        let mut graph = Graph::default();
        let mut operations = text::parse(self.graph)?.operations();
        // Placed one by one, the many parts of a page make one tall column.
        operations.extend((operations.len() > TIDIED_ABOVE).then_some(Operation::Tidy { nodes: Vec::new() }));
        let built = apply(&mut graph, &operations, &Rules::person());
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
