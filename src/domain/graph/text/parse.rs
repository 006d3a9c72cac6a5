use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::is_name_letter;
use crate::domain::catalog::Kind;
use crate::domain::graph::{End, Graph, Operation, Settings};
use crate::domain::words::clip;

/// Each wire holds a copy of its node's id and its input's name.
const MAX_NAME_BYTES: usize = 400;

/// Parsed graph text.
#[derive(Debug, Default)]
pub struct Script(Vec<Statement>);

#[derive(Debug, Default)]
struct Statement {
    id: String,
    kind: String,
    title: Option<String>,
    settings: Settings,
    /// The source, as `node` or `node.port`, and the input.
    wires: Vec<(String, String)>,
}

impl Statement {
    /// Applied one by one, each such wire would quietly replace the one before.
    fn check_wires(&self) -> Result<(), String> {
        let inputs = Kind::named(&self.kind).map_or(&[][..], |kind| kind.inputs);
        let mut seen = HashSet::new();
        let takes_many = |input: &str| inputs.iter().any(|port| port.name == input && port.many);
        match self.wires.iter().find(|(_, input)| !takes_many(input) && !seen.insert(input)) {
            Some((_, input)) => Err(format!("{}.{input} takes one wire, not several. Use a node for each.", self.id)),
            None => Ok(()),
        }
    }
}

impl Script {
    /// Gives new ids to the nodes whose ids `graph` already uses, and returns the old and new.
    pub fn avoid_ids_of(&mut self, graph: &Graph) -> Vec<(String, String)> {
        let mut ids: HashMap<String, String> = self.0.iter().map(|line| (line.id.clone(), line.id.clone())).collect();
        let mut renamed = Vec::new();
        for line in self.0.iter_mut().filter(|line| graph.find(&line.id).is_some()) {
            let free = graph.free_id(&line.id, |id| ids.contains_key(id));
            ids.insert(free.clone(), free.clone());
            ids.insert(line.id.clone(), free.clone());
            renamed.push((std::mem::replace(&mut line.id, free.clone()), free));
        }
        self.0.iter_mut().flat_map(|line| &mut line.wires).for_each(|(source, _)| End::rename(source, &ids));
        renamed
    }

    /// All nodes, then all wires, so that a line may refer to a later one.
    pub fn operations(self) -> Vec<Operation> {
        let (mut nodes, mut connections) = (Vec::new(), Vec::new());
        for Statement { id, kind, title, settings, wires } in self.0 {
            connections.extend(
                wires.into_iter().map(|(from, input)| Operation::Connect { from, to: format!("{id}.{input}") }),
            );
            nodes.push(Operation::AddNode { id, kind, title, settings, position: None });
        }
        nodes.append(&mut connections);
        nodes
    }
}

/// An error names the line, the column and what was expected there.
pub fn parse(text: &str) -> Result<Script, String> {
    let mut parser = Parser { rest: text.trim_start_matches('\u{feff}') };
    let (mut script, mut ids) = (Script::default(), HashSet::new());
    while !parser.skip_blanks().is_empty() {
        let statement = parser.statement().map_err(|expected| {
            let read = &text[..text.len() - parser.rest.len()];
            let line = read.matches('\n').count() + 1;
            let column = read.chars().rev().take_while(|letter| *letter != '\n').count() + 1;
            let found = parser.rest.lines().next().map_or("the end".to_owned(), |rest| format!("`{}`", clip(rest, 30)));
            format!("Line {line}, column {column}: expected {expected}, found {found}.")
        })?;
        statement.check_wires()?;
        if !ids.insert(statement.id.clone()) {
            return Err(format!("The id \"{}\" is in use. Give each node its own.", clip(&statement.id, 64)));
        }
        script.0.push(statement);
    }
    Ok(script)
}

type Expected = &'static str;

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Also skips comments, and the code fences that models like to add.
    fn skip_blanks(&mut self) -> &'a str {
        loop {
            self.rest = self.rest.trim_start();
            if !["#", "//", "```"].iter().any(|opening| self.rest.starts_with(opening)) {
                return self.rest;
            }
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        }
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.skip_blanks().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char, expected: Expected) -> Result<(), Expected> {
        if self.eat(symbol) { Ok(()) } else { Err(expected) }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.skip_blanks();
        &rest[..rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())]
    }

    fn name(&mut self, expected: Expected) -> Result<String, Expected> {
        let (name, rest) = if self.eat('`') {
            self.rest.split_once('`').ok_or("a closing backtick")?
        } else {
            let length = self.word().len();
            self.rest.split_at(length)
        };
        if name.len() > MAX_NAME_BYTES {
            return Err("a shorter name");
        }
        self.rest = rest;
        if name.is_empty() { Err(expected) } else { Ok(name.to_owned()) }
    }

    fn statement(&mut self) -> Result<Statement, Expected> {
        let mut statement = Statement { id: self.name("a node id")?, ..Statement::default() };
        self.expect('=', "`=` after the node id")?;
        statement.kind = self.name("a node kind")?;
        self.expect('(', "`(` after the kind")?;
        self.separated(')', "`,` or `)`", |parser| parser.argument(&mut statement))?;
        self.eat(';');
        Ok(statement)
    }

    fn separated(
        &mut self,
        closing: char,
        expected: Expected,
        mut item: impl FnMut(&mut Self) -> Result<(), Expected>,
    ) -> Result<(), Expected> {
        while !self.eat(closing) {
            item(self)?;
            if !self.eat(',') {
                return self.expect(closing, expected);
            }
        }
        Ok(())
    }

    fn argument(&mut self, statement: &mut Statement) -> Result<(), Expected> {
        let name = self.name("an input or setting name")?;
        if !self.eat('=') {
            self.expect(':', "`:` after the name")?;
        }
        let mut wire = |parser: &mut Self| {
            let mut source = parser.name("a \"string\", a number or a node id")?;
            if parser.eat('.') {
                source = format!("{source}.{}", parser.name("a port name, in backticks if it has spaces")?);
            }
            statement.wires.push((source, name.clone()));
            Ok(())
        };
        if self.eat('[') {
            if self.skip_blanks().starts_with('"') {
                return Err("a node id, as [ ] holds only wires (a list's items are one string, an item a line)");
            }
            return self.separated(']', "`,` or `]`", wire);
        }
        match self.literal()? {
            None => return wire(self),
            Some(Value::String(title)) if name == super::title_argument(&statement.kind) => {
                statement.title = Some(title)
            }
            Some(value) => drop(statement.settings.insert(name, value)),
        }
        Ok(())
    }

    fn literal(&mut self) -> Result<Option<Value>, Expected> {
        let word = self.word();
        let length = if self.rest.starts_with('"') {
            let mut escaped = false;
            let closes = |letter| {
                let closing = letter == '"' && !escaped;
                escaped = letter == '\\' && !escaped;
                closing
            };
            self.rest[1..].find(closes).ok_or("a closing quote")? + 2
        } else if self.rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-') {
            self.rest.find(|letter| !is_name_letter(letter) && !".+".contains(letter)).unwrap_or(self.rest.len())
        } else if matches!(word, "true" | "false" | "null") {
            word.len()
        } else {
            return Ok(None);
        };
        let (literal, rest) = self.rest.split_at(length);
        let one_line = literal.replace("\r\n", "\\n").replace('\n', "\\n").replace('\t', "\\t");
        let value = serde_json::from_str(&one_line).map_err(|_| "a number, or a string with JSON escapes")?;
        self.rest = rest;
        Ok(Some(value))
    }
}
