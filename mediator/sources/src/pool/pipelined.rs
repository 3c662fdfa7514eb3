//! Shared connections that take many calls at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Mutex;

use super::Dialer;
use crate::error::Failure;
use crate::plugin::{Connection, Operation, Reply};

type Slot = Mutex<Option<Arc<Connection>>>;

pub(super) struct Pipelined {
    dialer: Dialer,
    slots: Vec<Slot>,
    turn: AtomicUsize,
}

impl Pipelined {
    pub fn new(dialer: Dialer, size: usize) -> Pipelined {
        Pipelined { dialer, slots: (0..size).map(|_| Slot::default()).collect(), turn: AtomicUsize::new(0) }
    }

    /// The operation only reads, so it is repeated if the connection turns out to be lost.
    pub async fn call(&self, operation: Operation) -> Result<Reply, Failure> {
        let slot = &self.slots[self.turn.fetch_add(1, Ordering::Relaxed) % self.slots.len()];
        match self.call_on(slot, operation.clone()).await {
            Err(failure) if failure.is_lost_connection() => Box::pin(self.call_on(slot, operation)).await,
            result => result,
        }
    }

    async fn call_on(&self, slot: &Slot, operation: Operation) -> Result<Reply, Failure> {
        let connection = self.connection_in(slot).await?;
        let result = connection.call(operation).await;
        if result.as_ref().is_err_and(|failure| failure.broken) {
            // The calls behind this one fail as lost, and move to the connection that replaces it.
            connection.cancel();
            slot.lock().await.take_if(|current| Arc::ptr_eq(current, &connection));
        }
        result
    }

    async fn connection_in(&self, slot: &Slot) -> Result<Arc<Connection>, Failure> {
        let mut slot = slot.lock().await;
        if let Some(connection) = &*slot {
            return Ok(connection.clone());
        }
        let connection = self.dialer.new_connection()?;
        Box::pin(self.dialer.connect(&connection)).await?;
        Ok(slot.insert(Arc::new(connection)).clone())
    }
}
