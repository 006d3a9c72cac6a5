//! Results by cache key, with those in use remembered so that planning seldom reads the database.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::domain::run::{CacheKey, Produced};
use crate::server::db::{Argument, Db, Statement, sql};
use crate::server::{Result, now_ms};

const MAX_REMEMBERED_BYTES: usize = 32 << 20;
const ENTRY_BYTES: usize = 150;
const KEYS_A_QUERY: usize = 16;
const QUERY: &str = "SELECT key, produced, run_id FROM results
    WHERE key IN ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16) ORDER BY take";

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
    memory: Mutex<Memory>,
    claims: Mutex<HashMap<CacheKey, Weak<tokio::sync::Mutex<()>>>>,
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
    pub fn new(db: Db) -> Self {
        Self { db, memory: Mutex::default(), claims: Mutex::default() }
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
            if memory.generation == generation && !memory.takes.contains_key(key) {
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
        let mut found = HashMap::new();
        for chunk in keys.chunks(KEYS_A_QUERY) {
            let arguments =
                chunk.iter().cycle().take(KEYS_A_QUERY).map(|key| Argument::from(key.to_string())).collect();
            let rows: Vec<(String, String, String)> = self.db.rows(Statement { sql: QUERY, arguments }).await?;
            for key in chunk {
                let (hex, mut takes) = (key.to_hex(), Vec::new());
                for (_, produced, run_id) in rows.iter().filter(|(other, ..)| other == hex.as_str()) {
                    takes.push(Take { produced: serde_json::from_str(produced)?, run_id: run_id.as_str().into() });
                }
                found.insert(*key, takes.into());
            }
        }
        Ok(found)
    }

    /// Waits until no one else is making this result, then reads its takes afresh: `hopwire run`
    /// may have added one from another process.
    pub async fn claim(&self, key: CacheKey) -> Result<(OwnedMutexGuard<()>, Takes)> {
        let claim = {
            let mut claims = self.claims.lock();
            claims.retain(|_, claim| claim.strong_count() > 0);
            let claim = claims.get(&key).and_then(Weak::upgrade).unwrap_or_default();
            claims.insert(key, Arc::downgrade(&claim));
            claim
        };
        let guard = claim.lock_owned().await;
        let takes = self.read(&[key]).await?.remove(&key).unwrap_or_default();
        self.remember(key, takes.clone());
        Ok((guard, takes))
    }

    /// Call once the takes are committed.
    pub fn remember(&self, key: CacheKey, takes: Takes) {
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
