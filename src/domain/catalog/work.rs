//! How a kind runs, and what it shows.

use crate::domain::run::{Call, Produced};

#[derive(Clone, Copy, Debug)]
pub enum Work {
    /// Takes no part in a run.
    Nothing,
    /// Pure and quick, so a plan works it out too.
    Instant(fn(&Call) -> Result<Produced, String>),
    /// As `Instant`, but done by the server, which has the files and the libraries.
    Lookup(Lookup),
    /// Joins its wires into one list. A failed item stays failed, and does not block the others.
    Collect,
    /// On the server's own cores.
    Pixels,
    Model(Task),
    /// Waits for a person to decide on each item.
    Review,
}

#[derive(Clone, Copy, Debug)]
pub enum Lookup {
    Extract,
    Table,
    /// Renders a component or a page.
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Text,
    Image,
    RemoveBackground,
    Upscale,
    Video,
    Speech,
    /// Whatever the named model does.
    Any,
}

impl Task {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Image => "images",
            Self::RemoveBackground => "background removal",
            Self::Upscale => "upscaling",
            Self::Video => "video",
            Self::Speech => "speech",
            Self::Any => "any model by id",
        }
    }
}

/// How much room a node gives its results.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preview {
    None,
    Lines,
    Small,
    Large,
    Gallery,
}
