//! Quick work that needs the server's files or libraries: reading a table, extracting text and rendering components.

use super::cache::Take;
use super::extract::extract;
use crate::domain::catalog::{Lookup, Work};
use crate::domain::components::{Block, kinds};
use crate::domain::graph::Node;
use crate::domain::run::{Call, Item, Outcome, Prepared, Produced, Row, one};
use crate::domain::words::listing;
use crate::server::cores::compute;
use crate::server::media::{Rendition, table};
use crate::server::{App, Result, markdown};

const MAX_HTML_BYTES_OF_A_NODE: usize = 64 << 20;

pub async fn settle(app: &App, prepared: &mut Prepared<'_>) -> Result<()> {
    let node = prepared.node;
    let waiting = prepared.rows.iter_mut().filter(|row| row.outcome == Outcome::Pending && row.key.is_some()).collect();
    match node.spec().work {
        Work::Lookup(Lookup::Extract) => tokio::task::block_in_place(|| extract(node, waiting)),
        Work::Lookup(Lookup::Block) => render(app, node, waiting).await,
        Work::Lookup(Lookup::Table) => read_table(app, node, waiting).await?,
        _ => {}
    }
    Ok(())
}

async fn render(app: &App, node: &Node, rows: Vec<&mut Row>) {
    let (library, mut bytes) = (app.components.library(), 0);
    for row in rows {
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
        row.outcome = block.map_or_else(Outcome::Failed, |block| Outcome::Done(one(Item::Block(block.into())).into()));
        tokio::task::consume_budget().await;
    }
}

async fn read_table(app: &App, node: &Node, rows: Vec<&mut Row>) -> Result<()> {
    for (key, row) in rows.into_iter().filter_map(|row| Some((row.key?, row))) {
        // A table is remembered, though never stored, so that each plan need not parse it again.
        let known = app.runs.cache.recall(&[key]).await?.pop().and_then(|takes| Some(takes.first()?.produced.clone()));
        row.outcome = match known {
            Some(produced) => Outcome::Done(produced),
            None => match columns(app, Call { node, inputs: &[] }).await {
                Ok(produced) => {
                    let take = Take { produced: produced.into(), run_id: "".into() };
                    app.runs.cache.remember_fixed(key, [take.clone()].into());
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
