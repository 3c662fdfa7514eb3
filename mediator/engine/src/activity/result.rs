//! Taking a result: check it against the activity's declaration, and say what must be pushed with it.

use mediator_document::{Conflict, Differences};
use mediator_xml::Element;

use super::OpenActivity;
use super::edited::{Edited, Fields, Rejection, Revision, may_change, patch};
use crate::access::{Write, WriteKind};
use crate::copy::Copy;
use crate::data::{Input, Refusal, missing};
use crate::effects::{Event, EventKind};
use crate::graph::{Argument, Mode, Slot};
use crate::instance::Instance;
use crate::state::{Address, BranchId, Seen, View};

/// A valid result. The instance is unchanged until [`Instance::complete_activity`].
pub struct Accepted {
    /// What commits together with the result.
    pub writes: Vec<Write>,
    pid: i64,
    branch: BranchId,
    agent: String,
    view: View,
    values: Vec<(usize, String)>,
    /// The copies that change without a push.
    copies: Vec<(Address, Copy)>,
    revisions: Vec<Revision>,
}

impl Instance {
    /// Checks a result for an open activity. Of a refused one, only a conflict leaves something to store: its version.
    pub fn accept(
        &mut self,
        pid: i64,
        agent: &str,
        version: Option<&str>,
        input: &Input,
        now: i64,
    ) -> Result<Accepted, Refusal> {
        self.require_running()?;
        let open =
            self.activity(pid).filter(|open| open.offer.due.is_none_or(|due| now < due)).ok_or(Refusal::Overdue)?;
        let view = open.view(agent, version)?.clone();
        let (branch, agent) = (open.branch, agent.to_owned());
        let mut accepted = Accepted {
            writes: Vec::new(),
            pid,
            branch,
            agent,
            view,
            values: Vec::new(),
            copies: Vec::new(),
            revisions: Vec::new(),
        };
        match open.take(input, &mut accepted) {
            Ok(()) => Ok(accepted),
            Err(Rejection::Refused(refusal)) => Err(refusal),
            Err(Rejection::Contested(seen, fields)) => Err(self.conflict(&accepted, *seen, fields)),
        }
    }

    /// One of the result's pushes has met `theirs`, an original with conflicting changes.
    pub fn push_conflicted(
        &mut self,
        accepted: &Accepted,
        write: &Write,
        theirs: &Element,
        fields: Vec<Conflict>,
    ) -> Refusal {
        let found = self.open_at(accepted.branch).and_then(|open| {
            let mut results = open.document_results(&accepted.view);
            results
                .find(|(_, _, address)| *address == write.address)
                .map(|(argument, seen, _)| (argument, seen.clone()))
        });
        let (Some((argument, mut seen)), WriteKind::Update { base, .. }) = (found, &write.kind) else {
            return Refusal::UnknownVersion;
        };
        let declared = self.declared(&self.definition, write.address);
        let contested: Fields = fields.iter().map(|conflict| conflict.field.clone()).collect();
        let editable = contested.iter().filter(|field| may_change(argument, field)).cloned().collect();
        seen.original.get_or_insert_with(|| base.clone());
        patch(&mut seen.original, theirs, &contested, declared);
        patch(&mut seen.shown, theirs, &editable, declared);
        seen.acknowledged.extend(contested);
        self.conflict(accepted, seen, fields)
    }

    fn conflict(&mut self, accepted: &Accepted, seen: Seen, fields: Vec<Conflict>) -> Refusal {
        let name = self.open_at(accepted.branch).and_then(|open| open.argument_names().nth(seen.argument));
        let document = name.map(|(_, name)| name.to_owned()).unwrap_or_default();
        let updated = |known: &Seen| if known.argument == seen.argument { seen.clone() } else { known.clone() };
        let view = View::new(accepted.view.documents.iter().map(updated).collect());
        let version = view.version.clone();
        // Not as handed: a client that merely posts again must not overwrite what it has never looked at.
        self.keep_view(accepted.branch, view, None);
        Refusal::Conflict { document, fields, version }
    }

    /// The sources have taken the result's writes, and the instance runs on.
    pub fn complete_activity(&mut self, accepted: Accepted, now: i64) {
        let Accepted { writes, pid, branch: id, agent, view, values, copies, revisions } = accepted;
        let definition = &*self.definition.clone();
        let Some(activity) = self.activity_node(definition, id) else { return };
        let process = self.process(definition, id);
        let mut changes = Differences::default();
        values.iter().for_each(|(variable, value)| self.compare_value(id, *variable, Some(value), &mut changes));
        let pulled: Vec<_> = revisions.iter().filter(|revision| self.record_refresh(id, revision)).collect();
        for Revision { address, refreshed, edited } in &revisions {
            changes.follow_with(self.differences(*address, refreshed.as_ref(), edited.as_ref()));
        }
        let event = Event {
            activity: Some((activity.name.clone(), pid)),
            documents: self.versions_shown(id, activity, &view),
            variables: values
                .iter()
                .map(|(index, value)| (process.variables[*index].name.clone(), value.clone()))
                .collect(),
            ..Event::by(EventKind::ActivityCompleted, &agent)
        };
        self.record_with_changes(event, changes);
        values.into_iter().for_each(|(variable, value)| self.set_value(id, variable, Some(value)));
        copies.into_iter().for_each(|(address, copy)| self.set_copy(address, copy));
        for write in writes {
            let sent = revisions.iter().find(|revision| revision.address == write.address);
            let sent = sent.and_then(|revision| revision.edited.as_ref());
            let changes = self.differences(write.address, sent, write.copy.current.as_ref());
            self.take_write(id, write, changes, now);
        }
        pulled.iter().for_each(|revision| self.transfers_mut(revision.address).pulled_at = Some(now));
        self.go_on(id);
        self.add_performer(&activity.name, &agent);
        self.head.work = Default::default();
        self.run(Some(id), now);
    }

    /// Outside changes that come into a copy with a result are a pull, and not the performer's doing. Returns whether
    /// there are any.
    fn record_refresh(&mut self, id: BranchId, revision: &Revision) -> bool {
        let changes = self.differences_to(revision.address, revision.refreshed.as_ref());
        let Some(refreshed) = revision.refreshed.as_ref().filter(|_| !changes.is_empty()) else { return false };
        let name = self.declared(&self.definition, revision.address).name.to_owned();
        self.record_transfer(id, EventKind::Pulled, &name, refreshed, changes);
        true
    }
}

impl<'i> OpenActivity<'i> {
    fn document_results<'v>(&self, view: &'v View) -> impl Iterator<Item = (&'i Argument, &'v Seen, Address)> {
        let Self { instance, branch, activity, .. } = *self;
        view.documents.iter().filter_map(move |seen| match &activity.arguments[seen.argument] {
            argument @ Argument { slot: Slot::Document(document), mode: Mode::InOut | Mode::Out, .. } => {
                Some((argument, seen, instance.address(branch, *document)))
            }
            _ => None,
        })
    }

    fn take(&self, input: &Input, accepted: &mut Accepted) -> Result<(), Rejection> {
        let instance = self.instance;
        let process = instance.process(&instance.definition, self.branch);
        let results = || self.activity.arguments.iter().filter(|argument| argument.mode.writes());
        let (documents, variables) = process.names_by_kind(results().map(|argument| argument.slot));
        input.check_names(&format!("the result of {}", self.name()), &documents, &variables)?;
        let absent = |argument: &Argument, kind| match argument.mode {
            Mode::Out if !argument.optional => Err(missing(self.name(), kind, process.name_of(argument.slot))),
            _ => Ok(()),
        };
        for argument in results() {
            let Slot::Variable(index) = argument.slot else { continue };
            let variable = &process.variables[index];
            match input.variable(variable)? {
                // Sent back as it came, so it must not undo what another branch has set since.
                Some(value) if self.variables().iter().any(|shown| shown.0 == variable.name && shown.1 == value) => {}
                Some(value) => accepted.values.push((index, value)),
                None => absent(argument, "variable")?,
            }
        }
        let mut edits: Vec<Edited> = Vec::new();
        for (argument, seen, address) in self.document_results(&accepted.view) {
            let name = process.name_of(argument.slot);
            if edits.iter().any(|edit| edit.address == address) && input.document(name)?.is_some() {
                return Err(Refusal::Invalid(format!("`{name}` is the same document as another that is sent")).into());
            }
            match input.document(name)? {
                Some(posted) => {
                    edits.push(Edited::new(instance, argument, seen, address, posted, input.literal_fields(name))?)
                }
                None => {
                    absent(argument, "document")?;
                    accepted.copies.extend(instance.file_left_out(address).map(|empty| (address, empty)));
                }
            }
        }
        for edit in edits {
            let ((copy, revision), Edited { declared, address, .. }) = (edit.bring_in()?, edit);
            accepted.revisions.push(revision);
            match declared.pushes_at_once().then(|| Write::push(declared, address, &copy)).flatten() {
                Some(write) => accepted.writes.push(write),
                None => accepted.copies.push((address, copy)),
            }
        }
        Ok(())
    }
}
