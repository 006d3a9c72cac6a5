//! What a workflow knows about its nodes' results besides the cache: the chosen takes, and what
//! each node last made or failed on. None of it is in the log.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::domain::graph::Key;
use crate::domain::run::{CacheKey, Item, Outcome, Prepared};
use crate::server::db::{Statement, sql};
use crate::server::rooms::Room;
use crate::server::{App, Result};

/// Enough to look at while the node is out of date.
const LAST_ITEMS: usize = 100;

/// Node, cache key and take, in order.
pub type Choices = Vec<(Key, String, usize)>;

pub struct Notes {
    /// Absent for a published copy, which notes nothing.
    workflow: Option<String>,
    choices: Mutex<HashMap<(Key, CacheKey), usize>>,
    last: Mutex<HashMap<Key, Arc<Last>>>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Last {
    pub results: Vec<(Arc<str>, Item)>,
    /// By cache key.
    pub failures: HashMap<String, String>,
    /// Of all its keys, to tell whether the stored list of them is current.
    digest: String,
}

impl Notes {
    pub async fn of(app: &App, room: &Room) -> Result<Arc<Self>> {
        let load = async || Self::load(app, &room.id).await.map(Arc::new);
        if app.cluster.is_shared() { load().await } else { room.notes.get_or_try_init(load).await.cloned() }
    }

    async fn load(app: &App, workflow: &str) -> Result<Self> {
        let choices: Vec<(i64, String, i64)> =
            app.db.rows(sql!("SELECT node, key, take FROM choices WHERE workflow_id = $1", workflow)).await?;
        let last: Vec<(i64, String)> =
            app.db.rows(sql!("SELECT node, record FROM last_results WHERE workflow_id = $1", workflow)).await?;
        let choice =
            |(node, key, take): (i64, String, i64)| Some((((node as u32).into(), key.parse().ok()?), take as usize));
        let record = |(node, record): (i64, String)| Some(((node as u32).into(), serde_json::from_str(&record).ok()?));
        Ok(Self {
            workflow: Some(workflow.to_owned()),
            choices: Mutex::new(choices.into_iter().filter_map(choice).collect()),
            last: Mutex::new(last.into_iter().filter_map(record).collect()),
        })
    }

    pub fn choices(&self) -> Choices {
        let mut choices: Choices =
            self.choices.lock().iter().map(|((node, key), take)| (*node, key.to_string(), *take)).collect();
        choices.sort();
        choices
    }

    pub fn fixed(choices: Choices) -> Self {
        let choices = choices.into_iter().filter_map(|(node, key, take)| Some(((node, key.parse().ok()?), take)));
        Self { workflow: None, choices: Mutex::new(choices.collect()), last: Mutex::default() }
    }

    /// The first take unless another was chosen, so that a new take elsewhere changes nothing here.
    pub fn chosen(&self, node: Key, key: CacheKey, takes: usize) -> usize {
        self.choices.lock().get(&(node, key)).copied().filter(|take| *take < takes).unwrap_or(0)
    }

    /// Commits the choice together with `also`.
    pub async fn choose(
        &self,
        app: &App,
        node: Key,
        key: CacheKey,
        take: usize,
        mut also: Vec<Statement>,
    ) -> Result<()> {
        let changes = self.chosen(node, key, usize::MAX) != take;
        let upsert = "INSERT INTO choices (workflow_id, node, key, take) VALUES ($1, $2, $3, $4) ON CONFLICT (workflow_id, node, key) DO UPDATE SET take = $4";
        also.extend(
            self.workflow
                .as_ref()
                .filter(|_| changes)
                .map(|workflow| sql!(upsert, workflow, node.number(), key.to_string(), take)),
        );
        app.db.write(also).await?;
        if changes {
            self.choices.lock().insert((node, key), take);
        }
        Ok(())
    }

    /// Has the next run store its notes even if they are the same.
    pub fn doubt(&self) {
        for last in self.last.lock().values_mut() {
            *last =
                Last { results: last.results.clone(), failures: last.failures.clone(), digest: String::new() }.into();
        }
    }

    pub fn last(&self, node: Key) -> Arc<Last> {
        self.last.lock().get(&node).cloned().unwrap_or_default()
    }

    /// Returns the statement that stores it, if anything is new.
    pub fn record(&self, prepared: &Prepared) -> Option<Statement> {
        let before = self.last(prepared.node.key);
        let failure = |row: &crate::domain::run::Row| {
            let key = row.key?.to_string();
            match &row.outcome {
                Outcome::Failed(reason) => Some((key, reason.clone())),
                Outcome::Pending => before.failures.get(&key).map(|reason| (key, reason.clone())),
                _ => None,
            }
        };
        let keys: String = prepared.rows.iter().filter_map(|row| row.key).map(|key| format!("{key} ")).collect();
        let results: Vec<_> = prepared.results().take(LAST_ITEMS).map(|(label, item)| (label, item.clone())).collect();
        let last = Last {
            results: if results.is_empty() { before.results.clone() } else { results },
            failures: prepared.rows.iter().filter_map(failure).collect(),
            digest: blake3::hash(keys.as_bytes()).to_hex()[..16].to_owned(),
        };
        self.store(prepared.node.key, last, keys)
    }

    /// For results that no run here made.
    pub fn show(&self, node: Key, items: impl Iterator<Item = Item>) -> Option<Statement> {
        self.store(
            node,
            Last { results: items.take(LAST_ITEMS).map(|item| ("".into(), item)).collect(), ..Last::default() },
            String::new(),
        )
    }

    fn store(&self, node: Key, last: Last, keys: String) -> Option<Statement> {
        let (workflow, record) =
            (self.workflow.as_ref()?, serde_json::to_string(&last).ok().filter(|_| last != *self.last(node))?);
        self.last.lock().insert(node, last.into());
        let upsert = "INSERT INTO last_results (workflow_id, node, record, keys) VALUES ($1, $2, $3, $4)
            ON CONFLICT (workflow_id, node) DO UPDATE SET record = $3, keys = $4";
        Some(sql!(upsert, workflow, node.number(), record, keys))
    }
}

/// For a duplicate, whose nodes have the same keys.
pub fn copy(from: &str, to: &str) -> [Statement; 2] {
    [
        sql!("INSERT INTO choices SELECT $2, node, key, take FROM choices WHERE workflow_id = $1", from, to),
        sql!(
            "INSERT INTO last_results SELECT $2, node, record, keys FROM last_results WHERE workflow_id = $1",
            from,
            to
        ),
    ]
}
