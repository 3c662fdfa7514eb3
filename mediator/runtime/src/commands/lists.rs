//! The worklist and the list of instances.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use mediator_app::Agent;
use mediator_engine::stored_starter;
use mediator_repository::{InstanceFilter, InstanceSummary, WorkFilter, WorkItem, WorkPage};
use tokio::time::sleep;

use super::require_admin;
use crate::Runtime;
use crate::error::{Code, Error};
use crate::startup::RETRY_PAUSE;

const TEND_EVERY: Duration = Duration::from_millis(250);

/// Instances of earlier formats that are listed in one commit.
const BACKFILL_BATCH: i64 = 250;

fn no_such_place() -> Error {
    Error::new(Code::Invalid, "`after` is not a place in the worklist; follow the `next` link")
}

impl Runtime {
    /// Oldest first. Unlike [`Runtime::search_work`], it keeps nothing in memory.
    pub async fn worklist(&self, agent: &Agent, after: Option<&str>, limit: usize) -> Result<Vec<WorkItem>, Error> {
        self.repository.worklist(&agent.name, &agent.roles, after, limit).await?.ok_or_else(no_such_place)
    }

    pub async fn search_work(
        &self,
        agent: &Agent,
        filter: &WorkFilter,
        after: Option<&str>,
        limit: usize,
    ) -> Result<WorkPage, Error> {
        self.repository.search_work(&agent.name, &agent.roles, filter, after, limit).await?.ok_or_else(no_such_place)
    }

    /// Changes when the agent's worklist may have, and costs the same however long that is.
    pub async fn work_stamp(&self, agent: &Agent) -> Result<u64, Error> {
        Ok(self.repository.work_stamp(&agent.name, &agent.roles).await?)
    }

    /// Newest first. Who is no admin gets only what they have started.
    pub async fn instances(
        &self,
        agent: &Agent,
        filter: &InstanceFilter,
        after: Option<i64>,
        limit: usize,
    ) -> Result<Vec<InstanceSummary>, Error> {
        let mut filter = filter.clone();
        if !agent.is_admin() && *filter.starter.get_or_insert_with(|| agent.name.clone()) != agent.name {
            require_admin(agent, "list what somebody else has started")?;
        }
        Ok(self.repository.instances(filter, after, limit as i64).await?)
    }

    pub(crate) async fn keep_tending_board(self: Arc<Self>) {
        loop {
            // A reader that meets the same failure reports it.
            let tended = self.repository.tend_board().await;
            sleep(if tended.is_ok() { TEND_EVERY } else { RETRY_PAUSE }).await;
        }
    }

    /// Formats 1 and 2 kept an instance's starter only inside its state. Goes on until all are listed.
    pub(crate) async fn list_earlier_instances(self: Arc<Self>) {
        let mut after = Some(i64::MAX);
        while let Some(id) = after {
            match self.list_batch(id).await {
                Ok(last) => after = last,
                Err(_) => sleep(RETRY_PAUSE).await,
            }
        }
    }

    /// Returns the last id of the batch.
    async fn list_batch(&self, after: i64) -> Result<Option<i64>, Error> {
        let batch = self.repository.unlisted(after, BACKFILL_BATCH).await?;
        let last = batch.last().map(|instance| instance.id);
        try_join_all(batch.into_iter().map(|instance| {
            // A state that cannot be read is reported when the instance is used. Admins still find it in the list.
            let starter = stored_starter(&instance.state).unwrap_or_default();
            self.repository.list(instance, starter)
        }))
        .await?;
        Ok(last)
    }
}
