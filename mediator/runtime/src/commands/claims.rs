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
            // Failures are logged where they become errors, and the next round makes up for them.
            self.review_claims().await.ok();
            sleep(REVIEW_EVERY).await;
        }
    }

    /// No provider tells of somebody who has left, so the claims of its people last only as long as their sign-ins.
    async fn review_claims(self: &Arc<Self>) -> Result<(), Error> {
        let mut holders = self.repository.holders().await?;
        holders
            .retain(|holder| !self.config.agents.by_name(&holder.agent).is_some_and(|agent| entitles(agent, holder)));
        if holders.is_empty() {
            return Ok(());
        }
        let people = self.present_people().await?;
        for holder in holders.into_iter().filter(|holder| !people.iter().any(|person| entitles(person, holder))) {
            for (wftype, wfid, pid) in self.repository.claims(holder.clone()).await? {
                // An instance that cannot take a step must not hold up the others.
                self.end_claim(&InstanceKey::new(wftype, wfid), pid, &holder.agent).await.ok();
            }
        }
        Ok(())
    }

    async fn end_claim(self: &Arc<Self>, key: &InstanceKey, pid: i64, holder: &str) -> Result<(), Error> {
        let mut turn = self.turn(key).await?;
        if turn.instance().activity(pid).is_some_and(|open| open.holder() == Some(holder)) {
            turn.instance_mut().release(pid, None);
        }
        turn.save_changes().await
    }
}

fn entitles(agent: &Agent, holder: &Holder) -> bool {
    agent.name == holder.agent && matches!(&holder.assignee, Assignee::Role(role) if agent.has_role(role))
}

pub(super) fn taken(activity: &str, holder: &str) -> Error {
    Error::new(Code::Claimed, format!("{holder} has already claimed the activity {activity}"))
}
