//! Statements that need a source. The engine says what to pull, is given the rows, and says what to write.

use mediator_document::{Differences, Document, OnConflict, changed_fields, copy_fields, validate};
use mediator_xml::{Element, Invalid, Shape};

use crate::copy::{Copy, Declared};
use crate::effects::{Event, EventKind};
use crate::exceptions::Fault;
use crate::graph::{EditAction, Op, Refresh, Slot};
use crate::instance::Instance;
use crate::state::{Address, BranchId, Status};
use crate::statements::Flow;

/// What an access counts for against the limit on work, so that a loop that never waits cannot hammer a source.
const ACCESS_WORK: u64 = 10;

/// The pulls that must come before a branch's statement.
pub struct Access {
    pub branch: BranchId,
    /// A locked one comes last.
    pub pulls: Vec<Pull>,
    /// The statement may go on to write.
    pub writes: bool,
    /// The pull is the statement itself.
    pub(crate) opens: bool,
}

pub struct Pull {
    /// The document's name, for messages.
    pub document: String,
    pub collection: String,
    pub shape: Option<Shape>,
    pub locator: Locator,
    /// The statement pushes this document at once, so nobody else may write it in between.
    pub lock: bool,
    pub(crate) address: Address,
}

pub enum Locator {
    Key(String),
    /// The original of this copy.
    Copy(Document),
}

/// What a statement needs after its pulls.
pub enum Next {
    Pull(Access),
    Write(Box<Write>),
}

/// A change to an original. The instance takes it over only once the source has.
pub struct Write {
    pub document: String,
    pub collection: String,
    pub shape: Option<Shape>,
    pub on_conflict: OnConflict,
    pub kind: WriteKind,
    pub(crate) address: Address,
    /// The copy after the write.
    pub(crate) copy: Copy,
}

#[derive(Clone)]
pub enum WriteKind {
    Insert { mine: Document },
    Update { base: Document, mine: Document },
    Delete { base: Document },
}

impl Pull {
    pub(crate) fn new(declared: Declared, address: Address, locator: Locator) -> Option<Self> {
        let collection = declared.binding?.collection.clone();
        Some(Self {
            document: declared.name.into(),
            collection,
            shape: declared.shape.cloned(),
            locator,
            lock: false,
            address,
        })
    }

    pub(crate) fn name(&self, mut row: Element) -> Document {
        row.name = self.document.as_str().into();
        Document::new(row)
    }
}

impl Write {
    /// The push of `copy`, or `None` if that could neither change nor meet anything.
    pub(crate) fn push(declared: Declared, address: Address, copy: &Copy) -> Option<Self> {
        let mine = copy.current.clone()?;
        let kind = match copy.base.clone() {
            None => WriteKind::Insert { mine: copy.to_insert()? },
            Some(base) => {
                let merges = declared.binding?.on_conflict == OnConflict::Merge;
                if merges && changed_fields(base.root(), mine.root(), declared.shape).is_empty() {
                    return None;
                }
                WriteKind::Update { base, mine }
            }
        };
        Self::new(declared, address, kind, copy.clone())
    }

    pub(crate) fn new(declared: Declared, address: Address, kind: WriteKind, copy: Copy) -> Option<Self> {
        let binding = declared.binding?;
        Some(Self {
            document: declared.name.into(),
            collection: binding.collection.clone(),
            shape: declared.shape.cloned(),
            on_conflict: binding.on_conflict,
            kind,
            address,
            copy,
        })
    }

    /// Takes the row as it was before the push, if there was one, and as the source stored it. What the push itself
    /// caused (keys, defaults, rounding) comes into the copy, and what others changed stays out.
    pub fn stored(&mut self, before: Option<&Element>, mut after: Element) -> Result<(), Invalid> {
        let shape = self.shape.as_ref();
        after.name = self.document.as_str().into();
        let root = match (&self.kind, before) {
            (WriteKind::Update { base, mine }, Some(before)) => {
                let mut ours = changed_fields(before, &after, shape);
                ours.extend(changed_fields(base.root(), mine.root(), shape));
                let mut root = mine.root().clone();
                copy_fields(&mut root, &after, &ours, shape);
                root
            }
            _ => after,
        };
        validate(&root, shape)?;
        self.copy = Copy::pulled(Document::new(root));
        Ok(())
    }
}

impl Instance {
    pub fn needs_source(&self) -> bool {
        self.head.status == Status::Running && !self.index.at_source.is_empty()
    }

    pub fn next_access(&self) -> Option<Access> {
        let id = *self.index.at_source.first().filter(|_| self.needs_source())?;
        Some(self.access(id).unwrap_or(Access { branch: id, pulls: Vec::new(), writes: false, opens: false }))
    }

    /// What the branch's statement needs of the sources, if anything.
    pub(crate) fn access(&self, id: BranchId) -> Option<Access> {
        let definition = &*self.definition;
        let op = &self.node(definition, id).op;
        let locate = |document: usize| self.locate(definition, id, document);
        let mut wanted: Vec<_> = self.documents_read(op).map(locate).filter(|(_, d)| d.refreshes()).collect();
        let mut written = None;
        match op {
            Op::Edit(edit) => {
                written = Some(locate(edit.document)).filter(|(_, declared)| declared.pushes_at_once());
                wanted.extend(written.filter(|(_, declared)| declared.is_direct()));
            }
            // An `out` result is measured against the document as the activity opened, and that is the row.
            Op::Activity(activity) => {
                let documents = activity.arguments.iter().filter_map(|argument| argument.slot.document());
                wanted.extend(documents.map(locate).filter(|(_, declared)| declared.is_direct()));
            }
            Op::ForceRefresh { document } => wanted.extend(Some(locate(*document)).filter(|(_, declared)| {
                declared.binding.is_some_and(|binding| binding.refresh() == Refresh::OnDemand)
            })),
            Op::ForcePush { document } | Op::Delete { document } => written = Some(locate(*document)),
            _ => {}
        }
        let mut pulls: Vec<Pull> = Vec::new();
        for (address, declared) in wanted {
            if let Some(base) = self.copy(address).base.clone()
                && pulls.iter().all(|pull| pull.address != address)
            {
                let lock = written.is_some_and(|(target, _)| target == address);
                pulls.extend(Pull::new(declared, address, Locator::Copy(base)).map(|pull| Pull { lock, ..pull }));
            }
        }
        pulls.sort_by_key(|pull| pull.lock);
        let needed = !pulls.is_empty() || written.is_some() || matches!(op, Op::Open { .. });
        needed.then_some(Access { branch: id, pulls, writes: written.is_some(), opens: false })
    }

    fn documents_read(&self, op: &Op) -> impl Iterator<Item = usize> {
        let slots = match op {
            Op::Branch { condition: formula, .. }
            | Op::Await { condition: formula }
            | Op::Assign { value: formula, .. }
            | Op::Open { key: formula, .. }
            | Op::BeginLoop { list: formula, .. }
            | Op::ForkEach { list: formula, .. } => formula.reads.clone(),
            Op::Edit(edit) => {
                let value = match &edit.action {
                    EditAction::Set(value) | EditAction::Append(Some(value)) => value.reads.as_slice(),
                    EditAction::Append(None) | EditAction::Remove => &[],
                };
                let anchor = edit.anchor.iter().flat_map(|anchor| &anchor.reads);
                anchor.filter(|slot| **slot != Slot::Document(edit.document)).chain(value).copied().collect()
            }
            Op::Activity(activity) => {
                let shown = activity.arguments.iter().filter(|a| a.mode.reads()).map(|a| &a.slot);
                let formulas = activity.subject.iter().chain(&activity.priority);
                shown.chain(formulas.flat_map(|formula| &formula.reads)).copied().collect()
            }
            Op::Call { process, arguments } => {
                let pairs = self.definition.graph().processes[*process].parameters.iter().zip(arguments);
                pairs.filter(|(parameter, _)| parameter.private_copy).map(|(_, slot)| *slot).collect()
            }
            _ => Vec::new(),
        };
        slots.into_iter().filter_map(Slot::document)
    }

    /// Takes a row for each pull and runs the statement. Unless that needs more, the instance runs on.
    pub fn pulled(&mut self, access: Access, rows: Vec<Element>, now: i64) -> Option<Next> {
        let id = access.branch;
        self.head.work.add(ACCESS_WORK);
        let flow = self
            .refresh_copies(&access, rows, now)
            .and_then(|()| if access.opens { Ok(Flow::Next) } else { self.execute(id, now) });
        if let Ok(Flow::Needs(next)) = flow {
            return Some(next);
        }
        let next = self.follow(id, flow, now);
        self.run(next, now);
        None
    }

    fn refresh_copies(&mut self, access: &Access, rows: Vec<Element>, now: i64) -> Result<(), Fault> {
        for (pull, row) in access.pulls.iter().zip(rows) {
            let document = pull.name(row);
            let copy = Copy::pulled(document.clone());
            if *self.copy(pull.address) != copy {
                self.declared(&self.definition, pull.address).validate(document.root())?;
                let changes = self.differences_to(pull.address, Some(&document));
                self.record_transfer(access.branch, EventKind::Pulled, &pull.document, &document, changes);
                self.set_copy(pull.address, copy);
                self.transfers_mut(pull.address).pulled_at = Some(now);
            }
        }
        Ok(())
    }

    /// The source has taken the statement's write, and the instance runs on.
    pub fn wrote(&mut self, id: BranchId, write: Write, now: i64) {
        let changes = self.differences_to(write.address, write.copy.current.as_ref());
        self.take_write(id, write, changes, now);
        let next = self.follow(id, Ok(Flow::Next), now);
        self.run(next, now);
    }

    pub(crate) fn take_write(&mut self, id: BranchId, write: Write, changes: Differences, now: i64) {
        let pushed = write.copy.current.clone();
        self.set_copy(write.address, write.copy);
        if let WriteKind::Delete { base } = &write.kind {
            self.record_transfer(id, EventKind::Deleted, &write.document, base, changes);
        } else if let Some(pushed) = &pushed {
            self.record_transfer(id, EventKind::Pushed, &write.document, pushed, changes);
            self.transfers_mut(write.address).pushed_at = Some(now);
        }
    }

    /// A pull or the write has failed, and the statement raises.
    pub fn access_failed(&mut self, id: BranchId, fault: Fault, now: i64) {
        if self.needs_source() && self.index.at_source.contains(&id) {
            self.head.work.add(ACCESS_WORK);
            let next = self.raise(id, fault);
            self.run(next, now);
        }
    }

    pub(crate) fn record_transfer(
        &mut self,
        id: BranchId,
        kind: EventKind,
        name: &str,
        document: &Document,
        changes: Differences,
    ) {
        let documents = vec![(name.to_owned(), document.version().clone())];
        self.record_with_changes(Event { place: Some(self.place(id)), documents, ..Event::new(kind) }, changes);
    }
}
