//! Follows one document along every path, to find pulls that discard a write or have no original.
//!
//! Conditions are not evaluated. Each branch of a fork starts from the state at the fork, so races are not seen.
//! A called process is walked once for each state that a document enters it in.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use mediator_engine::graph::{NodeId, Op, Push, Refresh, Slot};

use super::handlers::{Point, handlers};
use super::usage::{DocumentId, Usage};
use crate::facts::{Access, AccessKind, Action, Pass};
use crate::report::{At, Report, Warning};

/// Bounds the recursion. Calls below it, like recursive ones, are taken to leave nothing to warn of.
const MAX_CALL_DEPTH: usize = 100;

pub fn check(usage: &Usage, report: &mut Report) {
    let handlers: Vec<_> =
        usage.facts.iter().enumerate().map(|(process, facts)| handlers(usage.graph, process, facts)).collect();
    let mut flow = Flow { usage, handlers: &handlers, report, summaries: HashMap::new(), call_depth: 0 };
    for id in usage.documents() {
        if let Some(binding) = &usage.declaration(id).binding
            && binding.push() != Push::Immediate
        {
            let (reads_pull, is_pushed) = (binding.refresh() == Refresh::Always, binding.push() == Push::OnDemand);
            flow.walk(Entry { id, reads_pull, is_pushed, phase: Phase::Unbound });
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Unbound,
    /// Created by a write, and not yet pushed.
    Local,
    /// Has an original, and no write to lose.
    Clean,
    /// Has an original, and a write that is not yet pushed.
    Dirty,
    /// In a handler that only a fault leads to. It counts as clean until it meets a path that is known.
    Unknown,
}

#[derive(Clone, Copy)]
struct State {
    phase: Phase,
    /// The write that made it local or dirty, unless that came before this process was called.
    written_at: Option<At>,
}

impl State {
    const UNBOUND: Self = Self { phase: Phase::Unbound, written_at: None };
    const UNKNOWN: Self = Self { phase: Phase::Unknown, written_at: None };
    const CLEAN: Self = Self { phase: Phase::Clean, written_at: None };

    /// This state of a called process, as one of its caller.
    fn after(self, at_call: Self) -> Self {
        let is_written = matches!(self.phase, Phase::Local | Phase::Dirty);
        Self { written_at: self.written_at.or(at_call.written_at.filter(|_| is_written)), ..self }
    }
}

/// A document as it enters a process.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Entry {
    id: DocumentId,
    reads_pull: bool,
    /// Its writes are meant for the source. Others are bound to go when it is opened again.
    is_pushed: bool,
    phase: Phase,
}

#[derive(Clone, Copy)]
struct Pull {
    at: At,
    opens: bool,
}

/// What a process does with a document.
#[derive(Default)]
struct Summary {
    /// The first refresh and the first `openDocument` that meet the caller's write.
    pulls: Vec<Pull>,
    returned: Vec<State>,
    escaped: Vec<State>,
}

struct Flow<'a, 's> {
    usage: &'a Usage<'a>,
    /// By process and node.
    handlers: &'a [Vec<Vec<Point>>],
    report: &'a mut Report<'s>,
    summaries: HashMap<Entry, Rc<Summary>>,
    call_depth: usize,
}

/// The walk of one document through one process.
struct Walk<'a> {
    entry: Entry,
    accesses: &'a [Access],
    pending: Vec<(Point, State)>,
    summary: Summary,
}

impl<'a> Walk<'a> {
    fn accesses_between(&self, first: NodeId, end: NodeId) -> &'a [Access] {
        let position = |node| self.accesses.partition_point(|access| access.node < node);
        &self.accesses[position(first)..position(end)]
    }
}

impl Flow<'_, '_> {
    fn walk(&mut self, entry: Entry) -> Summary {
        let process = &self.usage.graph.processes[entry.id.process];
        // The handlers lie at the bottom of the stack, so they come up after all that the start leads to.
        let catches = process.scopes.iter().flat_map(|scope| &scope.catches).rev();
        let mut pending: Vec<_> = catches.map(|&(_, handler)| (Point::Node(handler), State::UNKNOWN)).collect();
        pending.push((Point::Node(0), State { phase: entry.phase, written_at: None }));
        let accesses = &self.usage.facts_of(entry.id).accesses;
        let mut walk = Walk { entry, accesses, pending, summary: Summary::default() };
        let (mut reached, mut seen) = (HashSet::new(), HashSet::new());
        while let Some((point, state)) = walk.pending.pop() {
            let is_known = !reached.insert(point) && state.phase == Phase::Unknown;
            if is_known || !seen.insert((point, state.phase, state.written_at.is_some())) {
                continue;
            }
            match point {
                Point::Node(node) => self.visit(&mut walk, node, state),
                Point::Scope(scope) => {
                    let handlers = process.scopes[scope].catches.iter().map(|&(_, handler)| Point::Node(handler));
                    let outer = Point::unknown_exception_in(self.usage.facts[entry.id.process].outer_scopes[scope]);
                    walk.pending.extend(handlers.chain([outer]).map(|point| (point, state)));
                }
                Point::Returned => walk.summary.returned.push(state),
                Point::Escaped => walk.summary.escaped.push(state),
            }
        }
        walk.summary
    }

    fn visit(&mut self, walk: &mut Walk, node: NodeId, before: State) {
        let (mut done, mut failed) = (vec![before], vec![before]);
        for access in walk.accesses_between(node, node + 1) {
            // Only a call leaves several states, and only one that gets the document twice has an access after that.
            let Some(&state) = done.first() else { break };
            (done, failed) = match access.kind {
                AccessKind::Direct(action) => self.act(walk, action, access.at, state),
                AccessKind::Pass(pass) => self.pass(walk, pass, access.at, state),
            };
        }
        let DocumentId { process, document } = walk.entry.id;
        match &self.usage.graph.processes[process].nodes[node].op {
            Op::Reset(slots) if slots.contains(&Slot::Document(document)) => done = vec![State::UNBOUND],
            Op::End => walk.pending.push((Point::Returned, before)),
            _ => {}
        }
        for next in self.successors(walk, node) {
            walk.pending.extend(done.iter().map(|&state| (Point::Node(next), state)));
        }
        for &point in &self.handlers[process][node] {
            walk.pending.extend(failed.iter().map(|&state| (point, state)));
        }
    }

    /// The states after the action, and after its failure.
    fn act(&mut self, walk: &mut Walk, action: Action, at: At, before: State) -> (Vec<State>, Vec<State>) {
        let written = |phase| State { phase, written_at: Some(at) };
        let (done, failed) = match (action, before.phase) {
            (Action::Write, Phase::Unbound) => (written(Phase::Local), before),
            (Action::Write, Phase::Clean | Phase::Unknown) if !self.report.allows(Warning::LOST_WRITE, at) => {
                (written(Phase::Dirty), before)
            }
            (Action::Write, _) => (before, before),
            (Action::Open, _) => {
                self.pull(walk, at, Pull { at, opens: true }, before);
                (State::CLEAN, before)
            }
            (Action::Delete, _) => (State::UNBOUND, before),
            // Refreshing after a failed push is how a script gives up its write.
            (Action::ForcePush, _) => (State::CLEAN, State::CLEAN),
            (Action::Read, Phase::Local | Phase::Dirty) if !walk.entry.reads_pull => (before, before),
            (Action::Read | Action::ForceRefresh, _) => {
                self.pull(walk, at, Pull { at, opens: false }, before);
                (State::CLEAN, State::CLEAN)
            }
        };
        (vec![done], vec![failed])
    }

    fn pass(&mut self, walk: &mut Walk, pass: Pass, at: At, before: State) -> (Vec<State>, Vec<State>) {
        let Some(id) = self.usage.alias(pass) else { return self.act(walk, Action::Read, at, before) };
        let summary = self.summary(Entry { id, phase: before.phase, ..walk.entry });
        for &pull in &summary.pulls {
            self.pull(walk, at, pull, before);
        }
        let in_caller = |states: &[State]| states.iter().map(|state| state.after(before)).collect();
        (in_caller(&summary.returned), in_caller(&summary.escaped))
    }

    fn summary(&mut self, entry: Entry) -> Rc<Summary> {
        if let Some(summary) = self.summaries.get(&entry) {
            return summary.clone();
        }
        let mut summary = Rc::new(Summary { returned: vec![State::CLEAN], ..Summary::default() });
        if self.call_depth < MAX_CALL_DEPTH {
            self.summaries.insert(entry, summary);
            self.call_depth += 1;
            summary = Rc::new(self.walk(entry));
            self.call_depth -= 1;
            self.summaries.insert(entry, summary.clone());
        }
        summary
    }

    /// The document is pulled by the access `at`, or inside the call that it belongs to.
    fn pull(&mut self, walk: &mut Walk, at: At, pull: Pull, state: State) {
        let warning = match state.phase {
            _ if pull.opens && !walk.entry.is_pushed => return,
            Phase::Local if !pull.opens => Warning::LOCAL_PULL,
            Phase::Local | Phase::Dirty => Warning::LOST_WRITE,
            Phase::Unbound | Phase::Clean | Phase::Unknown => return,
        };
        if self.report.allows(warning, at) {
            return;
        }
        let Some(written_at) = state.written_at else {
            if walk.summary.pulls.iter().all(|known| known.opens != pull.opens) {
                walk.summary.pulls.push(pull);
            }
            return;
        };
        if pull.opens && self.report.allows(warning, written_at) {
            return;
        }
        let name = &self.usage.declaration(walk.entry.id).name;
        let (action, verb) = match (pull.opens, walk.entry.reads_pull) {
            (true, _) => ("`openDocument`", "replaces"),
            (false, true) => ("read", "refreshes"),
            (false, false) => ("`forceRefresh`", "refreshes"),
        };
        let subject = if pull.at == at {
            format!("this {action}")
        } else {
            format!("the {action} at {}", self.report.place(pull.at))
        };
        let write = self.report.place(written_at);
        let (message, advice) = if warning == Warning::LOCAL_PULL {
            let message = format!("{subject} pulls `{name}`, which exists only locally since its creation at {write}");
            (message, "open it before the write, or push it before the pull")
        } else {
            let message = format!("{subject} {verb} `{name}`, and discards the unpushed write at {write}");
            (message, "push the write with `forcePush` first")
        };
        self.report.warn(warning, at, message, advice);
    }

    fn successors(&self, walk: &Walk, node: NodeId) -> Vec<NodeId> {
        let process = walk.entry.id.process;
        let nodes = &self.usage.graph.processes[process].nodes;
        let untouched = |first, end| walk.accesses_between(first, end).is_empty();
        match nodes[node].op {
            Op::Jump(target) => vec![target],
            Op::Branch { otherwise: other, .. }
            | Op::NextItem { done: other, .. }
            | Op::ForkEach { join: other, .. } => vec![other, node + 1],
            Op::Fork { ref branches, join } => {
                branches.iter().copied().chain(untouched(node, join).then_some(join)).collect()
            }
            // A branch that leaves the document alone must not undo, at the join, what another did to it.
            Op::EndBranch => {
                let branch = self.usage.facts[process].nodes[node].branch;
                match branch.filter(|branch| !untouched(branch.start, node)).map(|branch| &nodes[branch.fork].op) {
                    Some(Op::Fork { join, .. } | Op::ForkEach { join, .. }) => vec![*join],
                    _ => Vec::new(),
                }
            }
            Op::Raise { .. } | Op::End => Vec::new(),
            _ => vec![node + 1],
        }
    }
}
