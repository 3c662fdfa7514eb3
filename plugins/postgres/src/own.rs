//! The calls on a connection that serves one caller at a time.

use mediator_plugin_sdk::nonblocking::{Operation, Outcome, Reply, Scope};
use mediator_plugin_sdk::{Error, ErrorKind, Result};
use postgres_protocol::message::backend::Message;

use crate::catalog;
use crate::pipeline::{BEGIN_READ, BEGIN_WRITE, Failure, Frame, ROLLBACK};
use crate::session::Session;
use crate::statements::Query;

impl Session {
    pub async fn perform(&mut self, operation: Operation<'_>) -> Result<Reply> {
        match operation {
            Operation::Execute(request) => {
                let queries = || request.statements().map(Query::from).collect();
                let outcomes = self.execute(request.scope, request.stream, queries).await?;
                Ok(Reply::Outcomes { outcomes, more: self.unfetched.is_some() })
            }
            Operation::Describe(name) => {
                let scope = if self.host_transaction { Scope::Continue } else { Scope::Read };
                let mut outcomes = self.execute(scope, false, || vec![catalog::query(name)]).await?;
                catalog::table(name, &outcomes.pop().unwrap_or_default()).map(Reply::Table)
            }
            Operation::Fetch => {
                let step = self.unfetched.clone().ok_or_else(|| Error::lost("there are no rows to fetch"))?;
                let outcome = self.read_step(&step, true).await.map_err(|failure| failure.error)?;
                Ok(Reply::Outcomes { outcomes: vec![outcome], more: self.unfetched.is_some() })
            }
            Operation::Commit => {
                let committed = self.commit().await;
                self.end_alterations();
                committed.map(|()| Reply::Done)
            }
            Operation::Rollback => {
                self.host_transaction = false;
                self.end_alterations();
                self.settle().await.map(|()| Reply::Done)
            }
            Operation::Connect | Operation::Disconnect => Err(Error::lost("a call came out of order")),
        }
    }

    /// A request that began its own transaction can be rolled back and repeated unnoticed.
    async fn execute<'a>(
        &mut self,
        scope: Scope,
        stream: bool,
        queries: impl Fn() -> Vec<Query<'a>>,
    ) -> Result<Vec<Outcome>> {
        let mut may_repeat = scope != Scope::Continue;
        loop {
            match self.attempt(scope, stream, queries()).await {
                Err(failure) if failure.stale && may_repeat => may_repeat = false,
                result => return result.map_err(|failure| failure.error),
            }
        }
    }

    async fn attempt(
        &mut self,
        scope: Scope,
        stream: bool,
        queries: Vec<Query<'_>>,
    ) -> std::result::Result<Vec<Outcome>, Failure> {
        self.host_transaction = scope == Scope::Continue;
        self.start_request().await?;
        self.host_transaction = scope != Scope::Read;
        let mut prepared = Vec::with_capacity(queries.len());
        for (index, query) in queries.into_iter().enumerate() {
            prepared.push(self.prepare(&query).await.map_err(|error| at(index, error))?);
        }
        let steps = self.send(frame(scope), prepared).await?;
        let mut outcomes = Vec::with_capacity(steps.len());
        for (index, step) in steps.iter().enumerate() {
            match self.read_step(step, stream && index + 1 == steps.len()).await {
                Ok(outcome) => outcomes.push(outcome),
                Err(Failure { error, stale }) => {
                    self.abandon(&steps);
                    return Err(Failure { error: at(index, error), stale });
                }
            }
        }
        Ok(outcomes)
    }

    /// The server answers COMMIT of a failed transaction with the tag ROLLBACK, and no error.
    async fn commit(&mut self) -> Result<()> {
        self.settle().await.map_err(|error| Error { in_doubt: false, ..error })?;
        self.host_transaction = false;
        let mut committed = false;
        if self.wire.in_transaction() {
            self.wire.queue_simple_query("COMMIT")?;
        }
        let note_tag = |message| {
            if let Message::CommandComplete(body) = message {
                committed = body.tag().is_ok_and(|tag| tag == "COMMIT");
            }
        };
        match self.wire.exchange(note_tag).await? {
            Some(refusal) => Err(refusal.into()),
            None if committed => Ok(()),
            None => Err(Error::new(ErrorKind::Other, "the transaction had failed, and was rolled back")),
        }
    }
}

fn frame(scope: Scope) -> Frame {
    let (before, after) = match scope {
        Scope::Read => (Some(BEGIN_READ), Some(ROLLBACK)),
        Scope::BeginRead => (Some(BEGIN_READ), None),
        Scope::BeginWrite => (Some(BEGIN_WRITE), None),
        Scope::Continue => (None, None),
    };
    Frame { before, after, max_rows: 0 }
}

/// A lost connection is no statement's fault.
fn at(index: usize, error: Error) -> Error {
    Error { statement: (!error.in_doubt).then_some(index), ..error }
}
