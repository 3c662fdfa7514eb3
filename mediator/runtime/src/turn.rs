//! A turn: one command's exclusive use of one instance, from loading it to storing what changed.

use std::sync::Arc;

use mediator_engine::{Assignee, Effect, EventKind, Instance, Status, encode};
use mediator_repository as repository;
use mediator_repository::{ActivityChange, Change, Guard, Hold, IncidentChange, Loaded, NewInstance, Part, Stored};

use crate::cache::{InstanceKey, Lease, Live};
use crate::commit::HOLD_BRANCH;
use crate::error::{Code, Error};
use crate::{Runtime, now};

/// How long a step that still needs a source is left to the node that committed it, before any node takes it up.
const HEAD_START_MILLISECONDS: i64 = 1_000;

pub(crate) struct Turn {
    pub runtime: Arc<Runtime>,
    /// Present until the turn is dropped.
    live: Option<Box<Live>>,
    /// A commit that is not settled. The instance is as it was before that commit.
    pub hold: Option<Hold>,
    /// The digests of the files that the next change takes.
    pub files: Vec<String>,
    /// The instance in memory may differ from the stored one, and must not be cached.
    stale: bool,
    lease: Lease,
}

impl Drop for Turn {
    fn drop(&mut self) {
        let reusable = !self.stale && self.hold.is_none() && !std::thread::panicking();
        if let Some(live) = self.live.take()
            && reusable
            && !live.instance.has_changes()
            && matches!(live.instance.status(), Status::Running | Status::Suspended)
        {
            self.runtime.cache.put(&self.lease, live);
        }
    }
}

pub(crate) fn no_instance(key: &InstanceKey) -> Error {
    Error::new(Code::NotFound, format!("there is no instance `{}` of the workflow `{}`", key.wfid, key.wftype))
}

impl Runtime {
    /// A turn on an instance that can take a step.
    pub(crate) async fn turn(self: &Arc<Self>, key: &InstanceKey) -> Result<Turn, Error> {
        let turn = self.turn_even_if_held(key).await?;
        turn.require_free()?;
        Ok(turn)
    }

    /// Settles a commit that is in doubt, unless that takes a person.
    pub(crate) async fn turn_even_if_held(self: &Arc<Self>, key: &InstanceKey) -> Result<Turn, Error> {
        let lease = self.cache.lease(key).await;
        let (live, hold) = match self.cache.take(&lease) {
            Some(cached) if self.repository.is_exclusive() => (cached, None),
            cached => self.load(key, cached).await?,
        };
        let mut turn = Turn { runtime: self.clone(), live: Some(live), hold, files: Vec::new(), stale: false, lease };
        if turn.hold.is_some() {
            Box::pin(turn.recover()).await?;
        }
        Ok(turn)
    }

    pub(crate) async fn load(
        &self,
        key: &InstanceKey,
        cached: Option<Box<Live>>,
    ) -> Result<(Box<Live>, Option<Hold>), Error> {
        let known_revision = cached.as_ref().map(|live| live.revision);
        match (self.repository.load(&key.wftype, &key.wfid, known_revision).await?, cached) {
            (Loaded::Found(Stored { id, definition, revision, state, parts, hold }), _) => {
                let instance = Instance::load(self.definition(&definition).await?, &state, &parts)
                    .map_err(|cause| Error::internal(format!("{key}: {cause}")))?;
                let stored_bytes = state.len() + parts.iter().map(|(_, body)| body.len()).sum::<usize>();
                Ok((Box::new(Live { id, revision, instance, stored_bytes }), hold))
            }
            (Loaded::Unchanged, Some(cached)) => Ok((cached, None)),
            _ => Err(no_instance(key)),
        }
    }

    /// Stores a new instance. `None` if there is one with that key.
    pub(crate) async fn create(
        self: &Arc<Self>,
        key: &InstanceKey,
        instance: Instance,
        files: Vec<String>,
    ) -> Result<Option<Turn>, Error> {
        let live = Box::new(Live { id: 0, revision: 0, instance, stored_bytes: 0 });
        let lease = self.cache.lease(key).await;
        let mut turn = Turn { runtime: self.clone(), live: Some(live), hold: None, files, stale: false, lease };
        let definition = turn.instance().definition().version().to_owned();
        let change = turn.take_change(None);
        let wake_at = change.wake_at;
        let starter = turn.instance().starter().to_owned();
        let new = NewInstance { wftype: key.wftype.clone(), wfid: key.wfid.clone(), definition, starter };
        let Some(id) = self.repository.create(new, change).await? else { return Ok(None) };
        turn.live_mut().id = id;
        turn.stored(wake_at);
        Ok(Some(turn))
    }
}

impl Turn {
    pub fn key(&self) -> &InstanceKey {
        &self.lease.key
    }

    pub fn live(&self) -> &Live {
        self.live.as_ref().expect("present until dropped")
    }

    fn live_mut(&mut self) -> &mut Live {
        self.live.as_mut().expect("present until dropped")
    }

    pub fn instance(&self) -> &Instance {
        &self.live().instance
    }

    pub fn instance_mut(&mut self) -> &mut Instance {
        &mut self.live_mut().instance
    }

    pub fn require_free(&self) -> Result<(), Error> {
        match self.hold {
            Some(_) => Err(Error::new(Code::InstanceHeld, "the instance is held until an admin settles its incident")),
            None => Ok(()),
        }
    }

    /// Forgets what has not been stored.
    pub async fn reload(&mut self) -> Result<(), Error> {
        self.stale = true;
        let (live, hold) = self.runtime.load(self.key(), None).await?;
        (self.live, self.hold, self.stale) = (Some(live), hold, false);
        Ok(())
    }

    pub async fn save_changes(&mut self) -> Result<(), Error> {
        if self.instance().has_changes() { self.save(None).await } else { Ok(()) }
    }

    /// Commits a step that writes to no source. It releases the hold, if there is one.
    pub async fn save(&mut self, completed: Option<ActivityChange>) -> Result<(), Error> {
        let change = self.take_change(completed);
        self.store(change).await
    }

    pub async fn store(&mut self, mut change: Change) -> Result<(), Error> {
        self.stale = true;
        let guard = match &self.hold {
            Some(Hold { token, marked, .. }) => {
                change.incidents.extend(marked.then_some(IncidentChange::Cleared { branch: HOLD_BRANCH }));
                Guard::Held { token: token.clone(), marked: *marked }
            }
            None => Guard::Free { revision: self.live().revision },
        };
        let wake_at = change.wake_at;
        if !self.runtime.repository.commit(self.live().id, guard, change).await? {
            return Err(Error::contended());
        }
        self.stored(wake_at);
        Ok(())
    }

    fn stored(&mut self, wake_at: Option<i64>) {
        self.live_mut().revision += 1;
        (self.hold, self.stale) = (None, false);
        if let Some(wake_at) = wake_at {
            self.runtime.alarm.set(wake_at);
        }
    }

    /// What the engine has done since the last commit. Until it is stored, the turn is stale.
    pub fn take_change(&mut self, completed: Option<ActivityChange>) -> Change {
        self.stale = true;
        let files = std::mem::take(&mut self.files);
        let (live, at) = (self.live_mut(), now());
        live.instance.note_end(at);
        let changes = live.instance.take_changes();
        live.stored_bytes += changes.parts.iter().flat_map(|(_, body)| body).map(Vec::len).sum::<usize>();
        let instance = &live.instance;
        let mut change = Change {
            at,
            status: match instance.status() {
                Status::Running => repository::Status::Running,
                Status::Suspended => repository::Status::Suspended,
                Status::Completed => repository::Status::Completed,
                Status::Cancelled => repository::Status::Cancelled,
            },
            wake_at: if instance.needs_source() { Some(at + HEAD_START_MILLISECONDS) } else { instance.next_timer() },
            state: changes.head,
            parts: changes.parts.into_iter().map(|(key, body)| Part { key, body }).collect(),
            files,
            activities: completed.into_iter().collect(),
            incidents: Vec::new(),
            history: (!changes.events.is_empty()).then(|| encode(&changes.events)),
        };
        changes.effects.into_iter().for_each(|effect| add_effect(&mut change, effect));
        if changes.events.iter().any(|event| matches!(event.kind, EventKind::Suspended | EventKind::Resumed)) {
            change.activities.extend(instance.activities().map(|open| ActivityChange::Relisted { pid: open.pid() }));
        }
        change
    }
}

fn add_effect(change: &mut Change, effect: Effect) {
    match effect {
        Effect::Offer { pid, name, assignee, excluded, due, subject, priority } => {
            let assignee = match assignee {
                Assignee::Role(role) => repository::Assignee::Role(role),
                Assignee::Agent(agent) => repository::Assignee::Agent(agent),
            };
            change.activities.push(ActivityChange::Opened {
                pid,
                name,
                assignee,
                excluded,
                due_at: due,
                subject,
                priority,
            });
        }
        Effect::Exclude { pid, excluded } => change.activities.push(ActivityChange::Excluded { pid, excluded }),
        Effect::Claim { pid, holder } => change.activities.push(ActivityChange::Claimed { pid, holder }),
        Effect::Withdraw { pid } => change.activities.push(ActivityChange::Withdrawn { pid }),
        Effect::RaiseIncident { branch, exception, message, place } => {
            change.incidents.push(IncidentChange::Raised { branch, exception, message, place });
        }
        Effect::ClearIncident { branch } => change.incidents.push(IncidentChange::Cleared { branch }),
    }
}
