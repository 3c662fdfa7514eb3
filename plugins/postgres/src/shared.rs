//! The calls on a shared connection. All that are waiting go to the server together, in one read-only transaction;
//! each statement still takes its own snapshot.

use std::collections::VecDeque;

use mediator_plugin_sdk::nonblocking::{Call, Operation, Outcome, Reply, Scope};
use mediator_plugin_sdk::{Error, ErrorKind, Result, abi};

use crate::catalog;
use crate::pipeline::{BEGIN_READ, Failure, Frame, ROLLBACK, Step};
use crate::session::Session;
use crate::statements::Query;

/// Bounds what must be sent again after an error, which makes the server skip the rest.
const MAX_TOGETHER: usize = 64;
const FRAME: Frame =
    Frame { before: Some(BEGIN_READ), after: Some(ROLLBACK), max_rows: abi::MEDIATOR_SHARED_ROWS.cast_signed() + 1 };

pub(crate) struct Waiting {
    call: Call,
    repeated: bool,
}

impl Waiting {
    pub fn new(call: Call) -> Waiting {
        Waiting { call, repeated: false }
    }

    fn query(&self) -> Result<Query<'_>> {
        let query = match self.call.operation() {
            Operation::Describe(name) => Some(catalog::query(name)),
            Operation::Execute(request) if request.scope == Scope::Read => request.statements().next().map(Query::from),
            _ => None,
        };
        query.ok_or_else(|| Error::new(ErrorKind::Other, "a shared connection only reads"))
    }

    fn succeed(self, outcome: Outcome) {
        let reply = match self.call.operation() {
            Operation::Describe(name) => catalog::table(name, &outcome).map(Reply::Table),
            _ => Ok(Reply::Outcomes { outcomes: vec![outcome], more: false }),
        };
        self.call.finish(reply);
    }
}

/// Which waiting call failed, and how.
type Stop = (usize, Failure);

impl Session {
    /// Answers the calls at the front of the queue, up to the first that fails. An error ends the session.
    pub async fn serve_round(&mut self, queue: &mut VecDeque<Waiting>) -> Result<()> {
        self.start_request().await?;
        let Err((index, Failure { error, stale })) = self.answer(queue).await else { return Ok(()) };
        let Some(failed) = queue.remove(index) else { return Err(error) };
        if stale && !failed.repeated {
            queue.push_front(Waiting { repeated: true, ..failed });
        } else if matches!(error.kind, ErrorKind::Timeout | ErrorKind::TooHeavy) {
            turn_away(failed, queue);
        } else {
            let ended = error.broken.then(|| error.clone());
            failed.call.finish(Err(Error { statement: (!error.broken).then_some(0), ..error }));
            return ended.map_or(Ok(()), Err);
        }
        Ok(())
    }

    async fn answer(&mut self, queue: &mut VecDeque<Waiting>) -> std::result::Result<(), Stop> {
        let steps = self.send_waiting(queue).await?;
        for step in &steps {
            match self.read_whole(step).await {
                Ok(outcome) => {
                    if let Some(waiting) = queue.pop_front() {
                        waiting.succeed(outcome);
                    }
                }
                Err(failure) => {
                    self.abandon(&steps);
                    return Err((0, failure));
                }
            }
        }
        Ok(())
    }

    async fn send_waiting(&mut self, queue: &VecDeque<Waiting>) -> std::result::Result<Vec<Step>, Stop> {
        let mut queries = Vec::new();
        for (index, waiting) in queue.iter().take(MAX_TOGETHER).enumerate() {
            let query = waiting.query().map_err(|error| (index, error.into()))?;
            queries.push(self.prepare(&query).await.map_err(|error| (index, error.into()))?);
        }
        self.send(FRAME, queries).await.map_err(|error| (0, error.into()))
    }

    async fn read_whole(&mut self, step: &Step) -> std::result::Result<Outcome, Failure> {
        let outcome = self.read_step(step, true).await?;
        if self.unfetched.take().is_some() { Err(Error::too_heavy().into()) } else { Ok(outcome) }
    }
}

/// Other calls of the same statement would each take as long, so they go too.
fn turn_away(heavy: Waiting, queue: &mut VecDeque<Waiting>) {
    let sql = heavy.query().ok().map(|query| query.sql);
    for waiting in std::mem::take(queue) {
        if waiting.query().ok().map(|query| query.sql) == sql {
            waiting.call.finish(Err(Error::too_heavy()));
        } else {
            queue.push_back(waiting);
        }
    }
    heavy.call.finish(Err(Error::too_heavy()));
}
