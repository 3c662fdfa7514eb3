//! Connects, and fails at once while the source is known to be down.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::lock;
use crate::error::Failure;
use crate::plugin::{Connection, OpenSource, Operation};
use crate::{ErrorKind, SourceError};

const MAX_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Dialer {
    pub source: Arc<OpenSource>,
    shared: bool,
    /// The last failure, and until when it stands in for a new attempt.
    down: Mutex<Option<(SourceError, Instant)>>,
}

impl Dialer {
    pub fn new(source: &Arc<OpenSource>, shared: bool) -> Dialer {
        Dialer { source: source.clone(), shared, down: Mutex::default() }
    }

    /// A handle for [`Dialer::connect`].
    pub fn new_connection(&self) -> Result<Connection, SourceError> {
        match &*lock(&self.down) {
            Some((error, until)) if Instant::now() < *until => return Err(error.clone()),
            _ => {}
        }
        Connection::new(&self.source, self.shared)
    }

    pub async fn connect(&self, connection: &Connection) -> Result<(), SourceError> {
        let started = Instant::now();
        let Err(Failure { mut error, .. }) = connection.call(Operation::Connect).await else { return Ok(()) };
        if error.kind == ErrorKind::Timeout {
            error.kind = ErrorKind::Unavailable;
        }
        // A refusal is cheap to ask for again, and a silence is not: the pause is as long as the attempt was.
        *lock(&self.down) = Some((error.clone(), Instant::now() + started.elapsed().min(MAX_PAUSE)));
        Err(error)
    }
}
