//! An instance in memory: its branches, and indexes that keep the cost of a step independent of their number.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::copy::{Copy, Declared};
use crate::definition::Definition;
use crate::effects::{Effect, Event};
use crate::graph::{Node, Process};
use crate::journal::Journal;
use crate::state::{Address, Branch, BranchId, Head, Status, Transfers, Wait};
use crate::storage::Contents;

pub struct Instance {
    pub(crate) definition: Arc<Definition>,
    pub(crate) head: Head,
    pub(crate) branches: BTreeMap<BranchId, Branch>,
    pub(crate) index: Index,
    pub(crate) contents: Contents,
    pub(crate) unsaved: Unsaved,
}

/// Derived from the branches, and never stored.
#[derive(Default)]
pub(crate) struct Index {
    pub ready: BTreeSet<BranchId>,
    pub at_source: BTreeSet<BranchId>,
    pub awaiting: BTreeSet<BranchId>,
    pub timers: BTreeSet<(i64, BranchId)>,
    pub by_pid: BTreeMap<i64, BranchId>,
    pub children: BTreeSet<(BranchId, BranchId)>,
    pub incidents: BTreeSet<BranchId>,
}

#[derive(Default)]
pub(crate) struct Unsaved {
    pub branches: BTreeSet<BranchId>,
    pub effects: Vec<Effect>,
    pub events: Vec<Event>,
    /// The decisions among `events`, so that a loop records each of its outcomes once.
    pub decisions: BTreeSet<Vec<u8>>,
    pub journal: Journal,
}

impl Index {
    fn mark(&mut self, id: BranchId, wait: &Wait, present: bool) {
        match wait {
            Wait::Ready => toggle(&mut self.ready, id, present),
            Wait::Source => toggle(&mut self.at_source, id, present),
            Wait::Condition { .. } => toggle(&mut self.awaiting, id, present),
            Wait::Activity(offer) if present => drop(self.by_pid.insert(offer.pid, id)),
            Wait::Activity(offer) => drop(self.by_pid.remove(&offer.pid)),
            Wait::Timer(_) | Wait::Children | Wait::Incident { .. } | Wait::Ended => {}
        }
        if let Some(due) = wait.due() {
            toggle(&mut self.timers, (due, id), present);
        }
    }

    pub fn mark_branch(&mut self, id: BranchId, branch: &Branch, present: bool) {
        self.mark(id, &branch.wait, present);
        if let Some(parent) = branch.parent {
            toggle(&mut self.children, (parent, id), present);
        }
        if branch.incident.is_some() {
            toggle(&mut self.incidents, id, present);
        }
    }
}

fn toggle<T: Ord>(set: &mut BTreeSet<T>, member: T, present: bool) {
    if present {
        set.insert(member);
    } else {
        set.remove(&member);
    }
}

static UNBOUND: Copy = Copy { current: None, base: None, cleared: BTreeSet::new() };

impl Instance {
    pub(crate) fn empty(definition: Arc<Definition>, head: Head) -> Self {
        Self {
            definition,
            head,
            branches: BTreeMap::new(),
            index: Index::default(),
            contents: Contents::default(),
            unsaved: Unsaved::default(),
        }
    }

    /// The version of the app that it started with.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    pub fn status(&self) -> Status {
        self.head.status
    }

    pub fn has_incidents(&self) -> bool {
        !self.index.incidents.is_empty()
    }

    /// When the next timer is due.
    pub fn next_timer(&self) -> Option<i64> {
        self.index.timers.first().filter(|_| self.head.status == Status::Running).map(|(due, _)| *due)
    }

    /// The number of the next step that writes to a source.
    pub fn next_source_step(&self) -> i64 {
        self.head.source_steps + 1
    }

    /// Records that the steps up to this one are decided, whether or not they took effect.
    pub fn pass_source_step(&mut self, step: i64) {
        self.head.source_steps = self.head.source_steps.max(step);
    }

    pub fn record(&mut self, event: Event) {
        self.unsaved.events.push(event);
    }

    pub(crate) fn branch(&self, id: BranchId) -> &Branch {
        &self.branches[&id]
    }

    pub(crate) fn branch_mut(&mut self, id: BranchId) -> &mut Branch {
        self.unsaved.branches.insert(id);
        self.branches.get_mut(&id).expect("branch ids come from the instance's own indexes")
    }

    pub(crate) fn insert_branch(&mut self, id: BranchId, branch: Branch) {
        self.index.mark_branch(id, &branch, true);
        self.unsaved.branches.insert(id);
        self.branches.insert(id, branch);
    }

    pub(crate) fn remove_branch(&mut self, id: BranchId) -> Branch {
        let branch = self.branches.remove(&id).expect("branch ids come from the instance's own indexes");
        self.index.mark_branch(id, &branch, false);
        self.unsaved.branches.insert(id);
        branch
    }

    pub(crate) fn set_wait(&mut self, id: BranchId, wait: Wait) {
        let before = std::mem::replace(&mut self.branch_mut(id).wait, wait);
        self.index.mark(id, &before, false);
        self.index.mark(id, &self.branches[&id].wait, true);
    }

    pub(crate) fn first_child(&self, id: BranchId) -> Option<BranchId> {
        self.index.children.range((id, BranchId::MIN)..=(id, BranchId::MAX)).next().map(|(_, child)| *child)
    }

    /// The branch itself, and then each ancestor.
    pub(crate) fn lineage(&self, id: BranchId) -> impl Iterator<Item = BranchId> {
        std::iter::successors(Some(id), |id| self.branch(*id).parent)
    }

    /// The branch that holds what is declared at this depth.
    pub(crate) fn owner(&self, id: BranchId, depth: usize) -> BranchId {
        self.lineage(id).find(|id| self.branch(*id).depth <= depth).unwrap_or(id)
    }

    /// These take the definition so that the result does not borrow the instance.
    pub(crate) fn process<'d>(&self, definition: &'d Definition, id: BranchId) -> &'d Process {
        &definition.graph().processes[self.branch(id).process]
    }

    pub(crate) fn node<'d>(&self, definition: &'d Definition, id: BranchId) -> &'d Node {
        &self.process(definition, id).nodes[self.branch(id).node]
    }

    pub(crate) fn declared<'d>(&self, definition: &'d Definition, address: Address) -> Declared<'d> {
        definition.declared(self.branch(address.branch).process, address.document)
    }

    pub(crate) fn place(&self, id: BranchId) -> String {
        self.process(&self.definition, id).place_of(self.node(&self.definition, id))
    }

    fn variable_owner(&self, id: BranchId, variable: usize) -> BranchId {
        self.owner(id, self.process(&self.definition, id).variables[variable].depth)
    }

    pub(crate) fn value(&self, id: BranchId, variable: usize) -> Option<&str> {
        self.branch(self.variable_owner(id, variable)).values.get(&variable).map(String::as_str)
    }

    pub(crate) fn set_value(&mut self, id: BranchId, variable: usize, value: Option<String>) {
        if self.value(id, variable) == value.as_deref() {
            return;
        }
        self.head.stirred = true;
        let values = &mut self.branch_mut(self.variable_owner(id, variable)).values;
        match value {
            Some(value) => values.insert(variable, value),
            None => values.remove(&variable),
        };
    }

    pub(crate) fn address(&self, id: BranchId, document: usize) -> Address {
        let branch = self.owner(id, self.process(&self.definition, id).documents[document].depth);
        self.branch(branch).aliases.get(&document).copied().unwrap_or(Address { branch, document })
    }

    /// Where a branch's document is held, and the declaration that governs it there.
    pub(crate) fn locate<'d>(
        &self,
        definition: &'d Definition,
        id: BranchId,
        document: usize,
    ) -> (Address, Declared<'d>) {
        let address = self.address(id, document);
        (address, self.declared(definition, address))
    }

    pub(crate) fn copy(&self, address: Address) -> &Copy {
        self.branch(address.branch).copies.get(&address.document).unwrap_or(&UNBOUND)
    }

    pub(crate) fn copy_mut(&mut self, address: Address) -> &mut Copy {
        self.head.stirred = true;
        self.branch_mut(address.branch).copies.entry(address.document).or_default()
    }

    pub(crate) fn set_copy(&mut self, address: Address, copy: Copy) {
        if *self.copy(address) == copy {
            return;
        }
        let declared = self.declared(&self.definition, address);
        let [old, new] = [self.copy(address), &copy].map(|copy| copy.base.as_ref().map(|b| declared.key_of(b.root())));
        if old != new {
            self.branch_mut(address.branch).transfers.remove(&address.document);
        }
        *self.copy_mut(address) = copy;
    }

    /// Of the original that the copy has now.
    pub(crate) fn transfers(&self, address: Address) -> Transfers {
        self.branch(address.branch).transfers.get(&address.document).copied().unwrap_or_default()
    }

    pub(crate) fn transfers_mut(&mut self, address: Address) -> &mut Transfers {
        self.branch_mut(address.branch).transfers.entry(address.document).or_default()
    }
}
