//! A call from the host, which is completed exactly once whatever the plugin does.

use std::ptr;

use mediator_plugin_abi as abi;

use crate::reply::{Outcome, Reply};
use crate::request::{self, Request};
use crate::{Column, Error, Result};

/// What the host asks for. The header says what each must do.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    Connect,
    Execute(Request<'a>),
    Fetch,
    Commit,
    Rollback,
    Describe(&'a str),
    Disconnect,
}

/// One that is dropped unfinished tells the host that the connection is lost.
pub struct Call {
    lent: Lent,
    done: Option<abi::Completion>,
}

/// Pointers rather than references, because the host frees their targets inside the completion.
#[derive(Clone, Copy)]
pub(crate) enum Lent {
    Connect,
    Execute(*const abi::Request),
    Fetch,
    Commit,
    Rollback,
    Describe(abi::Text),
    Disconnect,
}

// SAFETY: by the header, any thread may read what the host lent, and any thread may complete the call.
unsafe impl Send for Call {}
// SAFETY: a shared reference only reads what the host lent.
unsafe impl Sync for Call {}

impl Call {
    /// # Safety
    /// `done` must be the host's completion of a call that is not complete, and `lent` must be valid until then.
    pub(crate) unsafe fn new(lent: Lent, done: abi::Completion) -> Call {
        Call { lent, done: Some(done) }
    }

    pub fn operation(&self) -> Operation<'_> {
        match self.lent {
            Lent::Connect => Operation::Connect,
            // SAFETY: it is lent until the call completes, which cannot happen while `self` is borrowed.
            Lent::Execute(request) => Operation::Execute(unsafe { Request::new(&*request) }),
            Lent::Fetch => Operation::Fetch,
            Lent::Commit => Operation::Commit,
            Lent::Rollback => Operation::Rollback,
            // SAFETY: as above.
            Lent::Describe(name) => Operation::Describe(unsafe { request::text(name) }),
            Lent::Disconnect => Operation::Disconnect,
        }
    }

    pub fn finish(mut self, result: Result<Reply>) {
        match &result {
            Ok(Reply::Done) => self.complete(&DONE),
            Ok(Reply::Outcomes { outcomes, more }) => self.give_outcomes(outcomes, *more),
            Ok(Reply::Table(table)) => {
                let columns: Vec<_> = table.columns.iter().map(lend_column).collect();
                let table = abi::Table {
                    size: size_of::<abi::Table>(),
                    sql_name: abi::Text::new(&table.sql_name),
                    columns: columns.as_ptr(),
                    column_count: columns.len(),
                };
                self.complete(&abi::Reply { table: &table, ..DONE });
            }
            Err(error) => self.fail(error),
        }
    }

    fn give_outcomes(&mut self, outcomes: &[Outcome], more: bool) {
        // The host reads as many offsets as rows and columns make.
        if outcomes.iter().any(|outcome| outcome.rows.values.ends.len() != outcome.rows.rows * outcome.columns.len()) {
            return self.fail(&Error::fault("a row does not have one value for each column"));
        }
        let columns: Vec<_> = outcomes.iter().flat_map(|outcome| &*outcome.columns).map(lend_column).collect();
        let mut rest = columns.as_slice();
        let lend = |outcome: &Outcome| {
            let own;
            (own, rest) = rest.split_at(outcome.columns.len());
            abi::Outcome {
                columns: own.as_ptr(),
                column_count: own.len(),
                row_count: outcome.rows.rows,
                text: abi::Text::new(&outcome.rows.values.text),
                ends: outcome.rows.values.ends.as_ptr(),
                affected: outcome.affected,
            }
        };
        let types =
            outcomes.last().and_then(|last| last.rows.types.as_ref().filter(|types| types.len() == last.columns.len()));
        let types = types.map_or(ptr::null(), |types| types.as_ptr());
        let outcomes: Vec<_> = outcomes.iter().map(lend).collect();
        self.complete(&abi::Reply { outcomes: outcomes.as_ptr(), outcome_count: outcomes.len(), more, types, ..DONE });
    }

    fn fail(&mut self, error: &Error) {
        let error = abi::Error {
            size: size_of::<abi::Error>(),
            kind: error.kind as u32,
            broken: error.broken,
            in_doubt: error.in_doubt,
            statement: error.statement.map_or(-1, usize::cast_signed),
            message: abi::Text::new(&error.message),
            detail: abi::Text::new(&error.detail),
        };
        self.complete(&abi::Reply { error: &error, ..DONE });
    }

    fn complete(&mut self, reply: &abi::Reply) {
        if let Some(done) = self.done.take() {
            // SAFETY: the completion is taken, so it is called once; the reply outlives the call.
            unsafe { (done.complete)(done.context, reply) }
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.done.is_some() {
            let panicked = std::thread::panicking();
            self.fail(&if panicked { Error::fault("it panicked") } else { Error::lost("the call was abandoned") });
        }
    }
}

const DONE: abi::Reply = abi::Reply {
    size: size_of::<abi::Reply>(),
    error: ptr::null(),
    outcomes: ptr::null(),
    outcome_count: 0,
    more: false,
    table: ptr::null(),
    types: ptr::null(),
};

fn lend_column(column: &Column) -> abi::Column {
    abi::Column { name: abi::Text::new(&column.name), kind: column.kind as u32, generated: column.generated }
}
