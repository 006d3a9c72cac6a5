//! Quick work that needs the server's files or libraries: reading a table, extracting text and rendering components.

use serde_json::Value;
use serde_json_path::JsonPath;

use super::cache::Take;
use crate::domain::components::{Block, kinds};
use crate::domain::run::{Call, Item, Outcome, Prepared, Produced, one};
use crate::domain::words::listing;
use crate::server::media::{Rendition, compute, table};
use crate::server::{App, Result, markdown};

const MAX_HTML_BYTES_OF_A_NODE: usize = 64 << 20;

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
    if node.kind != "table" {
        let (library, mut bytes) = (app.components.library(), 0);
        for (_, row) in waiting {
            let call = Call { node, inputs: &row.inputs };
            let block = match kinds::id_of(&node.kind) {
                _ if bytes > MAX_HTML_BYTES_OF_A_NODE => {
                    Err(format!("The node makes more than {} MB of HTML.", MAX_HTML_BYTES_OF_A_NODE >> 20))
                }
                Some(id) => library
                    .find(id)
                    .and_then(|entry| entry.compiled.instance(call, markdown::render).map_err(|fault| fault.words())),
                None => Block::page(call),
            };
            // Failures count too, since each may have written much before it failed.
            bytes += block.as_ref().map_or(MAX_HTML_BYTES_OF_A_NODE / 1_000, |block| {
                block.html.len() + block.css.iter().map(|sheet| sheet.len()).sum::<usize>()
            });
            row.outcome =
                block.map_or_else(Outcome::Failed, |block| Outcome::Done(one(Item::Block(block.into())).into()));
            tokio::task::consume_budget().await;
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
