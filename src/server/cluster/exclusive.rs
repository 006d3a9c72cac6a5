//! A claim that also shuts out the other tasks of this process, whatever the database.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use tokio::sync::{Mutex, OwnedMutexGuard};

use super::{Claim, Cluster};
use crate::server::Result;

static LOCKS: parking_lot::Mutex<BTreeMap<String, Weak<Mutex<()>>>> = parking_lot::Mutex::new(BTreeMap::new());

pub struct Exclusive {
    _elsewhere: Claim,
    _here: OwnedMutexGuard<()>,
}

impl Cluster {
    /// Waits until no one else has it.
    pub async fn exclusive(&self, name: &str) -> Result<Exclusive> {
        let lock = {
            let mut locks = LOCKS.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let lock = locks.get(name).and_then(Weak::upgrade).unwrap_or_default();
            locks.insert(name.to_owned(), Arc::downgrade(&lock));
            lock
        };
        let _here = lock.lock_owned().await;
        Ok(Exclusive { _elsewhere: self.claim(name).await?, _here })
    }
}
