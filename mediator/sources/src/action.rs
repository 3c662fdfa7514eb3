//! Page actions that a plugin serves.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::plugin::{Operation, Reply, Scope};
use crate::pool::Purpose;
use crate::{ErrorKind, Source, SourceError};

/// One call to a handler. The header describes each field. Journals store it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub handler: String,
    pub may_write: bool,
    pub element: String,
    pub attributes: Vec<(String, String)>,
    pub text: String,
    pub parameters: Vec<(String, String)>,
    pub agent: Option<String>,
    pub posted: Option<String>,
}

impl Source {
    /// Runs a handler that does not write, outside any transaction. What it gives need not be well-formed.
    pub async fn act(&self, action: Action) -> Result<String, SourceError> {
        self.require_handler(&action.handler)?;
        if action.may_write {
            return Err(self.read_only(&action));
        }
        let mut lease = self.0.pool.lease(Purpose::Reading).await?;
        Ok(xml_of(lease.first_call(Operation::Act(Scope::Read, Arc::new(action))).await?))
    }

    pub(crate) fn require_handler(&self, handler: &str) -> Result<(), SourceError> {
        let cause = match self.0.plugin.action_names() {
            names if names.iter().any(|name| name == handler) => return Ok(()),
            [] => format!("its plugin has no handler `{handler}`, and serves no actions"),
            names => format!("its plugin has no handler `{handler}`, only {}", names.join(", ")),
        };
        Err(self.0.plugin.error(ErrorKind::Other, cause))
    }

    pub(crate) fn read_only(&self, action: &Action) -> SourceError {
        let cause = format_args!("the handler `{}` writes where only reading is allowed", action.handler);
        self.0.plugin.error(ErrorKind::ReadOnly, cause)
    }
}

pub(crate) fn xml_of(reply: Reply) -> String {
    reply.into_last().rows.text
}
