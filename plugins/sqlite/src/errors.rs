//! SQLite's errors as kinds, with messages that clients may see.

use mediator_plugin_sdk::{Error, ErrorKind};
use rusqlite::{ErrorCode, ffi};

/// How the messages start that name a table, a column or a bad value, and quote no SQL.
const SAFE_MESSAGES: [(&str, ErrorKind); 9] = [
    ("no such table", ErrorKind::NoSuchTable),
    ("no such column", ErrorKind::Other),
    ("no such function", ErrorKind::Other),
    ("ambiguous column name", ErrorKind::Other),
    ("table ", ErrorKind::Other),
    ("cannot INSERT into generated column", ErrorKind::InvalidValue),
    ("cannot UPDATE generated column", ErrorKind::InvalidValue),
    ("integer overflow", ErrorKind::InvalidValue),
    ("malformed JSON", ErrorKind::InvalidValue),
];

pub(crate) fn translate(error: rusqlite::Error) -> Error {
    let translated = match &error {
        rusqlite::Error::SqliteFailure(code, message) => from_code(code, message.as_deref().unwrap_or_default()),
        rusqlite::Error::SqlInputError { error: code, msg, .. } => from_code(code, msg),
        rusqlite::Error::MultipleStatement => Error::new(ErrorKind::Other, "only one statement can run at a time"),
        _ => failed(),
    };
    translated.with_detail(error)
}

fn from_code(error: &ffi::Error, message: &str) -> Error {
    match (error.code, error.extended_code) {
        (_, ffi::SQLITE_CONSTRAINT_PRIMARYKEY | ffi::SQLITE_CONSTRAINT_UNIQUE | ffi::SQLITE_CONSTRAINT_ROWID) => {
            Error::new(ErrorKind::Duplicate, message)
        }
        (_, ffi::SQLITE_CONSTRAINT_DATATYPE) | (ErrorCode::TypeMismatch | ErrorCode::TooBig, _) => {
            Error::new(ErrorKind::InvalidValue, message)
        }
        (ErrorCode::ConstraintViolation, _) => Error::new(ErrorKind::Constraint, message),
        (ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked, _) => {
            Error::new(ErrorKind::Retry, "the database is busy")
        }
        // A cancelled call's answer reaches nobody, so this is a shared connection's time limit.
        (ErrorCode::OperationInterrupted, _) => Error::too_heavy(),
        (ErrorCode::AuthorizationForStatementDenied, _) => Error::not_allowed(),
        (_, ffi::SQLITE_READONLY_DBMOVED) | (ErrorCode::SystemIoFailure | ErrorCode::CannotOpen, _) => Error::lost(""),
        (ErrorCode::ReadOnly, _) => Error::new(ErrorKind::ReadOnly, "its file cannot be written"),
        (ErrorCode::DiskFull, _) => Error::new(ErrorKind::Unavailable, "its disk is full"),
        (ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase, _) => {
            Error::new(ErrorKind::Other, "its file is damaged")
        }
        _ => match SAFE_MESSAGES.iter().find(|(start, _)| message.starts_with(start)) {
            Some(&(_, kind)) => Error::new(kind, message),
            None => failed(),
        },
    }
}

fn failed() -> Error {
    Error::new(ErrorKind::Other, "a statement failed; the server's log says why")
}
