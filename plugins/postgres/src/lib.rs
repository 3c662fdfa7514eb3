//! Mediator's plugin for PostgreSQL.
//!
//! tokio-postgres signs in, and the plugin speaks the protocol itself from there. The driver asks only for binary
//! results, which would need a decoder for every type, and hides whether a COMMIT became a ROLLBACK.

mod catalog;
mod dial;
mod errors;
mod inference;
mod keywords;
mod own;
mod pipeline;
mod session;
mod shared;
mod statements;
mod types;
mod wire;
mod worker;
mod zones;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use mediator_plugin_sdk::{Declaration, Error, ErrorKind, Family, Result, Settings, abi, nonblocking};
use mediator_postgres_connect::Connector;

/// For linking the plugin in.
pub static TABLE: abi::Plugin = mediator_plugin_sdk::table::<Postgres>();

pub struct Postgres {
    connector: Connector,
    timeout: Duration,
    /// Goes up when a connection finds that the schema has changed, so that all drop their prepared statements.
    schema_changes: AtomicU64,
}

impl nonblocking::Plugin for Postgres {
    const DECLARATION: Declaration =
        Declaration { option_keys: "url", placeholder: "$#", quote: "\"", row_lock: " FOR UPDATE", one_writer: false };
    const FAMILY: Option<Family> =
        Some(Family { flag: abi::MEDIATOR_LIKE_POSTGRES, write_part: types::write_part, kind_of_type: types::kind });
    type Connection = worker::Connection;

    fn open(settings: &Settings<'_>) -> Result<Postgres> {
        let connector = Connector::in_folder(settings.require("url")?, settings.folder)
            .map_err(|cause| Error::new(ErrorKind::Other, cause))?;
        if dial::addresses(connector.config()).is_empty() {
            return Err(Error::new(ErrorKind::Other, "the URL names no host"));
        }
        Ok(Postgres { connector, timeout: settings.timeout, schema_changes: AtomicU64::new(0) })
    }

    fn new_connection(self: &Arc<Self>, shared: bool) -> worker::Connection {
        worker::Connection::spawn(self.clone(), shared)
    }
}
