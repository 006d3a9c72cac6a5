//! What an id, a title, a place and a setting may be.

use crate::domain::catalog::Kind;
use crate::domain::graph::{Point, Settings};
use crate::domain::words::{choices, clip};

pub(super) const MAX_ID_CHARS: usize = 64;
const MAX_TITLE_CHARS: usize = 200;
const MAX_SIDE: f64 = 50_000.0;
const MAX_COORDINATE: f64 = 1e8;

pub(super) fn check_id(id: &str) -> Result<(), String> {
    let fitting = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '-';
    if (1..=MAX_ID_CHARS).contains(&id.chars().count()) && id.chars().all(fitting) {
        return Ok(());
    }
    Err(format!(
        "\"{}\" cannot be an id. Use 1 to {MAX_ID_CHARS} letters, digits, underscores or hyphens.",
        clip(id, MAX_ID_CHARS)
    ))
}

pub(super) fn checked_title(kind: &Kind, title: &str) -> Result<String, String> {
    match title.trim() {
        "" => Ok(kind.label.to_owned()),
        title if title.chars().count() <= MAX_TITLE_CHARS => Ok(title.to_owned()),
        _ => Err(format!("A title has at most {MAX_TITLE_CHARS} characters.")),
    }
}

pub(super) fn checked_position(position: Point) -> Result<Point, String> {
    if position.x.abs() <= MAX_COORDINATE && position.y.abs() <= MAX_COORDINATE {
        return Ok(position);
    }
    Err(format!("A position lies within {MAX_COORDINATE} of the origin."))
}

pub(super) fn checked_size(size: Point) -> Result<Point, String> {
    [size.x, size.y]
        .iter()
        .all(|side| (0.0..=MAX_SIDE).contains(side))
        .then_some(size)
        .ok_or_else(|| format!("A side is from 0 to {MAX_SIDE}."))
}

pub(super) fn checked_settings(kind: &Kind, settings: &Settings) -> Result<Settings, String> {
    let mut checked = Settings::new();
    let mut reasons = Vec::new();
    for (name, value) in settings {
        let accepted = match kind.setting(name) {
            Some(setting) => setting.accept(value),
            None if kind.has_variables() && name != "title" => Err(format!(
                "{} has no setting \"{}\". To fill in a variable, wire a node to it.",
                kind.name,
                clip(name, 64)
            )),
            None if name == "title" => Err("The title goes beside the settings, not among them.".to_owned()),
            None if kind.inputs.iter().any(|port| port.name == *name) => {
                Err(format!("\"{name}\" is an input of {}, not a setting. Connect a node to it.", kind.name))
            }
            None => Err(format!(
                "{} has no setting \"{}\". {}",
                kind.name,
                clip(name, 64),
                choices(name, kind.settings.iter().map(|setting| setting.name))
            )),
        };
        match accepted {
            Ok(value) => drop(checked.insert(name.clone(), value)),
            Err(reason) => reasons.push(reason),
        }
    }
    if reasons.is_empty() { Ok(checked) } else { Err(reasons.join(" ")) }
}
