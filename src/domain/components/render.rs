//! A checked component, and one instance of it.

use std::sync::Arc;

use super::markup::{Markup, PICTURE};
use super::template::{self, Filter, Piece, Test};
use super::{Block, Component, Fault, Prop, PropType};
use crate::domain::catalog::is_asset;
use crate::domain::run::{Call, Item};

const MAX_SOURCE_BYTES: usize = 100_000;
const MAX_STEPS: usize = 100_000;
pub(super) const MAX_OUTPUT_BYTES: usize = 8 << 20;
const EXAMPLE_PICTURE: &str = "sample:bottle.jpg";
const EXAMPLE_SLOT: &str = "display:grid;place-items:center;min-width:120px;min-height:72px;border:2px dashed #8886;border-radius:12px;opacity:.8";

/// Markdown as sanitised HTML.
pub type RichText = fn(&str) -> String;

#[derive(Debug)]
pub struct Compiled {
    pub component: Component,
    html: Vec<Piece>,
    css: Vec<Piece>,
}

#[derive(Clone)]
enum Value {
    Of(PropType, Arc<str>),
    Slot(Arc<[Arc<Block>]>),
}

impl Compiled {
    pub fn new(mut component: Component) -> Result<Self, Vec<Fault>> {
        if component.html.len().max(component.css.len()) > MAX_SOURCE_BYTES {
            return Err(vec![Fault::new(
                "html",
                None,
                format!("The HTML and the CSS have at most {MAX_SOURCE_BYTES} bytes each."),
            )]);
        }
        component.interface.version = 0;
        let hash = blake3::hash(&serde_json::to_vec(&component).unwrap_or_default());
        component.interface.version = u32::from_le_bytes(*hash.as_bytes().first_chunk().unwrap_or(&[0; 4]));
        let mut faults: Vec<Fault> =
            component.interface.faults().into_iter().map(|message| Fault::new("props", None, message)).collect();
        if component.html.trim().is_empty() {
            faults.push(Fault::new("html", None, "The HTML is empty."));
        }
        let [html, css] = [("html", &component.html), ("css", &component.css)].map(|(part, source)| {
            let parsed = template::parse(source, component.interface.names().collect());
            let checked =
                parsed.and_then(|pieces| check_places(&pieces, &mut Markup::new(part == "css")).map(|()| pieces));
            checked.map_err(|(line, message)| faults.push(Fault::new(part, Some(line), message))).unwrap_or_default()
        });
        if !faults.is_empty() {
            return Err(faults);
        }
        let compiled = Self { component, html, css };
        compiled.example(|_| String::new()).map_err(|fault| vec![fault])?;
        Ok(compiled)
    }

    pub fn example(&self, rich_text: RichText) -> Result<Block, Fault> {
        let value = |prop: &Prop| match prop.kind {
            PropType::Image if !is_asset(&prop.example) => EXAMPLE_PICTURE.to_owned(),
            _ => prop.example.clone(),
        };
        let slot = |name: &str| {
            std::iter::repeat_n(
                Arc::new(Block::new(format!("<div style=\"{EXAMPLE_SLOT}\">{name}</div>"), Vec::new())),
                3,
            )
            .collect()
        };
        self.render(value, slot, rich_text)
    }

    pub fn instance(&self, call: Call, rich_text: RichText) -> Result<Block, Fault> {
        let value = |prop: &Prop| match call.items(&prop.name).next() {
            Some(wired) => wired.content().to_owned(),
            None => call.node.text(&prop.name).to_owned(),
        };
        self.render(value, |slot| call.items(slot).filter_map(Item::as_block).cloned().collect(), rich_text)
    }

    fn render(
        &self,
        value: impl Fn(&Prop) -> String,
        slot: impl Fn(&str) -> Vec<Arc<Block>>,
        rich_text: RichText,
    ) -> Result<Block, Fault> {
        let (interface, mut scope, mut sheets) = (&self.component.interface, Vec::new(), Vec::new());
        for prop in &interface.props {
            let text = prop.accept(&value(prop)).map_err(|message| Fault::new("props", None, message))?;
            scope.push((&*prop.name, Value::Of(prop.kind, if text.is_empty() { prop.unset() } else { text }.into())));
        }
        for name in &interface.slots {
            let blocks = slot(name);
            sheets.extend(blocks.iter().flat_map(|block| block.css.iter().cloned()));
            scope.push((name, Value::Slot(blocks.into())));
        }
        let mut write = |part: &str, pieces| {
            let mut writer = Writer {
                scope: std::mem::take(&mut scope),
                out: Markup::new(part == "css"),
                lines: Vec::new(),
                steps: 0,
                rich_text,
            };
            writer.pieces(pieces).map_err(|(line, message)| Fault::new(part, line, message))?;
            writer.out.check_whole().map_err(|(at, message)| Fault::new(part, writer.line_at(at), message))?;
            scope = writer.scope;
            Ok(writer.out.finish())
        };
        let (html, css) = (write("html", &self.html)?, write("css", &self.css)?);
        // Instances whose CSS comes out the same share one sheet.
        let name = &blake3::hash(css.as_bytes()).to_hex()[..12];
        sheets.push(format!("@scope ([data-c=\"{name}\"]) to ([data-c]) {{\n{}\n}}", css.trim()).into());
        Ok(Block::new(format!("<div data-c=\"{name}\" style=\"display:contents\">{}</div>", html.trim()), sheets))
    }
}

/// Every branch, also those that the examples do not take.
fn check_places(pieces: &[Piece], out: &mut Markup) -> Result<(), template::Error> {
    for piece in pieces {
        match piece {
            Piece::Text(_, text) => out.literal(text),
            Piece::Value { line, .. } => out.check_place().map_err(|message| (*line, message))?,
            Piece::For { body, .. } => check_places(body, out)?,
            Piece::If(branches) => {
                let before = out.clone();
                for (_, body) in branches {
                    out.clone_from(&before);
                    check_places(body, out)?;
                }
            }
        }
    }
    Ok(())
}

struct Writer<'a> {
    scope: Vec<(&'a str, Value)>,
    out: Markup,
    /// Where each of the template's own texts is in the output, and its line in the source.
    lines: Vec<(usize, u32)>,
    steps: usize,
    rich_text: RichText,
}

impl<'a> Writer<'a> {
    fn line_at(&self, at: usize) -> Option<u32> {
        let (start, line) = self.lines.iter().rfind(|(start, _)| *start <= at)?;
        Some(line + self.out.text.get(*start..at)?.matches('\n').count() as u32)
    }

    fn value_of(&mut self, name: &str) -> Value {
        let value = self
            .scope
            .iter()
            .rfind(|(other, _)| *other == name)
            .map_or(Value::Slot([].into()), |(_, value)| value.clone());
        // Reading a long text is work too, even where none of it is written.
        self.steps += if let Value::Of(_, text) = &value { text.len() / 256 } else { 0 };
        value
    }

    fn holds(&mut self, Test { name, equals, negated }: &Test) -> bool {
        let holds = match (self.value_of(name), equals) {
            (Value::Of(_, text), Some(wanted)) => *text == **wanted,
            (Value::Of(PropType::Boolean, text), None) => &*text == "true",
            (Value::Of(PropType::Number, text), None) => text.parse() != Ok(0.0),
            (Value::Of(_, text), None) => !text.is_empty(),
            (Value::Slot(blocks), wanted) => wanted.is_none() && !blocks.is_empty(),
        };
        holds != *negated
    }

    fn pieces(&mut self, pieces: &'a [Piece]) -> Result<(), (Option<u32>, String)> {
        for piece in pieces {
            match piece {
                Piece::Text(line, text) => {
                    self.lines.push((self.out.text.len(), *line));
                    self.out.literal(text);
                }
                Piece::Value { name, filters, line } => {
                    self.value(name, filters).map_err(|message| (Some(*line), message))?
                }
                Piece::If(branches) => {
                    self.steps += branches.len();
                    let taken = branches.iter().find(|(test, _)| test.as_ref().is_none_or(|test| self.holds(test)));
                    self.pieces(taken.map_or(&[], |(_, body)| body))?;
                }
                Piece::For { item, list, body } => {
                    let items: Vec<Value> = match self.value_of(list) {
                        Value::Of(kind, text) => text
                            .lines()
                            .map(str::trim)
                            .filter(|line| !line.is_empty())
                            .map(|line| Value::Of(kind, line.into()))
                            .collect(),
                        Value::Slot(blocks) => blocks.iter().map(|block| Value::Slot([block.clone()].into())).collect(),
                    };
                    for value in items {
                        self.scope.push((item, value));
                        self.pieces(body)?;
                        self.scope.pop();
                    }
                }
            }
            self.steps += 1;
            if self.steps > MAX_STEPS || self.out.text.len() > MAX_OUTPUT_BYTES {
                return Err((
                    None,
                    format!(
                        "The template takes more than {MAX_STEPS} steps, or makes more than {} MB.",
                        MAX_OUTPUT_BYTES >> 20
                    ),
                ));
            }
        }
        Ok(())
    }

    fn value(&mut self, name: &str, filters: &[Filter]) -> Result<(), String> {
        let (kind, text) = match self.value_of(name) {
            Value::Of(PropType::Image, asset) if !asset.is_empty() => return self.out.picture(&asset),
            Value::Of(kind, text) => (kind, text),
            Value::Slot(blocks) => return blocks.iter().try_for_each(|block| self.out.nested(&block.html)),
        };
        self.steps += filters.len() * (1 + text.len() / 256);
        if self.steps > MAX_STEPS {
            return Ok(());
        }
        let text = filters.iter().fold(text.replace(PICTURE, ""), |text, filter| match filter {
            Filter::Default(other) if text.is_empty() => other.clone(),
            Filter::Default(_) => text,
            Filter::Upper => text.to_uppercase(),
            Filter::Lower => text.to_lowercase(),
        });
        if kind == PropType::RichText && self.out.is_between_tags() {
            return self.out.nested(&(self.rich_text)(&text).replace(PICTURE, ""));
        }
        self.out.value(&text)
    }
}
