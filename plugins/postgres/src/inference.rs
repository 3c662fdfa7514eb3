//! Types for the parameters whose place in the SQL gives them none.
//!
//! PostgreSQL refuses `$1 IS NULL` and `$1 + $2`, and compares `$1 > $2` as text. So before a statement is first
//! prepared, trial parses find such parameters: numbers get the type of a literal, and the others are text.

use mediator_plugin_sdk::{Error, Param, Result};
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

/// The types to prepare `query` with. If no trial succeeds they are left open, and preparing gives the error.
pub(crate) async fn param_types(wire: &mut Wire, query: &Query<'_>) -> Result<Vec<Oid>> {
    let mut types = vec![UNSPECIFIED; query.params.len()];
    if query.params.iter().all(|param| matches!(param, Param::Column(..))) {
        return Ok(types);
    }
    let mut trials = Trials { wire, sql: query.sql, left: MAX_TRIALS };
    let inferred = trials.adopt(&mut types, &[]).await?;
    let is_untyped = |index: usize| inferred.as_ref().is_none_or(|inferred| inferred.get(index) == Some(&TEXT));
    let numbers = query.literal_types().enumerate().filter(|&(index, oid)| oid != UNSPECIFIED && is_untyped(index));
    let numbers: Vec<_> = numbers.collect();
    // A number that is compared with a text column must stay text, so if all at once fails, each is tried alone.
    if !numbers.is_empty() && trials.adopt(&mut types, &numbers).await?.is_none() && numbers.len() > 1 {
        for number in numbers {
            trials.adopt(&mut types, &[number]).await?;
        }
    }
    Ok(types)
}

struct Trials<'a> {
    wire: &'a mut Wire,
    sql: &'a str,
    left: usize,
}

impl Trials<'_> {
    /// Makes `changes` to `types` if the server then accepts the statement, and gives the types that it inferred.
    async fn adopt(&mut self, types: &mut Vec<Oid>, changes: &[(usize, Oid)]) -> Result<Option<Vec<Oid>>> {
        let mut trial = types.clone();
        for &(index, oid) in changes {
            trial[index] = oid;
        }
        while self.left > 0 {
            self.left -= 1;
            let refusal = match self.parse(&trial).await? {
                Ok(inferred) => {
                    *types = trial;
                    return Ok(Some(inferred));
                }
                Err(refusal) if matches!(refusal.class(), "22" | "42") => refusal,
                Err(refusal) => return Err(refusal.into()),
            };
            match indeterminate_param(&refusal).and_then(|index| trial.get_mut(index)) {
                Some(oid @ &mut UNSPECIFIED) => *oid = TEXT,
                _ => break,
            }
        }
        Ok(None)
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
