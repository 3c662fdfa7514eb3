//! What a transaction ran, kept so that another can run it again and tell whether it did the same.

use serde::{Deserialize, Serialize};

use crate::{Action, Outcome, SourceError, Statement, Transaction};

type Digest = [u8; 32];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Journal {
    entries: Vec<(Statement, Digest)>,
    /// Each with the number of entries that came before it. The journals of version 0.1 end without this.
    #[serde(default)]
    actions: Vec<(usize, Action, Digest)>,
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.actions.is_empty()
    }

    pub(crate) fn record(&mut self, statements: &[Statement], outcomes: &[Outcome]) {
        self.entries.extend(statements.iter().cloned().zip(outcomes.iter().map(digest)));
    }

    pub(crate) fn record_action(&mut self, action: &Action, xml: &str) {
        self.actions.push((self.entries.len(), action.clone(), blake3::hash(xml.as_bytes()).into()));
    }

    pub(crate) async fn replay(&self, transaction: &mut Transaction) -> Result<bool, SourceError> {
        let (mut entries, mut done) = (self.entries.iter(), 0);
        for (before, action, recorded) in &self.actions {
            if !run_again(entries.by_ref().take(before - done).collect(), transaction).await?
                || blake3::hash(transaction.act(action.clone()).await?.as_bytes()) != *recorded
            {
                return Ok(false);
            }
            done = *before;
        }
        run_again(entries.collect(), transaction).await
    }
}

async fn run_again(entries: Vec<&(Statement, Digest)>, transaction: &mut Transaction) -> Result<bool, SourceError> {
    let outcomes = transaction.execute(entries.iter().map(|(statement, _)| statement.clone()).collect()).await?;
    Ok(entries.iter().map(|(_, recorded)| *recorded).eq(outcomes.iter().map(digest)))
}

/// Journals are stored, so this must not change from one release to the next.
fn digest(outcome: &Outcome) -> Digest {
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
