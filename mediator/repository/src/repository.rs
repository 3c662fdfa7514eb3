use std::fmt;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use tokio::task::spawn_blocking;

use crate::board::Board;
use crate::columns::is_storable;
use crate::error::{RepositoryError, Result};
use crate::group::Queue;
use crate::postgres::Postgres;
use crate::session::{Reply, Session};
use crate::sqlite::{Opener, Sqlite};
use crate::worklist::{Cursor, Worklist};
use crate::write::{Started, Write};
use crate::{
    ActivityRecord, Change, Guard, Held, HistoryStep, Hold, Incident, IncidentChange, Loaded, Location, NewInstance,
    WorkItem, read,
};

/// A handle on the store of instances, cheap to clone.
///
/// A write returns once it is on disk, and any later read sees it. A write whose future is dropped happens entirely
/// or not at all. Names cannot contain NUL: writing one is an error, and looking one up finds nothing.
#[derive(Clone)]
pub struct Repository(Arc<Shared>);

struct Shared {
    id: String,
    board: Board,
    // Dropped before the database, which waits for the queue to close.
    queue: Queue,
    database: Database,
}

enum Database {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl fmt::Debug for Repository {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Repository").field(&self.id()).finish()
    }
}

impl Repository {
    /// Creates or migrates the repository. Refuses one of a newer format, and a SQLite file that is open already.
    pub async fn open(location: &Location) -> Result<Self> {
        Self::open_as(Opener::Server, location).await
    }

    /// Also opens a SQLite file that a server is using. It must change nothing that a server caches, such as instances.
    pub async fn open_beside_server(location: &Location) -> Result<Self> {
        Self::open_as(Opener::Visitor, location).await
    }

    async fn open_as(opener: Opener, location: &Location) -> Result<Self> {
        let (queue, jobs) = Queue::new();
        let board = Board::default();
        let shared = match location.clone() {
            Location::Sqlite(path) => {
                let open = move || {
                    let opened = Sqlite::open(&path, opener, jobs);
                    opened.map(|(file, id)| Shared { id, board, queue, database: Database::Sqlite(file) })
                };
                spawn_blocking(open).await.map_err(RepositoryError::failed)??
            }
            Location::Postgres(url) => {
                let (server, id) = Postgres::open(&url, jobs).await?;
                Shared { id, board, queue, database: Database::Postgres(server) }
            }
        };
        Ok(Self(Arc::new(shared)))
    }

    /// Random, and made when the repository was created.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Whether no other node can be writing.
    pub fn is_exclusive(&self) -> bool {
        matches!(self.0.database, Database::Sqlite(_))
    }

    /// Does nothing if the version is there already.
    pub async fn save_definition(&self, version: &str, body: &[u8]) -> Result<()> {
        self.write(Write::Definition { version: version.to_owned(), body: body.to_owned() }).await.map(drop)
    }

    pub async fn definition(&self, version: &str) -> Result<Option<Vec<u8>>> {
        if !is_storable(version) {
            return Ok(None);
        }
        let version = version.to_owned();
        self.read(move |session| read::definition(session, &version)).await
    }

    /// The versions that unfinished instances run, each with their number. It reads every instance.
    pub async fn definitions_in_use(&self) -> Result<Vec<(String, i64)>> {
        self.read(read::definitions_in_use).await
    }

    /// The secret of that name: 32 random bytes, made by whichever node asks first.
    pub async fn key(&self, name: &'static str) -> Result<Vec<u8>> {
        let mut secret = vec![0; 32];
        getrandom::fill(&mut secret).map_err(RepositoryError::failed)?;
        self.write(Write::Key { name, secret }).await?;
        let stored = self.read(move |session| read::key(session, name)).await?;
        stored.ok_or_else(|| RepositoryError::new(format!("the key `{name}` was not stored")))
    }

    /// Stores an instance at revision 1 and returns its id, or `None` if its name is taken.
    pub async fn create(&self, new: NewInstance, change: Change) -> Result<Option<i64>> {
        self.0.queue.submit(Write::Create { new, change }).await
    }

    /// Gives [`Loaded::Unchanged`] for an instance that is at `known_revision` and has no hold.
    pub async fn load(&self, wftype: &str, wfid: &str, known_revision: Option<i64>) -> Result<Loaded> {
        if !is_storable(wftype) || !is_storable(wfid) {
            return Ok(Loaded::Missing);
        }
        if known_revision.is_some() {
            let (wftype, wfid) = (wftype.to_owned(), wfid.to_owned());
            if self.read(move |session| read::free_revision(session, &wftype, &wfid)).await? == known_revision {
                return Ok(Loaded::Unchanged);
            }
        }
        let (wftype, wfid) = (wftype.to_owned(), wfid.to_owned());
        let stored = self.read(move |session| read::instance(session, &wftype, &wfid)).await?;
        Ok(stored.map_or(Loaded::Missing, Loaded::Found))
    }

    /// `false` if the guard failed, and nothing was written.
    pub async fn commit(&self, id: i64, guard: Guard, change: Change) -> Result<bool> {
        self.write(Write::Commit { id, guard, change }).await
    }

    /// Places a hold, guarded as by [`Guard::Free`]. The revision stays as it is.
    pub async fn hold(&self, id: i64, revision: i64, hold: Hold) -> Result<bool> {
        self.write(Write::Hold { id, revision, hold }).await
    }

    /// If the hold is still there, marks it, sets the time to wake and records the incident, as raised now. One
    /// with another exception than before gets a new id.
    pub async fn mark(
        &self,
        id: i64,
        token: &str,
        wake_at: Option<i64>,
        incident: Option<IncidentChange>,
    ) -> Result<bool> {
        let at = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
        self.write(Write::Mark { id, token: token.to_owned(), at, wake_at, incident }).await
    }

    /// The instances with a hold, oldest first.
    pub async fn held(&self) -> Result<Vec<Held>> {
        self.read(read::held).await
    }

    /// The wftype and wfid of instances whose time to wake is `now` or before; earliest first.
    pub async fn due(&self, now: i64, limit: i64) -> Result<Vec<(String, String)>> {
        self.read(move |session| read::due(session, now, limit)).await
    }

    /// The earliest time to wake that is later than `after`.
    pub async fn next_wake(&self, after: i64) -> Result<Option<i64>> {
        self.read(move |session| read::next_wake(session, after)).await
    }

    /// The time of the history step that was written last.
    pub async fn last_change_at(&self) -> Result<Option<i64>> {
        self.read(read::last_change_at).await
    }

    pub async fn activity(&self, id: i64, pid: i64) -> Result<Option<ActivityRecord>> {
        self.read(move |session| read::activity(session, id, pid)).await
    }

    /// The open activities of running instances that the agent may perform, oldest first. `None` if `after` is not
    /// a cursor. The cost is that of the page, and of the suspended, excluded or claimed activities that lie within it.
    pub async fn worklist(
        &self,
        agent: &str,
        roles: &[String],
        after: Option<&str>,
        limit: usize,
    ) -> Result<Option<Vec<WorkItem>>> {
        let Some(after) = after.map_or(Some(Cursor::START), Cursor::parse) else { return Ok(None) };
        let worklist = Worklist::of(agent, roles);
        self.read(move |session| worklist.page(session, after, limit)).await.map(Some)
    }

    /// The open incidents with an id above `after`, of one instance or of all, by id.
    pub async fn incidents(&self, instance: Option<i64>, after: i64, limit: i64) -> Result<Vec<Incident>> {
        self.read(move |session| read::incident_page(session, instance, after, limit)).await
    }

    pub async fn incident(&self, id: i64) -> Result<Option<Incident>> {
        self.read(move |session| read::incident(session, id)).await
    }

    pub async fn history(&self, id: i64, after_revision: i64, limit: i64) -> Result<Vec<HistoryStep>> {
        self.read(move |session| read::history_page(session, id, after_revision, limit)).await
    }

    pub(crate) fn board(&self) -> &Board {
        &self.0.board
    }

    pub(crate) async fn write(&self, write: Write) -> Result<bool> {
        Ok(self.0.queue.submit(write).await?.is_some())
    }

    pub(crate) async fn submit(&self, write: Write) -> Result<Started> {
        self.0.queue.submit(write).await
    }

    pub(crate) async fn read<T: Send + 'static>(
        &self,
        query: impl for<'c> FnOnce(&mut Session<'c>) -> Reply<'c, T> + Send + 'static,
    ) -> Result<T> {
        match &self.0.database {
            Database::Sqlite(file) => file.read(query).await,
            Database::Postgres(server) => server.read(query).await,
        }
    }
}
