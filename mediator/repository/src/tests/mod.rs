//! Tests against real databases, and what they share.

mod board;
mod concurrency;
mod feed;
mod instances;
mod lifecycle;
mod operations;
mod outage;
mod plans;
mod worklist;

use mediator_postgres_connect::Connector;
use tempfile::TempDir;
use tokio_postgres::Client;

use crate::*;

/// Makes two tests, one for each database, of each `async fn(&Database)` named.
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn sqlite() {
                super::$test(&$crate::tests::Database::sqlite()).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn postgres() {
                super::$test(&$crate::tests::Database::postgres().await).await;
            }
        }
    )+};
}
use on_both;

/// An empty database that is removed afterwards.
enum Database {
    Sqlite(TempDir),
    Postgres(String),
}

impl Database {
    fn sqlite() -> Self {
        Self::Sqlite(TempDir::new().unwrap())
    }

    async fn postgres() -> Self {
        let name = format!("repository_{:x}", fastrand::u64(..));
        client("postgres").await.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
        Self::Postgres(name)
    }

    fn location(&self) -> Location {
        match self {
            Self::Sqlite(_) => Location::Sqlite(self.file()),
            Self::Postgres(name) => Location::Postgres(url(name)),
        }
    }

    fn file(&self) -> std::path::PathBuf {
        let Self::Sqlite(folder) = self else { panic!("not SQLite") };
        folder.path().join("new/repository.db")
    }

    fn name(&self) -> &str {
        let Self::Postgres(name) = self else { panic!("not PostgreSQL") };
        name
    }

    async fn open(&self) -> Repository {
        Repository::open(&self.location()).await.unwrap()
    }

    /// Two nodes where the database allows it, and otherwise two handles.
    async fn open_twice(&self) -> [Repository; 2] {
        let first = self.open().await;
        let second = if first.is_exclusive() { first.clone() } else { self.open().await };
        [first, second]
    }

    /// Goes behind the repository's back.
    async fn execute(&self, sql: &str) {
        match self {
            Self::Sqlite(_) => rusqlite::Connection::open(self.file()).unwrap().execute_batch(sql).unwrap(),
            Self::Postgres(name) => client(name).await.batch_execute(sql).await.unwrap(),
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Self::Postgres(name) = self {
            let sql = format!("DROP DATABASE {name} WITH (FORCE)");
            let remove = async move { client("postgres").await.batch_execute(&sql).await.unwrap() };
            std::thread::spawn(|| tokio::runtime::Runtime::new().unwrap().block_on(remove)).join().unwrap();
        }
    }
}

fn url(database: &str) -> String {
    let url = std::env::var("MEDIATOR_TEST_POSTGRES").expect("MEDIATOR_TEST_POSTGRES is unset; use tests/run");
    let (server, parameters) = url.rsplit_once("/postgres").unwrap();
    format!("{server}/{database}{parameters}")
}

async fn client(database: &str) -> Client {
    Connector::new(&url(database)).unwrap().connect().await.unwrap()
}

fn named(wfid: &str) -> NewInstance {
    NewInstance { wftype: "Order".into(), wfid: wfid.into(), definition: "v1".into(), starter: "ada".into() }
}

/// A change whose state and history are its time, as text.
fn change(at: i64) -> Change {
    Change {
        at,
        status: Status::Running,
        wake_at: None,
        state: at.to_string().into_bytes(),
        files: vec![],
        parts: vec![],
        activities: vec![],
        incidents: vec![],
        history: Some(at.to_string().into_bytes()),
    }
}

fn part(key: &str, body: &str) -> Part {
    Part { key: key.into(), body: Some(body.into()) }
}

fn role(name: &str) -> Assignee {
    Assignee::Role(name.into())
}

fn opened(pid: i64, assignee: Assignee) -> ActivityChange {
    ActivityChange::Opened {
        pid,
        name: "Review".into(),
        assignee,
        excluded: vec![],
        due_at: None,
        subject: None,
        priority: 0,
    }
}

fn completed(pid: i64) -> ActivityChange {
    ActivityChange::Completed { pid, performer: "ada".into(), digest: "d".into(), answer: Some(b"ok".into()) }
}

fn raised(branch: i64, message: &str) -> IncidentChange {
    IncidentChange::Raised { branch, exception: "Timeout".into(), message: message.into(), place: "a.wdlx:3".into() }
}

fn hold(token: &str) -> Hold {
    Hold { token: token.into(), marked: false, since: 70, body: b"intent".into() }
}

fn free(revision: i64) -> Guard {
    Guard::Free { revision }
}

fn held(token: &str, marked: bool) -> Guard {
    Guard::Held { token: token.into(), marked }
}

async fn create(repository: &Repository, wfid: &str, change: Change) -> i64 {
    repository.create(named(wfid), change).await.unwrap().unwrap()
}

async fn stored(repository: &Repository, wfid: &str) -> Stored {
    match repository.load("Order", wfid, None).await.unwrap() {
        Loaded::Found(stored) => stored,
        other => panic!("{wfid} is {other:?}"),
    }
}
