//! `@name` variables in a text. `@@` is one `@`, and the `@` of an e-mail address is just itself.

use std::collections::HashSet;

use super::port::MAX_NAMED_PORTS;
use super::{Medium, Port, named_ports};
use crate::domain::graph::downstream;
use crate::domain::graph::{Graph, Node};

enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || (letter.is_alphabetic() && letter < '\u{2e80}')
}

fn is_address_letter(letter: char) -> bool {
    is_name_letter(letter) || letter == '+'
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('@') {
        pieces.push(Piece::Text(before));
        let (name, tail) = after.split_at(after.find(|letter| !is_name_letter(letter)).unwrap_or(after.len()));
        let is_variable = name.starts_with(|first: char| !first.is_numeric()) && !before.ends_with(is_address_letter);
        rest = if is_variable { tail } else { after.strip_prefix('@').unwrap_or(after) };
        pieces.push(if is_variable { Piece::Variable(name) } else { Piece::Text("@") });
    }
    pieces.push(Piece::Text(rest));
    pieces
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Variable(name) => Some(name),
        Piece::Text(_) => None,
    })
}

pub fn ports(text: &str, medium: Medium) -> Vec<Port> {
    named_ports(names(text), medium)
}

/// A variable past the limit has no input, and would be filled with nothing.
pub fn check_count(text: &str) -> Result<(), String> {
    if names(text).collect::<HashSet<_>>().len() > MAX_NAMED_PORTS {
        return Err(format!("A text has at most {MAX_NAMED_PORTS} different variables."));
    }
    Ok(())
}

/// One pass, so that nothing inside a value is read as a variable. `None` if it grows past `limit` bytes.
pub fn fill<'a>(text: &'a str, limit: usize, value: impl Fn(&str) -> &'a str) -> Option<String> {
    let mut filled = String::new();
    for piece in pieces(text) {
        filled += match piece {
            Piece::Text(text) => text,
            Piece::Variable(name) => value(name),
        };
        if filled.len() > limit {
            return None;
        }
    }
    Some(filled)
}

/// The text with every `@name` but the wanted ones written so that it is only text.
pub fn keeping_only(text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    let written = |piece| match piece {
        Piece::Text("@") => "@@".to_owned(),
        Piece::Text(text) => text.to_owned(),
        Piece::Variable(name) => format!("{}{name}", if is_wanted(name) { "@" } else { "@@" }),
    };
    pieces(text).into_iter().map(written).collect()
}

/// The start of the variable that `before_caret` ends in, without its `@`.
pub fn being_typed(before_caret: &str) -> Option<&str> {
    let stem = before_caret.trim_end_matches(is_name_letter);
    let before = stem.strip_suffix('@')?;
    (!before.ends_with(|letter| is_address_letter(letter) || letter == '@')).then(|| &before_caret[stem.len()..])
}

/// A title or a column's name, as a variable.
fn name_from(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<&str> = lower.split(|letter| !is_name_letter(letter)).filter(|word| !word.is_empty()).collect();
    match words.join("_") {
        name if name.starts_with(|first: char| !first.is_numeric()) => name,
        name => format!("value{name}"),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub name: String,
    pub detail: String,
    /// The output to wire, as `node.port`, unless the variable is wired already.
    pub source: Option<String>,
}

/// The variables that `node` has wires for, then the outputs that it could take, that begin as `typed` does.
pub fn suggestions(graph: &Graph, node: &Node, typed: &str) -> Vec<Suggestion> {
    const MOST: usize = 8;
    let typed = typed.to_lowercase();
    let mut found: Vec<Suggestion> = Vec::new();
    let wired = graph.incoming(node.key).iter().filter_map(|edge| {
        Some(Suggestion { name: edge.input.clone(), detail: graph.node(edge.from)?.title.clone(), source: None })
    });
    let later = downstream(graph, [node.key]);
    let takes_files = node.spec().outputs.iter().any(|port| port.medium == Medium::Any);
    let others = graph.nodes().filter(|other| !later.contains(&other.key)).flat_map(|other| {
        let outputs = other.outputs().into_owned();
        let alone = outputs.len() == 1 && !other.spec().outputs.is_empty();
        outputs.into_iter().filter(move |port| takes_files || port.medium.fits(Medium::Text)).map(move |port| {
            Suggestion {
                name: name_from(if alone { &other.title } else { &port.name }),
                detail: other.title.clone(),
                source: Some(format!("{}.{}", other.id, port.name)),
            }
        })
    });
    for suggestion in wired.chain(others).filter(|suggestion| suggestion.name.to_lowercase().starts_with(&typed)) {
        if found.len() < MOST && found.iter().all(|other| other.name != suggestion.name) {
            found.push(suggestion);
        }
    }
    found
}
