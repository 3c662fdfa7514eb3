//! Looking into an instance. Nothing here changes it or counts as a read under a refresh policy.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use mediator_app::Agent;
use mediator_document::Differences;
use mediator_engine::graph::Who;
use mediator_engine::{Definition, HeldDocument, Instance, OpenActivity, Progress, Scope};
use tokio::time::timeout;

use super::{Workflow, require_admin};
use crate::Runtime;
use crate::cache::InstanceKey;
use crate::error::Error;
use crate::sources::Failure;

const MAX_ACTIVITIES: usize = 50;
const MAX_SCOPES: usize = 20;
const MAX_COPIES: usize = 50;

/// How long an original may take to be read for a comparison.
const COMPARISON_WAIT: Duration = Duration::from_secs(3);

/// The first of a list that may be very long.
pub struct Few<T> {
    pub items: Vec<T>,
    pub has_more: bool,
}

impl<T> Few<T> {
    fn of(mut all: impl Iterator<Item = T>, limit: usize) -> Self {
        Self { items: all.by_ref().take(limit).collect(), has_more: all.next().is_some() }
    }
}

/// An instance as one agent may see it on a screen.
pub struct Inspection {
    pub workflow: Workflow,
    pub process: String,
    pub activities: Few<InspectedActivity>,
    pub may_cancel: bool,
    /// For admins.
    pub internals: Option<Internals>,
}

pub struct InspectedActivity {
    pub name: String,
    pub pid: i64,
    /// The viewer may perform it, and nobody else has claimed it.
    pub is_mine: bool,
    /// For admins.
    pub assignment: Option<Assignment>,
}

pub struct Assignment {
    pub subject: Option<String>,
    pub due: Option<i64>,
    pub who: Who,
    /// Activities whose performers may not perform this one.
    pub except: Vec<String>,
    /// The configured agents who may.
    pub candidates: Vec<String>,
    pub holder: Option<String>,
}

pub struct Internals {
    /// The one that the instance started with.
    pub definition: Arc<Definition>,
    pub starter: String,
    pub started_at: Option<i64>,
    pub next_timer: Option<i64>,
    pub progress: Progress,
    pub scopes: Few<Scope>,
}

/// A copy beside its original.
pub struct Comparison {
    pub process: String,
    pub copy: HeldDocument,
    pub original: Original,
}

pub enum Original {
    /// The copy has never been pushed.
    NotCreated,
    Gone,
    /// With the cause.
    Unreadable(String),
    /// From the copy to the original.
    Read(Differences),
}

impl Runtime {
    /// What new instances start with.
    pub fn processes(&self, agent: &Agent) -> Result<Arc<Definition>, Error> {
        require_admin(agent, "use the console")?;
        Ok(self.app().definition.clone())
    }

    pub async fn inspect(self: &Arc<Self>, agent: &Agent, key: &InstanceKey) -> Result<Inspection, Error> {
        let glance = self.glance(agent, key).await?;
        let instance = &glance.live().instance;
        let activity = |open: OpenActivity| InspectedActivity {
            name: open.name().to_owned(),
            pid: open.pid(),
            is_mine: open.is_for(&agent.name, &agent.roles) && open.holder().is_none_or(|holder| holder == agent.name),
            assignment: agent.is_admin().then(|| self.assignment(open)),
        };
        let mut inspection = Inspection {
            workflow: self.show(key, glance.live(), glance.is_held(), agent).await?,
            process: instance.process_name().to_owned(),
            activities: Few::of(instance.activities().map(activity), MAX_ACTIVITIES),
            may_cancel: agent.is_admin() || instance.starter() == agent.name,
            internals: None,
        };
        if agent.is_admin() {
            inspection.internals = Some(self.internals(glance.live().id, instance).await?);
        }
        Ok(inspection)
    }

    fn assignment(&self, open: OpenActivity) -> Assignment {
        let candidates = self.config.agents.iter().filter(|agent| open.is_for(&agent.name, &agent.roles));
        Assignment {
            subject: open.subject().map(str::to_owned),
            due: open.due(),
            who: open.declaration().who.clone(),
            except: open.declaration().except.clone(),
            candidates: candidates.map(|agent| agent.name.clone()).collect(),
            holder: open.holder().map(str::to_owned),
        }
    }

    async fn internals(&self, id: i64, instance: &Instance) -> Result<Internals, Error> {
        Ok(Internals {
            definition: self.definition(instance.definition().version()).await?,
            starter: instance.starter().to_owned(),
            started_at: self.repository.history(id, 0, 1).await?.first().map(|step| step.at),
            next_timer: instance.next_timer(),
            progress: instance.progress(),
            scopes: Few::of(instance.scopes(), MAX_SCOPES),
        })
    }

    /// Reads the originals of an instance's copies, all at once. The instance does not wait for that.
    pub async fn compare_copies(self: &Arc<Self>, agent: &Agent, key: &InstanceKey) -> Result<Few<Comparison>, Error> {
        let glance = self.glance(agent, key).await?;
        require_admin(agent, "compare an instance's copies")?;
        let copies = glance.live().instance.scopes().flat_map(|Scope { process, documents, .. }| {
            documents.into_iter().filter(|copy| copy.binding.is_some()).map(move |copy| (process.clone(), copy))
        });
        let Few { items, has_more } = Few::of(copies, MAX_COPIES);
        drop(glance);
        let compare = async |(process, copy)| Comparison { original: self.original(&copy).await, process, copy };
        Ok(Few { items: join_all(items.into_iter().map(compare)).await, has_more })
    }

    async fn original(&self, copy: &HeldDocument) -> Original {
        let Some(pull) = &copy.pull else { return Original::NotCreated };
        match timeout(COMPARISON_WAIT, self.sources.pull(pull, None)).await {
            Ok(Ok(row)) => Original::Read(copy.compared_with(&row)),
            Ok(Err(Failure::Missing(_))) => Original::Gone,
            Ok(Err(failure)) => Original::Unreadable(Error::from(failure).message),
            Err(_) => Original::Unreadable(format!("the source gave no answer within {COMPARISON_WAIT:?}")),
        }
    }
}
