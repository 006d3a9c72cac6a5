//! The workflow document and the one way to change it. Knows nothing of turns or storage.

mod apply;
mod change;
mod difference;
mod document;
mod operation;
pub mod placement;
mod plane;
mod problems;
mod rules;
#[cfg(test)]
mod tests;
pub mod text;
mod walks;
mod wiring;

pub use apply::{Applied, MAX_COMMENT_CHARS, Note, Refusal, apply};
pub use change::{Change, Field};
pub use document::{Edge, GROUP_KIND, Graph, Key, Node, Settings};
pub use operation::Operation;
pub use plane::{Point, Rect};
pub use problems::problems;
pub use rules::Rules;
pub use walks::{downstream, upstream, with_members};
pub use wiring::{End, check_wire};
