//! Connections that serve one caller at a time, and come back clean or not at all.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Dialer, lock};
use crate::ErrorKind;
use crate::error::Failure;
use crate::plugin::{Connection, Operation, Reply, Scope};

/// Skipping unwanted rows is cheaper than a new connection only while they are few.
const SKIPPING_PATIENCE: Duration = Duration::from_millis(50);

/// Room for a connection, and the turn in a queue.
type Permits = (OwnedSemaphorePermit, Option<OwnedSemaphorePermit>);

pub(super) struct Leases {
    dialer: Dialer,
    /// A connection is made only by one who holds a permit and finds none idle, which bounds their number.
    room: Arc<Semaphore>,
    idle: Mutex<Vec<Connection>>,
}

impl Leases {
    pub fn new(dialer: Dialer, size: usize) -> Arc<Leases> {
        Arc::new(Leases { dialer, room: Arc::new(Semaphore::new(size)), idle: Mutex::default() })
    }

    pub fn has_room(&self) -> bool {
        self.room.available_permits() > 0
    }

    /// Waits in `queue`, and then for a connection.
    pub async fn lease(self: &Arc<Self>, queue: Option<&Arc<Semaphore>>) -> Result<Lease, Failure> {
        let wait = async {
            let turn = match queue {
                Some(queue) => Some(queue.clone().acquire_owned().await.ok()?),
                None => None,
            };
            Some((self.room.clone().acquire_owned().await.ok()?, turn))
        };
        let source = &self.dialer.source;
        let Ok(Some(permits)) = tokio::time::timeout(source.timeout, wait).await else {
            let cause = format_args!("no connection became free within {:?}", source.timeout);
            return Err(source.error(ErrorKind::Unavailable, cause).into());
        };
        let connection = lock(&self.idle).pop();
        Ok(Lease {
            home: self.clone(),
            connection,
            permits: Some(permits),
            state: State::default(),
            last_call_took: Duration::ZERO,
        })
    }
}

pub(crate) struct Lease {
    home: Arc<Leases>,
    connection: Option<Connection>,
    permits: Option<Permits>,
    state: State,
    last_call_took: Duration,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// A call is running, was abandoned, or broke the connection.
    unusable: bool,
    in_transaction: bool,
    has_rows: bool,
}

impl Lease {
    /// Connects if need be. An idle connection may have died unnoticed, so one that is found lost is replaced and
    /// the call repeated. That is safe because a first call commits nothing.
    pub async fn first_call(&mut self, operation: Operation) -> Result<Reply, Failure> {
        if self.connection.is_some() {
            match self.call(operation.clone()).await {
                Err(failure) if failure.is_lost_connection() => {
                    tracing::debug!(detail = failure.error.detail, "replacing a lost connection");
                }
                result => return result,
            }
        }
        Box::pin(self.connect()).await?;
        self.call(operation).await
    }

    /// Without the time to connect.
    pub fn last_call_took(&self) -> Duration {
        self.last_call_took
    }

    /// Replaces the connection, if there is one.
    pub async fn connect(&mut self) -> Result<(), Failure> {
        self.state = State { unusable: true, ..State::default() };
        self.connection = None;
        let dialer = &self.home.dialer;
        dialer.connect(self.connection.insert(dialer.new_connection()?)).await?;
        self.state.unusable = false;
        Ok(())
    }

    pub async fn call(&mut self, operation: Operation) -> Result<Reply, Failure> {
        let Some(connection) = self.connection.as_ref().filter(|_| !self.state.unusable) else {
            return Err(self.home.dialer.source.error(ErrorKind::Other, "an earlier call did not finish").into());
        };
        let ends_transaction = matches!(operation, Operation::Commit | Operation::Rollback);
        self.state.in_transaction |= operation.scope().is_some_and(|scope| scope != Scope::Read);
        self.state.unusable = true;
        let started = Instant::now();
        let result = connection.call(operation).await;
        self.last_call_took = started.elapsed();
        self.state.unusable = result.as_ref().is_err_and(|failure| failure.broken);
        self.state.has_rows = result.as_ref().is_ok_and(|reply| reply.more);
        self.state.in_transaction &= !(ends_transaction && result.is_ok());
        result
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        let State { unusable, in_transaction, has_rows } = self.state;
        if !unusable && !in_transaction && !has_rows {
            return lock(&self.home.idle).push(connection);
        }
        match Handle::try_current() {
            Ok(runtime) if !unusable => {
                let (home, permits) = (self.home.clone(), self.permits.take());
                runtime.spawn(roll_back(home, connection, permits, has_rows));
            }
            _ => connection.close_holding(self.permits.take()),
        }
    }
}

/// The permits are held to the end, so that the next in line finds the connection idle and its locks released.
async fn roll_back(home: Arc<Leases>, connection: Connection, permits: Option<Permits>, has_rows: bool) {
    let patience = if has_rows { SKIPPING_PATIENCE } else { home.dialer.source.timeout };
    match tokio::time::timeout(patience, connection.call(Operation::Rollback)).await {
        Ok(Ok(_)) => lock(&home.idle).push(connection),
        _ => connection.close_holding(permits),
    }
}
