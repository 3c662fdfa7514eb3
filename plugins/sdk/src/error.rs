//! How a plugin reports failure.

use std::fmt::Display;

use mediator_plugin_abi as abi;

pub type Result<T> = std::result::Result<T, Error>;

/// The header describes each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum ErrorKind {
    Other = abi::MEDIATOR_ERROR_OTHER,
    Unavailable = abi::MEDIATOR_ERROR_UNAVAILABLE,
    Timeout = abi::MEDIATOR_ERROR_TIMEOUT,
    Retry = abi::MEDIATOR_ERROR_RETRY,
    Duplicate = abi::MEDIATOR_ERROR_DUPLICATE,
    Constraint = abi::MEDIATOR_ERROR_CONSTRAINT,
    InvalidValue = abi::MEDIATOR_ERROR_INVALID_VALUE,
    ReadOnly = abi::MEDIATOR_ERROR_READ_ONLY,
    Denied = abi::MEDIATOR_ERROR_DENIED,
    NoSuchTable = abi::MEDIATOR_ERROR_NO_SUCH_TABLE,
    TooHeavy = abi::MEDIATOR_ERROR_TOO_HEAVY,
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: ErrorKind,
    /// Shown to clients: no SQL, secrets, hosts or paths.
    pub message: String,
    /// For the server's log.
    pub detail: String,
    /// The index in the request of the statement that failed.
    pub statement: Option<usize>,
    /// The connection is of no more use.
    pub broken: bool,
    /// The call may have taken effect. A failed commit without this has certainly not.
    pub in_doubt: bool,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Error {
        Error { kind, message: message.into(), detail: String::new(), statement: None, broken: false, in_doubt: false }
    }

    pub fn with_detail(self, detail: impl Display) -> Error {
        Error { detail: detail.to_string(), ..self }
    }

    /// The connection failed, and with it any knowledge of what the call did.
    pub fn lost(detail: impl Display) -> Error {
        let error = Error::new(ErrorKind::Unavailable, "the connection was lost").with_detail(detail);
        Error { broken: true, in_doubt: true, ..error }
    }

    /// From a shared connection: the host should repeat the call on one that is not shared.
    pub fn too_heavy() -> Error {
        Error::new(ErrorKind::TooHeavy, "the statement is too slow or too large for a shared connection")
    }

    pub fn no_such_table(name: &str) -> Error {
        Error::new(ErrorKind::NoSuchTable, format!("there is no table {name}"))
    }

    pub fn invalid_utf8(column: &str) -> Error {
        Error::new(ErrorKind::Other, format!("column {column} holds text that is not valid UTF-8"))
    }

    pub fn read_only() -> Error {
        Error::new(ErrorKind::ReadOnly, "a statement tried to write where only reading is allowed")
    }

    /// For a statement such as COMMIT or SET, which would take the connection out of the host's hands.
    pub fn not_allowed() -> Error {
        Error::new(ErrorKind::Other, "a statement may not control the transaction or the connection")
    }

    /// A bug in the plugin.
    pub(crate) fn fault(detail: &str) -> Error {
        Error { kind: ErrorKind::Other, message: "its plugin failed".into(), ..Error::lost(detail) }
    }
}
