//! The statements of many rows in one round trip.

use std::mem;
use std::ops::Range;

use mediator_xml::Element;

use super::blame;
use super::statements::{Reading, RowStatements};
use super::target::Target;
use crate::{SourceError, Statement, Transaction};

/// Enough to make round trips cheap, and few enough for each to end well within a source's time-out.
const ROWS: usize = 500;

pub(super) struct Batch<'r> {
    rows: &'r [&'r Element],
    statements: Vec<Statement>,
    waiting: Vec<Waiting>,
    total: u64,
}

struct Waiting {
    row: usize,
    statements: Range<usize>,
    reading: Reading,
}

impl<'r> Batch<'r> {
    pub fn new(rows: &'r [&'r Element]) -> Self {
        Batch { rows, statements: Vec::new(), waiting: Vec::new(), total: 0 }
    }

    pub fn add(&mut self, row: usize, RowStatements { statements, reading }: RowStatements) {
        let start = self.statements.len();
        self.statements.extend(statements);
        self.waiting.push(Waiting { row, statements: start..self.statements.len(), reading });
    }

    pub fn is_full(&self) -> bool {
        self.waiting.len() >= ROWS
    }

    /// The table's rows that were inserted or matched so far.
    pub fn total(&self) -> u64 {
        self.total
    }

    pub async fn run(&mut self, tx: &mut Transaction, target: &Target<'_>) -> Result<(), SourceError> {
        let waiting = mem::take(&mut self.waiting);
        if waiting.is_empty() {
            return Ok(());
        }
        let outcomes = match tx.execute(mem::take(&mut self.statements)).await {
            Ok(outcomes) => outcomes,
            Err(error) => {
                let failed = waiting.iter().find(|it| error.statement.is_some_and(|at| it.statements.contains(&at)));
                return Err(blame::explain(tx, target, failed.map(|it| (it.row, self.rows[it.row])), error).await);
            }
        };
        for Waiting { row, statements, reading } in waiting {
            let outcomes = outcomes.get(statements).unwrap_or_default();
            if let Some(column) = reading.contradicted(outcomes) {
                let message = format!("column {} is generated, and has another value", target.name(column));
                return Err(target.refusal(row, message));
            }
            self.total += reading.count(outcomes);
        }
        Ok(())
    }
}
