//! Finds parts of a text, by a regular expression or a JSON path.

use serde_json::Value;
use serde_json_path::JsonPath;

use crate::domain::graph::Node;
use crate::domain::run::{Call, Item, Outcome, Row};

/// Each bracket, comma and `..` of a path can multiply its work.
const MAX_PATH_NESTING: i32 = 6;
const MAX_PATH_BRANCHES: usize = 10;
const MAX_PATH_BYTES: usize = 1_000;

type Extractor = Box<dyn Fn(&str) -> Result<Vec<Item>, String> + Send>;

pub fn extract(node: &Node, rows: Vec<&mut Row>) {
    let extractor = extractor(node.choice("by"), node.text("pattern"));
    for row in rows {
        let text = Call { node, inputs: &row.inputs }.text("text");
        let found = extractor.as_ref().map_err(String::clone).and_then(|extract| extract(text));
        row.outcome = found.map_or_else(Outcome::Failed, |items| Outcome::Done(vec![items].into()));
    }
}

/// Models like to put their JSON in a code fence.
pub fn json_in(text: &str) -> Result<Value, String> {
    let fenced = text.split("```").nth(1).map(|inside| inside.trim_start_matches("json"));
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text)
        .or_else(|error| fenced.map_or(Err(error), serde_json::from_str))
        .map_err(|error| format!("The text is not JSON: {error}."))
}

pub fn as_item(value: &Value) -> Item {
    value.as_str().map_or_else(|| value.to_string().as_str().into(), Item::from)
}

fn extractor(by: &str, pattern: &str) -> Result<Extractor, String> {
    let some = |items: Vec<Item>| {
        if items.is_empty() { Err("The pattern finds nothing in the text.".to_owned()) } else { Ok(items) }
    };
    if by == "regex" {
        let regex = regex::RegexBuilder::new(pattern).multi_line(true).crlf(true).build();
        let regex = regex.map_err(|error| {
            format!("The pattern is not valid: {}", error.to_string().lines().last().unwrap_or_default())
        })?;
        return Ok(Box::new(move |text| {
            let found = regex
                .captures_iter(text)
                .map(|groups| groups.iter().skip(1).flatten().next().unwrap_or(groups.get_match()).as_str());
            some(found.filter(|found| !found.is_empty()).take(10_001).map(Item::from).collect())
        }));
    }
    let pattern = pattern.trim();
    check_path(pattern)?;
    let rooted = if pattern.starts_with('$') {
        pattern.to_owned()
    } else {
        format!("${}{pattern}", if pattern.starts_with('[') { "" } else { "." })
    };
    let path = JsonPath::parse(&rooted).map_err(|error| format!("The JSON path is not valid: {error}."))?;
    Ok(Box::new(move |text| match path.query(&json_in(text)?).all()[..] {
        [Value::Array(items)] => some(items.iter().map(as_item).collect()),
        ref found => some(found.iter().copied().map(as_item).collect()),
    }))
}

fn check_path(path: &str) -> Result<(), String> {
    let (mut depth, mut deepest, mut quote, mut escaped) = (0, 0, None, false);
    for letter in path.chars() {
        match (quote, letter) {
            _ if std::mem::take(&mut escaped) => {}
            (Some(_), '\\') => escaped = true,
            (Some(opening), _) => quote = Some(opening).filter(|opening| *opening != letter),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '[' | '(') => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            (None, ']' | ')') => depth -= 1,
            _ => {}
        }
    }
    let branches = path.matches(',').count() + 4 * path.matches("..").count();
    if deepest > MAX_PATH_NESTING || branches > MAX_PATH_BRANCHES || path.len() > MAX_PATH_BYTES {
        return Err(format!(
            "A JSON path has at most {MAX_PATH_BYTES} characters, {MAX_PATH_NESTING} brackets inside each other, \
             and {MAX_PATH_BRANCHES} commas, with each .. counting as four."
        ));
    }
    Ok(())
}
