//! Divides a source's connections so that no kind of work can starve another.

mod dialer;
mod lease;
mod pipelined;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mediator_plugin_abi::{MEDIATOR_ONE_WRITER, MEDIATOR_PIPELINES};
use tokio::sync::Semaphore;

use dialer::Dialer;
pub(crate) use lease::Lease;
use lease::Leases;
use pipelined::Pipelined;

use crate::error::Failure;
use crate::plugin::{OpenSource, Operation, Reply};

pub(crate) const MIN_SIZE: usize = 2;

pub(crate) struct Pool {
    shared: Shared,
    own: Arc<Leases>,
    /// Readers go at their client's pace, so they may hold only some of `own`.
    readers: Arc<Semaphore>,
    /// Where the source has one writer at a time, the others wait here in order of arrival.
    writer: Option<Arc<Semaphore>>,
}

/// The connections that are kept for quick reads.
enum Shared {
    Pipelined(Pipelined),
    InTurn(Arc<Leases>),
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Reading,
    Writing,
}

impl Pool {
    pub fn new(source: &Arc<OpenSource>, size: usize) -> Pool {
        let shared = (size / 5).clamp(1, 4);
        let own = (size - shared).min(Semaphore::MAX_PERMITS);
        let readers = (own - own.div_ceil(3)).max(1);
        Pool {
            shared: if source.has(MEDIATOR_PIPELINES) {
                Shared::Pipelined(Pipelined::new(Dialer::new(source, true), shared))
            } else {
                Shared::InTurn(Leases::new(Dialer::new(source, true), shared))
            },
            own: Leases::new(Dialer::new(source, false), own),
            readers: Arc::new(Semaphore::new(readers)),
            writer: source.has(MEDIATOR_ONE_WRITER).then(|| Arc::new(Semaphore::new(1))),
        }
    }

    /// Runs a read on a shared connection.
    pub async fn share(&self, operation: Operation) -> Result<Reply, Failure> {
        match &self.shared {
            Shared::Pipelined(pipelined) => pipelined.call(operation).await,
            Shared::InTurn(leases) => leases.lease(None).await?.first_call(operation).await,
        }
    }

    pub async fn lease(&self, purpose: Purpose) -> Result<Lease, Failure> {
        let queue = match purpose {
            Purpose::Reading => Some(&self.readers),
            Purpose::Writing => self.writer.as_ref(),
        };
        self.own.lease(queue).await
    }

    pub fn has_room_for_reader(&self) -> bool {
        self.readers.available_permits() > 0 && self.own.has_room()
    }
}

/// None of the host's locks guards anything that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
