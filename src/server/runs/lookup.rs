//! Quick work that needs the server's files or libraries: reading a table, and extracting text.

use serde_json::Value;
use serde_json_path::JsonPath;

use super::cache::Take;
use crate::domain::run::{Call, Item, Outcome, Prepared, Produced};
use crate::domain::words::listing;
use crate::server::media::{Rendition, compute, table};
use crate::server::{App, Result};

type Extractor = Box<dyn Fn(&str) -> Result<Vec<Item>, String> + Send>;

pub async fn settle(app: &App, prepared: &mut Prepared<'_>) -> Result<()> {
    let node = prepared.node;
    let waiting =
        prepared.rows.iter_mut().filter(|row| row.outcome == Outcome::Pending).filter_map(|row| Some((row.key?, row)));
    if node.kind == "extract" {
        let extract = extractor(node.choice("by"), node.text("pattern"));
        for (_, row) in waiting {
            let found = extract
                .as_ref()
                .map_err(String::clone)
                .and_then(|extract| extract(Call { node, inputs: &row.inputs }.text("text")));
            row.outcome = found.map_or_else(Outcome::Failed, |items| Outcome::Done(vec![items].into()));
        }
        return Ok(());
    }
    for (key, row) in waiting {
        // A table is remembered, though never stored, so that each plan need not parse it again.
        let known = app.runs.cache.recall(&[key]).await?.pop().and_then(|takes| Some(takes.first()?.produced.clone()));
        row.outcome = match known {
            Some(produced) => Outcome::Done(produced),
            None => match columns(app, Call { node, inputs: &[] }).await {
                Ok(produced) => {
                    let take = Take { produced: produced.into(), run_id: "".into() };
                    app.runs.cache.remember(key, [take.clone()].into());
                    Outcome::Done(take.produced)
                }
                Err(failure) => Outcome::Failed(failure.message),
            },
        };
    }
    Ok(())
}

async fn columns(app: &App, call: Call<'_>) -> Result<Produced> {
    let file = app.media.read(call.node.text("asset"), Rendition::Original).await?;
    let wanted: Vec<String> = call.node.outputs().iter().map(|port| port.name.to_string()).collect();
    compute(move || {
        let table = table::read(&file.bytes)?;
        let column = |name: &String| {
            let index = table.columns.iter().position(|column| column.to_lowercase() == name.to_lowercase());
            let index = index.ok_or_else(|| {
                format!("The spreadsheet has no column \"{name}\". It has: {}.", listing(&table.columns))
            })?;
            Ok(table.rows.iter().map(|row| row[index].as_str().into()).collect())
        };
        wanted.iter().map(column).collect()
    })
    .await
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
