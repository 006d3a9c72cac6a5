//! Works a graph out against the cache, making no call.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::lookup;
use super::notes::Notes;
use super::published::Guest;
use crate::domain::catalog::Work;
use crate::domain::graph::downstream;
use crate::domain::graph::{Graph, Key};
use crate::domain::protocol::Failure;
use crate::domain::run::{CacheKey, Evaluation, NodeError, Order, Outcome, Plan, Prepared, Row, Takes, Terms};
use crate::domain::words::clip;
use crate::server::rooms::Room;
use crate::server::{App, Caller, Result};

/// Which nodes to run, by id. With neither list, all of them.
#[derive(Clone, Default)]
pub struct Scope {
    /// These and what they need.
    pub targets: Vec<String>,
    /// These, what they feed, and what all of that needs.
    pub from: Vec<String>,
    /// These, with a new take.
    pub again: Vec<String>,
    /// Narrows the one target or `again` node to one item of its list.
    pub item: Option<u32>,
}

/// A scope by keys, as a run stores it.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Reach {
    pub targets: Option<BTreeSet<Key>>,
    pub again: BTreeSet<Key>,
    pub only: Option<(Key, usize)>,
}

impl Scope {
    pub(super) fn resolve(&self, graph: &Graph) -> Result<Reach> {
        let key = |id: &String| {
            graph
                .find(id)
                .map(|node| node.key)
                .ok_or_else(|| Failure::bad_request(format!("There is no node \"{}\".", clip(id, 64))))
        };
        let keys = |ids: &[String]| ids.iter().map(key).collect::<Result<BTreeSet<Key>>>();
        let (again, mut targets) = (keys(&self.again)?, keys(&self.targets)?);
        targets.extend(&again);
        let only = match (self.item, targets.first()) {
            (None, _) => None,
            (Some(item), Some(node)) if targets.len() == 1 => Some((*node, item as usize)),
            _ => return Err(Failure::bad_request("With item, name exactly one node in targets or again.")),
        };
        targets.extend(downstream(graph, keys(&self.from)?));
        Ok(Reach { targets: Some(targets).filter(|targets| !targets.is_empty()), again, only })
    }
}

impl Reach {
    /// Whether a row is to be left as it is.
    pub fn passes_over(&self, node: Key, row: usize) -> bool {
        self.only.is_some_and(|(only, item)| only == node && item != row)
    }
}

/// A workflow at one revision, with all that planning or running it needs.
pub(super) struct Subject<'a> {
    pub app: &'a App,
    pub notes: Arc<Notes>,
    pub graph: Graph,
    pub revision: u64,
    pub terms: Terms,
    /// Present when a chatbot's visitor set it going.
    pub guest: Option<&'a Guest<'a>>,
}

pub(super) struct Planned<'a> {
    pub evaluation: Evaluation<'a>,
    /// By node and row.
    pub takes: HashMap<(Key, usize), Takes>,
    /// The nodes that a run would have nothing to do for.
    pub cached: BTreeSet<Key>,
}

pub(super) fn is_stored(work: Work) -> bool {
    matches!(work, Work::Pixels | Work::Model(_) | Work::Review)
}

impl<'a> Subject<'a> {
    /// At `revision`, or as it is now.
    pub async fn open(app: &'a App, room: &'a Room, revision: Option<u64>) -> Result<Self> {
        let state = if revision.is_some() { room.lock_even_if_deleted().await? } else { room.lock().await? };
        let (graph, revision) = room.graph_at(state, revision).await?;
        Ok(Self {
            app,
            guest: None,
            notes: Notes::of(app, room).await?,
            graph,
            revision,
            terms: app.settings.terms(&room.id, room.cache_owner()),
        })
    }

    /// What the node makes must stay out of the cache.
    pub fn is_private(&self, node: Key) -> bool {
        self.guest.is_some_and(|guest| guest.private.contains(&node))
    }

    /// Fills in what the cache has for nodes of one wave. A take that `run` made counts as new enough.
    pub async fn recall(
        &self,
        wave: &mut [Prepared<'_>],
        reach: &Reach,
        run: &str,
    ) -> Result<Vec<((Key, usize), Takes)>> {
        for prepared in wave.iter_mut().filter(|prepared| matches!(prepared.node.spec().work, Work::Lookup(_))) {
            lookup::settle(self.app, prepared).await?;
        }
        let stored = wave
            .iter_mut()
            .filter(|prepared| is_stored(prepared.node.spec().work) && !self.is_private(prepared.node.key));
        let rows = stored.flat_map(|prepared| {
            let node = prepared.node.key;
            prepared.rows.iter_mut().enumerate().filter_map(move |(index, row)| Some((row.key?, node, index, row)))
        });
        let rows: Vec<(CacheKey, Key, usize, &mut Row)> = rows.collect();
        let found = self.app.runs.cache.recall(&rows.iter().map(|(key, ..)| *key).collect::<Vec<_>>()).await?;
        let mut counts = Vec::new();
        for ((key, node, index, row), takes) in rows.into_iter().zip(found).filter(|(_, takes)| !takes.is_empty()) {
            let chosen = self.notes.chosen(node, key, takes.len());
            if !reach.again.contains(&node) || reach.passes_over(node, index) || *takes[chosen].run_id == *run {
                row.outcome = Outcome::Done(Arc::clone(&takes[chosen].produced));
            }
            counts.push(((node, index), Takes { chosen: chosen as u32, count: takes.len() as u32 }));
        }
        Ok(counts)
    }

    pub async fn plan(&self, reach: &Reach) -> Result<Planned<'_>> {
        let (mut order, mut evaluation) =
            (Order::new(&self.graph, reach.targets.as_ref()), Evaluation::new(&self.graph, &self.terms));
        let mut takes = HashMap::new();
        while let ready @ [_, ..] = &order.take_ready()[..] {
            let mut wave: Vec<Prepared> = ready.iter().map(|node| evaluation.prepare(node)).collect();
            takes.extend(self.recall(&mut wave, reach, "no run").await?);
            for mut prepared in wave {
                skip_passed_over(&mut prepared, reach);
                order.finished(prepared.node.key);
                evaluation.settle(prepared);
            }
        }
        let complete = evaluation.nodes.iter().filter_map(|prepared| Some((prepared.node, prepared.signature()?)));
        let (stored, quick): (Vec<_>, Vec<_>) = complete.partition(|(node, _)| is_stored(node.spec().work));
        let marks =
            self.app.runs.cache.recall(&quick.iter().map(|(_, signature)| *signature).collect::<Vec<_>>()).await?;
        let been_run = quick.into_iter().zip(marks).filter(|(_, mark)| !mark.is_empty()).map(|(node, _)| node);
        let cached = stored.into_iter().chain(been_run).map(|(node, _)| node.key).collect();
        Ok(Planned { evaluation, takes, cached })
    }
}

/// Where one item is run alone, the others that are not made yet are neither priced nor waited for.
pub(super) fn skip_passed_over(prepared: &mut Prepared, reach: &Reach) {
    for (index, row) in prepared.rows.iter_mut().enumerate() {
        if row.outcome == Outcome::Pending && reach.passes_over(prepared.node.key, index) {
            row.outcome = Outcome::Blocked;
        }
    }
}

pub(super) fn errors<'a>(prepared: &'a Prepared) -> impl Iterator<Item = NodeError> + 'a {
    let error = |item: Option<usize>, message: &String| NodeError {
        node: prepared.node.id.clone(),
        title: prepared.node.title.clone(),
        item: item.filter(|_| prepared.rows.len() > 1).map(|item| item as u32),
        message: message.clone(),
    };
    let failed = prepared.rows.iter().enumerate().filter_map(move |(index, row)| match &row.outcome {
        Outcome::Failed(reason) => Some(error(Some(index), reason)),
        _ => None,
    });
    prepared.snag.iter().map(move |snag| error(None, snag)).chain(failed)
}

pub async fn plan(app: &App, caller: &Caller, workflow: &str, scope: &Scope) -> Result<Plan> {
    let room = app.rooms.view(caller, workflow).await?;
    let subject = Subject::open(app, &room, None).await?;
    let Planned { evaluation, cached, .. } = subject.plan(&scope.resolve(&subject.graph)?).await?;
    let ids = |is_cached: bool| {
        evaluation
            .nodes
            .iter()
            .filter(|prepared| cached.contains(&prepared.node.key) == is_cached)
            .map(|prepared| prepared.node.id.clone())
            .collect()
    };
    let estimate = evaluation.estimate();
    Ok(Plan {
        run: ids(false),
        cached: ids(true),
        estimate_usd: (estimate.unknown_calls == 0 && !evaluation.has_unready_generator())
            .then_some((estimate.usd * 1e6).round() / 1e6),
        estimate,
        problems: evaluation.nodes.iter().flat_map(errors).take(super::MAX_ERRORS).collect(),
    })
}
