//! A transaction on a leased connection.

use std::sync::Arc;
use std::{fmt, mem};

use mediator_plugin_abi::{MEDIATOR_CAN_SQL, MEDIATOR_CAN_TRANSACT};

use crate::action::xml_of;
use crate::error::Failure;
use crate::plugin::{Operation, Reply, Request, Scope};
use crate::pool::{Lease, Purpose};
use crate::{Action, CommitError, ErrorKind, Journal, Outcome, Rows, Source, SourceError, Statement, Table};

/// Dropping it rolls back. After an error, or a call that was not awaited to its end, it can only be dropped.
pub struct Transaction {
    source: Source,
    purpose: Purpose,
    state: State,
    opening: Option<Statement>,
    opening_failed: bool,
    journal: Option<Journal>,
    alters_tables: bool,
}

enum State {
    NotBegun,
    Open(Lease),
    /// Each call leaves this behind until it has succeeded, so a failed or abandoned one rolls back at once.
    Failed,
}

impl Transaction {
    pub(crate) fn new(source: Source, purpose: Purpose) -> Transaction {
        Transaction {
            source,
            purpose,
            state: State::NotBegun,
            opening: None,
            opening_failed: false,
            journal: None,
            alters_tables: false,
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Sends `statement` ahead of the next call, in the same round trip. It is not journalled.
    pub fn open_with(&mut self, statement: Statement) {
        self.opening = Some(statement);
    }

    /// The error just returned came from the statement given to [`Transaction::open_with`].
    pub fn opening_failed(&self) -> bool {
        self.opening_failed
    }

    pub fn has_begun(&self) -> bool {
        !matches!(self.state, State::NotBegun)
    }

    /// Runs the statements in one round trip, up to the first error. With none, it only begins.
    pub async fn execute(&mut self, statements: Vec<Statement>) -> Result<Vec<Outcome>, SourceError> {
        // Without SQL, it is the first action that begins.
        let need_not_begin = matches!(self.state, State::Open(_)) || !self.source.0.plugin.has(MEDIATOR_CAN_SQL);
        if statements.is_empty() && self.opening.is_none() && need_not_begin {
            return Ok(Vec::new());
        }
        let skipped = usize::from(self.opening.is_some());
        let (request, mut reply) = self.send(statements, false).await?;
        reply.outcomes.drain(..skipped);
        if let Some(journal) = &mut self.journal {
            journal.record(&request.statements[skipped..], &reply.outcomes);
        }
        Ok(reply.outcomes)
    }

    /// Runs a query of any size. It is not journalled.
    pub async fn stream(&mut self, statement: Statement) -> Result<Rows<'_>, SourceError> {
        let (_, reply) = self.send(vec![statement], true).await?;
        Ok(Rows::in_transaction(reply, self))
    }

    /// Runs a plugin's handler. What it gives need not be well-formed. One that writes is journalled.
    pub async fn act(&mut self, action: Action) -> Result<String, SourceError> {
        if !action.may_write && !self.source.0.plugin.has(MEDIATOR_CAN_TRANSACT) {
            return self.source.act(action).await;
        }
        self.source.require_handler(&action.handler)?;
        if action.may_write && matches!(self.purpose, Purpose::Reading) {
            return Err(self.source.read_only(&action));
        }
        if self.opening.is_some() {
            self.execute(Vec::new()).await?;
        }
        let action = Arc::new(action);
        let xml = xml_of(self.call(Operation::Act(self.next_scope(), action.clone())).await?);
        if let Some(journal) = self.journal.as_mut().filter(|_| action.may_write) {
            journal.record_action(&action, &xml);
        }
        Ok(xml)
    }

    /// Says that it may have created, altered or dropped tables, which other connections see only after the commit.
    pub fn alters_tables(&mut self) {
        self.alters_tables = true;
    }

    pub(crate) fn has_altered_tables(&self) -> bool {
        self.alters_tables
    }

    /// As [`Source::table`], but with what this transaction has altered.
    pub async fn table(&mut self, name: &str) -> Result<Arc<Table>, SourceError> {
        if !self.alters_tables {
            return self.source.table(name).await;
        }
        let reply = self.call(Operation::Describe(name.into())).await?;
        self.source.described(reply)
    }

    /// From now on, records what [`Transaction::execute`] and [`Transaction::act`] write.
    pub fn keep_journal(&mut self) {
        self.journal.get_or_insert_default();
    }

    /// What was recorded since the journal was started or last taken.
    pub fn take_journal(&mut self) -> Journal {
        self.journal.as_mut().map(mem::take).unwrap_or_default()
    }

    /// Runs a journal again. False if an outcome differs from the one recorded.
    pub async fn replay(&mut self, journal: &Journal) -> Result<bool, SourceError> {
        journal.replay(self).await
    }

    pub async fn commit(self) -> Result<(), CommitError> {
        let altered = self.alters_tables.then(|| self.source.clone());
        let result = self.finish().await;
        if let Some(source) = altered {
            source.forget_tables();
        }
        result
    }

    async fn finish(self) -> Result<(), CommitError> {
        match self.state {
            State::NotBegun => Ok(()),
            State::Failed => Err(CommitError::Refused(self.already_failed())),
            // There is nothing to keep, and dropping does not wait for a round trip.
            State::Open(_) if matches!(self.purpose, Purpose::Reading) => Ok(()),
            State::Open(mut lease) => match lease.call(Operation::Commit).await {
                Ok(_) => Ok(()),
                Err(Failure { error, in_doubt: true, .. }) => Err(CommitError::InDoubt(error)),
                Err(Failure { error, .. }) => Err(CommitError::Refused(error)),
            },
        }
    }

    pub(crate) async fn fetch(&mut self) -> Result<Reply, SourceError> {
        self.call(Operation::Fetch).await
    }

    async fn send(
        &mut self,
        mut statements: Vec<Statement>,
        stream: bool,
    ) -> Result<(Arc<Request>, Reply), SourceError> {
        let has_opening = self.opening.is_some();
        statements.splice(..0, self.opening.take());
        let request = Arc::new(Request { scope: self.next_scope(), stream, statements });
        let mut result = self.call(Operation::Execute(request.clone())).await;
        self.opening_failed = false;
        if has_opening && let Err(error) = &mut result {
            self.opening_failed = error.statement == Some(0);
            error.statement = error.statement.and_then(|index| index.checked_sub(1));
        }
        Ok((request, result?))
    }

    fn next_scope(&self) -> Scope {
        match (&self.state, self.purpose) {
            (State::NotBegun, Purpose::Reading) => Scope::BeginRead,
            (State::NotBegun, Purpose::Writing) => Scope::BeginWrite,
            _ => Scope::Continue,
        }
    }

    async fn call(&mut self, operation: Operation) -> Result<Reply, SourceError> {
        let source = &self.source.0;
        let (reply, lease) = match mem::replace(&mut self.state, State::Failed) {
            State::Failed => return Err(self.already_failed()),
            State::Open(mut lease) => (lease.call(operation).await?, lease),
            State::NotBegun if !source.plugin.has(MEDIATOR_CAN_TRANSACT) => {
                return Err(source.plugin.error(ErrorKind::Other, "its plugin has no transactions"));
            }
            State::NotBegun => {
                let mut lease = source.pool.lease(self.purpose).await?;
                (lease.first_call(operation).await?, lease)
            }
        };
        self.state = State::Open(lease);
        Ok(reply)
    }

    fn already_failed(&self) -> SourceError {
        self.source.0.plugin.error(ErrorKind::Other, "the transaction has already failed")
    }
}

impl fmt::Debug for Transaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("source", &self.source).finish_non_exhaustive()
    }
}
