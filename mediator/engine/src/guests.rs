//! People without an account. The engine knows them by two reserved names, and counts the links issued to them.

use crate::activity::OpenActivity;
use crate::effects::{Event, EventKind};
use crate::graph::{Activity, Who};
use crate::instance::Instance;
use crate::state::Status;

/// Whoever holds the link of an activity `by guest`.
pub const GUEST: &str = "(guest)";

/// Whoever started an instance without signing in.
pub const GUEST_STARTER: &str = "(guest starter)";

/// A guest's activity is on nobody's worklist, so without `within` it would wait unseen for ever.
const DEFAULT_WITHIN_MILLISECONDS: i64 = 14 * 24 * 60 * 60 * 1_000;

pub fn is_guest(name: &str) -> bool {
    name == GUEST || name == GUEST_STARTER
}

/// Whom a link is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    Starter,
    /// The performer of the activity with this pid.
    Performer(i64),
}

impl Holder {
    pub fn name(self) -> &'static str {
        match self {
            Holder::Starter => GUEST_STARTER,
            Holder::Performer(_) => GUEST,
        }
    }

    /// No activity has the pid 0.
    fn key(self) -> i64 {
        match self {
            Holder::Starter => 0,
            Holder::Performer(pid) => pid,
        }
    }
}

impl OpenActivity<'_> {
    /// `None` if an agent performs it.
    pub fn guest(&self) -> Option<Holder> {
        self.instance.holder(self.activity, self.pid())
    }
}

impl Instance {
    fn holder(&self, activity: &Activity, pid: i64) -> Option<Holder> {
        match activity.who {
            Who::Guest => Some(Holder::Performer(pid)),
            Who::Starter if self.head.starter == GUEST_STARTER => Some(Holder::Starter),
            _ => None,
        }
    }

    /// How long the activity that opens as `pid` stays open.
    pub(crate) fn time_allowed(&self, activity: &Activity, pid: i64) -> Option<i64> {
        activity.within_milliseconds.or_else(|| self.holder(activity, pid).map(|_| DEFAULT_WITHIN_MILLISECONDS))
    }

    /// How often the holder's link has been replaced. Only a link that says the same is good.
    pub fn link_renewals(&self, holder: Holder) -> u32 {
        self.head.link_renewals.get(&holder.key()).copied().unwrap_or(0)
    }

    /// To be called before a step is stored, since a starter's link expires some time after the last one.
    pub fn note_end(&mut self, now: i64) {
        if self.head.starter == GUEST_STARTER && matches!(self.head.status, Status::Completed | Status::Cancelled) {
            self.head.ended_at.get_or_insert(now);
        }
    }

    /// `None` unless a guest started the instance, and it has ended.
    pub fn end_for_starter(&self) -> Option<i64> {
        self.head.ended_at
    }

    /// Ends the link of an open activity. Returns false if it is not a guest's.
    pub fn renew_link(&mut self, pid: i64, agent: &str) -> bool {
        let found = self.activity(pid).and_then(|open| Some((open.guest()?, open.name().to_owned())));
        let Some((holder, name)) = found else { return false };
        *self.head.link_renewals.entry(holder.key()).or_default() += 1;
        self.record(Event { activity: Some((name, pid)), ..Event::by(EventKind::LinkRenewed, agent) });
        true
    }
}
