//! PostgreSQL's errors as kinds, with messages that clients may see.

use std::fmt::{self, Display};

use mediator_plugin_sdk::{Error, ErrorKind, Result};
use mediator_postgres_connect::explain;
use postgres_protocol::message::backend::ErrorResponseBody;
use tokio_postgres::fallible_iterator::FallibleIterator;

/// A message may repeat a value of any length.
const SHOWN_CHARACTERS: usize = 300;

#[derive(Default)]
pub(crate) struct ServerError {
    /// The SQLSTATE.
    pub code: String,
    pub message: String,
    /// It may show a whole row, so it is only for the log.
    detail: String,
    /// The server closes the connection after it.
    pub fatal: bool,
}

impl ServerError {
    pub fn parse(body: &ErrorResponseBody) -> Result<ServerError> {
        let mut error = ServerError::default();
        let mut fields = body.fields();
        while let Some(field) = fields.next().map_err(Error::lost)? {
            let value = String::from_utf8_lossy(field.value_bytes());
            match field.type_() {
                b'C' => error.code = value.into(),
                b'M' => error.message = value.into(),
                b'D' => error.detail = value.into(),
                b'V' => error.fatal = value != "ERROR",
                _ => {}
            }
        }
        Ok(error)
    }

    pub fn class(&self) -> &str {
        self.code.get(..2).unwrap_or_default()
    }
}

impl Display for ServerError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (SQLSTATE {})", self.message, self.code)?;
        if self.detail.is_empty() { Ok(()) } else { write!(f, ": {}", self.detail) }
    }
}

impl From<ServerError> for Error {
    fn from(error: ServerError) -> Error {
        let shown = |kind| Error::new(kind, format!("{:.SHOWN_CHARACTERS$}", error.message));
        let translated = match (error.class(), error.code.as_str()) {
            (_, "23505") => shown(ErrorKind::Duplicate),
            // A view's CHECK OPTION and a trigger's RAISE are the database's rules too.
            ("23" | "44", _) | (_, "P0001") => shown(ErrorKind::Constraint),
            ("22", _) | (_, "428C9") => shown(ErrorKind::InvalidValue),
            (_, "42P01") => shown(ErrorKind::NoSuchTable),
            (_, "42501") => shown(ErrorKind::Denied),
            (_, "42703") => shown(ErrorKind::Other),
            (_, "25006") => Error::read_only(),
            (_, "2D000") => Error::not_allowed(),
            (_, "40001" | "40P01" | "55P03") => Error::new(ErrorKind::Retry, "another transaction was in the way"),
            (_, "57014") => Error::new(ErrorKind::Timeout, "the database cancelled a statement"),
            ("53" | "57" | "58", _) => Error::new(ErrorKind::Unavailable, "the database cannot do the work now"),
            (_, code) => {
                Error::new(ErrorKind::Other, format!("a statement failed with SQLSTATE {code}; the log says why"))
            }
        };
        translated.with_detail(error)
    }
}

pub(crate) fn unreachable(cause: impl Display) -> Error {
    Error::new(ErrorKind::Unavailable, "the database cannot be reached").with_detail(cause)
}

pub(crate) fn tls(cause: impl Display) -> Error {
    Error::new(ErrorKind::Unavailable, "no trusted TLS connection could be made").with_detail(cause)
}

pub(crate) fn sign_in(error: tokio_postgres::Error) -> Error {
    let message = match error.code().map(|state| state.code()) {
        Some("28000" | "28P01") => "the database refused the sign-in",
        Some("3D000") => "its database does not exist",
        Some("53300") => "the database has too many connections",
        _ => "the database did not accept the connection",
    };
    Error::new(ErrorKind::Unavailable, message).with_detail(explain(&error))
}
