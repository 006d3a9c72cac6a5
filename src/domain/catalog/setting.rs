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
    /// Set by the editor on the person's behalf, and not shown in the form.
    pub hidden: bool,
    /// Unless the input of the same name is wired.
    pub required: bool,
    pub example: &'static str,
}

#[derive(Debug)]
pub enum Control {
    Text {
        lines: u8,
    },
    Integer {
        min: i64,
        max: i64,
        default: Option<i64>,
    },
    /// Kept as it was typed.
    Decimal {
        default: &'static str,
    },
    /// The first option is the default.
    Choice(&'static [&'static str]),
    Colour {
        default: &'static str,
    },
    Model,
    /// The id of an uploaded file or of a sample.
    Asset(Medium),
}

/// For each kind that can meet two lists.
pub const LISTS: Setting =
    Setting::choice("lists", "Lists", &["pair", "combine"], "Pair lists up item by item, or make every combination.")
        .hidden();
pub const MODEL: Setting = Setting::new("model", "Model", Control::Model, "Unset means the default for this kind.");

pub const SAMPLE_PREFIX: &str = "sample:";

pub fn is_asset_hash(text: &str) -> bool {
    text.len() == 64 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

pub fn is_asset(text: &str) -> bool {
    let is_file_name =
        |name: &str| name.len() < 40 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'.');
    is_asset_hash(text) || text.strip_prefix(SAMPLE_PREFIX).is_some_and(is_file_name)
}

pub fn colour(text: &str) -> Option<String> {
    let digits = match text.to_lowercase().trim_start_matches('#') {
        "white" => "ffffff".to_owned(),
        "black" => "000000".to_owned(),
        "red" => "ff0000".to_owned(),
        "green" => "008000".to_owned(),
        "blue" => "0000ff".to_owned(),
        short if short.len() == 3 => short.chars().flat_map(|digit| [digit, digit]).collect(),
        digits => digits.to_owned(),
    };
    (digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| format!("#{digits}"))
}

impl Setting {
    pub const fn new(name: &'static str, label: &'static str, control: Control, help: &'static str) -> Self {
        Self { name, label, control, help, hidden: false, required: false, example: "" }
    }

    pub const fn text(name: &'static str, label: &'static str, lines: u8, help: &'static str) -> Self {
        Self::new(name, label, Control::Text { lines }, help)
    }

    pub const fn number(
        name: &'static str,
        label: &'static str,
        [min, max]: [i64; 2],
        default: Option<i64>,
        help: &'static str,
    ) -> Self {
        Self::new(name, label, Control::Integer { min, max, default }, help)
    }

    pub const fn choice(
        name: &'static str,
        label: &'static str,
        options: &'static [&'static str],
        help: &'static str,
    ) -> Self {
        Self::new(name, label, Control::Choice(options), help)
    }

    pub const fn hidden(mut self) -> Self {
        self.hidden = true;
        self
    }

    /// What it means to leave the setting unset.
    pub fn default_value(&self) -> Value {
        match self.control {
            Control::Text { .. } => "".into(),
            Control::Integer { default, .. } => default.into(),
            Control::Choice(options) => options[0].into(),
            Control::Colour { default } | Control::Decimal { default } => default.into(),
            Control::Model | Control::Asset(_) => Value::Null,
        }
    }

    /// The value as it is stored. Null means unset, and so does a blank where no text is expected.
    pub fn accept(&self, value: &Value) -> Result<Value, String> {
        let digits = (value.is_number() || value.is_boolean()).then(|| value.to_string());
        let typed = value.as_str().map(str::trim);
        let accepted = match &self.control {
            _ if value.is_null() => Some(Value::Null),
            Control::Text { .. } => {
                value.as_str().filter(|text| text.chars().count() <= MAX_TEXT_CHARS).map(Value::from)
            }
            _ if typed == Some("") => Some(Value::Null),
            Control::Integer { min, max, .. } => value
                .as_f64()
                .or_else(|| typed?.parse().ok())
                .filter(|number| number.fract() == 0.0 && (*min..=*max).contains(&(*number as i64)))
                .map(|number| Value::from(number as i64)),
            Control::Choice(options) => (typed.or(digits.as_deref()))
                .and_then(|text| options.iter().find(|option| option.eq_ignore_ascii_case(text)))
                .map(|option| Value::from(*option)),
            Control::Decimal { .. } => {
                typed.or(digits.as_deref()).filter(|text| text.parse().is_ok_and(f64::is_finite)).map(Value::from)
            }
            Control::Colour { .. } => typed.and_then(colour).map(Value::from),
            Control::Model => typed.filter(|name| name.len() <= MAX_MODEL_BYTES).map(Value::from),
            Control::Asset(_) => typed.filter(|id| is_asset(id)).map(Value::from),
        };
        accepted.ok_or_else(|| {
            format!("\"{}\" must be {}, not {}.", self.name, self.expects(), clip(&value.to_string(), 40))
        })
    }

    pub fn expects(&self) -> String {
        match &self.control {
            Control::Text { .. } => format!("text of up to {MAX_TEXT_CHARS} characters"),
            Control::Integer { min, max, .. } => format!("a whole number from {min} to {max}"),
            Control::Choice(options) => format!("one of {}", listing(*options)),
            Control::Decimal { .. } => "a number such as 12.5".to_owned(),
            Control::Colour { .. } => "a colour such as #ff8800".to_owned(),
            Control::Model => "a model, as provider/name".to_owned(),
            Control::Asset(_) => "the id of an uploaded file".to_owned(),
        }
    }
}
