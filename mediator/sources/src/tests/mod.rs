//! The host and both plugins, against real databases.

mod libraries;
mod pooling;
mod postgres;
mod postgres_connections;
mod sqlite;
mod transactions;

use std::path::Path;
use std::time::{Duration, Instant};

use mediator_postgres_connect::Connector;
use tempfile::TempDir;

use crate::*;

/// A database of its own, removed afterwards.
pub(crate) struct Database {
    pub source: Source,
    settings: SourceSettings,
    /// Set on PostgreSQL.
    name: Option<String>,
    _folder: TempDir,
}

impl Database {
    pub async fn both() -> [Database; 2] {
        [Database::sqlite().await, Database::postgres().await]
    }

    pub async fn sqlite() -> Database {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("shop.db"), "").unwrap();
        Database::new(folder, "sqlite", "shop.db", None)
    }

    pub async fn postgres() -> Database {
        let name = format!("sources_{}", fastrand::u64(..));
        administer(&format!("CREATE DATABASE {name}")).await;
        let url = format!("{}/{name}", postgres_url().strip_suffix("/postgres").unwrap());
        Database::new(TempDir::new().unwrap(), "postgres", &url, Some(name))
    }

    fn new(folder: TempDir, plugin: &str, url: &str, name: Option<String>) -> Database {
        let settings = settings(PluginChoice::Linked(plugin.into()), folder.path(), url);
        Database { source: Source::open(&settings).unwrap(), settings, name, _folder: folder }
    }

    /// Commits the statements.
    pub async fn run(&self, statements: &[&str]) {
        write(&self.source, statements.iter().map(|text| sql(text)).collect()).await.unwrap();
    }

    /// Another source over the same database.
    fn open(&self, change: impl FnOnce(&mut SourceSettings)) -> Source {
        let mut settings = self.settings.clone();
        change(&mut settings);
        Source::open(&settings).unwrap()
    }

    /// A query that runs until it is stopped, and gives no row before that.
    fn endless(&self) -> Statement {
        sql(match self.name {
            Some(_) => "SELECT pg_sleep(600)",
            None => "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
        })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let Some(name) = &self.name else { return };
        let remove = format!("DROP DATABASE {name} WITH (FORCE)");
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        std::thread::spawn(move || runtime().block_on(administer(&remove))).join().unwrap();
    }
}

fn postgres_url() -> String {
    std::env::var("MEDIATOR_TEST_POSTGRES").expect("MEDIATOR_TEST_POSTGRES is not set; run the tests with tests/run")
}

async fn administer(sql: &str) {
    Connector::new(&postgres_url()).unwrap().connect().await.unwrap().batch_execute(sql).await.unwrap();
}

fn settings(plugin: PluginChoice, folder: &Path, url: &str) -> SourceSettings {
    SourceSettings {
        name: "shop".into(),
        plugin,
        app_folder: folder.into(),
        options: [("url".into(), url.into())].into(),
        pool_size: 4,
        timeout: Duration::from_secs(30),
        receipts: true,
        upper_cases_names: false,
        empty_is_null: false,
    }
}

fn sql(text: &str) -> Statement {
    Statement::new(text, Vec::new())
}

/// Each `?` becomes the source's next placeholder.
fn bound(source: &Source, text: &str, params: impl Into<Vec<Param>>) -> Statement {
    let placeholder = |index| if index == 0 { String::new() } else { source.dialect().placeholder(index) };
    let text: String = text.split('?').enumerate().map(|(index, part)| placeholder(index) + part).collect();
    Statement::new(text, params.into())
}

fn text(value: &str) -> Param {
    Param::Text(value.into())
}

fn number(value: &str) -> Param {
    Param::Number(value.into())
}

/// The numbers from 1 to `count`, each with some ballast.
fn counting(count: usize) -> Statement {
    sql(&format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})
         SELECT i, 'some ballast, to fill the batches sooner' FROM n"
    ))
}

/// Values joined by `|`, and rows by `;`.
fn show(outcome: &Outcome) -> String {
    let value = |row, column| outcome.rows.value(row, column).unwrap_or("NULL");
    let row = |row| (0..outcome.columns.len()).map(|column| value(row, column)).collect::<Vec<_>>().join("|");
    (0..outcome.rows.len()).map(row).collect::<Vec<_>>().join(";")
}

async fn ask(source: &Source, text: &str) -> String {
    show(&source.read(sql(text)).await.unwrap())
}

async fn write(source: &Source, statements: Vec<Statement>) -> Result<Vec<Outcome>, SourceError> {
    let mut transaction = source.begin();
    let outcomes = transaction.execute(statements).await?;
    transaction.commit().await.unwrap();
    Ok(outcomes)
}

async fn wait_until(source: &Source, text: &str, expected: &str) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while ask(source, text).await != expected {
        assert!(Instant::now() < deadline, "{text} never gave {expected}");
    }
}
