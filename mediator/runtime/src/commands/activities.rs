//! Fetching an activity.

use std::sync::Arc;

use mediator_app::Agent;
use mediator_engine::{Invocation, OpenActivity};
use mediator_repository::{ActivityRecord, Assignee, Outcome};

use super::claims::taken;
use super::until_uncontended;
use crate::Runtime;
use crate::cache::InstanceKey;
use crate::error::{Code, Error};
use crate::turn::Turn;

#[derive(Clone, Debug)]
pub struct ActivityKey {
    pub instance: InstanceKey,
    pub pid: i64,
}

fn not_yours(agent: &Agent) -> Error {
    Error::new(Code::Forbidden, format!("this activity is not for `{}` to perform", agent.name))
}

/// Why an activity that is no longer open cannot be had.
pub(crate) fn finished(record: &ActivityRecord, agent: &Agent) -> Error {
    let fate = match &record.outcome {
        Outcome::Completed { performer, .. } if *performer == agent.name => "has already taken a result from you",
        Outcome::Completed { .. } => "has already been performed by somebody else",
        Outcome::Open | Outcome::Withdrawn => "has been withdrawn",
    };
    Error::new(Code::ActivityFinished, format!("the activity {} {fate}", record.name))
}

impl Runtime {
    /// Under `refresh` this reads the sources again, into the activity's own view and not into the instance's copies.
    pub async fn invocation(self: &Arc<Self>, agent: &Agent, key: &ActivityKey) -> Result<Invocation, Error> {
        until_uncontended(|| async move {
            let mut turn = self.turn(&key.instance).await?;
            let mut rows = Vec::new();
            for pull in turn.require_open(agent, key.pid).await?.pulls() {
                rows.push(self.sources.pull(&pull, None).await?);
            }
            let invocation = turn.instance_mut().hand_out(key.pid, &agent.name, rows).ok_or_else(Error::contended)?;
            turn.save_changes().await?;
            Ok(invocation)
        })
        .await
    }

    /// The `in` and `inout` variables of one of the agent's activities.
    pub async fn flow_data(self: &Arc<Self>, agent: &Agent, key: &ActivityKey) -> Result<Vec<(String, String)>, Error> {
        let turn = self.turn(&key.instance).await?;
        Ok(turn.require_open(agent, key.pid).await?.variables().to_vec())
    }
}

impl Turn {
    /// The activity if it is open, or else what became of it, provided that it is or was the agent's to perform.
    pub(crate) async fn find_activity(
        &self,
        agent: &Agent,
        pid: i64,
    ) -> Result<Result<OpenActivity<'_>, ActivityRecord>, Error> {
        if let Some(open) = self.instance().activity(pid) {
            return match open.holder() {
                _ if !open.is_for(&agent.name, &agent.roles) => Err(not_yours(agent)),
                Some(holder) if holder != agent.name => Err(taken(open.name(), holder)),
                _ => Ok(Ok(open)),
            };
        }
        let record = self.runtime.repository.activity(self.live().id, pid).await?;
        let record =
            record.ok_or_else(|| Error::new(Code::NotFound, format!("{} has no activity {pid}", self.key())))?;
        match (&record.outcome, &record.assignee) {
            // Another node has opened it since this turn began.
            (Outcome::Open, _) => Err(Error::contended()),
            (Outcome::Completed { performer, .. }, _) if *performer == agent.name => Ok(Err(record)),
            (_, Assignee::Role(role)) if agent.has_role(role) => Ok(Err(record)),
            (_, Assignee::Agent(name)) if *name == agent.name => Ok(Err(record)),
            _ => Err(not_yours(agent)),
        }
    }

    pub(crate) async fn require_open(&self, agent: &Agent, pid: i64) -> Result<OpenActivity<'_>, Error> {
        self.find_activity(agent, pid).await?.map_err(|record| finished(&record, agent))
    }
}
