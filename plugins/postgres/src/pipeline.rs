//! Several statements in one round trip: one Sync follows them all, so the server stops at the first error.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use bytes::BytesMut;
use mediator_plugin_sdk::nonblocking::Outcome;
use mediator_plugin_sdk::{Batch, Column, Error, ErrorKind, Result};
use postgres_protocol::IsNull;
use postgres_protocol::message::backend::{CommandCompleteBody, Message, RowDescriptionBody};
use postgres_protocol::message::frontend;
use tokio_postgres::fallible_iterator::FallibleIterator;

use crate::errors::ServerError;
use crate::session::Session;
use crate::statements::{Columns, Prepared, Query, Value};
use crate::wire::Received;
use crate::{inference, keywords, types};

/// A statement that every session has prepared, outside the cache that the host's statements are looked up in.
#[derive(Clone, Copy)]
pub(crate) struct Control {
    pub name: &'static str,
    pub sql: &'static str,
}

pub(crate) const BEGIN_WRITE: Control = Control { name: "write", sql: "BEGIN ISOLATION LEVEL READ COMMITTED" };
pub(crate) const BEGIN_READ: Control = Control { name: "read", sql: "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY" };
/// Ends every read, which also undoes any setting that it changed.
pub(crate) const ROLLBACK: Control = Control { name: "undo", sql: "ROLLBACK" };
pub(crate) const CONTROLS: [Control; 3] = [BEGIN_WRITE, BEGIN_READ, ROLLBACK];

/// What goes around the statements.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub before: Option<Control>,
    pub after: Option<Control>,
    /// The most rows of each statement; 0 for all.
    pub max_rows: i32,
}

/// A statement that is ready to be sent.
pub(crate) struct Ready<'a> {
    sql: &'a str,
    prepared: Arc<Prepared>,
    values: Vec<Value<'a>>,
}

/// A statement that has been sent.
#[derive(Clone)]
pub(crate) struct Step {
    prepared: Arc<Prepared>,
    /// It was prepared earlier, perhaps for a schema that has changed since.
    reused: bool,
}

pub(crate) struct Failure {
    pub error: Error,
    /// Preparing the statement again may cure it.
    pub stale: bool,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure { error, stale: false }
    }
}

impl Session {
    /// Call this before the first [`Session::prepare`] of a request.
    pub async fn start_request(&mut self) -> Result<()> {
        self.settle().await?;
        self.statements.trim(self.source.schema_changes.load(Relaxed));
        Ok(())
    }

    /// The server parses a new statement as part of [`Session::send`].
    pub async fn prepare<'a>(&mut self, query: &Query<'a>) -> Result<Ready<'a>> {
        let prepared = self.find_or_add(query).await?;
        // A value that does not fit the old type of its column may fit a new one.
        let values = prepared.values(&query.params).inspect_err(|_| self.statements.remove(&prepared))?;
        Ok(Ready { sql: query.sql, prepared, values })
    }

    async fn find_or_add(&mut self, query: &Query<'_>) -> Result<Arc<Prepared>> {
        if query.params.len() > usize::from(u16::MAX) || query.sql.contains('\0') {
            return Err(Error::new(ErrorKind::Other, "a statement has a NUL character or more than 65535 values"));
        }
        if let Some(prepared) = self.statements.get(query) {
            if !keywords::is_fetch(query.sql) {
                return Ok(prepared);
            }
            // Another cursor, with other columns, may have the name by now.
            self.statements.remove(&prepared);
        }
        if !keywords::is_allowed(query.sql) {
            return Err(Error::not_allowed());
        }
        let types = Box::pin(inference::param_types(&mut self.wire, query)).await?;
        Ok(self.statements.add(query, types))
    }

    /// Sends everything, and reads the answer to what goes before the statements.
    pub async fn send(&mut self, frame: Frame, queries: Vec<Ready<'_>>) -> Result<Vec<Step>> {
        let out = &mut self.wire.outbox;
        for dropped in self.statements.dropped.drain(..) {
            frontend::close(b'S', &dropped.name, out).map_err(Error::lost)?;
        }
        frame.before.map_or(Ok(()), |control| queue_run(out, control.name, &[], 0))?;
        let mut steps = Vec::with_capacity(queries.len());
        for Ready { sql, prepared, values } in queries {
            let reused = prepared.sent.swap(true, Relaxed);
            if !reused {
                let types = prepared.param_types.declared.iter().copied();
                frontend::parse(&prepared.name, sql, types, out).map_err(Error::lost)?;
                frontend::describe(b'S', &prepared.name, out).map_err(Error::lost)?;
            }
            queue_run(out, &prepared.name, &values, frame.max_rows)?;
            steps.push(Step { prepared, reused });
        }
        frame.after.map_or(Ok(()), |control| queue_run(out, control.name, &[], 0))?;
        self.wire.queue_sync();
        self.wire.flush().await?;
        if frame.before.is_some() {
            self.read_control().await?;
        }
        Ok(steps)
    }

    async fn read_control(&mut self) -> Result<()> {
        loop {
            match self.wire.receive().await? {
                Received::Message(Message::CommandComplete(_)) => return Ok(()),
                Received::Message(_) => {}
                Received::Refusal(refusal) => return Err(Error::lost(refusal)),
            }
        }
    }

    /// Reads a statement's answer; with `stream`, only up to a full batch, and then it is left in `unfetched`.
    pub async fn read_step(&mut self, step: &Step, stream: bool) -> std::result::Result<Outcome, Failure> {
        let described = &step.prepared.columns;
        let mut rows = Batch::default();
        let mut bound = self.unfetched.take().is_some();
        let affected = loop {
            match self.wire.receive().await? {
                Received::Refusal(refusal) if bound => return Err(Error::from(refusal).into()),
                Received::Refusal(refusal) => return Err(self.refused_unbound(step, refusal)),
                Received::Message(Message::RowDescription(body)) => drop(described.set(columns(&body)?)),
                Received::Message(Message::NoData) => drop(described.set(Columns::default())),
                Received::Message(Message::BindComplete) => bound = true,
                Received::Message(Message::DataRow(row)) => {
                    let columns = described.get().map_or(&[][..], |columns| &columns.named);
                    // The rest of the answer may be of any length, so the connection is given up.
                    let broken = |error| Error { broken: true, ..error };
                    rows.add_row(|values| types::write_row(&row, columns, values)).map_err(broken)?;
                    if stream && rows.is_full() {
                        self.unfetched = Some(step.clone());
                        break 0;
                    }
                }
                Received::Message(Message::CommandComplete(body)) => {
                    self.note_alteration(&body);
                    break affected(&body);
                }
                Received::Message(Message::EmptyQueryResponse) => break 0,
                Received::Message(Message::PortalSuspended) => return Err(Error::too_heavy().into()),
                Received::Message(Message::ReadyForQuery(_)) => return Err(Error::lost("an answer is missing").into()),
                Received::Message(_) => {}
            }
        };
        let Columns { named, types } = described.get().cloned().unwrap_or_default();
        rows.set_types(types);
        Ok(Outcome { columns: named, rows, affected })
    }

    /// A statement prepared earlier would go on converting its values to the old types of their columns.
    fn note_alteration(&mut self, body: &CommandCompleteBody) {
        if matches!(body.tag().unwrap_or_default().split(' ').next(), Some("CREATE" | "ALTER" | "DROP" | "DO")) {
            self.has_altered = true;
            self.source.schema_changes.fetch_add(1, Relaxed);
        }
    }

    /// What was prepared while the transaction ran may be for the schema that is now gone.
    pub fn end_alterations(&mut self) {
        if std::mem::take(&mut self.has_altered) {
            self.source.schema_changes.fetch_add(1, Relaxed);
        }
    }

    /// A prepared statement keeps the types of its parameters and results, whatever happens to the tables.
    fn refused_unbound(&mut self, step: &Step, refusal: ServerError) -> Failure {
        self.statements.remove(&step.prepared);
        if step.reused && matches!(refusal.code.as_str(), "0A000" | "26000" | "42804" | "42883") {
            self.source.schema_changes.fetch_add(1, Relaxed);
            let error = Error::new(ErrorKind::Retry, "a table was changed meanwhile").with_detail(refusal);
            return Failure { error, stale: true };
        }
        // A value that does not fit the old type of its column may fit the new one.
        Failure { stale: step.reused && refusal.class() == "22", error: refusal.into() }
    }

    /// After a failure: the server has skipped the Parse of these, or its answer will not be read.
    pub fn abandon(&mut self, steps: &[Step]) {
        for step in steps.iter().filter(|step| step.prepared.columns.get().is_none()) {
            self.statements.remove(&step.prepared);
        }
    }
}

/// Parameters and results both go as text.
fn queue_run(out: &mut BytesMut, statement: &str, values: &[Value<'_>], max_rows: i32) -> Result<()> {
    let write = |value: &Value<'_>, out: &mut BytesMut| {
        let Some(text) = value else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    };
    frontend::bind("", statement, [], values, write, [], out).map_err(|_| Error::lost("a value is too large"))?;
    frontend::execute("", max_rows, out).map_err(Error::lost)
}

fn columns(body: &RowDescriptionBody) -> Result<Columns> {
    let fields: Vec<_> = body.fields().collect().map_err(Error::lost)?;
    Ok(Columns {
        named: fields.iter().map(|field| Column::new(field.name(), types::kind(field.type_oid()))).collect(),
        types: fields.iter().map(|field| field.type_oid()).collect(),
    })
}

/// The count at the end of a tag such as `INSERT 0 3`.
fn affected(body: &CommandCompleteBody) -> u64 {
    let mut words = body.tag().unwrap_or_default().split(' ');
    match (words.next(), words.next_back()) {
        (Some("INSERT" | "UPDATE" | "DELETE" | "MERGE"), Some(count)) => count.parse().unwrap_or(0),
        _ => 0,
    }
}
