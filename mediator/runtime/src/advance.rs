//! Taking an instance through the statements that need a source, until it waits or ends.

use mediator_engine::{Access, Next};

use crate::commit::{Aborted, SourceStep};
use crate::error::Error;
use crate::sources::Failure;
use crate::turn::Turn;
use crate::{milliseconds, now};

/// After this many accesses the instance is stored and released, so that others, a cancel among them, get a turn.
const ACCESSES_PER_TURN: usize = 16;

impl Turn {
    /// If this fails, what remains to do is stored, and the scheduler takes it up.
    pub async fn advance(mut self) -> Result<Turn, Error> {
        loop {
            for _ in 0..ACCESSES_PER_TURN {
                let Some(access) = self.instance().next_access() else { break };
                // A write that fails is undone by loading the instance again, which must find it at this statement.
                if access.writes {
                    self.save_changes().await?;
                }
                let branch = access.branch;
                if let Some(failure) = self.perform(access).await? {
                    let retry_at = now().saturating_add(milliseconds(self.runtime.config.limits.source_retry));
                    self.instance_mut().access_failed(branch, failure.into_fault(retry_at), now());
                }
            }
            self.save_changes().await?;
            if !self.instance().needs_source() {
                return Ok(self);
            }
            let (runtime, key) = (self.runtime.clone(), self.key().clone());
            drop(self);
            self = runtime.turn(&key).await?;
            self.instance_mut().tick(now());
        }
    }

    /// Returns the failure that the statement should raise, if there is one.
    async fn perform(&mut self, access: Access) -> Result<Option<Failure>, Error> {
        let mut step = None;
        match (self.pull_and_push(access, &mut step).await, step) {
            (Ok(true), Some(step)) => match self.commit(step, None).await {
                Ok(()) => Ok(None),
                Err(Aborted::Refused(error)) => Ok(Some(error.into())),
                Err(Aborted::Failed(error)) => Err(error),
            },
            (Ok(_), _) => Ok(None),
            (Err(failure), step) => {
                self.abandon(step, &failure).await?;
                Ok(Some(failure))
            }
        }
    }

    /// Returns whether the statement has written, in `step`.
    async fn pull_and_push(&mut self, mut access: Access, step: &mut Option<SourceStep>) -> Result<bool, Failure> {
        let runtime = self.runtime.clone();
        let (sources, branch) = (&runtime.sources, access.branch);
        let mut write = loop {
            let mut rows = Vec::new();
            for pull in &access.pulls {
                let transaction = if pull.lock {
                    let source = sources.source_of(&pull.collection)?;
                    step.insert(self.begin_step([source].into()).await?).transaction(source)
                } else {
                    None
                };
                rows.push(sources.pull(pull, transaction).await?);
            }
            match self.instance_mut().pulled(access, rows, now()) {
                Some(Next::Pull(further)) => access = further,
                Some(Next::Write(write)) => break *write,
                None => return Ok(false),
            }
        };
        let (source, locked) = (sources.source_of(&write.collection)?, step.is_some());
        let step = match step {
            Some(step) => step,
            None => step.insert(self.begin_step([source].into()).await?),
        };
        step.push(sources, &mut write, locked).await?;
        self.instance_mut().wrote(branch, write, now());
        Ok(true)
    }
}
