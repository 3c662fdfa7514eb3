//! Raising, catching, and the incidents that remain when nobody catches.

use mediator_xml::Invalid;
use mediator_xpath::EvalError;

use crate::data::Refusal;
use crate::effects::{Effect, Event, EventKind};
use crate::graph::NodeId;
use crate::instance::Instance;
use crate::progress::Mark;
use crate::state::{BranchId, Wait};

/// Lies outside the hierarchy: a script that could catch it could go on running away.
const LIMIT_EXCEEDED: &str = "LimitExceeded";

/// An exception on its way to a handler.
#[derive(Clone, Debug)]
pub struct Fault {
    exception: String,
    pub(crate) message: String,
    retry_at: Option<i64>,
}

impl Fault {
    pub(crate) fn new(exception: &str, message: impl Into<String>) -> Self {
        Self { exception: exception.to_owned(), message: message.into(), retry_at: None }
    }

    /// If this becomes an incident, the statement is tried again unaided at `retry_at`.
    pub fn source_failure(message: impl Into<String>, retry_at: Option<i64>) -> Self {
        Self { retry_at, ..Self::new("SourceFailure", message) }
    }

    pub fn push_conflict(message: impl Into<String>) -> Self {
        Self::new("PushConflict", message)
    }

    pub fn missing_original(message: impl Into<String>) -> Self {
        Self::new("MissingOriginal", message)
    }

    pub(crate) fn invalid_document(message: impl Into<String>) -> Self {
        Self::new("InvalidDocument", message)
    }

    pub(crate) fn expression(message: impl Into<String>) -> Self {
        Self::new("ExpressionError", message)
    }

    pub(crate) fn limit(message: impl Into<String>) -> Self {
        Self::new(LIMIT_EXCEEDED, message)
    }

    pub(crate) fn unbound(name: &str) -> Self {
        Self::expression(format!("the document `{name}` is used before it is opened or written"))
    }

    pub(crate) fn never_pushed(name: &str) -> Self {
        Self::missing_original(format!("the document `{name}` cannot be refreshed: it exists only in this instance"))
    }
}

impl From<EvalError> for Fault {
    fn from(error: EvalError) -> Self {
        Self::expression(error.message)
    }
}

impl From<Invalid> for Fault {
    fn from(invalid: Invalid) -> Self {
        Self::invalid_document(invalid.to_string())
    }
}

impl Instance {
    /// Raises at the branch's current statement. Returns the branch that goes on, if a handler took it.
    pub(crate) fn raise(&mut self, id: BranchId, fault: Fault) -> Option<BranchId> {
        let place = self.place(id);
        let event = |kind| Event {
            place: Some(place.clone()),
            exception: Some((fault.exception.clone(), fault.message.clone())),
            ..Event::new(kind)
        };
        if let Some((catcher, handler)) = self.find_handler(id, &fault.exception) {
            self.record_once(event(EventKind::Caught));
            self.leave_mark(id, Mark::Raised);
            self.cancel_descendants(catcher);
            self.go_to(catcher, handler);
            self.leave_mark(catcher, Mark::Caught);
            return Some(catcher);
        }
        if self.branch(id).incident.as_ref() != Some(&fault.message) {
            self.record(event(EventKind::Incident));
        }
        let Fault { exception, message, retry_at } = fault;
        if exception == LIMIT_EXCEEDED {
            self.head.work.note_stop();
        }
        self.branch_mut(id).incident = Some(message.clone());
        self.index.incidents.insert(id);
        self.set_wait(id, Wait::Incident { retry_at });
        self.unsaved.effects.push(Effect::RaiseIncident { branch: id, exception, message, place });
        None
    }

    fn find_handler(&self, id: BranchId, exception: &str) -> Option<(BranchId, NodeId)> {
        if exception == LIMIT_EXCEEDED {
            return None;
        }
        self.lineage(id).find_map(|id| {
            let branch = self.branch(id);
            Some((id, self.definition.graph().handler(branch.process, branch.node, exception)?))
        })
    }

    pub(crate) fn clear_incident(&mut self, id: BranchId) {
        if self.index.incidents.remove(&id) {
            self.branch_mut(id).incident = None;
            self.unsaved.effects.push(Effect::ClearIncident { branch: id });
        }
    }

    /// Runs the failed statement of a branch again.
    pub fn retry(&mut self, id: BranchId, agent: &str, now: i64) -> Result<(), Refusal> {
        self.require_running()?;
        if self.branches.get(&id).is_some_and(|branch| matches!(branch.wait, Wait::Incident { .. })) {
            self.record(Event { place: Some(self.place(id)), ..Event::by(EventKind::Retried, agent) });
            self.head.work = Default::default();
            self.set_wait(id, Wait::Ready);
            self.run(Some(id), now);
        }
        Ok(())
    }
}
