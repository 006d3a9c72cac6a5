//! A component as people and models write it.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::domain::words::{clip, listing};

const MAX_PORTS: usize = 40;
const MAX_OPTIONS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Component {
    #[serde(flatten)]
    pub interface: Interface,
    #[serde(default)]
    pub html: String,
    #[serde(default)]
    pub css: String,
}

/// All that a node needs to know of a component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Interface {
    pub id: String,
    pub name: String,
    pub description: String,
    pub props: Vec<Prop>,
    #[serde(deserialize_with = "names")]
    #[cfg_attr(feature = "ssr", schemars(with = "Option<Vec<Value>>"))]
    pub slots: Vec<String>,
    /// Changes with any of the component. Hopwire sets it.
    pub version: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Prop {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: PropType,
    #[serde(default, deserialize_with = "as_text")]
    #[cfg_attr(feature = "ssr", schemars(with = "Value"))]
    pub example: String,
    #[serde(default)]
    pub required: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum PropType {
    #[default]
    #[serde(alias = "string")]
    Text,
    #[serde(alias = "rich text")]
    RichText,
    Number,
    Boolean,
    #[serde(alias = "color")]
    Colour,
    Choice,
    #[serde(alias = "url")]
    Link,
    Image,
}

impl PropType {
    pub const ALL: &[(Self, &str)] = &[
        (Self::Text, "text"),
        (Self::RichText, "rich_text"),
        (Self::Number, "number"),
        (Self::Boolean, "boolean"),
        (Self::Colour, "colour"),
        (Self::Choice, "choice"),
        (Self::Link, "link"),
        (Self::Image, "image"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

fn as_text<'de, D: Deserializer<'de>>(written: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(written)? {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    })
}

/// Models write a slot as its name, or as an object that has one.
fn names<'de, D: Deserializer<'de>>(written: D) -> Result<Vec<String>, D::Error> {
    let name = |slot: &Value| slot.get("name").unwrap_or(slot).as_str().unwrap_or_default().to_owned();
    Ok(Option::<Vec<Value>>::deserialize(written)?.unwrap_or_default().iter().map(name).collect())
}

/// Something wrong with a component.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
pub struct Fault {
    /// `html`, `css` or `props`.
    pub part: String,
    /// Counts from 1.
    pub line: Option<u32>,
    pub message: String,
}

impl Fault {
    pub(super) fn new(part: &str, line: Option<u32>, message: impl Into<String>) -> Self {
        Self { part: part.to_owned(), line, message: message.into() }
    }

    pub fn words(&self) -> String {
        self.line
            .map_or(self.message.clone(), |line| format!("{} line {line}: {}", self.part.to_uppercase(), self.message))
    }

    pub fn all_words(faults: &[Self]) -> String {
        faults.iter().map(Self::words).collect::<Vec<_>>().join("\n")
    }
}

pub(super) fn is_name(name: &str) -> bool {
    name.len() <= 40
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
}

impl Interface {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.props.iter().map(|prop| &*prop.name).chain(self.slots.iter().map(String::as_str))
    }

    pub(super) fn faults(&self) -> Vec<String> {
        let letters = "up to 40 letters, digits, underscores or hyphens, starting with a letter";
        if self.names().count() > MAX_PORTS {
            return vec![format!("A component has at most {MAX_PORTS} props and slots.")];
        }
        let mut faults = Vec::from_iter((!is_name(&self.id)).then(|| format!("The id is {letters}.")));
        if !(1..=60).contains(&self.name.trim().chars().count()) || self.description.chars().count() > 300 {
            faults.push("The name has 1 to 60 characters, and the description at most 300.".to_owned());
        }
        for (index, name) in self.names().enumerate() {
            if !is_name(name) || ["lists", "node_title", "not"].contains(&name) {
                faults.push(format!("\"{}\" cannot name a prop or a slot. Use {letters}.", clip(name, 60)));
            } else if self.names().take(index).any(|other| other == name) {
                faults.push(format!("\"{name}\" names two props or slots."));
            }
        }
        for prop in &self.props {
            let has_options = (1..=MAX_OPTIONS).contains(&prop.options.len())
                && prop.options.iter().all(|option| (1..=80).contains(&option.trim().len()));
            if prop.kind == PropType::Choice && !has_options {
                faults.push(format!("The choice \"{}\" needs 1 to {MAX_OPTIONS} short options.", clip(&prop.name, 60)));
            } else if prop.example.len() > 10_000 {
                faults.push("An example has at most 10000 bytes.".to_owned());
            } else if let Err(reason) = prop.accept(&prop.example) {
                faults.push(format!("The example is wrong. {reason}"));
            }
        }
        faults
    }

    /// One line for a model.
    pub fn signature(&self) -> String {
        let prop = |prop: &Prop| {
            let kind = if prop.kind == PropType::Choice { prop.options.join("|") } else { prop.kind.name().to_owned() };
            format!("{}{}: {kind}", prop.name, if prop.required { "" } else { "?" })
        };
        let ports = self.props.iter().map(prop).chain(self.slots.iter().map(|slot| format!("{slot}?: component[]")));
        format!(
            "{}({}) {}: {}",
            super::kinds::name_of(&self.id),
            ports.collect::<Vec<_>>().join(", "),
            self.name,
            self.description
        )
    }
}

impl Prop {
    /// The value that a template gets for a typed or wired text. A blank stays blank.
    pub(super) fn accept(&self, text: &str) -> Result<String, String> {
        let typed = text.trim();
        let (accepted, expected) = match self.kind {
            _ if typed.is_empty() => return Ok(String::new()),
            PropType::Text | PropType::RichText => return Ok(text.to_owned()),
            PropType::Link | PropType::Image => return Ok(typed.to_owned()),
            PropType::Number => {
                (typed.parse().is_ok_and(f64::is_finite).then(|| typed.to_owned()), "a number such as 12.5".to_owned())
            }
            PropType::Colour => (crate::domain::catalog::colour(typed), "a colour such as #ff8800".to_owned()),
            PropType::Boolean => {
                let known = [("true", ["true", "yes", "1"]), ("false", ["false", "no", "0"])];
                let found = known.iter().find(|(_, words)| words.contains(&&*typed.to_lowercase()));
                (found.map(|(value, _)| (*value).to_owned()), "true or false".to_owned())
            }
            PropType::Choice => (
                self.options.iter().find(|option| option.eq_ignore_ascii_case(typed)).cloned(),
                format!("one of {}", listing(&self.options)),
            ),
        };
        accepted.ok_or_else(|| format!("\"{}\" must be {expected}, not \"{}\".", self.name, clip(typed, 40)))
    }

    /// What it is when nothing is typed or wired. A type that has no blank takes its example.
    pub(super) fn unset(&self) -> String {
        let otherwise = match self.kind {
            PropType::Text | PropType::RichText | PropType::Link | PropType::Image => return String::new(),
            PropType::Number => "0",
            PropType::Boolean => "false",
            PropType::Colour => "#000000",
            PropType::Choice => self.options.first().map_or("", String::as_str),
        };
        self.accept(&self.example).ok().filter(|example| !example.is_empty()).unwrap_or_else(|| otherwise.to_owned())
    }
}
