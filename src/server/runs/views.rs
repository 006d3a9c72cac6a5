//! A workflow's present results, for the canvas, the viewer and the assistant.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::notes::Last;
use super::plan::{Planned, Reach, Scope, Subject};
use super::store;
use crate::domain::catalog::{Category, Port, Work};
use crate::domain::components::{Block, Preview};
use crate::domain::graph::{Key, problems};
use crate::domain::history::turn_step;
use crate::domain::protocol::{Event, Failure};
use crate::domain::run::{
    Difference, Differences, Item, NodeState, NodeView, Outcome, Prepared, ResultRow, Results, Row, Status,
};
use crate::domain::words::clip;
use crate::server::media::holders;
use crate::server::{App, Caller, Result, pages, spending, turns};

const PREVIEW_ITEMS: usize = 6;
const PREVIEW_CHARS: usize = 240;
const MAX_DIFFERENCES: usize = 24;

fn error_of<'a>(row: &'a Row, last: &'a Last) -> Option<&'a String> {
    match &row.outcome {
        Outcome::Failed(reason) => Some(reason),
        Outcome::Pending if !last.failures.is_empty() => last.failures.get(row.key?.to_hex().as_str()),
        _ => None,
    }
}

/// Nothing of it is made yet, so what it last made is shown instead.
fn is_stale(prepared: &Prepared, last: &Last) -> bool {
    !last.results.is_empty()
        && prepared.results().next().is_none()
        && prepared.rows.iter().any(|row| row.outcome != Outcome::Skipped && error_of(row, last).is_none())
}

pub(super) fn node_view(
    subject: &Subject,
    planned: &Planned,
    prepared: &Prepared,
    progress: &HashMap<Key, (u32, u32)>,
) -> NodeView {
    let (node, rows) = (prepared.node, &prepared.rows);
    let last = subject.notes.last(node.key);
    let failures: Vec<(usize, &String)> =
        rows.iter().enumerate().filter_map(|(index, row)| Some((index, error_of(row, &last)?))).collect();
    let state = match progress.get(&node.key) {
        Some(&(done, total)) => NodeState::Running { done, total },
        None if prepared.snag.is_some() => NodeState::Unready,
        None if !failures.is_empty() => NodeState::Failed,
        None if rows.iter().all(|row| row.outcome == Outcome::Skipped) => NodeState::Skipped,
        None if planned.cached.contains(&node.key) => NodeState::Cached,
        None => NodeState::OutOfDate,
    };
    let failure = failures.first().filter(|_| state == NodeState::Failed).map(|(index, reason)| {
        match (rows.len(), failures.len()) {
            (1, _) => (*reason).clone(),
            (_, 1) => format!("Item {}: {reason}", index + 1),
            (total, failed) => format!("{failed} of {total} failed. Item {}: {reason}", index + 1),
        }
    });
    let stale = is_stale(prepared, &last);
    let shown: Vec<&Item> = if stale {
        last.results.iter().map(|(_, item)| item).collect()
    } else {
        rows.iter().flat_map(Row::items).collect()
    };
    let short = |item: &&Item| match item {
        Item::Text(text) => clip(text, PREVIEW_CHARS).as_str().into(),
        Item::Block(block) => Item::Block(block.outline().into()),
        Item::File(_) => (*item).clone(),
    };
    NodeView {
        state,
        // The editor shows a node's problems by itself.
        error: prepared.snag.clone().filter(|_| problems(&subject.graph, node).is_empty()).or(failure),
        offers_combinations: prepared.offers_combinations,
        total: (shown.len() + failures.len()) as u32,
        preview: shown.iter().take(PREVIEW_ITEMS).map(short).collect(),
        stale,
        takes: planned.takes.get(&(node.key, 0)).copied().filter(|_| rows.len() == 1),
        model: prepared.model.clone(),
        usd_each: rows.first().and_then(|row| prepared.quote(&subject.terms.prices, row)).map(|quote| quote.likely),
    }
}

pub(super) fn results_of(subject: &Subject, planned: &Planned, prepared: &Prepared) -> Results {
    let last = subject.notes.last(prepared.node.key);
    if is_stale(prepared, &last) {
        let row = |(index, (label, item)): (u32, &(std::sync::Arc<str>, Item))| ResultRow {
            index,
            label: label.to_string(),
            items: vec![item.clone()],
            error: None,
            takes: None,
        };
        return Results { rows: (0..).zip(&last.results).map(row).collect(), stale: true };
    }
    let generates = matches!(prepared.node.spec().work, Work::Model(_));
    let rows = prepared.rows.iter().enumerate().map(|(index, row)| ResultRow {
        index: index as u32,
        label: row.label.to_string(),
        items: row.items().cloned().collect(),
        error: error_of(row, &last).cloned(),
        takes: planned.takes.get(&(prepared.node.key, index)).copied().filter(|_| generates),
    });
    Results { rows: rows.filter(|row| !row.items.is_empty() || row.error.is_some()).collect(), stale: false }
}

/// The totals, and details for the nodes that the tab shows.
pub async fn status(app: &App, caller: &Caller, workflow: &str, shown: Vec<String>) -> Result<Status> {
    let room = app.rooms.view(caller, workflow).await?;
    let open_run = store::newest_open(app, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let (mut progress, shown) = (app.runs.progress_in(workflow), BTreeSet::from_iter(shown));
    progress.extend(open_run.iter().flat_map(|run| app.runs.progress_elsewhere(run)));
    let planned = subject.plan(&Reach::default()).await?;
    let nodes = planned.evaluation.nodes.iter().filter(|prepared| shown.contains(&prepared.node.id));
    let status = Status {
        out_of_date: (planned.evaluation.nodes.len() - planned.cached.len()) as u32,
        total: planned.evaluation.nodes.len() as u32,
        estimate: planned.evaluation.estimate(),
        nodes: nodes
            .map(|prepared| (prepared.node.id.clone(), node_view(&subject, &planned, prepared, &progress)))
            .collect(),
        unpriced: planned.evaluation.has_unready_generator(),
        open_run,
        spent_today: spending::recent(app, 1).await?.days.first().map_or(0.0, |(_, spent)| spent.usd),
    };
    holders::shown(app, workflow, status).await
}

pub(super) async fn plan_node<'a>(subject: &'a Subject<'a>, id: &str) -> Result<(Planned<'a>, usize)> {
    let planned =
        subject.plan(&Scope { targets: vec![id.to_owned()], ..Scope::default() }.resolve(&subject.graph)?).await?;
    let index = planned.evaluation.nodes.iter().position(|prepared| prepared.node.id == id);
    Ok((planned, index.ok_or_else(|| Failure::bad_request("That node has no results."))?))
}

pub async fn results(app: &App, caller: &Caller, workflow: &str, node: &str) -> Result<Results> {
    let room = app.rooms.view(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    holders::shown(app, workflow, node_results(&subject, node).await?).await
}

async fn node_results(subject: &Subject<'_>, node: &str) -> Result<Results> {
    let (planned, index) = plan_node(subject, node).await?;
    Ok(results_of(subject, &planned, &planned.evaluation.nodes[index]))
}

/// One of a node's rendered components or pages, as the viewer counts them.
fn nth_block(results: &Results, item: usize) -> Option<&Arc<Block>> {
    let pages = |row: &'_ ResultRow| row.items.len().max(1);
    results.rows.iter().flat_map(|row| (0..pages(row)).map(|index| row.items.get(index))).nth(item)??.as_block()
}

/// A page to download, and whether it is out of date.
pub async fn block(app: &App, caller: &Caller, workflow: &str, node: &str, item: usize) -> Result<(Arc<Block>, bool)> {
    let results = results(app, caller, workflow, node).await?;
    let block = nth_block(&results, item)
        .ok_or_else(|| Failure::new(404, "That node has no such page yet. Run the workflow first."))?;
    Ok((block.clone(), results.stale))
}

/// It is empty if the result is not there, as when an edit overtook the request.
pub async fn preview(
    app: &App,
    caller: &Caller,
    workflow: &str,
    node: &str,
    item: usize,
    small: bool,
) -> Result<Preview> {
    let room = app.rooms.view(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let results = match subject.graph.find(node) {
        Some(_) => Some(node_results(&subject, node).await?),
        None => None,
    };
    let html = match results.as_ref().and_then(|results| nth_block(results, item)) {
        Some(block) => Some(pages::preview(app, block, small).await?),
        None => None,
    };
    Ok(Preview { html, faults: Vec::new() })
}

/// Has an older or newer take of one item feed the nodes after it.
pub async fn choose_take(app: &App, caller: &Caller, workflow: &str, node: &str, item: usize, take: u32) -> Result<()> {
    let room = app.rooms.open(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let (planned, index) = plan_node(&subject, node).await?;
    let prepared = &planned.evaluation.nodes[index];
    let exists = planned.takes.get(&(prepared.node.key, item)).is_some_and(|takes| take < takes.count);
    let key =
        prepared.rows.get(item).and_then(|row| row.key).filter(|_| exists).ok_or_else(|| Failure::not_found("take"))?;
    subject.notes.choose(app, prepared.node.key, key, take as usize, Vec::new()).await?;
    room.announce(|| Event::Runs);
    Ok(())
}

/// A row for each output that has anything, labelled with its name.
fn by_output(shown: &ResultRow, row: &Row, outputs: &[Port]) -> Vec<ResultRow> {
    let Outcome::Done(produced) = &row.outcome else { return vec![shown.clone()] };
    let filled = outputs.iter().zip(produced.iter()).filter(|(_, items)| !items.is_empty());
    filled
        .map(|(port, items)| ResultRow { label: port.name.to_string(), items: items.clone(), ..shown.clone() })
        .collect()
}

/// For the assistant: each named node with its results, or every node without.
pub(in crate::server) async fn inspect(
    app: &App,
    caller: &Caller,
    workflow: &str,
    named: &[String],
    with_results: bool,
) -> Result<Vec<(String, NodeView, Option<Results>)>> {
    let room = app.rooms.view(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let (planned, progress) = (subject.plan(&Reach::default()).await?, app.runs.progress_in(workflow));
    let nodes =
        planned.evaluation.nodes.iter().filter(|prepared| named.is_empty() || named.contains(&prepared.node.id));
    let describe = |prepared: &Prepared| {
        let mut view = node_view(&subject, &planned, prepared, &progress);
        view.error = view.error.or_else(|| prepared.snag.clone());
        let wanted = !named.is_empty() || (with_results && prepared.node.spec().category == Category::Result);
        let mut results = wanted.then(|| results_of(&subject, &planned, prepared));
        if let (Some(Results { rows, stale: false }), outputs @ [_, _, ..]) =
            (&mut results, &prepared.node.outputs()[..])
        {
            *rows = rows.iter().flat_map(|row| by_output(row, &prepared.rows[row.index as usize], outputs)).collect();
        }
        (prepared.node.id.clone(), view, results)
    };
    Ok(nodes.map(describe).collect())
}

/// The results that a turn changed, where both its before and its after are in the cache.
pub async fn differences(app: &App, caller: &Caller, turn: &str) -> Result<Differences> {
    let workflow = turns::store::find(app, caller, turn).await?.and_then(|stored| stored.workflow_id);
    let room = app.rooms.view(caller, &workflow.ok_or_else(|| Failure::not_found("turn"))?).await?;
    let batches = room.batches_of(&turn_step(turn)).await?;
    let Some((first, last)) = batches.first().zip(batches.last()) else { return Ok(Differences::default()) };
    let (before, after) = (
        Subject::open(app, &room, Some(first.revision - 1)).await?,
        Subject::open(app, &room, Some(last.revision)).await?,
    );
    let (before, after) = (before.plan(&Reach::default()).await?, after.plan(&Reach::default()).await?);
    let earlier: HashMap<Key, &Prepared> =
        before.evaluation.nodes.iter().map(|prepared| (prepared.node.key, prepared)).collect();
    let pairs = super::download::result_nodes(&after.evaluation)
        .filter_map(|now| Some((earlier.get(&now.node.key)?, now)))
        .flat_map(|(then, now)| {
            let items =
                then.rows.iter().zip(&now.rows).filter_map(|(then, now)| then.items().last().zip(now.items().last()));
            items.filter(|(then, now)| then != now).map(|(before, after)| Difference {
                title: now.node.title.clone(),
                before: before.clone(),
                after: after.clone(),
            })
        });
    let differences = Differences { differences: pairs.take(MAX_DIFFERENCES).collect() };
    holders::shown(app, &room.id, differences).await
}
