//! Claiming an activity, giving it back, and ending the claims of those who may no longer perform theirs.

use std::sync::Arc;
use std::time::Duration;

use mediator_app::Agent;
use mediator_repository::{Assignee, Holder};
use tokio::time::sleep;

use super::{ActivityKey, until_uncontended};
use crate::error::{Code, Error};
use crate::{InstanceKey, Runtime};

const REVIEW_EVERY: Duration = Duration::from_secs(60);

impl Runtime {
    pub async fn claim(self: &Arc<Self>, agent: &Agent, key: &ActivityKey) -> Result<(), Error> {
        until_uncontended(|| async move {
            let mut turn = self.turn(&key.instance).await?;
            turn.require_open(agent, key.pid).await?;
            turn.instance_mut().claim(key.pid, &agent.name)?;
            turn.save_changes().await
        })
        .await
    }

    /// For the holder and for admins. An activity that nobody holds stays as it is.
    pub async fn release(self: &Arc<Self>, agent: &Agent, key: &ActivityKey) -> Result<(), Error> {
        until_uncontended(|| async move {
            let mut turn = self.turn(&key.instance).await?;
            let open = turn.instance().activity(key.pid);
            if !open.is_some_and(|open| agent.is_admin() || open.holder() == Some(&agent.name)) {
                turn.require_open(agent, key.pid).await?;
            }
            turn.instance_mut().release(key.pid, Some(&agent.name));
            turn.save_changes().await
        })
        .await
    }

    pub(crate) async fn keep_reviewing_claims(self: Arc<Self>) {
        loop {
            sleep(REVIEW_EVERY).await;
            self.clone().review_claims().await;
        }
    }

    /// Failures are logged where they become errors, and the next round makes up for them.
    pub(crate) async fn review_claims(self: Arc<Self>) {
        for holder in self.repository.holders().await.unwrap_or_default() {
            if !self.is_entitled(&holder).await.unwrap_or(true) {
                for (wftype, wfid, pid) in self.repository.claims(holder.clone()).await.unwrap_or_default() {
                    self.end_claim(&InstanceKey::new(wftype, wfid), pid, &holder.agent).await.ok();
                }
            }
        }
    }

    async fn is_entitled(&self, holder: &Holder) -> Result<bool, Error> {
        let Assignee::Role(role) = &holder.assignee else { return Ok(true) };
        Ok(self.config.agents.iter().any(|agent| agent.name == holder.agent && agent.has_role(role)))
    }

    async fn end_claim(self: &Arc<Self>, key: &InstanceKey, pid: i64, holder: &str) -> Result<(), Error> {
        let mut turn = self.turn(key).await?;
        if turn.instance().activity(pid).is_some_and(|open| open.holder() == Some(holder)) {
            turn.instance_mut().release(pid, None);
        }
        turn.save_changes().await
    }
}

pub(super) fn taken(activity: &str, holder: &str) -> Error {
    Error::new(Code::Claimed, format!("`{holder}` has already claimed the activity {activity}"))
}
