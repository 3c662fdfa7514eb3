//! Mediator's plugin for SQLite.

mod bind;
mod connection;
mod declared;
mod errors;
mod guard;
mod read;

use std::path::{Path, PathBuf};
use std::time::Duration;

use mediator_plugin_sdk::{Declaration, Family, Result, Settings, abi, blocking};

/// For linking the plugin in.
pub static TABLE: abi::Plugin = mediator_plugin_sdk::table::<Sqlite>();

pub struct Sqlite {
    path: PathBuf,
    timeout: Duration,
}

impl blocking::Plugin for Sqlite {
    const DECLARATION: Declaration =
        Declaration { option_keys: "url", placeholder: "?#", quote: "\"", row_lock: "", one_writer: true };
    const FAMILY: Option<Family> = Some(Family {
        flag: abi::MEDIATOR_LIKE_SQLITE,
        write_part: read::write_part,
        kind_of_type: |number| declared::Declared::from_number(number).kind,
    });
    type Connection = connection::Connection;

    fn open(settings: &Settings<'_>) -> Result<Sqlite> {
        // The dot keeps SQLite from reading a relative path as a URI or as `:memory:`.
        let path = Path::new(".").join(settings.folder).join(settings.require("url")?);
        Ok(Sqlite { path, timeout: settings.timeout })
    }

    fn connect(&self, shared: bool) -> Result<Self::Connection> {
        connection::Connection::open(&self.path, self.timeout, shared)
    }
}
