//! Counts the work of an evaluation, and ends one that goes on for too long.

use std::cell::Cell;

use super::Evaluator;
use crate::Value;
use crate::error::{EvalError, Result};

/// What things cost against the work limit, roughly in proportion to their time. Visiting a node costs 1.
pub(super) const EXPRESSION_COST: usize = 4;
const EXACT_VALUE_COST: usize = 16;
const BYTES_PER_UNIT: usize = 4;

/// The work between two questions to the environment whether to go on.
const CHECK_INTERVAL: u64 = 1 << 16;

pub(super) struct Work {
    spent: Cell<u64>,
    next_check: Cell<u64>,
    limit: u64,
}

impl Work {
    #[inline]
    pub fn new(limit: u64) -> Self {
        Self { spent: Cell::new(0), next_check: Cell::new(limit.min(CHECK_INTERVAL)), limit }
    }
}

impl Evaluator<'_, '_> {
    #[inline]
    pub fn spend(&self, units: usize) -> Result<()> {
        let spent = self.work.spent.get() + units as u64;
        self.work.spent.set(spent);
        if spent <= self.work.next_check.get() { Ok(()) } else { self.check_work() }
    }

    /// After a failure the next check stays due, so all that follows fails too, even if a shortcut drops this error.
    #[cold]
    fn check_work(&self) -> Result<()> {
        let (spent, limit) = (self.work.spent.get(), self.work.limit);
        if spent > limit {
            let message = format!("the evaluation takes more than {limit} units of work");
            return self.blame(&(0..self.source.len()), Err(EvalError::new(message)));
        }
        self.environment.check_progress()?;
        self.work.next_check.set(limit.min(spent + CHECK_INTERVAL));
        Ok(())
    }

    /// Pays for reading `text`.
    #[inline]
    pub fn read<'a>(&self, text: &'a str) -> Result<&'a str> {
        self.spend(1 + text.len() / BYTES_PER_UNIT).map(|()| text)
    }

    /// Pays for the environment to go through `value`.
    pub(super) fn spend_on_size(&self, value: &Value<'_>) -> Result<()> {
        match value {
            Value::Nodes(nodes) => self.spend(nodes.len()),
            Value::String(_) | Value::Fragment(_) => self.read(&value.to_text()).map(drop),
            _ => Ok(()),
        }
    }

    /// Pays for converting `value` to its types, and for computing with it.
    pub fn spend_on_exact(&self, value: &Value<'_>) -> Result<()> {
        self.spend(match value {
            Value::Nodes(nodes) => nodes.iter().map(|node| EXACT_VALUE_COST + node.text().len()).sum(),
            Value::String(text) => EXACT_VALUE_COST + text.len() / BYTES_PER_UNIT,
            Value::Decimal(number) => EXACT_VALUE_COST + number.digits() as usize,
            _ => EXACT_VALUE_COST,
        })
    }
}

impl Drop for Evaluator<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        self.environment.charge(self.work.spent.get().min(self.work.limit));
    }
}
