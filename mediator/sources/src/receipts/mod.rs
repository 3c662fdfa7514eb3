//! Receipts: rows written in the same transaction as a step's business data, which prove later that it committed.
//!
//! A tombstone is a row under a receipt's key with no attempt. Once it is there, that receipt never can be.

pub mod posts;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use crate::{CommitError, ErrorKind, Outcome, Param, Source, SourceError, Statement};

const DEFINITION: [&str; 2] = [
    "CREATE TABLE mediator_receipts (repository TEXT NOT NULL, instance TEXT NOT NULL, step BIGINT NOT NULL, \
     attempt TEXT, created_ms BIGINT NOT NULL, kept INTEGER NOT NULL, PRIMARY KEY (repository, instance, step))",
    "CREATE INDEX mediator_receipts_by_age ON mediator_receipts (repository, created_ms)",
];
const GRANT: &str = "GRANT SELECT, INSERT, UPDATE, DELETE ON mediator_receipts TO the_account";

/// How many receipts one transaction prunes, so that it holds no step up for long.
const PRUNE_BATCH: u64 = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Receipt {
    pub repository: String,
    pub instance: String,
    pub step: i64,
    pub attempt: String,
    pub created_at: i64,
}

impl Receipt {
    /// The key's values, then `more`.
    fn params(&self, more: impl IntoIterator<Item = Param>) -> Vec<Param> {
        [text(&self.repository), text(&self.instance), number(self.step)].into_iter().chain(more).collect()
    }
}

/// Creates the table unless it is there. If the account may not, the error's `detail` says what to run.
pub async fn ensure_table(source: &Source) -> Result<(), SourceError> {
    if !source.0.plugin.has(mediator_plugin_abi::MEDIATOR_CAN_SQL) {
        let cause = "its plugin runs no SQL, so a workflow can write to it only with `receipts = false`";
        return Err(source.0.plugin.error(ErrorKind::Other, cause));
    }
    let ensured = match probe(source).await {
        Err(error) if error.kind == ErrorKind::NoSuchTable => {
            match commit(source, DEFINITION.map(|sql| statement(source, sql, Vec::new())).into()).await {
                Ok(_) => Ok(()),
                // Another node may have been quicker.
                Err(error) => probe(source).await.map_err(|_| error),
            }
        }
        probed => probed,
    };
    ensured.map_err(|error| match error.kind {
        ErrorKind::Denied => SourceError {
            message: "its account may not create or use mediator_receipts".to_owned(),
            detail: format!("{}\nHave an administrator run:\n{};\n{GRANT};", error.detail, DEFINITION.join(";\n")),
            ..error
        },
        _ => error,
    })
}

async fn probe(source: &Source) -> Result<(), SourceError> {
    let sql = "SELECT repository, instance, step, attempt, created_ms, kept FROM mediator_receipts WHERE 1 = 0";
    source.read(statement(source, sql, Vec::new())).await.map(drop)
}

/// The statement for [`Transaction::open_with`](crate::Transaction::open_with).
pub fn insert(source: &Source, receipt: &Receipt) -> Statement {
    let sql = "INSERT INTO mediator_receipts (repository, instance, step, attempt, created_ms, kept) \
               VALUES (?, ?, ?, ?, ?, 0)";
    statement(source, sql, receipt.params([text(&receipt.attempt), number(receipt.created_at)]))
}

/// Whether this attempt committed. The answer waits for a transaction in flight, and never changes: the row under the
/// key, a tombstone if there was none, is kept for good. An error proves nothing.
pub async fn settle(source: &Source, receipt: &Receipt) -> Result<bool, SourceError> {
    let sql = "INSERT INTO mediator_receipts (repository, instance, step, created_ms, kept) VALUES (?, ?, ?, ?, 1) \
               ON CONFLICT (repository, instance, step) DO UPDATE SET kept = 1 RETURNING attempt";
    let outcomes = commit(source, vec![statement(source, sql, receipt.params([number(receipt.created_at)]))]).await?;
    match outcomes.first().filter(|outcome| !outcome.rows.is_empty()) {
        Some(outcome) => Ok(outcome.rows.value(0, 0) == Some(&receipt.attempt)),
        None => Err(damaged(source)),
    }
}

/// Keeps this attempt's receipt for good. False if it is not there.
pub async fn keep(source: &Source, receipt: &Receipt) -> Result<bool, SourceError> {
    let sql =
        "UPDATE mediator_receipts SET kept = 1 WHERE repository = ? AND instance = ? AND step = ? AND attempt = ?";
    Ok(change(source, vec![statement(source, sql, receipt.params([text(&receipt.attempt)]))]).await? > 0)
}

/// Each instance's highest step among the receipts made at `created_at` or later. Tombstones do not count.
pub async fn since(source: &Source, repository: &str, created_at: i64) -> Result<Vec<(String, i64)>, SourceError> {
    let sql = "SELECT instance, max(step) FROM mediator_receipts \
               WHERE repository = ? AND created_ms >= ? AND attempt IS NOT NULL GROUP BY instance";
    let mut rows = source.stream(statement(source, sql, vec![text(repository), number(created_at)])).await?;
    let mut steps = Vec::new();
    while let Some(batch) = rows.next().await? {
        for row in 0..batch.len() {
            let (instance, step) = batch.value(row, 0).zip(batch.value(row, 1)).ok_or_else(|| damaged(source))?;
            steps.push((instance.to_owned(), step.parse().map_err(|_| damaged(source))?));
        }
    }
    Ok(steps)
}

/// The instance's highest step with a receipt or a tombstone.
pub async fn last_step(source: &Source, repository: &str, instance: &str) -> Result<Option<i64>, SourceError> {
    let sql = "SELECT max(step) FROM mediator_receipts WHERE repository = ? AND instance = ?";
    let outcome = source.read(statement(source, sql, vec![text(repository), text(instance)])).await?;
    outcome.rows.value(0, 0).map(|step| step.parse().map_err(|_| damaged(source))).transpose()
}

/// The oldest receipts made before `before` that are not kept, as many as [`prune`] should get at a time.
pub async fn expired(source: &Source, repository: &str, before: i64) -> Result<Vec<Receipt>, SourceError> {
    let sql = format!(
        "SELECT instance, step, attempt, created_ms FROM mediator_receipts \
         WHERE repository = ? AND created_ms < ? AND kept = 0 ORDER BY created_ms LIMIT {PRUNE_BATCH}"
    );
    let rows = source.read(statement(source, &sql, vec![text(repository), number(before)])).await?.rows;
    let receipt = |row| {
        Some(Receipt {
            repository: repository.to_owned(),
            instance: rows.value(row, 0)?.to_owned(),
            step: rows.value(row, 1)?.parse().ok()?,
            attempt: rows.value(row, 2)?.to_owned(),
            created_at: rows.value(row, 3)?.parse().ok()?,
        })
    };
    (0..rows.len()).map(|row| receipt(row).ok_or_else(|| damaged(source))).collect()
}

/// Deletes these receipts, except those that are kept by now, and counts them.
pub async fn prune(source: &Source, receipts: &[Receipt]) -> Result<u64, SourceError> {
    let sql = "DELETE FROM mediator_receipts \
               WHERE repository = ? AND instance = ? AND step = ? AND attempt = ? AND kept = 0";
    let deletion = |receipt: &Receipt| statement(source, sql, receipt.params([text(&receipt.attempt)]));
    change(source, receipts.iter().map(deletion).collect()).await
}

/// Puts the source's own placeholder for each `?`.
fn statement(source: &Source, sql: &str, params: Vec<Param>) -> Statement {
    let mut written = String::with_capacity(sql.len() + 2 * params.len());
    for (index, piece) in sql.split('?').enumerate() {
        if index > 0 {
            written.push_str(&source.dialect().placeholder(index));
        }
        written.push_str(piece);
    }
    Statement { sql: written, params }
}

async fn commit(source: &Source, statements: Vec<Statement>) -> Result<Vec<Outcome>, SourceError> {
    let mut tx = source.begin();
    let outcomes = tx.execute(statements).await?;
    tx.commit().await.map_err(|(CommitError::Refused(error) | CommitError::InDoubt(error))| error)?;
    Ok(outcomes)
}

/// Commits the statements, and counts the rows that they changed.
async fn change(source: &Source, statements: Vec<Statement>) -> Result<u64, SourceError> {
    Ok(commit(source, statements).await?.iter().map(|outcome| outcome.affected).sum())
}

fn text(value: &str) -> Param {
    Param::Text(value.to_owned())
}

fn number(value: i64) -> Param {
    Param::Number(value.to_string())
}

fn damaged(source: &Source) -> SourceError {
    SourceError::new(ErrorKind::Other, source.name(), "mediator_receipts does not hold what was written to it")
}
