//! A repository in a SQLite file: one thread writes, and a few other connections read.

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use diesel::connection::SimpleConnection;
use diesel::{Connection, SqliteConnection};
use futures_util::FutureExt;
// Compiles SQLite into the program.
use rusqlite as _;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

use crate::error::{RepositoryError, Result};
use crate::group::{GROUP_SIZE, Job, write_group};
use crate::migrate::{is_current, migrate};
use crate::session::{Reply, Session};

const READERS: usize = 4;

/// `fullfsync` is what reaches the disk on macOS.
const SETTINGS: &str =
    "PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY";

/// Checkpoints are four times as far apart as by default, so a page that changes often is copied less often.
const WRITER_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -16384";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Opener {
    Server,
    Visitor,
}

/// Dropping it waits for the writer, which ends once the queue is dropped and drained.
pub(crate) struct Sqlite {
    readers: Arc<Mutex<Vec<SqliteConnection>>>,
    idle_readers: Arc<Semaphore>,
    writer: Option<JoinHandle<()>>,
    _lock: Option<File>,
}

impl Sqlite {
    /// Blocks. Also returns the repository's id.
    pub fn open(path: &Path, opener: Opener, jobs: mpsc::Receiver<Job>) -> Result<(Self, String)> {
        let path = create_private(path).map_err(|error| cannot_open(path, error))?;
        let mut writer = connect(&path)?;
        // A visitor must not change the format under a server of an older version.
        let needs_lock = opener == Opener::Server || !finished(is_current(&mut Session::sqlite(&mut writer)))?;
        let lock = needs_lock.then(|| lock(&path)).transpose()?;
        let id = finished(migrate(&mut Session::sqlite(&mut writer))).map_err(|error| cannot_open(&path, error))?;
        // Only now, because this writes to the file, and one of a newer format must stay as it is.
        writer.batch_execute(WRITER_SETTINGS)?;
        let readers = (0..READERS).map(|_| connect(&path)).collect::<Result<_>>()?;
        let writer = thread::Builder::new().name("repository".to_owned()).spawn(move || write_all(writer, jobs));
        let sqlite = Self {
            readers: Arc::new(Mutex::new(readers)),
            idle_readers: Arc::new(Semaphore::new(READERS)),
            writer: Some(writer.map_err(RepositoryError::failed)?),
            _lock: lock,
        };
        Ok((sqlite, id))
    }

    pub async fn read<T: Send + 'static>(
        &self,
        query: impl for<'c> FnOnce(&mut Session<'c>) -> Reply<'c, T> + Send + 'static,
    ) -> Result<T> {
        let permit = Arc::clone(&self.idle_readers).acquire_owned().await.map_err(RepositoryError::failed)?;
        let readers = Arc::clone(&self.readers);
        let read = spawn_blocking(move || {
            let readers = || readers.lock().unwrap_or_else(PoisonError::into_inner);
            let mut connection = readers().pop().ok_or_else(|| RepositoryError::failed("it is closed"))?;
            let result = finished(query(&mut Session::sqlite(&mut connection)));
            readers().push(connection);
            drop(permit);
            Ok(result?)
        });
        read.await.map_err(RepositoryError::failed)?
    }
}

impl Drop for Sqlite {
    fn drop(&mut self) {
        self.readers.lock().unwrap_or_else(PoisonError::into_inner).clear();
        if let Some(writer) = self.writer.take() {
            // A panic of that thread has been reported already.
            let _ = writer.join();
        }
    }
}

/// Takes whatever is waiting, so a lone write is not delayed and groups grow with the load.
fn write_all(mut connection: SqliteConnection, mut jobs: mpsc::Receiver<Job>) {
    loop {
        let mut group = Vec::new();
        if jobs.blocking_recv_many(&mut group, GROUP_SIZE) == 0 {
            return;
        }
        if let Err(error) = finished(write_group(&mut Session::sqlite(&mut connection), group)) {
            tracing::warn!("{error}");
        }
    }
}

/// The result of work on a SQLite session, which has nothing to wait for.
fn finished<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    loop {
        // Joining many replies may yield for fairness, and is ready to go on at once.
        if let Some(result) = work.as_mut().now_or_never() {
            return result;
        }
    }
}

fn connect(path: &Path) -> Result<SqliteConnection> {
    let name = path.to_str().ok_or_else(|| cannot_open(path, "its path is not UTF-8"))?;
    let mut connection = SqliteConnection::establish(name).map_err(|error| cannot_open(path, error))?;
    connection.batch_execute(SETTINGS).map_err(|error| cannot_open(path, error))?;
    Ok(connection)
}

/// Creates the file and its folders where they are missing, and returns the one name that every link to it leads to.
/// SQLite gives its other files the permissions of this one.
fn create_private(path: &Path) -> io::Result<PathBuf> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path.parent().unwrap_or(path))?;
    // An existing file is not opened: closing it would release every lock that SQLite holds on it in this process.
    match private_file().create_new(true).open(path) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => path.canonicalize(),
    }
}

fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// The system releases the lock when the process ends, however it ends.
fn lock(path: &Path) -> Result<File> {
    let file = private_file().create(true).open(path.with_added_extension("lock"));
    let file = file.map_err(|error| cannot_open(path, error))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => {
            Err(cannot_open(path, "another server is using it; several servers need a PostgreSQL repository"))
        }
        Err(TryLockError::Error(error)) => Err(cannot_open(path, error)),
    }
}

fn cannot_open(path: &Path, cause: impl std::fmt::Display) -> RepositoryError {
    RepositoryError::new(format!("cannot open the repository {}: {cause}", path.display()))
}
