//! People without an account: following their links, and who may see or replace one.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_engine::{GUEST, GUEST_STARTER, Holder, Instance, OpenActivity};
use mediator_repository::{Outcome, WorkItem};

use super::instances::require_visible;
use super::{ActivityKey, Workflow, require_admin, until_uncontended};
use crate::cache::InstanceKey;
use crate::error::{Code, Error};
use crate::link::{Link, guest_wfid};
use crate::{Runtime, milliseconds, now};

/// Whoever repeats a guest's start is given that guest's link, so its `wfid` must be as hard to guess as a password.
const MIN_GUEST_WFID_CHARACTERS: usize = 20;

/// What a link allows: `agent` may be passed to the commands for this instance and activity, and for no other.
pub struct GuestPass {
    pub agent: Arc<Agent>,
    pub instance: InstanceKey,
    /// The name of the instance's process.
    pub process: String,
    /// `None` if the link is a starter's, and leads to the instance.
    pub activity: Option<(ActivityKey, Standing)>,
    /// The token that leads to the instance, if the guest started it.
    pub home: Option<String>,
    /// When a starter's link stops working, once the instance has ended.
    pub expires: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Open,
    Completed,
    /// Withdrawn, or out of time.
    Lapsed,
}

/// The link of an open activity.
pub struct GuestLink {
    pub name: String,
    pub pid: i64,
    pub subject: Option<String>,
    pub due: Option<i64>,
    pub token: String,
}

fn no_link() -> Error {
    Error::new(Code::NotFound, "this link is incomplete, or has been replaced")
}

fn hands_out_links(instance: &Instance, agent: &Agent) -> bool {
    agent.is_admin() || (instance.starter() == agent.name && !agent.is_guest())
}

impl Runtime {
    pub async fn follow_link(self: &Arc<Self>, token: &str) -> Result<GuestPass, Error> {
        let link = Link::from_token(&self.seal_secret, token).ok_or_else(no_link)?;
        let (link, agent) = (&link, &Agent::guest(link.holder));
        until_uncontended(|| async move {
            let turn = self.turn_even_if_held(&link.instance).await?;
            if turn.instance().link_renewals(link.holder) != link.renewals {
                return Err(no_link());
            }
            let expires = self.starters_link_expiry(turn.instance()).filter(|_| link.holder == Holder::Starter);
            if expires.is_some_and(|at| at <= now()) {
                return Err(Error::new(Code::InstanceEnded, "this link has expired"));
            }
            let mut activity = None;
            if let Some(pid) = link.pid {
                let standing = match turn.find_activity(agent, pid).await? {
                    Ok(open) if open.due().is_none_or(|due| now() < due) => Standing::Open,
                    Err(record) if matches!(record.outcome, Outcome::Completed { .. }) => Standing::Completed,
                    _ => Standing::Lapsed,
                };
                activity = Some((ActivityKey { instance: link.instance.clone(), pid }, standing));
            }
            let home = self.home_token(&link.instance, turn.instance(), agent);
            let process = turn.instance().process_name().to_owned();
            Ok(GuestPass { agent: agent.clone(), process, instance: link.instance.clone(), activity, home, expires })
        })
        .await
    }

    pub(super) fn starters_link_expiry(&self, instance: &Instance) -> Option<i64> {
        Some(instance.end_for_starter()? + milliseconds(self.config.guests.link_after_end))
    }

    /// The open activities `by guest`, oldest first, each with its link's token.
    pub async fn guest_activities(
        &self,
        agent: &Agent,
        after: Option<&str>,
        limit: usize,
    ) -> Result<Vec<(WorkItem, String)>, Error> {
        require_admin(agent, "list the guests' activities")?;
        let items = self.worklist(&Agent { name: GUEST.to_owned(), roles: Vec::new() }, after, limit).await?;
        let mut waiting = Vec::new();
        for items in items.chunk_by(|a, b| (&a.wftype, &a.wfid) == (&b.wftype, &b.wfid)) {
            let key = InstanceKey::new(&items[0].wftype, &items[0].wfid);
            let (live, _) = self.load(&key, None).await?;
            let token = |pid| self.token(&key, &live.instance, Holder::Performer(pid), Some(pid));
            waiting.extend(items.iter().map(|item| (item.clone(), token(item.pid))));
        }
        Ok(waiting)
    }

    /// Gives a guest's activity a new link, which ends the old one.
    pub async fn renew_link(self: &Arc<Self>, agent: &Arc<Agent>, key: &ActivityKey) -> Result<Workflow, Error> {
        until_uncontended(|| async move {
            let mut turn = self.turn(&key.instance).await?;
            require_visible(&key.instance, turn.instance(), agent)?;
            if !hands_out_links(turn.instance(), agent) {
                return Err(Error::new(Code::Forbidden, "only an admin or the starter may replace a guest's link"));
            }
            if !turn.instance_mut().renew_link(key.pid, &agent.name) {
                let message = format!("{} has no open activity {} for a guest", key.instance, key.pid);
                return Err(Error::new(Code::NotFound, message));
            }
            turn.save_changes().await?;
            turn.answer(agent).await
        })
        .await
    }

    /// The link of this activity, if it has one that the agent may see. A guest sees only those of a starter.
    pub(super) fn guest_link(
        &self,
        key: &InstanceKey,
        instance: &Instance,
        open: &OpenActivity,
        agent: &Agent,
    ) -> Option<GuestLink> {
        let is_own = |holder: &Holder| *holder == Holder::Starter && open.is_for(&agent.name, &[]);
        let holder = open.guest().filter(|holder| hands_out_links(instance, agent) || is_own(holder))?;
        Some(GuestLink {
            name: open.name().to_owned(),
            pid: open.pid(),
            subject: open.subject().map(Into::into),
            due: open.due(),
            token: self.token(key, instance, holder, Some(open.pid())),
        })
    }

    pub(super) fn home_token(&self, key: &InstanceKey, instance: &Instance, agent: &Agent) -> Option<String> {
        (agent.name == GUEST_STARTER).then(|| self.token(key, instance, Holder::Starter, None))
    }

    fn token(&self, key: &InstanceKey, instance: &Instance, holder: Holder, pid: Option<i64>) -> String {
        let renewals = instance.link_renewals(holder);
        Link { instance: key.clone(), holder, pid, renewals }.to_token(&self.seal_secret)
    }

    pub(super) fn wfid_for_guest(&self, sent: &str, input_digest: &str) -> Result<String, Error> {
        if sent.chars().count() < MIN_GUEST_WFID_CHARACTERS {
            let message = format!(
                "without signing in, leave out the wfid or send at least {MIN_GUEST_WFID_CHARACTERS} random characters"
            );
            return Err(Error::new(Code::Invalid, message));
        }
        Ok(guest_wfid(&self.seal_secret, sent, input_digest))
    }
}
