//! Rows that are pulled from the source a batch at a time.

use std::fmt;
use std::sync::Arc;

use crate::plugin::{Operation, Reply};
use crate::pool::Lease;
use crate::{Batch, Column, SourceError, Transaction};

/// Dropping it abandons the remaining rows. A transaction that they belong to can go on.
pub struct Rows<'a> {
    columns: Arc<[Column]>,
    first: Option<Batch>,
    /// Where the remaining rows come from, while there may be any.
    rest: Option<Rest<'a>>,
}

enum Rest<'a> {
    Lease(Lease),
    Transaction(&'a mut Transaction),
}

impl<'a> Rows<'a> {
    pub(crate) fn on_lease(reply: Reply, lease: Option<Lease>) -> Rows<'a> {
        Rows::new(reply, lease.map(Rest::Lease))
    }

    pub(crate) fn in_transaction(reply: Reply, transaction: &'a mut Transaction) -> Rows<'a> {
        Rows::new(reply, Some(Rest::Transaction(transaction)))
    }

    fn new(reply: Reply, rest: Option<Rest<'a>>) -> Rows<'a> {
        let rest = rest.filter(|_| reply.more);
        let outcome = reply.into_last();
        Rows { columns: outcome.columns, first: Some(outcome.rows), rest }
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The next batch, which is never empty.
    pub async fn next(&mut self) -> Result<Option<Batch>, SourceError> {
        let mut batch = self.first.take().unwrap_or_default();
        while batch.is_empty() {
            let reply = match &mut self.rest {
                None => return Ok(None),
                Some(Rest::Lease(lease)) => lease.call(Operation::Fetch).await.map_err(Into::into),
                Some(Rest::Transaction(transaction)) => transaction.fetch().await,
            };
            if !reply.as_ref().is_ok_and(|reply| reply.more) {
                self.rest = None;
            }
            batch = reply?.into_last().rows;
        }
        Ok(Some(batch))
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rows").field("columns", &self.columns).finish_non_exhaustive()
    }
}
