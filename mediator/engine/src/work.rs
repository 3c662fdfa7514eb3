//! The limit on what an instance may do without waiting for an outside event.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use crate::exceptions::Fault;

/// In statements. Whatever costs more than one counts for as many.
const LIMIT: u64 = 1_000_000;

/// What the other branches may still do each time that one is stopped, so that they get to their own waits.
const GRACE: u64 = LIMIT / 10;

/// A loop or a recursion that forks has no end of branches to stop. After this many, the rest wait for the next event.
const MAX_STOPS: u32 = 10;

/// Work done since the last outside event.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Work {
    /// Atomic only because an evaluation adds to it while it borrows the instance.
    done: AtomicU64,
    /// What had been done when a branch was last stopped.
    stopped_at: u64,
    stops: u32,
}

impl Work {
    pub fn add(&self, statements: u64) {
        self.done.fetch_add(statements, Ordering::Relaxed);
    }

    /// Counts a statement. An error stops the branch that was about to run it.
    pub fn begin_statement(&mut self) -> Result<(), Fault> {
        self.add(1);
        if *self.done.get_mut() <= LIMIT.max(self.stopped_at + GRACE) {
            return Ok(());
        }
        Err(Fault::limit(format!("the instance has done the work of {LIMIT} statements without waiting")))
    }

    /// A branch has met this limit or another.
    pub fn note_stop(&mut self) {
        self.stopped_at = *self.done.get_mut();
        self.stops += 1;
    }

    pub fn is_spent(&self) -> bool {
        self.stops >= MAX_STOPS
    }
}
