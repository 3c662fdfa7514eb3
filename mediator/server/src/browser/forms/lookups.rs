//! Running the pages that a form's choices and checks come from.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use mediator_forms::{Form, Lookup};
use mediator_runtime::{Code, Error};
use mediator_xml::Element;
use tokio::time::{Instant, timeout_at};

use super::Visit;

/// For all look-ups of a form. A source that hangs must not keep the form from its reader.
const PATIENCE: Duration = Duration::from_secs(5);

/// So that one form does not take all connections of a source.
const AT_ONCE: usize = 4;

impl Visit<'_> {
    /// Gives the form the answers that can be had, and says whether that is all which the agent may have.
    pub(super) async fn look_up(&self, form: &mut Form, flow: &[(String, String)]) -> bool {
        let (lookups, deadline) = (form.lookups(), Instant::now() + PATIENCE);
        let answers = stream::iter(lookups).map(|lookup| self.answer(lookup, flow, deadline)).buffered(AT_ONCE);
        let answers: Vec<_> = answers.collect().await;
        let is_complete = answers.iter().all(|answer| matches!(answer, Ok(_) | Err(Code::Forbidden)));
        let unusable = form.answer(&answers.into_iter().flatten().collect::<Vec<_>>());
        unusable.iter().for_each(|reason| tracing::warn!("a look-up failed: {reason}"));
        is_complete && unusable.is_empty()
    }

    async fn answer(
        &self,
        lookup: Lookup,
        flow: &[(String, String)],
        deadline: Instant,
    ) -> Result<(Lookup, Element), Code> {
        let running = self.runtime.look_up(self.agent, &lookup.page, &lookup.parameters, flow);
        let too_slow = |_| Err(Error::new(Code::SourceUnavailable, "it took too long"));
        match timeout_at(deadline, running).await.unwrap_or_else(too_slow) {
            Ok(root) => Ok((lookup, root)),
            // One type serves the forms of many roles, and not each of them needs its look-ups.
            Err(error) if error.code == Code::Forbidden => Err(error.code),
            Err(error) => {
                tracing::warn!("the look-up in `{}` failed: {}", lookup.page, error.message.escape_debug());
                Err(error.code)
            }
        }
    }
}
