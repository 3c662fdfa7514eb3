//! Settling an intent whose commit was interrupted. Any node may do it, at any time, any number of times.

use std::time::Duration;

use mediator_engine::{Event, EventKind};
use mediator_repository::IncidentChange;
use mediator_sources::receipts::{self, Receipt};
use mediator_sources::{CommitError, ErrorKind, SourceError};

use super::pause::pause_point;
use super::{Intent, Participant, Reason};
use crate::commands::Repair;
use crate::error::{Code, Error};
use crate::now;
use crate::turn::Turn;

/// The incident of a held instance belongs to no branch.
pub(crate) const HOLD_BRANCH: i64 = -1;

/// The exceptions of two such incidents, which also decide what a repair means.
const COMMIT_IN_DOUBT: &str = "CommitInDoubt";
const ROLL_FORWARD_FAILED: &str = "RollForwardFailed";

/// How long another node gets to finish its own commit, which is far cheaper than recovering it.
const OWNER_GRACE_MILLISECONDS: i64 = 2_000;

/// When to ask again a source that could not be reached.
const RETRY_MILLISECONDS: i64 = 1_000;

/// What is known of an intent before asking the sources.
#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Decided,
    /// A person has seen to it that every source has the data.
    Complete,
}

enum Verdict {
    Apply,
    Drop,
    /// An incident's exception and message.
    AskPerson(&'static str, String),
}

impl Turn {
    /// Leaves the turn without a hold, unless that waits for a person.
    pub async fn recover(&mut self) -> Result<(), Error> {
        while let Some(hold) = &self.hold {
            let repository = &self.runtime.repository;
            if hold.marked && self.waits_for_person().await? {
                break;
            }
            if !hold.marked && !repository.is_exclusive() && (now() - hold.since).abs() < OWNER_GRACE_MILLISECONDS {
                tokio::time::sleep(Duration::from_millis(10)).await;
                self.reload().await?;
            } else {
                self.settle(Known::Nothing).await?;
            }
        }
        Ok(())
    }

    async fn waits_for_person(&self) -> Result<bool, Error> {
        let incidents = self.runtime.repository.incidents(Some(self.live().id), 0, i64::MAX).await?;
        Ok(incidents.iter().any(|incident| incident.branch == HOLD_BRANCH))
    }

    /// Completes this turn's own intent, whose deciding source has committed.
    pub(super) async fn finish_decided(&mut self) -> Result<(), Error> {
        if self.reload_own_intent().await? {
            self.settle(Known::Decided).await?;
        }
        self.recover().await?;
        self.require_free()
    }

    /// Settles this turn's own intent, whose deciding source did not answer. There is no other owner to wait for.
    pub(super) async fn settle_in_doubt(&mut self) -> Result<(), Error> {
        if self.reload_own_intent().await? { self.settle(Known::Nothing).await } else { Ok(()) }
    }

    /// Drops this turn's own intent, whose deciding source has refused.
    pub(super) async fn drop_intent(&mut self) -> Result<(), Error> {
        if !self.reload_own_intent().await? {
            return Err(Error::contended());
        }
        self.release().await
    }

    /// Returns false if another node has settled it meanwhile.
    async fn reload_own_intent(&mut self) -> Result<bool, Error> {
        let token = self.hold.take().map(|hold| hold.token);
        self.reload().await?;
        Ok(self.hold.as_ref().is_some_and(|hold| Some(&hold.token) == token.as_ref()))
    }

    /// Lets the instance go on as it was. A marked intent uses up the step's number, since a tombstone may stand under
    /// it. Any other must not: a restored repository would find that number free, and take a forgotten step again.
    async fn release(&mut self) -> Result<(), Error> {
        if self.hold.as_ref().is_some_and(|hold| hold.marked) {
            let step = self.instance().next_source_step();
            self.instance_mut().pass_source_step(step);
        }
        self.save(None).await
    }

    fn reason(&self) -> Result<Reason, Error> {
        let hold = self.hold.as_ref().ok_or_else(Error::contended)?;
        rmp_serde::from_slice(&hold.body).map_err(|cause| Error::internal(format!("{}: {cause}", self.key())))
    }

    /// Afterwards the turn holds what the repository holds.
    async fn settle(&mut self, known: Known) -> Result<(), Error> {
        let reason = self.reason()?;
        if self.mark(None).await? {
            pause_point("marked").await;
            let verdict = match &reason {
                Reason::Intent(intent) => self.judge(intent, known).await?,
                Reason::UnknownReceipt { source } => {
                    Verdict::AskPerson("UnknownReceipt", super::restore::explain(source))
                }
            };
            pause_point("judged").await;
            let outcome = match (verdict, reason) {
                (Verdict::Apply, Reason::Intent(intent)) => self.store(intent.change).await,
                (Verdict::AskPerson(exception, message), _) => {
                    tracing::error!("{}: {message}", self.key());
                    let (exception, place) = (exception.to_owned(), String::new());
                    self.mark(Some(IncidentChange::Raised { branch: HOLD_BRANCH, exception, message, place }))
                        .await
                        .map(drop)
                }
                _ => self.release().await,
            };
            outcome.or_else(|error| if error.code == Code::Contended { Ok(()) } else { Err(error) })?;
        }
        self.reload().await
    }

    /// From here on the intent's owner cannot apply it without keeping its receipts.
    async fn mark(&mut self, incident: Option<IncidentChange>) -> Result<bool, Error> {
        let (id, repository) = (self.live().id, self.runtime.repository.clone());
        let Some(hold) = &mut self.hold else { return Ok(false) };
        let wake_at = incident.is_none().then(|| now() + RETRY_MILLISECONDS);
        hold.marked = true;
        Ok(repository.mark(id, &hold.token, wake_at, incident).await?)
    }

    async fn judge(&self, intent: &Intent, known: Known) -> Result<Verdict, Error> {
        let Some((decider, followers)) = intent.participants.split_first() else { return Ok(Verdict::Apply) };
        let source = self.runtime.sources.get(&decider.source).ok().filter(|_| decider.has_receipt);
        match source {
            _ if known == Known::Complete => return self.close_receipts(intent).await.map(|()| Verdict::Apply),
            Some(source) if !receipts::settle(source, &intent.receipt).await.map_err(undecided)? => {
                return Ok(Verdict::Drop);
            }
            None if known == Known::Nothing => {
                let message = format!(
                    "no receipt tells whether the source `{}` committed the last step. Look at its data: \
                     confirm this incident if it did, and retry it if it did not",
                    decider.source
                );
                return Ok(Verdict::AskPerson(COMMIT_IN_DOUBT, message));
            }
            _ => {}
        }
        // Every follower is tried, since a person who confirms the step answers only for those that the incident names.
        let mut obstacles = Vec::new();
        for follower in followers {
            let obstacle = self.roll_forward(follower, &intent.receipt).await.map_err(undecided)?;
            obstacles.extend(obstacle.map(|obstacle| format!("in `{}`: {obstacle}", follower.source)));
        }
        if obstacles.is_empty() {
            return Ok(Verdict::Apply);
        }
        let message = format!(
            "the last step is committed in the source `{}`, and cannot be completed {}. Remove the cause and retry \
             this incident, or write the data by hand and confirm it",
            decider.source,
            obstacles.join("; nor ")
        );
        Ok(Verdict::AskPerson(ROLL_FORWARD_FAILED, message))
    }

    /// Keeps a node that is still recovering from writing again what a person has written by hand.
    async fn close_receipts(&self, intent: &Intent) -> Result<(), Error> {
        let with_receipts = intent.participants.iter().filter(|participant| participant.has_receipt);
        for source in with_receipts.filter_map(|participant| self.runtime.sources.get(&participant.source).ok()) {
            match receipts::settle(source, &intent.receipt).await {
                Err(error) if error.is_transient() => return Err(undecided(error)),
                // A source that cannot take a tombstone cannot take the receipt either.
                _ => {}
            }
        }
        Ok(())
    }

    /// Sees to it that a follower has the step's writes. Returns what prevents that for good, if anything does.
    async fn roll_forward(&self, follower: &Participant, receipt: &Receipt) -> Result<Option<String>, SourceError> {
        let source = match self.runtime.sources.get(&follower.source) {
            Ok(source) if follower.has_receipt => source,
            _ => return Ok(Some("no receipt tells whether it has the data".to_owned())),
        };
        let mut transaction = source.begin();
        transaction.open_with(receipts::insert(source, receipt));
        let outcome = match transaction.replay(&follower.journal).await {
            Ok(true) => transaction.commit().await.map_err(|(CommitError::Refused(e) | CommitError::InDoubt(e))| e),
            Ok(false) => return Ok(Some("its rows have changed since".to_owned())),
            Err(error) => {
                let has_it = transaction.opening_failed() && error.kind == ErrorKind::Duplicate;
                drop(transaction);
                if has_it { Ok(()) } else { Err(error) }
            }
        };
        match outcome {
            Ok(()) if receipts::keep(source, receipt).await? => Ok(None),
            Ok(()) => Ok(Some("it has the receipt of another attempt".to_owned())),
            Err(error) if error.is_transient() => Err(error),
            Err(error) => Ok(Some(error.message)),
        }
    }

    /// Acts on a person's word about a held instance.
    pub async fn repair_hold(&mut self, repair: Repair, exception: &str, agent: &str) -> Result<(), Error> {
        match (repair, self.reason()?) {
            (Repair::Confirm, Reason::UnknownReceipt { .. }) => {
                return Err(Error::new(
                    Code::Invalid,
                    "there is no step to confirm; retry the incident, or cancel the instance",
                ));
            }
            (Repair::Retry, Reason::UnknownReceipt { .. }) => self.skip_unknown_receipts().await?,
            (Repair::Retry, _) if exception == COMMIT_IN_DOUBT => self.release().await?,
            (Repair::Confirm, _) if exception == ROLL_FORWARD_FAILED => self.settle(Known::Complete).await?,
            (_, Reason::Intent(_)) => self.settle(Known::Decided).await?,
        }
        if self.hold.is_none() {
            let kind = if repair == Repair::Retry { EventKind::Retried } else { EventKind::Confirmed };
            self.instance_mut().record(Event::by(kind, agent));
            self.save(None).await?;
        }
        Ok(())
    }

    /// Whether nothing hangs on the hold, so that ending the instance leaves no step half done.
    pub fn can_abandon_hold(&self) -> bool {
        matches!(self.reason(), Ok(Reason::UnknownReceipt { .. }))
    }
}

/// Whatever kept a source from answering proves nothing, and the question is asked again later.
fn undecided(error: SourceError) -> Error {
    Error { code: Code::SourceUnavailable, ..error.into() }
}
