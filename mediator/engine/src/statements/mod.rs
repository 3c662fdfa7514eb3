//! The interpreter: one statement at a time, one branch at a time.

mod branches;
mod documents;
mod edit;

use crate::access::Next;
use crate::effects::{Event, EventKind};
use crate::exceptions::Fault;
use crate::graph::{Formula, NodeId, Op, Slot};
use crate::instance::Instance;
use crate::progress::Mark;
use crate::state::{BranchId, Status, Wait};

/// How often an `await` on a source or the clock is tested.
const POLL_MILLISECONDS: i64 = 1_000;

/// Past this, a step's history leaves out further decisions: a long loop must not make one step huge.
const MAX_DECISIONS: usize = 10_000;

/// Where a branch goes after a statement.
pub(crate) enum Flow {
    Next,
    Jump(NodeId),
    /// Stays at the statement.
    Wait(Wait),
    /// Goes on to the next statement at this time.
    Sleep(i64),
    /// Waits for its children, of which this one runs first.
    Spawned(BranchId),
    /// The branch is gone, and this one goes on.
    Ended(Option<BranchId>),
    Needs(Next),
}

impl Instance {
    /// Runs `first`, and then the other ready branches, until all wait or one needs a source.
    pub(crate) fn run(&mut self, first: Option<BranchId>, now: i64) {
        let mut current = first;
        while self.head.status == Status::Running
            && let Some(id) = current.or_else(|| self.next_ready())
        {
            current = if let Err(fault) = self.head.work.begin_statement() {
                self.raise(id, fault)
            } else if self.access(id).is_some() {
                self.set_wait(id, Wait::Source);
                None
            } else {
                let flow = self.execute(id, now);
                self.follow(id, flow, now)
            };
        }
    }

    fn next_ready(&mut self) -> Option<BranchId> {
        if self.needs_source() || self.head.work.is_spent() {
            return None;
        }
        if self.index.ready.is_empty() && std::mem::take(&mut self.head.stirred) {
            for id in self.index.awaiting.clone() {
                self.set_wait(id, Wait::Ready);
            }
        }
        self.index.ready.first().copied()
    }

    /// Moves the branch as its statement says. Returns the branch that runs next, if one must.
    pub(crate) fn follow(&mut self, id: BranchId, flow: Result<Flow, Fault>, now: i64) -> Option<BranchId> {
        match flow {
            Err(fault) => return self.raise(id, fault),
            Ok(Flow::Ended(next)) => return next,
            Ok(Flow::Next) => self.go_on(id),
            Ok(Flow::Jump(node)) => self.jump(id, node),
            Ok(Flow::Sleep(milliseconds)) => {
                self.go_to(id, self.branch(id).node + 1);
                return self.park(id, Wait::Timer(now.saturating_add(milliseconds)), None);
            }
            Ok(Flow::Wait(wait)) => return self.park(id, wait, None),
            Ok(Flow::Spawned(child)) => return self.park(id, Wait::Children, Some(child)),
            Ok(Flow::Needs(_)) => return self.park(id, Wait::Source, None),
        }
        Some(id)
    }

    fn park(&mut self, id: BranchId, wait: Wait, next: Option<BranchId>) -> Option<BranchId> {
        self.clear_incident(id);
        self.set_wait(id, wait);
        next
    }

    pub(crate) fn go_on(&mut self, id: BranchId) {
        self.leave_mark(id, Mark::WentOn);
        self.go_to(id, self.branch(id).node + 1);
    }

    fn jump(&mut self, id: BranchId, node: NodeId) {
        self.leave_mark(id, Mark::Jumped);
        self.go_to(id, node);
    }

    pub(crate) fn go_to(&mut self, id: BranchId, node: NodeId) {
        self.clear_incident(id);
        let branch = self.branch_mut(id);
        (branch.node, branch.retries) = (node, 0);
        if !matches!(branch.wait, Wait::Ready) {
            self.set_wait(id, Wait::Ready);
        }
    }

    /// Runs the branch's statement, whose pulls have been made. One that fails has changed nothing.
    pub(crate) fn execute(&mut self, id: BranchId, now: i64) -> Result<Flow, Fault> {
        let definition = &*self.definition.clone();
        match &self.node(definition, id).op {
            Op::Jump(node) => Ok(Flow::Jump(*node)),
            Op::Reset(slots) => {
                slots.iter().for_each(|slot| self.reset(id, *slot));
                Ok(Flow::Next)
            }
            Op::Branch { condition, otherwise } => {
                let holds = self.operands(id, condition, None, now).evaluate(definition, condition)?.truth()?;
                self.record_decision(id, condition, holds);
                Ok(if holds { Flow::Next } else { Flow::Jump(*otherwise) })
            }
            Op::Assign { variable, value } => {
                let value =
                    self.scalar(id, value, self.process(definition, id).variables[*variable].scalar_type, now)?;
                self.head.work.add(value.len() as u64 / 4096);
                self.assign(id, *variable, Some(value));
                Ok(Flow::Next)
            }
            Op::Edit(edit) => self.edit(id, edit, now),
            Op::Open { document, key } => self.open_document(id, *document, key, now),
            Op::ForceRefresh { document } => self.force_refresh(id, *document),
            Op::ForcePush { document } => self.force_push(id, *document),
            Op::Delete { document } => self.delete_document(id, *document),
            Op::Activity(activity) => self.offer(id, activity, now),
            Op::BeginLoop { item, list } => self.begin_loop(id, *item, list, now),
            Op::NextItem { item, done } => Ok(self.next_item(id, *item, *done)),
            Op::Fork { branches, join } => self.fork(id, branches, *join),
            Op::ForkEach { item, list, join } => self.fork_each(id, *item, list, *join, now),
            Op::EndBranch => Ok(self.end_branch(id)),
            Op::Call { process, arguments } => self.call(id, *process, arguments),
            Op::Wait { milliseconds } => Ok(Flow::Sleep(*milliseconds)),
            Op::Await { condition } => self.await_condition(id, condition, now),
            Op::Raise { exception } => Err(Fault::new(exception, format!("the script raised {exception}"))),
            Op::End => self.end_process(id),
        }
    }

    fn reset(&mut self, id: BranchId, slot: Slot) {
        match slot {
            Slot::Variable(variable) => self.set_value(id, variable, None),
            Slot::Document(document) => self.set_copy(self.address(id, document), Default::default()),
            Slot::Item(_) => {}
        }
    }

    fn await_condition(&mut self, id: BranchId, condition: &Formula, now: i64) -> Result<Flow, Fault> {
        let operands = self.operands(id, condition, None, now);
        let holds = operands.evaluate(&self.definition, condition)?.truth()?;
        if !holds {
            let polls = operands.read_clock() || self.access(id).is_some();
            return Ok(Flow::Wait(Wait::Condition { poll_at: polls.then_some(now + POLL_MILLISECONDS) }));
        }
        self.record_decision(id, condition, true);
        Ok(Flow::Next)
    }

    /// Notes the outcome, and the version of each document that the condition saw.
    fn record_decision(&mut self, id: BranchId, condition: &Formula, outcome: bool) {
        if self.unsaved.decisions.len() >= MAX_DECISIONS {
            return;
        }
        let process = self.process(&self.definition, id);
        let seen = |slot: &Slot| {
            Some((process.name_of(*slot).to_owned(), self.peek(id, *slot).ok()?.document.version().clone()))
        };
        let documents =
            condition.reads.iter().filter(|slot| matches!(slot, Slot::Document(_))).filter_map(seen).collect();
        let place = Some(self.place(id));
        self.record_once(Event { place, outcome: Some(outcome), documents, ..Event::new(EventKind::Decided) });
    }

    /// Records an event unless this step has recorded the same one, as a loop would again and again.
    pub(crate) fn record_once(&mut self, event: Event) {
        if self.unsaved.decisions.len() < MAX_DECISIONS && self.unsaved.decisions.insert(crate::storage::encode(&event))
        {
            self.record(event);
        }
    }
}
