//! Types for the parameters whose place in the SQL gives them none.
//!
//! PostgreSQL refuses `$1 IS NULL` and `$1 + $2`, and compares `$1 > $2` as text. So before a statement is first
//! prepared, trial parses find such parameters: numbers get the type of a literal, and the others are text.

use mediator_plugin_sdk::{Error, Kind, Param, Result};
use postgres_protocol::Oid;
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;
use tokio_postgres::fallible_iterator::FallibleIterator;

use crate::errors::ServerError;
use crate::statements::Query;
use crate::types::{TEXT, UNSPECIFIED};
use crate::wire::Wire;

/// Bounds the round trips for one statement.
const MAX_TRIALS: usize = 100;

pub(crate) struct ParamTypes {
    /// To prepare the statement with.
    pub declared: Vec<Oid>,
    /// What the server makes of them. Empty if it was not asked, or refused.
    pub inferred: Vec<Oid>,
}

/// If no trial succeeds the types are left open, and preparing gives the error.
pub(crate) async fn param_types(wire: &mut Wire, query: &Query<'_>) -> Result<ParamTypes> {
    let mut types = vec![UNSPECIFIED; query.params.len()];
    // A column's kind does not tell whether its type has a time zone.
    let is_known =
        |param: &Param<'_>| matches!(param, Param::Column(_, kind) if !matches!(kind, Kind::DateTime | Kind::Time));
    if query.params.iter().all(is_known) {
        return Ok(ParamTypes { declared: types, inferred: Vec::new() });
    }
    let mut trials = Trials { wire, sql: query.sql, left: MAX_TRIALS, inferred: Vec::new() };
    trials.adopt(&mut types, &[]).await?;
    let is_untyped = |index: usize| trials.inferred.get(index).is_none_or(|oid| *oid == TEXT);
    let numbers = query.literal_types().enumerate().filter(|&(index, oid)| oid != UNSPECIFIED && is_untyped(index));
    let numbers: Vec<_> = numbers.collect();
    // A number that is compared with a text column must stay text, so if all at once fails, each is tried alone.
    if !numbers.is_empty() && !trials.adopt(&mut types, &numbers).await? && numbers.len() > 1 {
        for number in numbers {
            trials.adopt(&mut types, &[number]).await?;
        }
    }
    Ok(ParamTypes { declared: types, inferred: trials.inferred })
}

struct Trials<'a> {
    wire: &'a mut Wire,
    sql: &'a str,
    left: usize,
    /// From the last trial that succeeded.
    inferred: Vec<Oid>,
}

impl Trials<'_> {
    /// Makes `changes` to `types` if the server then accepts the statement, and tells whether it did.
    async fn adopt(&mut self, types: &mut Vec<Oid>, changes: &[(usize, Oid)]) -> Result<bool> {
        let mut trial = types.clone();
        for &(index, oid) in changes {
            trial[index] = oid;
        }
        while self.left > 0 {
            self.left -= 1;
            let refusal = match self.parse(&trial).await? {
                Ok(inferred) => {
                    (*types, self.inferred) = (trial, inferred);
                    return Ok(true);
                }
                Err(refusal) if matches!(refusal.class(), "22" | "42") => refusal,
                Err(refusal) => return Err(refusal.into()),
            };
            match indeterminate_param(&refusal).and_then(|index| trial.get_mut(index)) {
                Some(oid @ &mut UNSPECIFIED) => *oid = TEXT,
                _ => break,
            }
        }
        Ok(false)
    }

    async fn parse(&mut self, types: &[Oid]) -> Result<std::result::Result<Vec<Oid>, ServerError>> {
        let wire = &mut *self.wire;
        let in_transaction = wire.in_transaction();
        if in_transaction {
            wire.queue_simple_query("SAVEPOINT mediator_trial")?;
        }
        frontend::parse("", self.sql, types.iter().copied(), &mut wire.outbox).map_err(Error::lost)?;
        frontend::describe(b'S', "", &mut wire.outbox).map_err(Error::lost)?;
        wire.queue_sync();
        if in_transaction {
            wire.queue_simple_query("ROLLBACK TO mediator_trial; RELEASE mediator_trial")?;
        }
        let mut inferred = Ok(Vec::new());
        let note_types = |message| {
            if let Message::ParameterDescription(body) = message {
                inferred = body.parameters().collect();
            }
        };
        let refusal = wire.exchange(note_types).await?;
        Ok(refusal.map_or(Ok(inferred.map_err(Error::lost)?), Err))
    }
}

/// The index in "could not determine data type of parameter $2", in whatever language the server speaks.
fn indeterminate_param(refusal: &ServerError) -> Option<usize> {
    let (_, after) = refusal.message.split_once('$').filter(|_| matches!(refusal.code.as_str(), "42P18" | "42P08"))?;
    after.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()?.checked_sub(1)
}
