//! The graph as compact, code-like text, for models and templates. It is parsed, never executed.
//!
//! ```text
//! idea = text(text: "A bottle on marble")
//! shot = generate_image(prompt: idea, images: [photo], aspect: "16:9", title: "Hero shot")
//! ```
//!
//! A literal is a setting; a bare name is a wire from that node.

mod parse;
mod print;

pub use parse::{Script, parse};
pub use print::{print, print_node};

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && name.chars().all(is_name_letter)
        && !matches!(name, "true" | "false" | "null")
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '-'
}

/// A component may have a prop that is called `title`.
fn title_argument(kind: &str) -> &'static str {
    if crate::domain::catalog::Kind::named(kind).is_some_and(|kind| kind.setting("title").is_some()) {
        "node_title"
    } else {
        "title"
    }
}
