//! A node's settings and the values that each accepts.

use serde_json::Value;

use super::Medium;
use crate::domain::words::{clip, listing};

const MAX_TEXT_CHARS: usize = 200_000;
const MAX_MODEL_BYTES: usize = 200;

#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub label: &'static str,
    pub control: Control,
    pub help: &'static str,
}

#[derive(Debug)]
pub enum Control {
    Text {
        lines: u8,
    },
    Integer {
        min: i64,
        max: i64,
    },
    /// The first option is the default.
    Choice(&'static [&'static str]),
    Model(Medium),
    /// The hash of an uploaded file.
    Asset,
}

pub fn is_asset_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Setting {
    pub const fn new(name: &'static str, label: &'static str, control: Control, help: &'static str) -> Self {
        Self { name, label, control, help }
    }

    /// The value as it is stored. Null means unset, and so does a blank where no text is expected.
    pub fn accept(&self, value: &Value) -> Result<Value, String> {
        let typed = value.as_str().map(str::trim);
        let accepted = match &self.control {
            _ if value.is_null() => Some(Value::Null),
            Control::Text { .. } => {
                value.as_str().filter(|text| text.chars().count() <= MAX_TEXT_CHARS).map(Value::from)
            }
            _ if typed == Some("") => Some(Value::Null),
            Control::Integer { min, max } => value
                .as_f64()
                .or_else(|| typed?.parse().ok())
                .filter(|number| number.fract() == 0.0 && (*min..=*max).contains(&(*number as i64)))
                .map(|number| Value::from(number as i64)),
            Control::Choice(options) => typed
                .and_then(|text| options.iter().find(|option| option.eq_ignore_ascii_case(text)))
                .map(|option| Value::from(*option)),
            Control::Model(_) => typed.filter(|name| name.len() <= MAX_MODEL_BYTES).map(Value::from),
            Control::Asset => typed.filter(|hash| is_asset_hash(hash)).map(Value::from),
        };
        accepted.ok_or_else(|| {
            format!("\"{}\" must be {}, not {}.", self.name, self.expects(), clip(&value.to_string(), 40))
        })
    }

    pub fn expects(&self) -> String {
        match &self.control {
            Control::Text { .. } => format!("text of up to {MAX_TEXT_CHARS} characters"),
            Control::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Control::Choice(options) => format!("one of {}", listing(*options)),
            Control::Model(_) => "a model, as provider/name".to_owned(),
            Control::Asset => "the id of an uploaded file".to_owned(),
        }
    }
}
