//! An instance from outside: starting, timers, suspending, cancelling, and what it shows.

use std::sync::Arc;

use mediator_document::{Differences, Document, overlay};

use crate::copy::Copy;
use crate::data::{Data, Input, Refusal, missing};
use crate::definition::Definition;
use crate::effects::{Event, EventKind};
use crate::graph::Slot;
use crate::instance::Instance;
use crate::progress::Mark;
use crate::state::{Address, Branch, Head, ROOT, Status, Wait};

impl Instance {
    pub fn start(
        definition: Arc<Definition>,
        process: usize,
        starter: &str,
        input: &Input,
        input_digest: String,
        now: i64,
    ) -> Result<Self, Refusal> {
        let head = Head { starter: starter.to_owned(), input_digest, ..Head::default() };
        let mut instance = Self::empty(definition.clone(), head);
        instance.insert_branch(ROOT, Branch { process, ..Branch::default() });
        instance.take_parameters(&definition, input)?;
        let Data { documents, variables } = instance.everything();
        let mut changes = Differences::default();
        for (index, copy) in &instance.branch(ROOT).copies {
            let declared = instance.declared(&definition, Address { branch: ROOT, document: *index });
            changes.add_element(declared.name, None, copy.current.as_ref().map(Document::root), declared.shape);
        }
        let documents = documents.into_iter().map(|(name, document)| (name, document.version().clone())).collect();
        instance.record_with_changes(Event { documents, variables, ..Event::by(EventKind::Started, starter) }, changes);
        instance.run(None, now);
        Ok(instance)
    }

    fn take_parameters(&mut self, definition: &Definition, input: &Input) -> Result<(), Refusal> {
        let process = self.process(definition, ROOT);
        let slots = || process.parameters.iter().filter(|parameter| parameter.mode.reads()).map(|p| p.slot);
        let (documents, variables) = process.names_by_kind(slots());
        input.check_names(&process.name, &documents, &variables)?;
        for slot in slots() {
            let name = process.name_of(slot);
            match slot {
                Slot::Variable(index) => {
                    let value = input.variable(&process.variables[index])?;
                    self.set_value(ROOT, index, Some(value.ok_or_else(|| missing(&process.name, "variable", name))?));
                }
                Slot::Document(document) => {
                    let address = Address { branch: ROOT, document };
                    let declared = self.declared(definition, address);
                    let posted = input.document(name)?.ok_or_else(|| missing(&process.name, "document", name))?;
                    let root = overlay(&declared.empty(), posted, input.literal_fields(name), declared.shape);
                    declared.validate(&root)?;
                    self.set_copy(address, Copy::local(Document::new(root)));
                }
                Slot::Item(_) => {}
            }
        }
        Ok(())
    }

    pub fn was_started_with(&self, starter: &str, input_digest: &str) -> bool {
        self.head.starter == starter && self.head.input_digest == input_digest
    }

    pub fn starter(&self) -> &str {
        &self.head.starter
    }

    pub fn has_performer(&self, agent: &str) -> bool {
        self.head.performers.values().any(|agents| agents.contains(agent))
    }

    /// Fires the timers that are due.
    pub fn tick(&mut self, now: i64) {
        let due: Vec<_> = self.index.timers.iter().take_while(|(due, _)| *due <= now).copied().collect();
        for timer @ (_, id) in due {
            // An earlier one may have cancelled this branch, or ended the instance.
            if self.head.status != Status::Running || !self.index.timers.contains(&timer) {
                continue;
            }
            self.head.work = Default::default();
            let next = if matches!(self.branch(id).wait, Wait::Activity(_)) {
                self.time_out(id, now)
            } else {
                if let Some(node) = self.branch(id).sleeps_at() {
                    self.head.trail.add(self.branch(id).process, node, Mark::WentOn);
                }
                self.set_wait(id, Wait::Ready);
                Some(id)
            };
            self.run(next, now);
        }
    }

    pub fn suspend(&mut self, agent: &str) -> Result<(), Refusal> {
        self.change_status(Status::Suspended, EventKind::Suspended, agent).map(drop)
    }

    pub fn resume(&mut self, agent: &str, now: i64) -> Result<(), Refusal> {
        if self.change_status(Status::Running, EventKind::Resumed, agent)? {
            self.tick(now);
        }
        Ok(())
    }

    pub fn cancel(&mut self, agent: &str) -> Result<(), Refusal> {
        if self.change_status(Status::Cancelled, EventKind::Cancelled, agent)? {
            self.stop_root();
        }
        Ok(())
    }

    /// Returns false if the instance has that status already, so that a request can be repeated.
    fn change_status(&mut self, status: Status, kind: EventKind, agent: &str) -> Result<bool, Refusal> {
        match self.head.status {
            current if current == status => Ok(false),
            Status::Running | Status::Suspended => {
                self.head.status = status;
                self.record(Event::by(kind, agent));
                Ok(true)
            }
            ended => Err(Refusal::Status(ended)),
        }
    }

    pub(crate) fn stop_root(&mut self) {
        self.cancel_descendants(ROOT);
        self.interrupt(ROOT);
        self.set_wait(ROOT, Wait::Ended);
        self.branch_mut(ROOT).cursors.clear();
    }

    pub(crate) fn require_running(&self) -> Result<(), Refusal> {
        match self.head.status {
            Status::Running => Ok(()),
            other => Err(Refusal::Status(other)),
        }
    }

    /// Every variable and document of the started process that has a value.
    pub fn everything(&self) -> Data {
        let root = self.branch(ROOT);
        let variables = root.values.keys().map(|index| Slot::Variable(*index));
        self.show(variables.chain(root.copies.keys().map(|index| Slot::Document(*index))))
    }

    /// The `out` parameters, once the instance has completed.
    pub fn results(&self) -> Data {
        let parameters = self.process(&self.definition, ROOT).parameters.iter();
        self.show(parameters.filter(|p| self.head.status == Status::Completed && p.mode.writes()).map(|p| p.slot))
    }

    fn show(&self, slots: impl Iterator<Item = Slot>) -> Data {
        let mut data = Data::default();
        for slot in slots {
            let name = self.process(&self.definition, ROOT).name_of(slot).to_owned();
            match slot {
                Slot::Variable(index) => data.variables.extend(self.value(ROOT, index).map(|v| (name, v.to_owned()))),
                _ => data.documents.extend(self.peek(ROOT, slot).ok().map(|typed| (name, typed.document))),
            }
        }
        data
    }
}
