//! A pool that keeps one SQLite connection at hand. Going back into the pool costs a trip to the connection's thread.

use parking_lot::Mutex;
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyPool};

pub struct Connections {
    pool: AnyPool,
    /// PostgreSQL's may break while idle, which only the pool checks for.
    pub is_shared: bool,
    at_hand: Mutex<Option<PoolConnection<Any>>>,
}

impl Connections {
    pub fn new(pool: AnyPool, is_shared: bool) -> Self {
        Self { pool, is_shared, at_hand: Mutex::default() }
    }

    pub async fn take(&self) -> sqlx::Result<PoolConnection<Any>> {
        let at_hand = self.at_hand.lock().take();
        match at_hand {
            Some(connection) => Ok(connection),
            None => self.pool.acquire().await,
        }
    }

    /// One that is dropped instead goes back to the pool.
    pub fn give_back(&self, connection: PoolConnection<Any>) {
        if !self.is_shared {
            self.at_hand.lock().get_or_insert(connection);
        }
    }
}
