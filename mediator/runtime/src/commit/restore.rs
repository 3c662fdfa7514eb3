//! After the repository is restored from a backup, sources hold steps that it has forgotten. Taking those again would
//! double their business data, so each such instance is held for a person.

use std::sync::Arc;

use mediator_engine::{Status, encode};
use mediator_repository::Hold;
use mediator_sources::{Source, receipts};

use super::Reason;
use crate::cache::InstanceKey;
use crate::error::{Code, Error};
use crate::turn::Turn;
use crate::{Runtime, now, random_id};

/// A receipt is dated before its step is recorded. One older than this is still met when its step is taken again.
const MARGIN_MILLISECONDS: i64 = 1_000;

pub(super) fn explain(source: &str) -> String {
    format!(
        "the source `{source}` has the receipt of a step that the repository does not know, as after a restore. Compare \
         the instance with the source's data. Then cancel it, or retry this incident to let it take its steps again"
    )
}

impl Runtime {
    /// Looks for receipts that are newer than the last thing that the repository knew when this node started.
    pub(crate) async fn hold_forgotten_steps(
        self: &Arc<Self>,
        source: &Source,
        last_change_at: i64,
    ) -> Result<(), Error> {
        for (instance, step) in
            receipts::since(source, self.repository.id(), last_change_at - MARGIN_MILLISECONDS).await?
        {
            let (wftype, wfid) = instance.split_once('/').unwrap_or_default();
            match self.turn_even_if_held(&InstanceKey::new(wftype, wfid)).await {
                Ok(mut turn) => turn.hold_if_unknown(source.name(), step).await?,
                Err(error) if error.code == Code::NotFound => {
                    tracing::error!(
                        "source `{}` has data of {instance}, which the repository does not know",
                        source.name()
                    );
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

impl Turn {
    /// The turn must have been loaded after the receipt for `step` was seen.
    pub(super) async fn hold_if_unknown(&mut self, source: &str, step: i64) -> Result<(), Error> {
        let has_ended = matches!(self.instance().status(), Status::Completed | Status::Cancelled);
        if has_ended || self.hold.is_some() || step < self.instance().next_source_step() {
            return Ok(());
        }
        let body = encode(&Reason::UnknownReceipt { source: source.to_owned() });
        let hold = Hold { token: random_id(), marked: true, since: now(), body };
        let recorded = self.runtime.repository.hold(self.live().id, self.live().revision, hold).await;
        self.reload().await?;
        recorded?;
        self.recover().await
    }

    pub(super) async fn skip_unknown_receipts(&mut self) -> Result<(), Error> {
        let runtime = self.runtime.clone();
        for source in runtime.sources.with_receipts() {
            let last = receipts::last_step(source, runtime.repository.id(), &self.key().to_string()).await?;
            self.instance_mut().pass_source_step(last.unwrap_or(0));
        }
        self.save(None).await
    }
}
