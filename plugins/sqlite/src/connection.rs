//! One connection to the database file.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use mediator_plugin_sdk::blocking::{self, Canceller, RowWriter};
use mediator_plugin_sdk::{Column, Error, ErrorKind, Result, Statement, Table};
use rusqlite::config::DbConfig;
use rusqlite::{OpenFlags, OptionalExtension};

use crate::declared::Declared;
use crate::errors::translate;
use crate::guard::Guard;
use crate::{bind, read};

const CACHED_STATEMENTS: usize = 256;

/// EXTRA is FULL plus the sync of the folder that makes a commit durable with a rollback journal. Without spilling,
/// a large transaction does not lock readers out before it commits.
const SETUP: &str = "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA cache_spill = OFF";

const FIND_TABLE: &str = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')
    AND ?1 COLLATE NOCASE IN (name, 'main.' || name) ORDER BY length(name) DESC";
/// `hidden` is 1 for a virtual table's hidden column, and 2 or 3 for a generated one.
const LIST_COLUMNS: &str = "SELECT name, type, hidden > 1 FROM pragma_table_xinfo(?1) WHERE hidden <> 1 ORDER BY cid";

pub struct Connection {
    database: rusqlite::Connection,
    guard: Arc<Guard>,
    writing: bool,
}

impl Connection {
    pub(crate) fn open(path: &Path, timeout: Duration, shared: bool) -> Result<Connection> {
        Connection::configure(path, timeout, shared).map_err(|error| {
            let message = if path.exists() { "its file cannot be opened" } else { "its file does not exist" };
            Error::new(ErrorKind::Unavailable, message).with_detail(format_args!("{}: {error}", path.display()))
        })
    }

    fn configure(path: &Path, timeout: Duration, shared: bool) -> rusqlite::Result<Connection> {
        // Even a reader may have to write, to recover from a crash. The flag to create is left out.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut database = rusqlite::Connection::open_with_flags(path, flags)?;
        // Without the stability guarantee, an analysed database plans a cached statement again for every value.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // Otherwise a misspelt "column" is taken for a string.
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DDL, false)?;
        database.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        let guard = Guard::install(&mut database, timeout, shared)?;
        let connection = Connection { database, guard, writing: false };
        connection.control(SETUP)?;
        Ok(connection)
    }

    /// These statements stay out of the cache, where a user's could find them without being authorized.
    fn control(&self, sql: &str) -> rusqlite::Result<()> {
        self.guard.start_statement(true);
        self.database.execute_batch(sql)
    }

    fn find_table(&self, name: &str) -> rusqlite::Result<Option<Table>> {
        let found = self.database.query_row(FIND_TABLE, [name], |row| row.get::<_, String>(0)).optional()?;
        let Some(name) = found else { return Ok(None) };
        let mut list = self.database.prepare(LIST_COLUMNS)?;
        let columns = list.query_map([&name], |row| {
            let kind = Declared::parse(&row.get::<_, String>(1)?).kind;
            Ok(Column { name: row.get(0)?, kind, generated: row.get(2)? })
        })?;
        let columns = columns.collect::<rusqlite::Result<_>>()?;
        Ok(Some(Table { sql_name: format!("\"{}\"", name.replace('"', "\"\"")), columns }))
    }
}

impl blocking::Connection for Connection {
    fn canceller(&self) -> Canceller {
        let guard = self.guard.clone();
        Box::new(move || guard.cancel())
    }

    /// A reader takes no lock between statements: with a rollback journal, that would let a slow client stop every
    /// writer. So each of its statements sees what is committed, as in PostgreSQL's READ COMMITTED.
    fn begin(&mut self, read_only: bool) -> Result<()> {
        self.writing = !read_only;
        if read_only { Ok(()) } else { self.control("BEGIN IMMEDIATE").map_err(translate) }
    }

    fn execute(&mut self, statement: Statement<'_>, read_only: bool, rows: &mut RowWriter) -> Result<u64> {
        self.guard.start_statement(false);
        let mut prepared = self.database.prepare_cached(statement.sql).map_err(translate)?;
        if read_only && !prepared.readonly() {
            return Err(Error::read_only());
        }
        bind::all(&mut prepared, statement)?;
        let changes_before = self.database.total_changes();
        read::all(&mut prepared, rows)?;
        // `changes` keeps its value through statements that change no rows, such as SELECT and CREATE.
        Ok(if self.database.total_changes() == changes_before { 0 } else { self.database.changes() })
    }

    fn commit(&mut self) -> Result<()> {
        if !self.writing {
            return Ok(());
        }
        self.control("COMMIT").map_err(|error| {
            let error = translate(error);
            // A busy database or a deferred constraint leaves the transaction open. A failing disk may not.
            Error { in_doubt: self.database.is_autocommit(), ..error }
        })
    }

    fn rollback(&mut self) -> Result<()> {
        if self.database.is_autocommit() { Ok(()) } else { self.control("ROLLBACK").map_err(translate) }
    }

    fn describe(&mut self, name: &str) -> Result<Table> {
        self.guard.start_statement(false);
        self.find_table(name).map_err(translate)?.ok_or_else(|| Error::no_such_table(name))
    }
}
