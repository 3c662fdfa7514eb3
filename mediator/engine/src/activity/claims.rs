//! Claims: one of a role's members takes an activity for themselves.

use super::OpenActivity;
use crate::data::Refusal;
use crate::effects::{Effect, Event, EventKind};
use crate::graph::Who;
use crate::instance::Instance;
use crate::state::Wait;

impl<'i> OpenActivity<'i> {
    /// Who has claimed it.
    pub fn holder(&self) -> Option<&'i str> {
        self.offer.holder.as_deref()
    }

    /// Whether it is offered to a role, and so can be claimed.
    pub fn is_shared(&self) -> bool {
        matches!(self.activity.who, Who::Role(_))
    }
}

impl Instance {
    /// The caller has checked that the activity is for this agent, and that nobody else holds it.
    pub fn claim(&mut self, pid: i64, agent: &str) -> Result<(), Refusal> {
        self.require_running()?;
        if let Some(open) = self.activity(pid).filter(|open| !open.is_shared()) {
            return Err(Refusal::Invalid(format!("{} is yours alone, so there is nothing to claim", open.name())));
        }
        self.set_holder(pid, Some(agent), Event::by(EventKind::Claimed, agent));
        Ok(())
    }

    /// Without `agent`, the claim has lapsed because its holder may no longer perform the activity.
    pub fn release(&mut self, pid: i64, agent: Option<&str>) {
        self.set_holder(pid, None, Event { agent: agent.map(str::to_owned), ..Event::new(EventKind::Released) });
    }

    fn set_holder(&mut self, pid: i64, holder: Option<&str>, event: Event) {
        let Some(open) = self.activity(pid).filter(|open| open.holder() != holder) else { return };
        let (branch, activity, holder) = (open.branch, Some((open.name().to_owned(), pid)), holder.map(str::to_owned));
        if let Wait::Activity(offer) = &mut self.branch_mut(branch).wait {
            offer.holder.clone_from(&holder);
        }
        self.unsaved.effects.push(Effect::Claim { pid, holder });
        self.record(Event { activity, ..event });
    }
}
