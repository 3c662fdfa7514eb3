//! What nobody handled, and an admin's repairs.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_repository::Incident;

use super::{Workflow, require_admin, until_uncontended};
use crate::cache::InstanceKey;
use crate::commit::HOLD_BRANCH;
use crate::error::{Code, Error};
use crate::{Runtime, now};

#[derive(Clone, Copy, PartialEq)]
pub enum Repair {
    /// Try the failed step again.
    Retry,
    /// The sources have the data of a commit that Mediator could not settle.
    Confirm,
}

impl Runtime {
    pub async fn incidents(&self, agent: &Agent, after: i64, limit: i64) -> Result<Vec<Incident>, Error> {
        require_admin(agent, "see incidents")?;
        Ok(self.repository.incidents(None, after, limit).await?)
    }

    pub async fn incident(&self, agent: &Agent, id: i64) -> Result<Incident, Error> {
        require_admin(agent, "see or repair incidents")?;
        self.repository
            .incident(id)
            .await?
            .ok_or_else(|| Error::new(Code::NotFound, format!("there is no open incident {id}")))
    }

    pub async fn repair(self: &Arc<Self>, agent: &Arc<Agent>, id: i64, repair: Repair) -> Result<Workflow, Error> {
        let Incident { wftype, wfid, .. } = self.incident(agent, id).await?;
        let key = &InstanceKey::new(wftype, wfid);
        until_uncontended(|| async move {
            let mut turn = self.turn_even_if_held(key).await?;
            // Read again now that the instance stands still: the branch may have moved on to another incident.
            match self.repository.incident(id).await? {
                None => {}
                Some(incident) if incident.branch == HOLD_BRANCH => {
                    turn.repair_hold(repair, &incident.exception, &agent.name).await?
                }
                Some(_) if repair == Repair::Confirm => {
                    return Err(Error::new(Code::Invalid, "only a commit that could not be settled can be confirmed"));
                }
                Some(incident) => {
                    turn.require_free()?;
                    turn.instance_mut().retry(incident.branch, &agent.name, now())?;
                    turn.save_changes().await?;
                }
            }
            turn.answer(agent).await
        })
        .await
    }
}
