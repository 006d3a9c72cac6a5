//! Parses a template: `{{ name | filter }}`, `{% if %}` and `{% for %}`.

use super::definition::is_name;
use crate::domain::words::{choices, clip};

const MAX_DEPTH: usize = 16;
const TAGS: &str = "The tags are if, elif, else, endif, for and endfor.";

#[derive(Debug)]
pub enum Piece {
    /// With the line that it starts on.
    Text(u32, String),
    Value {
        name: String,
        filters: Vec<Filter>,
        line: u32,
    },
    /// The first branch whose test holds. `else` has none.
    If(Vec<(Option<Test>, Vec<Piece>)>),
    For {
        item: String,
        list: String,
        body: Vec<Piece>,
    },
}

#[derive(Debug)]
pub enum Filter {
    Default(String),
    Upper,
    Lower,
}

#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub equals: Option<String>,
    pub negated: bool,
}

/// With its line.
pub type Error = (u32, String);

struct Parser<'a> {
    rest: &'a str,
    line: u32,
    names: Vec<&'a str>,
}

/// `names` are the props and slots.
pub fn parse<'a>(source: &'a str, names: Vec<&'a str>) -> Result<Vec<Piece>, Error> {
    let mut parser = Parser { rest: source, line: 1, names };
    match parser.pieces(0)? {
        (pieces, None) => Ok(pieces),
        (_, Some(tag)) => Err((parser.line, format!("{{% {} %}} has nothing to close.", clip(tag, 40)))),
    }
}

fn literal(text: &str) -> Option<String> {
    let quoted = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inside| !inside.contains(quote));
    let bare = (text.parse::<f64>().is_ok() || matches!(text, "true" | "false")).then_some(text);
    quoted('"').or(quoted('\'')).or(bare).map(str::to_owned)
}

impl<'a> Parser<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        (self.rest, self.line) = (rest, self.line + taken.matches('\n').count() as u32);
        taken
    }

    fn wrong<T>(&self, message: impl Into<String>) -> Result<T, Error> {
        Err((self.line, message.into()))
    }

    /// Up to the end, or to a tag that ends a block, which is returned.
    fn pieces(&mut self, depth: usize) -> Result<(Vec<Piece>, Option<&'a str>), Error> {
        if depth > MAX_DEPTH {
            return self.wrong(format!("Blocks nest at most {MAX_DEPTH} deep."));
        }
        let mut pieces = Vec::new();
        loop {
            let opening = self.rest.as_bytes().windows(2).position(|pair| matches!(pair, b"{{" | b"{%"));
            pieces.push(Piece::Text(self.line, self.take(opening.unwrap_or(self.rest.len())).to_owned()));
            if opening.is_none() {
                return Ok((pieces, None));
            }
            let (open, line) = (self.take(2), self.line);
            let close = if open == "{{" { "}}" } else { "%}" };
            let Some(end) = self.rest.find(close) else {
                return self.wrong(format!("{open} is not closed with {close}."));
            };
            let inside = self.take(end).trim_matches('-').trim();
            self.take(2);
            pieces.push(match inside.split_once(char::is_whitespace).unwrap_or((inside, "")) {
                _ if open == "{{" => self.value(inside, line)?,
                ("if", test) => self.branches(test, depth)?,
                ("for", head) => self.repetition(head, depth)?,
                ("elif" | "else" | "endif" | "endfor", _) => return Ok((pieces, Some(inside))),
                (other, _) => return self.wrong(format!("There is no tag \"{}\". {TAGS}", clip(other, 40))),
            });
        }
    }

    fn name(&self, written: &str) -> Result<String, Error> {
        match written.trim() {
            name if self.names.contains(&name) => Ok(name.to_owned()),
            name if is_name(name) => self
                .wrong(format!("There is no prop or slot \"{name}\". {}", choices(name, self.names.iter().copied()))),
            other => self.wrong(format!(
                "\"{}\" must be just the name of a prop or a slot. Templates have no expressions or calls; for and/or, nest ifs.",
                clip(other, 40)
            )),
        }
    }

    fn value(&self, inside: &str, line: u32) -> Result<Piece, Error> {
        let mut parts = inside.split('|').map(str::trim);
        let name = self.name(parts.next().unwrap_or_default())?;
        let filter = |written: &str| {
            match (written, written.strip_prefix("default(").and_then(|rest| literal(rest.strip_suffix(')')?.trim()))) {
            ("upper", _) => Ok(Filter::Upper),
            ("lower", _) => Ok(Filter::Lower),
            (_, Some(text)) => Ok(Filter::Default(text)),
            _ => self.wrong(format!(
                "There is no filter \"{}\". The filters are default(\"…\"), upper and lower; slots and rich text need none.",
                clip(written, 40)
            )),
        }
        };
        Ok(Piece::Value { name, filters: parts.map(filter).collect::<Result<_, _>>()?, line })
    }

    fn test(&self, written: &str) -> Result<Test, Error> {
        let compared = [("==", false), ("!=", true)]
            .into_iter()
            .find_map(|(sign, negated)| Some((written.split_once(sign)?, negated)));
        let Some(((name, other), negated)) = compared else {
            let bare = written.trim().strip_prefix("not ");
            return Ok(Test { name: self.name(bare.unwrap_or(written))?, equals: None, negated: bare.is_some() });
        };
        match literal(other.trim()) {
            Some(text) => Ok(Test { name: self.name(name)?, equals: Some(text), negated }),
            None => self.wrong("Compare with one text in quotes, as in size == \"large\"."),
        }
    }

    fn branches(&mut self, first: &str, depth: usize) -> Result<Piece, Error> {
        let (line, mut test, mut branches) = (self.line, Some(self.test(first)?), Vec::new());
        loop {
            let ((body, tag), was_else) = (self.pieces(depth + 1)?, test.is_none());
            branches.push((test, body));
            test = match (tag, tag.and_then(|tag| tag.strip_prefix("elif "))) {
                (Some("endif"), _) => return Ok(Piece::If(branches)),
                (Some("else"), _) if !was_else => None,
                (_, Some(written)) if !was_else => Some(self.test(written)?),
                _ => return Err((line, "This {% if %} needs its {% endif %}.".to_owned())),
            };
        }
    }

    fn repetition(&mut self, head: &'a str, depth: usize) -> Result<Piece, Error> {
        let Some((item, list)) = head.split_once(" in ").filter(|(item, _)| is_name(item.trim())) else {
            return self.wrong("Write it as {% for item in name %}.");
        };
        let (line, list) = (self.line, self.name(list)?);
        self.names.push(item.trim());
        let (body, tag) = self.pieces(depth + 1)?;
        self.names.pop();
        if tag != Some("endfor") {
            return Err((line, "This {% for %} needs its {% endfor %}.".to_owned()));
        }
        Ok(Piece::For { item: item.trim().to_owned(), list, body })
    }
}
