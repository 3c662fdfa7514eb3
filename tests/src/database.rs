//! A fresh database, as another program that shares it with Mediator sees it.

use std::env;
use std::error::Error;
use std::sync::{Mutex, MutexGuard, PoisonError};

use postgres::{NoTls, SimpleQueryMessage};
use rusqlite::types::Value;
use tempfile::TempDir;

use crate::{Kind, PATIENCE};

const NULL: &str = "NULL";

/// Removed when it is dropped.
pub struct Database {
    kind: Kind,
    name: String,
    url: String,
    session: Mutex<Option<Session>>,
    _folder: TempDir,
}

fn postgres_url() -> String {
    env::var("MEDIATOR_TEST_POSTGRES").expect("MEDIATOR_TEST_POSTGRES is not set; run the tests with tests/run")
}

impl Database {
    pub fn new(kind: Kind) -> Self {
        let (name, folder) = (format!("black_box_{:016x}", fastrand::u64(..)), TempDir::new().unwrap());
        let url = match kind {
            Kind::Sqlite => folder.path().join(&name).display().to_string(),
            Kind::Postgres => {
                Session::postgres_admin().run(&format!("create database {name}"));
                format!("{}/{name}", postgres_url().strip_suffix("/postgres").unwrap())
            }
        };
        Self { kind, name, url, session: Mutex::new(None), _folder: folder }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// As `mediator.toml` takes it.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A connection of its own, to hold a transaction or a lock.
    pub fn session(&self) -> Session {
        Session::open(self.kind, &self.url)
    }

    /// See [`Session::run`].
    #[track_caller]
    pub fn run(&self, sql: &str) {
        self.kept().get_or_insert_with(|| self.session()).run(sql);
    }

    /// See [`Session::rows`].
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<String> {
        self.kept().get_or_insert_with(|| self.session()).rows(sql)
    }

    /// The only row.
    #[track_caller]
    pub fn row(&self, sql: &str) -> String {
        let mut rows = self.rows(sql);
        assert_eq!(rows.len(), 1, "{sql} gave {rows:?}");
        rows.remove(0)
    }

    /// Closes the connection that `run` and `rows` share. Their next call opens another.
    pub fn disconnect(&self) {
        *self.kept() = None;
    }

    fn kept(&self) -> MutexGuard<'_, Option<Session>> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.disconnect();
        if self.kind == Kind::Postgres {
            Session::postgres_admin().try_run(&format!("drop database {} with (force)", self.name)).ok();
        }
    }
}

pub struct Session(Connection);

enum Connection {
    Sqlite(rusqlite::Connection),
    Postgres(Box<postgres::Client>),
}

impl Session {
    /// The superuser in the database `postgres`, which all tests share.
    pub fn postgres_admin() -> Self {
        Self::open(Kind::Postgres, &postgres_url())
    }

    fn open(kind: Kind, url: &str) -> Self {
        Self(match kind {
            Kind::Sqlite => {
                let connection = rusqlite::Connection::open(url).unwrap();
                connection.busy_timeout(PATIENCE).unwrap();
                Connection::Sqlite(connection)
            }
            Kind::Postgres => Connection::Postgres(Box::new(postgres::Client::connect(url, NoTls).unwrap())),
        })
    }

    /// Any number of statements.
    #[track_caller]
    pub fn run(&mut self, sql: &str) {
        if let Err(error) = self.try_run(sql) {
            panic!("{sql:.300}: {error:?}");
        }
    }

    pub fn try_run(&mut self, sql: &str) -> Result<(), Box<dyn Error>> {
        match &mut self.0 {
            Connection::Sqlite(connection) => Ok(connection.execute_batch(sql)?),
            Connection::Postgres(client) => Ok(client.batch_execute(sql)?),
        }
    }

    /// Each row as text, as in `7|Oslo|NULL`. Values are as the database has them: SQLite knows no `1.50`, only `1.5`.
    #[track_caller]
    pub fn rows(&mut self, sql: &str) -> Vec<String> {
        let rows = match &mut self.0 {
            Connection::Sqlite(connection) => sqlite_rows(connection, sql),
            Connection::Postgres(client) => postgres_rows(client, sql),
        };
        match rows {
            Ok(rows) => rows.iter().map(|row| row.join("|")).collect(),
            Err(error) => panic!("{sql}: {error:?}"),
        }
    }
}

type Rows = Result<Vec<Vec<String>>, Box<dyn Error>>;

fn sqlite_rows(connection: &rusqlite::Connection, sql: &str) -> Rows {
    let text = |value| match value {
        Value::Null => NULL.to_owned(),
        Value::Integer(number) => number.to_string(),
        Value::Real(number) => number.to_string(),
        Value::Text(text) => text,
        Value::Blob(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
    };
    let mut statement = connection.prepare(sql)?;
    let columns = statement.column_count();
    let rows = statement.query_map([], |row| (0..columns).map(|column| row.get(column).map(text)).collect())?;
    Ok(rows.collect::<Result<_, _>>()?)
}

fn postgres_rows(client: &mut postgres::Client, sql: &str) -> Rows {
    let rows = client.simple_query(sql)?.into_iter().filter_map(|message| match message {
        SimpleQueryMessage::Row(row) => Some((0..row.len()).map(|at| row.get(at).unwrap_or(NULL).to_owned()).collect()),
        _ => None,
    });
    Ok(rows.collect())
}
