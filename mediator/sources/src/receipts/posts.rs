//! Receipts of posts to pages that must write only once. Each holds the answer, for when the post comes again.
//!
//! They share the table with those of steps, under a `repository` of their own, so recovery never meets one.

use super::{change, damaged, number, statement, text};
use crate::{Source, SourceError, Transaction};

const PRUNE_BATCH: u64 = 100;

pub struct Post<'a> {
    pub repository: &'a str,
    pub key: &'a str,
}

fn owner(repository: &str) -> crate::Param {
    text(&format!("{repository}/posts"))
}

impl Post<'_> {
    /// Records the post, or returns the answer that it got before. Waits for a transaction that has it in flight.
    pub async fn claim(&self, transaction: &mut Transaction, now: i64) -> Result<Option<String>, SourceError> {
        let sql = "INSERT INTO mediator_receipts (repository, instance, step, created_ms, kept) VALUES (?, ?, 0, ?, 0) \
                   ON CONFLICT (repository, instance, step) DO UPDATE SET kept = 0 RETURNING attempt";
        let claim = statement(transaction.source(), sql, vec![owner(self.repository), text(self.key), number(now)]);
        let outcomes = transaction.execute(vec![claim]).await?;
        let outcome = outcomes.first().filter(|outcome| !outcome.rows.is_empty());
        Ok(outcome.ok_or_else(|| damaged(transaction.source()))?.rows.value(0, 0).map(str::to_owned))
    }

    pub async fn record_answer(&self, transaction: &mut Transaction, answer: &str) -> Result<(), SourceError> {
        let sql = "UPDATE mediator_receipts SET attempt = ? WHERE repository = ? AND instance = ? AND step = 0";
        let record = statement(transaction.source(), sql, vec![text(answer), owner(self.repository), text(self.key)]);
        transaction.execute(vec![record]).await.map(drop)
    }
}

pub async fn prune(source: &Source, repository: &str, before: i64) -> Result<(), SourceError> {
    let sql = format!(
        "DELETE FROM mediator_receipts WHERE repository = ? AND instance IN \
         (SELECT instance FROM mediator_receipts WHERE repository = ? AND created_ms < ? LIMIT {PRUNE_BATCH})"
    );
    let batch = || statement(source, &sql, vec![owner(repository), owner(repository), number(before)]);
    while change(source, vec![batch()]).await? > 0 {}
    Ok(())
}
