//! Why a call to a source failed.

use thiserror::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The source is down, the pool is full, or the connection was lost.
    Unavailable,
    Timeout,
    /// A deadlock, a serialization failure or a busy database.
    Retry,
    Duplicate,
    Constraint,
    InvalidValue,
    ReadOnly,
    Denied,
    NoSuchTable,
    Other,
}

#[derive(Clone, Debug, Error)]
#[error("{message}")]
pub struct SourceError {
    pub kind: ErrorKind,
    pub source_name: String,
    /// Safe for clients: no SQL, secrets, hosts or paths. It does not name the source.
    pub message: String,
    /// For the log.
    pub detail: String,
    /// The index in the call of the statement that failed.
    pub statement: Option<usize>,
}

impl SourceError {
    pub fn new(kind: ErrorKind, source_name: &str, message: impl Into<String>) -> Self {
        let source_name = source_name.to_owned();
        SourceError { kind, source_name, message: message.into(), detail: String::new(), statement: None }
    }

    /// The source, the message and whatever the detail adds. For the operator only.
    pub fn for_log(&self) -> String {
        let Self { source_name, message, detail, .. } = self;
        match (message.contains(detail), detail.starts_with(message)) {
            (true, _) => format!("source `{source_name}`: {message}"),
            (false, true) => format!("source `{source_name}`: {detail}"),
            (false, false) => format!("source `{source_name}`: {message}: {detail}"),
        }
    }

    /// The data is at fault, and not the source.
    pub fn is_refusal(&self) -> bool {
        matches!(self.kind, ErrorKind::Duplicate | ErrorKind::Constraint | ErrorKind::InvalidValue)
    }

    /// The same work may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(self.kind, ErrorKind::Unavailable | ErrorKind::Timeout | ErrorKind::Retry)
    }
}

#[derive(Clone, Debug, Error)]
pub enum CommitError {
    /// The transaction certainly did not commit.
    #[error(transparent)]
    Refused(SourceError),
    #[error(transparent)]
    InDoubt(SourceError),
}

/// An error, with what the host needs in order to decide what happens next.
#[derive(Debug)]
pub(crate) struct Failure {
    pub error: SourceError,
    /// The connection is of no more use.
    pub broken: bool,
    /// The call may have taken effect.
    pub in_doubt: bool,
    /// A shared connection turned the call away.
    pub too_heavy: bool,
}

impl Failure {
    /// Nothing is known of the call's effect or of the connection's state.
    pub fn unknown(error: SourceError) -> Failure {
        Failure { error, broken: true, in_doubt: true, too_heavy: false }
    }

    pub fn is_lost_connection(&self) -> bool {
        self.broken && self.error.kind == ErrorKind::Unavailable
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Failure {
        Failure { error, broken: false, in_doubt: false, too_heavy: false }
    }
}

impl From<Failure> for SourceError {
    fn from(failure: Failure) -> SourceError {
        failure.error
    }
}
