//! Results that travel in a file, so that an imported workflow pays for none of them again.

use std::collections::BTreeMap;

use super::cache::{self, Take};
use super::pictures;
use super::plan::{Reach, Subject, is_stored};
use crate::domain::catalog::{PLACEHOLDER, Work};
use crate::domain::files::{PastResult, apply_what_fits, node_banana};
use crate::domain::graph::{Graph, Node, Operation, Rules};
use crate::domain::run::{Evaluation, Order, Outcome, Prepared};
use crate::server::rooms::Room;
use crate::server::{App, Result};

type Carried = BTreeMap<String, Vec<PastResult>>;

/// A result belongs to the model that a node names, also while that model's provider is not set up.
async fn subject<'a>(app: &'a App, room: &'a Room) -> Result<Subject<'a>> {
    let mut subject = Subject::open(app, room, None).await?;
    let default = subject.terms.model;
    subject.terms.model =
        Box::new(move |task, named| if named.is_empty() { default(task, named) } else { Ok(named.to_owned()) });
    Ok(subject)
}

/// A person's approval holds for one workflow only.
fn travels(prepared: &Prepared) -> bool {
    is_stored(prepared.node.spec().work) && !matches!(prepared.node.spec().work, Work::Review)
}

pub(in crate::server) async fn gather(app: &App, room: &Room) -> Result<Carried> {
    let (subject, mut carried) = (subject(app, room).await?, Carried::new());
    for prepared in subject.plan(&Reach::default()).await?.evaluation.nodes.iter().filter(|prepared| travels(prepared))
    {
        let keys = Vec::from_iter(prepared.rows.iter().filter_map(|row| row.key));
        let (mut found, mut rows) = (app.runs.cache.recall(&keys).await?.into_iter(), Vec::new());
        for row in &prepared.rows {
            let takes = row.key.and_then(|_| found.next()).unwrap_or_default();
            let chosen = row.key.map_or(0, |key| subject.notes.chosen(prepared.node.key, key, takes.len()));
            rows.push(PastResult { takes: takes.iter().map(|take| take.produced.to_vec()).collect(), chosen });
        }
        carried.extend(rows.iter().any(|row| !row.takes.is_empty()).then(|| (prepared.node.id.clone(), rows)));
    }
    Ok(carried)
}

/// Puts each result under the key that its node has here. Returns the titles of the nodes whose
/// inputs are not known yet, which can only show their results.
pub(in crate::server) async fn adopt(app: &App, room: &Room, carried: &Carried) -> Result<Vec<String>> {
    let mut subject = subject(app, room).await?;
    bypass_gates(&mut subject.graph);
    let holders = carried.keys().filter_map(|id| Some(subject.graph.find(id)?.key)).collect();
    let (mut order, mut evaluation, mut unplaced) =
        (Order::new(&subject.graph, Some(&holders)), Evaluation::new(&subject.graph, &subject.terms), Vec::new());
    while let ready @ [_, ..] = &order.take_ready()[..] {
        for node in ready {
            let mut prepared = evaluation.prepare(node);
            subject.recall(std::slice::from_mut(&mut prepared), &Reach::default(), "no run").await?;
            if let Some(past) = carried.get(&node.id).filter(|_| travels(&prepared)) {
                if prepared.rows.len() == past.len()
                    && prepared.rows.iter().zip(past).all(|(row, past)| row.key.is_some() || past.takes.is_empty())
                {
                    adopt_rows(&subject, &mut prepared, past).await?;
                } else {
                    unplaced.push(node.title.clone());
                }
                let shown = past.iter().filter_map(|past| past.takes.get(past.chosen)?.first()).flatten();
                app.db.write(Vec::from_iter(subject.notes.show(node.key, shown.cloned()))).await?;
            }
            stand_in(&subject, &mut prepared, carried.get(&node.id)).await?;
            order.finished(node.key);
            evaluation.settle(prepared);
        }
    }
    Ok(unplaced)
}

/// In this copy only, for the keys that the nodes behind a gate have once a person has bypassed it.
fn bypass_gates(graph: &mut Graph) {
    let gates = graph.nodes().filter(|node| node.kind == PLACEHOLDER && node_banana::is_gate(node.text("type")));
    let bypass = |node: &Node| Operation::BypassNode { id: node.id.clone(), bypassed: true };
    let operations = gates.map(bypass).collect();
    apply_what_fits(graph, operations, &Rules::importer());
}

/// Gives a node that has no result the one that it will have, since the keys of the nodes after it follow from that.
async fn stand_in(subject: &Subject<'_>, prepared: &mut Prepared<'_>, past: Option<&Vec<PastResult>>) -> Result<()> {
    let node = prepared.node;
    match node.spec().work {
        Work::Review => {
            for row in prepared.rows.iter_mut().filter(|row| row.outcome == Outcome::Pending) {
                let passed = Vec::from_iter(row.inputs.first().map(|(_, item)| item.clone()));
                row.outcome = Outcome::Done(vec![passed].into());
            }
        }
        Work::Pixels => {
            let mut made = Vec::new();
            for row in &prepared.rows {
                let is_due = row.key.is_some() && row.outcome == Outcome::Pending;
                // A failure is for the first run to tell of.
                let result = if is_due { pictures::make(subject.app, node, row).await.ok() } else { None };
                let (takes, writes) = result.map(|(produced, writes)| (vec![produced], writes)).unwrap_or_default();
                subject.app.db.write(writes).await?;
                made.push(PastResult { takes, chosen: 0 });
            }
            adopt_rows(subject, prepared, &made).await?;
        }
        _ if node.kind == PLACEHOLDER => {
            if let Some(saved) = past.and_then(|past| past.first()?.takes.first()?.first()) {
                prepared.rows[0].outcome = Outcome::Done(vec![saved.clone(); node.outputs().len()].into());
            }
        }
        _ => {}
    }
    Ok(())
}

async fn adopt_rows(subject: &Subject<'_>, prepared: &mut Prepared<'_>, past: &[PastResult]) -> Result<()> {
    let Subject { app, notes, terms, .. } = subject;
    for (row, past) in prepared.rows.iter_mut().zip(past) {
        let Some((key, wanted)) = row.key.zip(past.takes.get(past.chosen)) else { continue };
        let (_claim, takes) = app.runs.cache.claim(key).await?;
        let (mut takes, mut writes) = (takes.to_vec(), Vec::new());
        for produced in &past.takes {
            if takes.iter().all(|take| *take.produced != *produced) {
                let take = Take { produced: produced.clone().into(), run_id: "import".into() };
                writes.push(cache::insert(key, takes.len(), &take, Some(&terms.workflow))?);
                takes.push(take);
            }
        }
        let chosen = takes.iter().position(|take| *take.produced == *wanted).unwrap_or(0);
        notes.choose(app, prepared.node.key, key, chosen, writes).await?;
        row.outcome = Outcome::Done(takes[chosen].produced.clone());
        app.runs.cache.remember(key, takes.into());
    }
    Ok(())
}
