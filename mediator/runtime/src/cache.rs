//! One lock for each instance in use, and a bounded cache of those used last.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use mediator_engine::Instance;
use tokio::sync::OwnedMutexGuard;

use crate::lock;

/// Stored bytes in each of the cache's two generations.
const GENERATION_BYTES: usize = 2 << 20;

/// What even an empty instance counts for.
const OVERHEAD_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InstanceKey {
    pub wftype: String,
    pub wfid: String,
}

impl InstanceKey {
    pub fn new(wftype: impl Into<String>, wfid: impl Into<String>) -> Self {
        Self { wftype: wftype.into(), wfid: wfid.into() }
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.wftype, self.wfid)
    }
}

/// An instance as of one revision in the repository.
pub(crate) struct Live {
    pub id: i64,
    pub revision: i64,
    pub instance: Instance,
    pub stored_bytes: usize,
}

impl Live {
    /// Capped, so that one huge instance still stays cached and its steps stay cheap.
    fn weight(&self) -> usize {
        OVERHEAD_BYTES + self.stored_bytes.min(GENERATION_BYTES / 2)
    }
}

type Locks = Arc<Mutex<HashMap<InstanceKey, Arc<tokio::sync::Mutex<()>>>>>;

#[derive(Default)]
pub(crate) struct Cache {
    locks: Locks,
    generations: Mutex<Generations>,
}

#[derive(Default)]
struct Generations {
    young: HashMap<InstanceKey, Box<Live>>,
    young_weight: usize,
    old: HashMap<InstanceKey, Box<Live>>,
}

/// The sole right of this node to work on an instance. Waiters are served in order.
pub(crate) struct Lease {
    pub key: InstanceKey,
    locks: Locks,
    guard: Option<OwnedMutexGuard<()>>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.guard = None;
        let mut locks = lock(&self.locks);
        if locks.get(&self.key).is_some_and(|shared| Arc::strong_count(shared) == 1) {
            locks.remove(&self.key);
        }
    }
}

impl Cache {
    pub async fn lease(&self, key: &InstanceKey) -> Lease {
        // Made before waiting, so that a waiter who gives up also tidies up.
        let mut lease = Lease { key: key.clone(), locks: self.locks.clone(), guard: None };
        let shared = lock(&self.locks).entry(key.clone()).or_default().clone();
        lease.guard = Some(shared.lock_owned().await);
        lease
    }

    pub fn take(&self, lease: &Lease) -> Option<Box<Live>> {
        let mut generations = lock(&self.generations);
        let young = generations.young.remove(&lease.key).inspect(|live| generations.young_weight -= live.weight());
        young.or_else(|| generations.old.remove(&lease.key))
    }

    pub fn put(&self, lease: &Lease, live: Box<Live>) {
        let mut generations = lock(&self.generations);
        generations.young_weight += live.weight();
        generations.young.insert(lease.key.clone(), live);
        if generations.young_weight > GENERATION_BYTES {
            let young = std::mem::take(&mut generations.young);
            let evicted = std::mem::replace(&mut generations.old, young);
            generations.young_weight = 0;
            // Freeing them takes time, which nobody else should wait for.
            drop(generations);
            drop(evicted);
        }
    }
}
