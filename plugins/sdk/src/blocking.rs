//! For a plugin written as plain blocking code. The host gives each connection a thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::nonblocking::{self, ActionCall, Call, Operation, Outcome, Reply, Request, Scope};
pub use crate::spool::RowWriter;
use crate::spool::{Overflow, Spool};
use crate::{Action, Declaration, Error, Family, Result, Settings, Statement, Table};

/// One configured source.
pub trait Plugin: Sized + Send + Sync + 'static {
    const DECLARATION: Declaration;
    const FAMILY: Option<Family> = None;
    /// The handlers that [`Connection::act`] serves, separated by spaces.
    const ACTIONS: &'static str = "";
    /// Which of `MEDIATOR_CAN_SQL` and `MEDIATOR_CAN_TRANSACT` it does not have. The host then never asks for that.
    const LACKS: u64 = 0;
    type Connection: Connection;

    /// Checks the settings, without connecting.
    fn open(settings: &Settings<'_>) -> Result<Self>;

    /// A shared connection only reads, and should fail a statement with [`Error::too_heavy`] once it has run for
    /// [`crate::SHARED_TIME`].
    fn connect(&self, shared: bool) -> Result<Self::Connection>;
}

/// Interrupts a connection from another thread, without blocking. The connection is dropped afterwards.
pub type Canceller = Box<dyn Fn() + Send + Sync>;

/// Dropping it must roll back.
pub trait Connection: Send + 'static {
    fn canceller(&self) -> Canceller;

    fn begin(&mut self, read_only: bool) -> Result<()>;

    /// Runs a statement, in the transaction if there is one, and returns how many rows it changed. With `read_only`
    /// it must not be able to write.
    fn execute(&mut self, statement: Statement<'_>, read_only: bool, rows: &mut RowWriter) -> Result<u64>;

    /// An error must have [`Error::in_doubt`] unless the transaction certainly did not commit.
    fn commit(&mut self) -> Result<()>;

    /// Does nothing if there is no transaction.
    fn rollback(&mut self) -> Result<()>;

    /// Finds a table or view by its name as a user types it: exactly, or else in any case; perhaps `schema.table`.
    fn describe(&mut self, name: &str) -> Result<Table>;

    /// Runs one of [`Plugin::ACTIONS`], in the transaction if there is one, and gives the XML that takes the element's
    /// place.
    fn act(&mut self, action: &Action<'_>) -> Result<String> {
        Err(action.unserved())
    }
}

impl<P: Plugin> nonblocking::Plugin for P {
    const DECLARATION: Declaration = P::DECLARATION;
    const FAMILY: Option<Family> = <P as Plugin>::FAMILY;
    const ACTIONS: &'static str = <P as Plugin>::ACTIONS;
    const LACKS: u64 = <P as Plugin>::LACKS;
    const BLOCKS: bool = true;
    type Connection = Adapter<P>;

    fn open(settings: &Settings<'_>) -> Result<P> {
        P::open(settings)
    }

    fn new_connection(self: &Arc<P>, shared: bool) -> Adapter<P> {
        let (session, cancelled, canceller) = Default::default();
        Adapter { plugin: self.clone(), shared, session, cancelled, canceller }
    }
}

#[doc(hidden)]
pub struct Adapter<P: Plugin> {
    plugin: Arc<P>,
    shared: bool,
    session: Mutex<Option<Session<P::Connection>>>,
    cancelled: AtomicBool,
    canceller: OnceLock<Canceller>,
}

struct Session<C> {
    connection: C,
    read_only: bool,
    unfetched: Option<Spool>,
}

impl<P: Plugin> nonblocking::Connection for Adapter<P> {
    fn submit(&self, call: Call) {
        let result = self.perform(call.operation());
        call.finish(result);
    }

    fn act(&self, call: ActionCall) {
        let result = match &mut *self.session() {
            Some(session) => session.enter(call.scope()).and_then(|()| session.connection.act(&call.action())),
            None => Err(Error::lost("it is not connected")),
        };
        call.finish(result);
    }

    fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
        if let Some(cancel) = self.canceller.get() {
            cancel();
        }
    }
}

impl<P: Plugin> Adapter<P> {
    fn session(&self) -> MutexGuard<'_, Option<Session<P::Connection>>> {
        // After a panic, the host only disconnects.
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn perform(&self, operation: Operation<'_>) -> Result<Reply> {
        let mut slot = self.session();
        match (operation, &mut *slot) {
            (Operation::Disconnect, _) => *slot = None,
            (Operation::Connect, _) => {
                let connection = self.plugin.connect(self.shared)?;
                self.canceller.get_or_init(|| connection.canceller());
                *slot = Some(Session { connection, read_only: true, unfetched: None });
            }
            (_, None) => return Err(Error::lost("it is not connected")),
            (Operation::Execute(request), Some(session)) => return self.execute(session, request),
            (Operation::Fetch, Some(session)) => return session.fetch(),
            (Operation::Commit, Some(session)) => session.discard_rows().commit()?,
            (Operation::Rollback, Some(session)) => session.discard_rows().rollback()?,
            (Operation::Describe(name), Some(session)) => return session.connection.describe(name).map(Reply::Table),
        }
        Ok(Reply::Done)
    }

    fn execute(&self, session: &mut Session<P::Connection>, request: Request<'_>) -> Result<Reply> {
        session.enter(request.scope)?;
        let count = request.statements().len();
        let mut outcomes = Vec::with_capacity(count);
        for (index, statement) in request.statements().enumerate() {
            if self.cancelled.load(Ordering::Relaxed) {
                return Err(Error::lost("it was cancelled"));
            }
            let overflow = match request.stream && index + 1 == count {
                _ if self.shared => Overflow::Refuse,
                true => Overflow::Spool,
                false => Overflow::Keep,
            };
            outcomes.push(session.run(statement, overflow).map_err(|error| Error { statement: Some(index), ..error })?);
        }
        Ok(Reply::Outcomes { outcomes, more: session.unfetched.is_some() })
    }
}

impl<C: Connection> Session<C> {
    fn discard_rows(&mut self) -> &mut C {
        self.unfetched = None;
        &mut self.connection
    }

    fn enter(&mut self, scope: Scope) -> Result<()> {
        self.discard_rows();
        if scope != Scope::Continue {
            self.read_only = scope != Scope::BeginWrite;
        }
        match scope {
            Scope::BeginRead | Scope::BeginWrite => self.connection.begin(self.read_only),
            Scope::Read | Scope::Continue => Ok(()),
        }
    }

    fn run(&mut self, statement: Statement<'_>, overflow: Overflow) -> Result<Outcome> {
        let mut rows = RowWriter::new(overflow);
        let affected = self.connection.execute(statement, self.read_only, &mut rows)?;
        let outcome;
        (outcome, self.unfetched) = rows.finish()?;
        Ok(Outcome { affected, ..outcome })
    }

    fn fetch(&mut self) -> Result<Reply> {
        let spool = self.unfetched.as_mut().ok_or_else(|| Error::fault("there are no rows to fetch"))?;
        let outcome = spool.next()?;
        self.unfetched.take_if(|spool| spool.is_empty());
        Ok(Reply::Outcomes { outcomes: vec![outcome], more: self.unfetched.is_some() })
    }
}
