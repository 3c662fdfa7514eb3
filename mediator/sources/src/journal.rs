//! What a transaction ran, kept so that another can run it again and tell whether it did the same.

use serde::{Deserialize, Serialize};

use crate::{Outcome, Statement};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Journal {
    entries: Vec<(Statement, [u8; 32])>,
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(crate) fn record(&mut self, statements: &[Statement], outcomes: &[Outcome]) {
        self.entries.extend(statements.iter().cloned().zip(outcomes.iter().map(digest)));
    }

    pub(crate) fn statements(&self) -> Vec<Statement> {
        self.entries.iter().map(|(statement, _)| statement.clone()).collect()
    }

    pub(crate) fn matches(&self, outcomes: &[Outcome]) -> bool {
        self.entries.iter().map(|(_, digest)| *digest).eq(outcomes.iter().map(digest))
    }
}

/// Journals are stored, so this must not change from one release to the next.
fn digest(outcome: &Outcome) -> [u8; 32] {
    let rows = &outcome.rows;
    let mut hasher = blake3::Hasher::new();
    for count in [outcome.affected, rows.rows as u64, rows.width as u64] {
        hasher.update(&count.to_le_bytes());
    }
    for end in &rows.ends {
        hasher.update(&end.to_le_bytes());
    }
    hasher.update(rows.text.as_bytes()).finalize().into()
}
