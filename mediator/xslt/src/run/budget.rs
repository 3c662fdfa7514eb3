//! Keeps a run within its limits.

use std::cell::Cell;
use std::time::Instant;

use super::fault::{Fault, Result};
use crate::{Limits, with_stack};

/// A unit of work is about a visit to a node, so this is some tens of microseconds.
const WORK_BETWEEN_CLOCK_READINGS: u64 = 8192;
const BYTES_PER_WORK: usize = 16;

pub struct Budget {
    limits: Limits,
    memory_limit: usize,
    started: Instant,
    work: Cell<u64>,
    depth: Cell<usize>,
    /// Bytes that a variable or a loop holds until its scope ends.
    held: Cell<usize>,
    /// Bytes of trees, indexes and unfinished fragments.
    kept: Cell<usize>,
    /// Bytes of all results.
    output: Cell<usize>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        let (work, depth, held, kept, output) = Default::default();
        Self { limits, memory_limit: limits.memory(), started: Instant::now(), work, depth, held, kept, output }
    }

    #[inline]
    pub fn charge(&self, work: u64) {
        self.work.set(self.work.get().saturating_add(work));
    }

    #[inline]
    pub fn charge_bytes(&self, bytes: usize) {
        self.charge((bytes / BYTES_PER_WORK) as u64);
    }

    /// Counts a small piece of work, and now and then looks at the clock.
    #[inline]
    pub fn step(&self) -> Result {
        self.charge(1);
        if self.work.get() < WORK_BETWEEN_CLOCK_READINGS { Ok(()) } else { self.check_time() }
    }

    pub fn check_time(&self) -> Result {
        self.work.set(0);
        if self.started.elapsed() <= self.limits.time {
            return Ok(());
        }
        Err(Fault::limit(format!("the transformation takes longer than the limit of {:?}", self.limits.time)))
    }

    #[inline]
    pub fn check_output(&self, bytes: usize) -> Result {
        let limit = self.limits.output_bytes;
        if bytes <= limit { Ok(()) } else { Err(too_many_bytes("the result is larger", limit)) }
    }

    #[inline]
    pub fn add_output(&self, bytes: usize) -> Result {
        self.output.set(self.output.get() + bytes);
        self.check_output(self.output.get())
    }

    pub fn take_back_output(&self, bytes: usize) {
        self.output.set(self.output.get() - bytes);
    }

    /// Runs one more level of templates, attribute sets, keys or variables that depend on one another.
    #[inline]
    pub fn deeper<T>(&self, level: impl FnOnce() -> Result<T>) -> Result<T> {
        let depth = self.depth.get();
        if depth >= self.limits.depth {
            return Err(endless("are nested deeper", self.limits.depth));
        }
        self.depth.set(depth + 1);
        let outcome = with_stack(level);
        self.depth.set(depth);
        outcome
    }

    pub fn check_tail_calls(&self, calls: usize) -> Result {
        let limit = self.limits.tail_calls();
        if calls <= limit { Ok(()) } else { Err(endless("hand over to one another more often", limit)) }
    }

    /// To be given to [`Self::release_to`] at the end of a scope.
    #[inline]
    pub fn held(&self) -> usize {
        self.held.get()
    }

    #[inline]
    pub fn release_to(&self, held: usize) {
        self.held.set(held);
    }

    #[inline]
    pub fn hold(&self, bytes: usize) -> Result {
        self.held.set(self.held.get() + bytes);
        self.check_memory()
    }

    #[inline]
    pub fn keep(&self, bytes: usize) -> Result {
        self.kept.set(self.kept.get() + bytes);
        self.check_memory()
    }

    pub fn give_back(&self, kept: usize) {
        self.kept.set(self.kept.get() - kept);
    }

    #[inline]
    fn check_memory(&self) -> Result {
        let limit = self.memory_limit;
        let fits = self.held.get() + self.kept.get() <= limit;
        if fits { Ok(()) } else { Err(too_many_bytes("the transformation takes more memory", limit)) }
    }
}

#[cold]
fn too_many_bytes(what: &str, limit: usize) -> Fault {
    Fault::limit(format!("{what} than the limit of {limit} bytes"))
}

#[cold]
fn endless(how: &str, limit: usize) -> Fault {
    Fault::limit(format!("templates {how} than the limit of {limit}; does the recursion have an end?"))
}
