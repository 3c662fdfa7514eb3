//! Work that nobody asks for: timers, steps that a stopped node left unfinished, and pruning receipts.
//!
//! All of it is found in the repository, so waiting instances cost no memory and any node can do it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use mediator_repository::Held;
use mediator_sources::{Source, receipts};
use tokio::sync::Notify;
use tokio::task::{Id, JoinSet};
use tokio::time::{Instant, sleep, sleep_until};

use crate::cache::InstanceKey;
use crate::error::{Code, Error};
use crate::{Runtime, milliseconds, now};

/// Instances that are woken at one time.
const MAX_WAKING: usize = 256;

/// How soon what another node has stored is noticed, and a failed attempt repeated.
const POLL: Duration = Duration::from_secs(1);

/// The least time between two looks, so that a busy node does not spend itself on looking.
const PAUSE: Duration = Duration::from_millis(5);

const PRUNE_EVERY: Duration = Duration::from_secs(3600);

/// Wakes the scheduler early for a time before the one that it is sleeping until.
#[derive(Default)]
pub(crate) struct Alarm {
    sleeping_until: AtomicI64,
    ring: Notify,
}

impl Alarm {
    pub fn set(&self, at: i64) {
        if at < self.sleeping_until.load(Ordering::SeqCst) {
            self.ring.notify_one();
        }
    }
}

#[derive(Default)]
struct Waking {
    tasks: JoinSet<()>,
    keys: HashMap<Id, InstanceKey>,
}

impl Waking {
    fn wake(&mut self, runtime: &Arc<Runtime>, wftype: String, wfid: String) {
        let key = InstanceKey::new(wftype, wfid);
        if self.keys.len() < MAX_WAKING && !self.keys.values().any(|waking| *waking == key) {
            let (runtime, woken) = (runtime.clone(), key.clone());
            let task = self.tasks.spawn(async move {
                if runtime.wake(&woken).await.is_err_and(|error| error.code != Code::Contended) {
                    sleep(POLL).await;
                }
            });
            self.keys.insert(task.id(), key);
        }
    }

    /// Waits until at least one has finished.
    async fn finished(&mut self) -> Option<()> {
        let mut next = Some(self.tasks.join_next_with_id().await?);
        while let Some(outcome) = next {
            self.keys.remove(&outcome.map_or_else(|panic| panic.id(), |(id, ())| id));
            next = self.tasks.try_join_next_with_id();
        }
        Some(())
    }
}

impl Runtime {
    pub(crate) async fn schedule(self: Arc<Self>) {
        let mut waking = Waking::default();
        let mut next_sweep = Instant::now() + POLL;
        loop {
            self.alarm.sleeping_until.store(i64::MAX, Ordering::SeqCst);
            let sweep = next_sweep <= Instant::now();
            if sweep {
                next_sweep = Instant::now() + POLL;
            }
            let next = self.look(&mut waking, sweep).await.unwrap_or(None).unwrap_or(i64::MAX);
            let wait = (next - now()).clamp(0, milliseconds(POLL));
            self.alarm.sleeping_until.store(now() + wait, Ordering::SeqCst);
            let earliest = Instant::now() + PAUSE;
            tokio::select! {
                () = sleep(Duration::from_millis(wait.unsigned_abs())) => {}
                () = self.alarm.ring.notified() => {}
                Some(()) = waking.finished() => {}
            }
            sleep_until(earliest).await;
        }
    }

    /// Wakes what is due, and with `sweep` the intents that nobody has come back to. Returns the next time.
    async fn look(self: &Arc<Self>, waking: &mut Waking, sweep: bool) -> Result<Option<i64>, Error> {
        let at = now();
        for (wftype, wfid) in self.repository.due(at, 2 * MAX_WAKING as i64).await? {
            waking.wake(self, wftype, wfid);
        }
        if sweep {
            for Held { wftype, wfid, since, marked } in self.repository.held().await? {
                // A marked one has a time to wake, or waits for a person.
                if !marked && (at - since).abs() > milliseconds(POLL) {
                    waking.wake(self, wftype, wfid);
                }
            }
        }
        Ok(self.repository.next_wake(at).await?)
    }

    pub(crate) async fn wake(self: &Arc<Self>, key: &InstanceKey) -> Result<(), Error> {
        let mut turn = self.turn(key).await?;
        turn.instance_mut().tick(now());
        turn.advance().await.map(drop)
    }

    pub(crate) async fn prune_receipts(self: Arc<Self>) {
        loop {
            for source in self.sources.with_receipts() {
                // Failures are logged where they become errors, and the next round makes up for them.
                self.prune(source).await.ok();
                self.prune_posts(source).await.ok();
            }
            sleep(PRUNE_EVERY).await;
        }
    }

    async fn prune(&self, source: &Source) -> Result<(), Error> {
        let before = now().saturating_sub(milliseconds(self.config.receipt_retention));
        loop {
            // In this order: a receipt shows only after its intent is recorded, so one without a hold is settled.
            let mut expired = receipts::expired(source, self.repository.id(), before).await?;
            let oldest_hold = self.repository.held().await?.first().map_or(i64::MAX, |held| held.since);
            expired.retain(|receipt| receipt.created_at < oldest_hold);
            if expired.is_empty() || receipts::prune(source, &expired).await? == 0 {
                return Ok(());
            }
        }
    }
}
