//! What the history says about data: each change to a variable or a copy, with the event that caused it.

use mediator_document::{Differences, Document};

use crate::effects::{Event, EventKind};
use crate::instance::Instance;
use crate::state::{Address, BranchId};

/// Past this, a step's history leaves out further changes: a long loop must not make one step huge.
const MAX_CHANGES: usize = 1_000;

/// The changes among a step's events.
#[derive(Default)]
pub(crate) struct Journal {
    count: usize,
    /// Whose statements the latest `Changed` event holds.
    process: usize,
    /// The history says that it leaves out the changes of further statements.
    is_closed: bool,
}

impl Instance {
    /// What would change if the copy at `address` had this content.
    pub(crate) fn differences_to(&self, address: Address, content: Option<&Document>) -> Differences {
        self.differences(address, self.copy(address).current.as_ref(), content)
    }

    pub(crate) fn differences(
        &self,
        address: Address,
        before: Option<&Document>,
        after: Option<&Document>,
    ) -> Differences {
        let declared = self.declared(&self.definition, address);
        Differences::between(declared.name, before.map(Document::root), after.map(Document::root), declared.shape)
    }

    pub(crate) fn record_with_changes(&mut self, mut event: Event, changes: Differences) {
        let journal = &mut self.unsaved.journal;
        if journal.count < MAX_CHANGES {
            journal.count += changes.list.len();
            event.changes = changes;
        } else {
            event.changes.truncated = !changes.is_empty();
        }
        self.record(event);
    }

    /// Adds to `changes` what giving the variable this value would change.
    pub(crate) fn compare_value(&self, id: BranchId, variable: usize, value: Option<&str>, changes: &mut Differences) {
        let name = &self.process(&self.definition, id).variables[variable].name;
        changes.add_value(name, self.value(id, variable), value, None);
    }

    /// Sets a variable as a statement does.
    pub(crate) fn assign(&mut self, id: BranchId, variable: usize, value: Option<String>) {
        self.record_statement(id, |instance, changes| instance.compare_value(id, variable, value.as_deref(), changes));
        self.set_value(id, variable, value);
    }

    /// Notes what a statement is about to change. Statements with no other event between them share one, and
    /// `describe` is not called once that is full.
    pub(crate) fn record_statement(&mut self, id: BranchId, describe: impl FnOnce(&Self, &mut Differences)) {
        let (process, journal) = (self.branch(id).process, &self.unsaved.journal);
        let is_spent = journal.count >= MAX_CHANGES;
        let last = self.unsaved.events.last();
        let joined = last.filter(|last| last.kind == EventKind::Changed && journal.process == process);
        if journal.is_closed || joined.is_some_and(|event| event.changes.truncated) {
            return;
        }
        let (joins, mut changes) = (joined.is_some(), Differences::default());
        describe(self, &mut changes);
        if changes.is_empty() {
            return;
        }
        self.unsaved.journal.is_closed = is_spent;
        match self.unsaved.events.last_mut().filter(|_| joins) {
            Some(last) if is_spent => last.changes.truncated = true,
            Some(last) => {
                let listed = last.changes.list.len();
                last.changes.follow_with(changes);
                self.unsaved.journal.count += last.changes.list.len() - listed;
            }
            None => {
                self.unsaved.journal.process = process;
                let event = Event { place: Some(self.place(id)), ..Event::new(EventKind::Changed) };
                self.record_with_changes(event, changes);
            }
        }
    }
}
