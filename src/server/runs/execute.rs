//! Carries a run as far as it can go. Going on after a pause or a crash is the same thing again,
//! since whatever was finished is in the cache.

use std::collections::HashMap;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::cache::{self, Take};
use super::download::folders;
use super::plan::{Subject, errors, is_stored, skip_passed_over};
use super::store::{Allowance, Job, Stored};
use super::{Active, MAX_ERRORS, paid, pictures};
use crate::domain::catalog::{Category, Work};
use crate::domain::run::{
    CacheKey, Candidate, Estimate, Evaluation, Order, Outcome, Prepared, Produced, Review, Row, RunStatus,
};
use crate::server::db::Statement;
use crate::server::worth::Worth;
use crate::server::{Result, spending};

/// Calls of one node that wait their turn at once. The cores and the providers have their own limits.
pub(super) const CALLS_IN_HAND: usize = 64;

pub(super) struct Execution<'a> {
    pub subject: &'a Subject<'a>,
    pub active: &'a Active,
    pub run_id: &'a str,
    pub job: &'a Job,
    allowance: Mutex<Allowance>,
    /// A call that failed is not tried again in the same run: not for an equal item, and not after a pause.
    failures: Mutex<HashMap<String, String>>,
    tally: Mutex<Tally>,
}

/// A result, and what has to be committed with it.
pub(super) struct Made {
    pub produced: Produced,
    pub writes: Vec<Statement>,
    /// Its money stays set aside, and a shutdown waits, until then.
    pub _entry: Option<(spending::Entry, TaskTrackerToken)>,
}

#[derive(Default)]
struct Tally {
    ran: u32,
    cached: u32,
    needs_approval: bool,
    /// Of the calls made so far.
    estimated_usd: f64,
    real_usd: f64,
    /// What is quickly made again, and so can wait for the run's end.
    writes: Vec<Statement>,
}

/// Updates `stored` with how far the run got, and commits that.
pub(super) async fn execute(subject: &Subject<'_>, active: &Active, stored: &mut Stored) -> Result<()> {
    let (app, started) = (subject.app, std::time::Instant::now());
    let (run_id, job) = (stored.run.id.clone(), stored.job.clone());
    let calls_models = subject.graph.nodes().any(|node| matches!(node.spec().work, Work::Model(_)));
    let failed_before = if calls_models {
        spending::failures_of_run(app, &run_id).await?.into_iter().collect()
    } else {
        HashMap::new()
    };
    let execution = Execution::new(subject, active, &run_id, &job, failed_before);
    let evaluation = execution.all_nodes().await?;
    let Tally { ran, cached, needs_approval, estimated_usd, real_usd, mut writes } =
        std::mem::take(&mut *execution.tally.lock());

    let run = &mut stored.run;
    run.errors = evaluation.nodes.iter().flat_map(errors).take(MAX_ERRORS).collect();
    run.reviews = evaluation.nodes.iter().filter_map(review).collect();
    let dearer = if estimated_usd > 0.0 { (real_usd / estimated_usd).max(1.0) } else { 1.0 };
    run.approval = needs_approval
        .then(|| evaluation.estimate())
        .map(|estimate| Estimate { usd: estimate.usd * dearer, ..estimate });
    run.status = match () {
        () if active.stop.is_cancelled() => RunStatus::Stopped,
        () if needs_approval || !run.reviews.is_empty() => RunStatus::Paused,
        () if run.errors.is_empty() => RunStatus::Succeeded,
        () => RunStatus::Failed,
    };
    run.ran = (run.ran + ran).min(evaluation.nodes.len() as u32);
    run.cached = (ran + cached).saturating_sub(run.ran);
    run.milliseconds += started.elapsed().as_millis() as u64;
    if calls_models {
        let spent = spending::of_run(app, &run_id).await?;
        (run.cost_usd, run.unknown_calls) = (spent.usd, spent.unknown_calls);
    }
    stored.results = folders(&evaluation);
    run.files = stored.results.iter().map(|folder| folder.items.len() as u32).sum();
    stored.job.allowance = *execution.allowance.lock();

    writes.push(stored.save()?);
    Ok(app.db.write(writes).await?)
}

/// A review asks once its whole list is there to compare.
fn review(prepared: &Prepared) -> Option<Review> {
    let candidate = |row: &Row| {
        Some(Candidate { key: row.key?.to_string(), label: row.label.to_string(), item: row.inputs.first()?.1.clone() })
    };
    let items: Vec<Candidate> = prepared
        .pending()
        .map(candidate)
        .collect::<Option<_>>()
        .filter(|_| matches!(prepared.node.spec().work, Work::Review))?;
    (!items.is_empty()).then(|| Review { node: prepared.node.id.clone(), title: prepared.node.title.clone(), items })
}

impl<'a> Execution<'a> {
    pub fn new(
        subject: &'a Subject<'a>,
        active: &'a Active,
        run_id: &'a str,
        job: &'a Job,
        failures: HashMap<String, String>,
    ) -> Self {
        Self {
            subject,
            active,
            run_id,
            job,
            allowance: job.allowance.into(),
            failures: failures.into(),
            tally: Mutex::default(),
        }
    }

    /// The estimate was taken from the allowance beforehand; this settles the difference.
    pub fn note_cost(&self, real: f64, estimated: f64) {
        self.allowance.lock().usd -= real - estimated;
        let mut tally = self.tally.lock();
        (tally.real_usd, tally.estimated_usd) = (tally.real_usd + real, tally.estimated_usd + estimated);
    }

    pub fn must_ask_again(&self) -> bool {
        let overdrawn = self.allowance.lock().usd < -1e-6;
        self.tally.lock().needs_approval |= overdrawn;
        overdrawn
    }

    /// Stands in the cache for quick work, whose results are not worth storing.
    fn mark(&self) -> Take {
        Take { produced: Arc::default(), run_id: self.run_id.into() }
    }

    pub async fn all_nodes(&self) -> Result<Evaluation<'a>> {
        let Subject { graph, terms, .. } = self.subject;
        let (mut order, mut evaluation) =
            (Order::new(graph, self.job.reach.targets.as_ref()), Evaluation::new(graph, terms));
        let mut running = FuturesUnordered::new();
        loop {
            self.active.note(|progress| progress.nodes = (evaluation.nodes.len(), order.covered().len()));
            running.extend(order.take_ready().into_iter().map(|node| self.node(evaluation.prepare(node))));
            let Some(prepared) = running.next().await.transpose()? else { return Ok(evaluation) };
            order.finished(prepared.node.key);
            evaluation.settle(prepared);
        }
    }

    async fn node(&self, mut prepared: Prepared<'a>) -> Result<Prepared<'a>> {
        let (Subject { app, notes, .. }, kind) = (self.subject, prepared.node.spec());
        self.subject.recall(std::slice::from_mut(&mut prepared), &self.job.reach, self.run_id).await?;
        let (was_complete, mut did_work) = (prepared.signature(), false);
        if matches!(kind.work, Work::Pixels | Work::Model(_)) && was_complete.is_none() {
            did_work = self.make_rows(&mut prepared).await;
        } else if let Some(signature) = was_complete.filter(|_| !is_stored(kind.work) && self.subject.guest.is_none()) {
            did_work = app.runs.cache.recall(&[signature]).await?.iter().all(|takes| takes.is_empty());
            if did_work {
                app.runs.cache.remember(signature, [self.mark()].into());
                self.tally.lock().writes.push(cache::insert(signature, 0, &self.mark(), None)?);
            }
        }
        let record =
            (is_stored(kind.work) || kind.category == Category::Result).then(|| notes.record(&prepared)).flatten();
        skip_passed_over(&mut prepared, &self.job.reach);
        self.active.note(|progress| _ = progress.calls.remove(&prepared.node.key));
        let mut tally = self.tally.lock();
        tally.writes.extend(record);
        tally.ran += u32::from(did_work);
        tally.cached += u32::from(!did_work && was_complete.is_some());
        Ok(prepared)
    }

    /// Returns whether it set about any.
    async fn make_rows(&self, prepared: &mut Prepared<'a>) -> bool {
        let node = prepared.node.key;
        let is_due = |(index, row): (usize, &Row)| {
            row.key
                .filter(|_| row.outcome == Outcome::Pending && !self.job.reach.passes_over(node, index))
                .map(|key| (index, key))
        };
        let due: Vec<(usize, CacheKey)> = prepared.rows.iter().enumerate().filter_map(is_due).collect();
        if due.is_empty() || self.active.stop.is_cancelled() {
            return false;
        }
        if matches!(prepared.node.spec().work, Work::Model(_)) {
            let (mut estimate, mut seen) = (Estimate::default(), std::collections::HashSet::new());
            let new = due
                .iter()
                .filter(|(_, key)| seen.insert(*key) && !self.failures.lock().contains_key(key.to_hex().as_str()));
            new.for_each(|(index, _)| estimate.add(prepared.quote(&self.subject.terms.prices, &prepared.rows[*index])));
            if !self.allowance.lock().take(&estimate) {
                self.tally.lock().needs_approval = true;
                return false;
            }
        }
        self.active.note(|progress| _ = progress.calls.insert(node, (0, due.len() as u32)));
        self.subject.guest.inspect(|guest| (guest.step)(prepared.node.spec().label));
        let shared = &*prepared;
        let calls = futures::stream::iter(due).map(|(index, key)| async move {
            let outcome = self
                .make(shared, &shared.rows[index], key)
                .await
                .unwrap_or_else(|failure| Outcome::Failed(failure.message));
            self.active.note(|progress| _ = progress.calls.entry(node).and_modify(|(done, _)| *done += 1));
            (index, outcome)
        });
        for (index, outcome) in calls.buffer_unordered(CALLS_IN_HAND).collect::<Vec<_>>().await {
            prepared.rows[index].outcome = outcome;
        }
        true
    }

    /// Stays pending if the run is stopped first.
    async fn make(&self, prepared: &Prepared<'_>, row: &Row, key: CacheKey) -> Result<Outcome> {
        let (Subject { app, notes, terms, .. }, node) = (self.subject, prepared.node);
        let worth = if matches!(node.spec().work, Work::Model(_)) { Worth::Paid } else { Worth::Free };
        if self.subject.is_private(node.key) {
            let own_key = blake3::keyed_hash(key.as_bytes(), crate::server::new_id().as_bytes());
            let Some(made) = self.work(prepared, row, own_key).await? else { return Ok(Outcome::Pending) };
            worth.store(|| app.db.write(made.writes.clone())).await?;
            return Ok(Outcome::Done(made.produced.into()));
        }
        let Some(claimed) = self.active.stop.run_until_cancelled(app.runs.cache.claim(key)).await else {
            return Ok(Outcome::Pending);
        };
        let (_claim, takes) = claimed?;
        let existing = match self.job.reach.again.contains(&node.key) {
            true => takes.iter().position(|take| *take.run_id == *self.run_id),
            false => (!takes.is_empty()).then(|| notes.chosen(node.key, key, takes.len())),
        };
        if let Some(number) = existing {
            notes.choose(app, node.key, key, number, Vec::new()).await?;
            return Ok(Outcome::Done(takes[number].produced.clone()));
        }
        if let Some(reason) = self.failures.lock().get(key.to_hex().as_str()) {
            return Ok(Outcome::Failed(reason.clone()));
        }
        let Some(Made { produced, mut writes, _entry }) = self.work(prepared, row, key).await? else {
            return Ok(Outcome::Pending);
        };
        let kept_for = (worth == Worth::Paid).then_some(terms.workflow.as_str());
        let take = Take { produced: produced.into(), run_id: self.run_id.into() };
        writes.push(cache::insert(key, takes.len(), &take, kept_for)?);
        worth.store(|| notes.choose(app, node.key, key, takes.len(), writes.clone())).await?;
        app.runs.cache.remember(key, takes.iter().cloned().chain([take.clone()]).collect());
        Ok(Outcome::Done(take.produced))
    }

    async fn work(&self, prepared: &Prepared<'_>, row: &Row, key: CacheKey) -> Result<Option<Made>> {
        let Work::Model(task) = prepared.node.spec().work else {
            let made = self.active.stop.run_until_cancelled(pictures::make(self.subject.app, prepared.node, row)).await;
            return Ok(made.transpose()?.map(|(produced, writes)| Made { produced, writes, _entry: None }));
        };
        paid::call(self, prepared, row, key, task).await.inspect_err(|failure| {
            self.failures.lock().insert(key.to_string(), failure.message.clone());
            self.subject.guest.filter(|_| failure.code == 402).map(|guest| guest.refusal.set(failure.clone()));
        })
    }
}
