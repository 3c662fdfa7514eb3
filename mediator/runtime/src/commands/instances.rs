//! Showing and controlling instances.

use std::sync::Arc;
use std::time::Duration;

use mediator_app::Agent;
use mediator_engine::{Data, Event, Instance, Status};
use mediator_repository::Incident;
use tokio::time::timeout;

use super::{GuestLink, require_admin, until_uncontended};
use crate::cache::{InstanceKey, Live};
use crate::error::Error;
use crate::turn::{Turn, no_instance};
use crate::{Runtime, now};

/// Activities, and incidents, that one `Workflow` lists. The worklist and the list of incidents have them all.
const MAX_LISTED: usize = 1_000;

/// How long a reader waits for a busy instance before it makes do with the last commit.
const READ_WAIT: Duration = Duration::from_millis(500);

/// An instance as one agent may see it.
pub struct Workflow {
    pub key: InstanceKey,
    pub status: Status,
    /// The name and pid of each open activity.
    pub activities: Vec<(String, i64)>,
    /// Of the guests' activities among these, as far as the agent may see them.
    pub links: Vec<GuestLink>,
    /// For a guest who started it, the token of the link that leads here.
    pub home: Option<String>,
    pub incidents: Vec<Incident>,
    /// There are more activities or incidents than are listed.
    pub truncated: bool,
    pub data: Data,
    /// The names of the documents in `data` that are files.
    pub files: Vec<String>,
}

impl Workflow {
    pub fn link(&self, pid: i64) -> Option<&GuestLink> {
        self.links.iter().find(|link| link.pid == pid)
    }
}

/// The events of one step.
pub struct HistoryEntry {
    pub step: i64,
    pub at: i64,
    pub events: Vec<Event>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Suspend,
    Resume,
    Cancel,
}

/// An instance for reading.
pub(super) enum Glance {
    Turn(Turn),
    /// It was busy, and this is its last commit.
    Stored {
        live: Box<Live>,
        is_held: bool,
    },
}

impl Glance {
    pub fn live(&self) -> &Live {
        match self {
            Glance::Turn(turn) => turn.live(),
            Glance::Stored { live, .. } => live,
        }
    }

    pub fn is_held(&self) -> bool {
        match self {
            Glance::Turn(turn) => turn.hold.is_some(),
            Glance::Stored { is_held, .. } => *is_held,
        }
    }
}

/// To anyone else the instance does not exist.
pub(super) fn require_visible(key: &InstanceKey, instance: &Instance, agent: &Agent) -> Result<(), Error> {
    let visible = agent.is_admin()
        || instance.starter() == agent.name
        || instance.has_performer(&agent.name)
        || instance.activities().any(|open| open.is_for(&agent.name, &agent.roles));
    if visible { Ok(()) } else { Err(no_instance(key)) }
}

impl Runtime {
    pub async fn workflow(self: &Arc<Self>, agent: &Agent, key: &InstanceKey) -> Result<Workflow, Error> {
        let glance = self.glance(agent, key).await?;
        self.show(key, glance.live(), glance.is_held(), agent).await
    }

    pub(super) async fn glance(self: &Arc<Self>, agent: &Agent, key: &InstanceKey) -> Result<Glance, Error> {
        let glance = match timeout(READ_WAIT, self.turn_even_if_held(key)).await {
            Ok(Ok(turn)) => Glance::Turn(turn),
            _ => self.load(key, None).await.map(|(live, hold)| Glance::Stored { live, is_held: hold.is_some() })?,
        };
        require_visible(key, &glance.live().instance, agent)?;
        Ok(glance)
    }

    /// Up to `limit` steps after the step `after`.
    pub async fn history(
        &self,
        agent: &Agent,
        key: &InstanceKey,
        after: i64,
        limit: i64,
    ) -> Result<Vec<HistoryEntry>, Error> {
        let (live, _) = self.load(key, None).await?;
        require_visible(key, &live.instance, agent)?;
        require_admin(agent, "see an instance's history")?;
        let steps = self.repository.history(live.id, after, limit).await?.into_iter();
        steps
            .map(|step| {
                rmp_serde::from_slice(&step.body).map(|events| HistoryEntry {
                    step: step.revision,
                    at: step.at,
                    events,
                })
            })
            .collect::<Result<_, _>>()
            .map_err(Error::internal)
    }

    pub async fn control(
        self: &Arc<Self>,
        agent: &Arc<Agent>,
        key: &InstanceKey,
        control: Control,
    ) -> Result<Workflow, Error> {
        until_uncontended(|| async move {
            let mut turn = self.turn_even_if_held(key).await?;
            require_visible(key, turn.instance(), agent)?;
            if control != Control::Cancel {
                require_admin(agent, "suspend or resume an instance")?;
            } else if turn.instance().starter() != agent.name {
                require_admin(agent, "cancel what somebody else has started")?;
            }
            if !(control == Control::Cancel && agent.is_admin() && turn.can_abandon_hold()) {
                turn.require_free()?;
            }
            match control {
                Control::Suspend => turn.instance_mut().suspend(&agent.name),
                Control::Resume => turn.instance_mut().resume(&agent.name, now()),
                Control::Cancel => turn.instance_mut().cancel(&agent.name),
            }?;
            turn.save_changes().await?;
            turn.answer(agent).await
        })
        .await
    }

    pub(super) async fn show(
        &self,
        key: &InstanceKey,
        live: &Live,
        held: bool,
        agent: &Agent,
    ) -> Result<Workflow, Error> {
        let instance = &live.instance;
        let mut incidents = Vec::new();
        if (held || instance.has_incidents()) && !agent.is_guest() {
            incidents = self.repository.incidents(Some(live.id), 0, MAX_LISTED as i64 + 1).await?;
        }
        let (mut activities, mut links) = (Vec::new(), Vec::new());
        let open = instance.activities().map(|open| (open, self.guest_link(key, instance, &open, agent)));
        // A guest learns nothing of other people's work.
        for (open, link) in open.filter(|(_, link)| link.is_some() || !agent.is_guest()).take(MAX_LISTED + 1) {
            activities.push((open.name().to_owned(), open.pid()));
            links.extend(link);
        }
        let truncated = activities.len().max(incidents.len()) > MAX_LISTED;
        activities.truncate(MAX_LISTED);
        incidents.truncate(MAX_LISTED);
        let data = match agent {
            _ if agent.is_admin() => instance.everything(),
            _ if instance.starter() == agent.name => instance.results(),
            _ => Data::default(),
        };
        let files =
            data.documents.iter().map(|(name, _)| name).filter(|name| instance.has_file(name)).cloned().collect();
        let home = self.home_token(key, instance, agent);
        Ok(Workflow {
            key: key.clone(),
            status: instance.status(),
            activities,
            links,
            home,
            incidents,
            truncated,
            data,
            files,
        })
    }
}

impl Turn {
    async fn show(&self, agent: &Agent) -> Result<Workflow, Error> {
        self.runtime.show(self.key(), self.live(), self.hold.is_some(), agent).await
    }

    /// Lets the instance run on, and shows it once it waits or ends. If that takes too long or fails, it shows the
    /// instance as it is committed now: what remains to do is stored with it.
    pub(super) async fn answer(self, agent: &Arc<Agent>) -> Result<Workflow, Error> {
        let committed = self.show(agent).await;
        if self.hold.is_some() || !self.instance().needs_source() {
            return committed;
        }
        let (limit, agent) = (self.runtime.config.limits.answer_wait, agent.clone());
        let advancing = tokio::spawn(async move { self.advance().await?.show(&agent).await });
        match timeout(limit, advancing).await {
            Ok(Ok(Ok(advanced))) => Ok(advanced),
            _ => committed,
        }
    }
}
