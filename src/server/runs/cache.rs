//! Results by cache key, with those in use remembered so that planning seldom reads the database.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use crate::domain::run::{CacheKey, Produced};
use crate::domain::words::listing;
use crate::server::cluster::{Cluster, Exclusive};
use crate::server::db::{Argument, Db, Statement, sql};
use crate::server::{Result, now_ms};

const MAX_REMEMBERED_BYTES: usize = 32 << 20;
const ENTRY_BYTES: usize = 150;
/// A query is padded to one of these numbers of keys, so that few statements need preparing.
const KEYS_A_QUERY: [usize; 3] = [1, 8, 128];
static QUERIES: LazyLock<[String; 3]> = LazyLock::new(|| {
    KEYS_A_QUERY.map(|keys| {
        let places = listing((1..=keys).map(|place| format!("${place}")));
        format!("SELECT key, produced, run_id FROM results WHERE key IN ({places}) ORDER BY take")
    })
});

#[derive(Clone)]
pub struct Take {
    pub produced: Arc<Produced>,
    pub run_id: Arc<str>,
}

/// Oldest first; empty if the key has no result.
pub type Takes = Arc<[Take]>;

#[derive(Default)]
struct Memory {
    takes: HashMap<CacheKey, Takes>,
    bytes: usize,
    /// Rises whenever something is forgotten, so that a read begun before is not trusted after.
    generation: u64,
}

pub struct Cache {
    db: Db,
    /// Nothing is remembered where other servers may add takes.
    cluster: Cluster,
    memory: Mutex<Memory>,
}

impl Memory {
    fn forget_all(&mut self) {
        *self = Self { generation: self.generation + 1, ..Self::default() };
    }

    fn remember(&mut self, key: CacheKey, takes: Takes) {
        let items = takes.iter().flat_map(|take| take.produced.iter().flatten());
        let bytes = ENTRY_BYTES + items.map(|item| ENTRY_BYTES + item.as_text().map_or(0, str::len)).sum::<usize>();
        if self.bytes + bytes > MAX_REMEMBERED_BYTES {
            self.forget_all();
        }
        self.bytes += bytes;
        self.takes.insert(key, takes);
    }
}

impl Cache {
    pub fn new(db: Db, cluster: Cluster) -> Self {
        Self { db, cluster, memory: Mutex::default() }
    }

    pub fn forget_all(&self) {
        self.memory.lock().forget_all();
    }

    /// In the order of `keys`.
    pub async fn recall(&self, keys: &[CacheKey]) -> Result<Vec<Takes>> {
        let (known, generation): (Vec<Option<Takes>>, _) = {
            let memory = self.memory.lock();
            (keys.iter().map(|key| memory.takes.get(key).cloned()).collect(), memory.generation)
        };
        let missing: Vec<CacheKey> =
            keys.iter().zip(&known).filter(|(_, known)| known.is_none()).map(|(key, _)| *key).collect();
        let read = self.read(&missing).await?;
        let mut memory = self.memory.lock();
        for (key, takes) in &read {
            if !self.cluster.is_shared() && memory.generation == generation && !memory.takes.contains_key(key) {
                memory.remember(*key, takes.clone());
            }
        }
        Ok(keys
            .iter()
            .zip(known)
            .map(|(key, known)| known.or_else(|| read.get(key).cloned()).unwrap_or_default())
            .collect())
    }

    async fn read(&self, keys: &[CacheKey]) -> Result<HashMap<CacheKey, Takes>> {
        let mut found: HashMap<CacheKey, Vec<Take>> = keys.iter().map(|key| (*key, Vec::new())).collect();
        let distinct: Vec<CacheKey> = found.keys().copied().collect();
        for chunk in distinct.chunks(KEYS_A_QUERY[2]) {
            let size = KEYS_A_QUERY.partition_point(|keys| *keys < chunk.len());
            let arguments =
                chunk.iter().cycle().take(KEYS_A_QUERY[size]).map(|key| Argument::from(key.to_string())).collect();
            for (key, produced, run_id) in
                self.db.rows::<(String, String, String)>(Statement { sql: &QUERIES[size], arguments }).await?
            {
                let take = Take { produced: serde_json::from_str(&produced)?, run_id: run_id.into() };
                key.parse()
                    .ok()
                    .and_then(|key| found.get_mut(&key))
                    .into_iter()
                    .for_each(|takes| takes.push(take.clone()));
            }
        }
        Ok(found.into_iter().map(|(key, takes)| (key, takes.into())).collect())
    }

    /// Waits until no one else is making this result, then reads its takes afresh: `hopwire run`
    /// may have added one from another process.
    pub async fn claim(&self, key: CacheKey) -> Result<(Exclusive, Takes)> {
        let guard = self.cluster.exclusive(&format!("result {key}")).await?;
        let takes = self.read(&[key]).await?.remove(&key).unwrap_or_default();
        self.remember(key, takes.clone());
        Ok((guard, takes))
    }

    /// Call once the takes are committed.
    pub fn remember(&self, key: CacheKey, takes: Takes) {
        if !self.cluster.is_shared() {
            self.remember_fixed(key, takes);
        }
    }

    /// For a key whose result no server can add to.
    pub fn remember_fixed(&self, key: CacheKey, takes: Takes) {
        self.memory.lock().remember(key, takes);
    }
}

pub fn insert(key: CacheKey, number: usize, take: &Take, kept_for: Option<&str>) -> Result<Statement> {
    Ok(sql!(
        "INSERT INTO results (key, take, produced, run_id, kept_for, created_at) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING",
        key.to_string(),
        number,
        serde_json::to_string(&take.produced)?,
        &*take.run_id,
        kept_for.map(str::to_owned),
        now_ms(),
    ))
}
