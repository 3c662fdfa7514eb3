//! The commit of a step that writes to a source: its business data and its workflow step take effect once, or
//! neither does, without two-phase commit.
//!
//! 1. Each source's transaction writes a receipt and the business data.
//! 2. The engine runs on what came back.
//! 3. The finished step is recorded as an intent, which holds the instance.
//! 4. The first source commits. That is the decision; any others follow.
//! 5. The intent is applied.
//!
//! Whatever interrupts this leaves the intent to [`recovery`], which learns the decision from the receipt.

mod pause;
mod recovery;
mod restore;

use std::collections::BTreeSet;

use mediator_engine::{Write, encode};
use mediator_repository::{ActivityChange, Change, Hold};
use mediator_sources::receipts::{self, Receipt};
use mediator_sources::{CommitError, ErrorKind, Journal, SourceError, Transaction};
use serde::{Deserialize, Serialize};

use self::pause::pause_point;
pub(crate) use self::recovery::HOLD_BRANCH;
use crate::error::Error;
use crate::sources::{Failure, Sources};
use crate::turn::Turn;
use crate::{now, random_id};

/// Why an instance is held. Stored, and so part of the repository's format.
#[derive(Serialize, Deserialize)]
enum Reason {
    Intent(Box<Intent>),
    /// A source has a receipt for a step that this repository knows nothing of.
    UnknownReceipt {
        source: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Intent {
    receipt: Receipt,
    /// The first one decides.
    participants: Vec<Participant>,
    change: Change,
}

#[derive(Serialize, Deserialize)]
struct Participant {
    source: String,
    has_receipt: bool,
    /// What to do again if this one is lost after the decision.
    journal: Journal,
}

/// The open transactions of a step.
pub(crate) struct SourceStep {
    receipt: Receipt,
    /// The first one decides.
    transactions: Vec<Transaction>,
}

pub(crate) enum Aborted {
    /// The source refused to commit. The turn is back where it was before the step.
    Refused(SourceError),
    /// The turn is unusable, and the outcome may be either. The next turn on the instance finds out.
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Aborted {
    fn from(error: E) -> Self {
        Aborted::Failed(error.into())
    }
}

impl SourceStep {
    pub fn transaction(&mut self, source: &str) -> Option<&mut Transaction> {
        self.transactions.iter_mut().find(|transaction| transaction.source().name() == source)
    }

    pub async fn push(&mut self, sources: &Sources, write: &mut Write, locked: bool) -> Result<(), Failure> {
        let transaction = self.transaction(sources.source_of(&write.collection)?);
        sources.push(transaction.expect("a step is begun for the sources of its writes"), write, locked).await
    }

    /// Locks several sources in the order of their names, so that two steps cannot wait for each other.
    pub async fn lock_in_order(&mut self) -> Result<(), SourceError> {
        let mut in_order: Vec<_> = self.transactions.iter_mut().collect();
        if in_order.len() > 1 {
            in_order.sort_by_key(|transaction| transaction.source().name().to_owned());
            for transaction in in_order {
                transaction.execute(Vec::new()).await?;
            }
        }
        Ok(())
    }
}

impl Turn {
    pub async fn begin_step(&self, sources: BTreeSet<&str>) -> Result<SourceStep, SourceError> {
        let receipt = Receipt {
            repository: self.runtime.repository.id().to_owned(),
            instance: self.key().to_string(),
            step: self.instance().next_source_step(),
            attempt: random_id(),
            created_at: now(),
        };
        let mut transactions = Vec::new();
        for name in sources {
            let source = self.runtime.sources.writable(name).await?;
            let mut transaction = source.begin();
            if source.uses_receipts() {
                transaction.open_with(receipts::insert(source, &receipt));
            }
            transactions.push(transaction);
        }
        // A source without receipts cannot be rolled forward, so it had better decide.
        transactions.sort_by_key(|transaction| transaction.source().uses_receipts());
        transactions.iter_mut().skip(1).for_each(Transaction::keep_journal);
        Ok(SourceStep { receipt, transactions })
    }

    /// Rolls back a step whose writes failed. If it was the receipt that failed, the step has been taken already.
    pub async fn abandon(&mut self, step: Option<SourceStep>, failure: &Failure) -> Result<(), Error> {
        let (Failure::Source(error) | Failure::Taken(error)) = failure else { return Ok(()) };
        let met_receipt = step.is_some_and(|step| step.transactions.iter().any(Transaction::opening_failed));
        if !met_receipt || error.kind != ErrorKind::Duplicate {
            return Ok(());
        }
        let step = self.instance().next_source_step();
        self.reload().await?;
        self.hold_if_unknown(&error.source_name, step).await?;
        Err(Error::contended())
    }

    /// Commits the step's transactions together with what the engine has done since the last commit.
    pub async fn commit(&mut self, step: SourceStep, completed: Option<ActivityChange>) -> Result<(), Aborted> {
        let SourceStep { receipt, mut transactions } = step;
        transactions.retain(Transaction::has_begun);
        if transactions.is_empty() {
            return Ok(self.save(completed).await?);
        }
        let runtime = self.runtime.clone();
        let _under_way = runtime.committing.read().await;
        pause_point("written").await;

        self.instance_mut().pass_source_step(receipt.step);
        let change = self.record_intent(receipt, &mut transactions, completed).await?;
        pause_point("intent-recorded").await;

        let mut transactions = transactions.into_iter();
        match transactions.next().expect("checked above").commit().await {
            Ok(()) => pause_point("decided").await,
            Err(CommitError::Refused(error)) => {
                drop(transactions);
                self.drop_intent().await?;
                return Err(Aborted::Refused(error));
            }
            Err(CommitError::InDoubt(error)) => {
                tracing::warn!("{}: the commit is in doubt: {}", self.key(), error.for_log());
                drop(transactions);
                self.settle_in_doubt().await?;
                return Err(Error::contended().into());
            }
        }
        let mut all_followed = true;
        for follower in transactions {
            all_followed &= follower.commit().await.is_ok();
        }
        pause_point("committed").await;

        // The guard fails if another node's recovery has marked the intent. Its receipts must then be kept.
        if !all_followed || self.store(change).await.is_err() {
            self.finish_decided().await?;
        }
        pause_point("applied").await;
        Ok(())
    }

    async fn record_intent(
        &mut self,
        receipt: Receipt,
        transactions: &mut [Transaction],
        completed: Option<ActivityChange>,
    ) -> Result<Change, Error> {
        let participant = |transaction: &mut Transaction| Participant {
            source: transaction.source().name().to_owned(),
            has_receipt: transaction.source().uses_receipts(),
            journal: transaction.take_journal(),
        };
        let mut hold =
            Hold { token: receipt.attempt.clone(), marked: false, since: receipt.created_at, body: Vec::new() };
        let participants = transactions.iter_mut().map(participant).collect();
        let reason = Reason::Intent(Box::new(Intent { receipt, participants, change: self.take_change(completed) }));
        self.hold = Some(hold.clone());
        hold.body = encode(&reason);
        match reason {
            Reason::Intent(intent)
                if self.runtime.repository.hold(self.live().id, self.live().revision, hold).await? =>
            {
                Ok(intent.change)
            }
            _ => Err(Error::contended()),
        }
    }
}
