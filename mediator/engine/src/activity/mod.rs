//! Activities: offering one, who may perform it, and taking it back.

mod claims;
mod edited;
mod heading;
mod result;
mod views;

use std::collections::{BTreeMap, BTreeSet};

pub use result::Accepted;
pub use views::Invocation;

use crate::definition::Definition;
use crate::effects::{Assignee, Effect, Event, EventKind};
use crate::exceptions::Fault;
use crate::graph::{Activity, Argument, Op, Slot, Who};
use crate::guests::GUEST;
use crate::instance::Instance;
use crate::state::{BranchId, Offer, Seen, View, Wait};
use crate::statements::Flow;

/// An activity that waits for its result.
#[derive(Clone, Copy)]
pub struct OpenActivity<'i> {
    pub(crate) instance: &'i Instance,
    pub(crate) branch: BranchId,
    pub(crate) activity: &'i Activity,
    pub(crate) offer: &'i Offer,
}

impl<'i> OpenActivity<'i> {
    pub fn pid(&self) -> i64 {
        self.offer.pid
    }

    pub fn name(&self) -> &'i str {
        &self.activity.name
    }

    pub fn declaration(&self) -> &'i Activity {
        self.activity
    }

    pub fn page(&self) -> Option<&'i str> {
        self.activity.page.as_deref()
    }

    pub fn form(&self) -> Option<&'i str> {
        self.activity.form.as_deref()
    }

    pub fn subject(&self) -> Option<&'i str> {
        self.offer.subject.as_deref()
    }

    pub fn priority(&self) -> i64 {
        self.offer.priority.unwrap_or_default()
    }

    pub fn due(&self) -> Option<i64> {
        self.offer.due
    }

    /// The `in` and `inout` variables.
    pub fn variables(&self) -> &'i [(String, String)] {
        &self.offer.variables
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        self.argument_names().any(|(_, known)| known == name)
    }

    pub(crate) fn argument_names(&self) -> impl Iterator<Item = (&'i Argument, &'i str)> {
        let process = self.instance.process(&self.instance.definition, self.branch);
        self.activity.arguments.iter().map(|argument| (argument, process.name_of(argument.slot)))
    }

    pub fn is_for(&self, agent: &str, roles: &[String]) -> bool {
        let head = &self.instance.head;
        let assigned = match &self.activity.who {
            Who::Role(role) => roles.contains(role),
            Who::Agent(name) => name == agent,
            Who::Starter => head.starter == agent,
            Who::Guest | Who::Anyone => agent == GUEST,
        };
        let performed = |other: &String| head.performers.get(other).is_some_and(|agents| agents.contains(agent));
        assigned && !self.activity.except.iter().any(performed)
    }
}

impl Instance {
    pub fn activity(&self, pid: i64) -> Option<OpenActivity<'_>> {
        self.open_at(*self.index.by_pid.get(&pid)?)
    }

    /// In the order that they opened.
    pub fn activities(&self) -> impl Iterator<Item = OpenActivity<'_>> {
        self.index.by_pid.values().filter_map(|id| self.open_at(*id))
    }

    fn open_at(&self, branch: BranchId) -> Option<OpenActivity<'_>> {
        let Wait::Activity(offer) = &self.branch(branch).wait else { return None };
        Some(OpenActivity { instance: self, branch, activity: self.activity_node(&self.definition, branch)?, offer })
    }

    fn activity_node<'d>(&self, definition: &'d Definition, id: BranchId) -> Option<&'d Activity> {
        if let Op::Activity(activity) = &self.node(definition, id).op { Some(activity) } else { None }
    }

    fn excluded(&self, activity: &Activity) -> Vec<String> {
        let performers = activity.except.iter().filter_map(|other| self.head.performers.get(other));
        performers.flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(crate) fn offer(&mut self, id: BranchId, activity: &Activity, now: i64) -> Result<Flow, Fault> {
        let process = self.process(&self.definition, id);
        let (mut variables, mut documents) = (Vec::new(), Vec::new());
        for (index, argument) in activity.arguments.iter().enumerate() {
            match argument.slot {
                Slot::Variable(variable) if argument.mode.reads() => {
                    variables.push((
                        process.name_of(argument.slot).to_owned(),
                        self.read_variable(id, variable)?.to_owned(),
                    ));
                }
                Slot::Variable(_) => {}
                slot => documents.push(self.first_sight(id, index, slot, argument.mode.reads())?),
            }
        }
        let (subject, priority) = (self.subject(id, activity, now)?, self.priority(id, activity, now)?);
        self.head.last_pid += 1;
        let (pid, name) = (self.head.last_pid, activity.name.clone());
        let due = self.time_allowed(activity, pid).map(|within| now.saturating_add(within));
        let assignee = match &activity.who {
            Who::Role(role) => Assignee::Role(role.clone()),
            Who::Agent(agent) => Assignee::Agent(agent.clone()),
            Who::Starter => Assignee::Agent(self.head.starter.clone()),
            Who::Guest | Who::Anyone => Assignee::Agent(GUEST.to_owned()),
        };
        let view = View::new(documents);
        let documents = self.versions_shown(id, activity, &view);
        self.record(Event { activity: Some((name.clone(), pid)), documents, ..Event::new(EventKind::ActivityOpened) });
        self.unsaved.effects.push(Effect::Offer {
            pid,
            name,
            assignee,
            excluded: self.excluded(activity),
            due,
            subject: subject.clone(),
            priority: priority.unwrap_or_default(),
        });
        let offer =
            Offer { pid, due, subject, priority, variables, views: vec![view], handed: BTreeMap::new(), holder: None };
        Ok(Flow::Wait(Wait::Activity(Box::new(offer))))
    }

    fn first_sight(&self, id: BranchId, argument: usize, slot: Slot, reads: bool) -> Result<Seen, Fault> {
        let read = reads.then(|| self.read(id, slot)).transpose()?.map(|typed| typed.document);
        let mut seen =
            Seen { argument, shown: read, copy: Default::default(), original: None, acknowledged: BTreeSet::new() };
        if let Slot::Document(document) = slot {
            let (address, declared) = self.locate(&self.definition, id, document);
            seen.copy = self.copy(address).clone();
            seen.shown = seen.copy.current.clone();
            if reads && declared.refreshes() {
                seen.original = seen.copy.base.clone();
            }
        }
        Ok(seen)
    }

    /// Takes the branch's activity off the worklists, if it has one.
    pub(crate) fn withdraw(&mut self, id: BranchId) {
        if let Some((name, pid)) = self.open_at(id).map(|open| (open.name().to_owned(), open.pid())) {
            self.unsaved.effects.push(Effect::Withdraw { pid });
            self.record(Event { activity: Some((name, pid)), ..Event::new(EventKind::ActivityWithdrawn) });
        }
    }

    /// The activity's time is up. Returns the branch that goes on, if one does.
    pub(crate) fn time_out(&mut self, id: BranchId, now: i64) -> Option<BranchId> {
        let definition = &*self.definition.clone();
        let activity = self.activity_node(definition, id)?;
        self.withdraw(id);
        if let Some(retry) = activity.retry.filter(|retry| self.branch(id).retries < retry.times) {
            self.branch_mut(id).retries += 1;
            self.set_wait(id, Wait::Timer(now.saturating_add(retry.pause_milliseconds)));
            return None;
        }
        self.branch_mut(id).retries = 0;
        self.raise(id, Fault::new("Timeout", format!("nobody performed {} in time", activity.name)))
    }

    /// Notes who performed an activity, and bars them from the open ones that ask for somebody else.
    fn add_performer(&mut self, name: &str, agent: &str) {
        if self.head.performers.entry(name.to_owned()).or_default().insert(agent.to_owned()) {
            let barred = self.activities().filter(|open| open.activity.except.iter().any(|other| other == name));
            let barred: Vec<_> =
                barred.map(|open| (open.pid(), self.excluded(open.activity), open.holder() == Some(agent))).collect();
            for (pid, excluded, is_held) in barred {
                self.unsaved.effects.push(Effect::Exclude { pid, excluded });
                if is_held {
                    self.release(pid, None);
                }
            }
        }
    }
}
