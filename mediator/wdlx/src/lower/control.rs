//! Blocks and control flow.

use std::collections::{HashMap, HashSet};

use mediator_engine::graph::{Formula, NodeId, Op, Scope};
use mediator_xml::Shape;

use super::{Context, Lowering, PENDING, exceptions};
use crate::facts::{Action, Branch};
use crate::report::At;
use crate::syntax::{Block, Expr, Kind, Loop, Name, Statement};

/// A `states` block that is being lowered.
pub struct Machine<'s> {
    /// The position of each state.
    states: HashMap<&'s str, usize>,
    /// Each `goto`, and the position of its state.
    jumps: Vec<(NodeId, usize)>,
    depth: usize,
}

impl<'s> Lowering<'s, '_> {
    pub(super) fn block(&mut self, block: &Block<'s>) {
        self.with_own_names(|this| block.iter().for_each(|statement| this.statement(statement)));
    }

    fn statement(&mut self, &Statement { at, ref kind }: &Statement<'s>) {
        match kind {
            Kind::Variables(variables) => variables.iter().for_each(|variable| self.variable(variable)),
            Kind::Documents(documents) => documents.iter().for_each(|document| self.document(document)),
            Kind::Set(target, value) => self.set(at, target, value),
            Kind::Append(target, value) => self.append(at, target, value.as_ref()),
            Kind::Remove(target) => self.remove(at, target),
            Kind::Open(name, key) => self.open(at, *name, key),
            Kind::ForceRefresh(name) => {
                self.command(at, *name, Action::ForceRefresh, |document| Op::ForceRefresh { document });
            }
            Kind::ForcePush(name) => self.command(at, *name, Action::ForcePush, |document| Op::ForcePush { document }),
            Kind::Delete(name) => self.command(at, *name, Action::Delete, |document| Op::Delete { document }),
            Kind::Activity(activity) => self.activity(at, activity),
            Kind::Call(name, arguments) => self.call(at, *name, arguments),
            Kind::If { arms, otherwise } => self.conditional(at, arms, otherwise),
            Kind::While(condition, body) => self.while_loop(at, condition, body),
            Kind::Repeat(body, condition) => self.repeat_loop(body, condition),
            Kind::For(each) => self.for_loop(at, each),
            Kind::ParallelFor(each) => self.parallel_for(at, each),
            Kind::Parallel(branches) => self.parallel(at, branches),
            Kind::States(states) => self.states(at, states),
            Kind::Goto(state, condition) => self.goto(at, *state, condition.as_ref()),
            Kind::Try { body, catches } => self.try_block(at, body, catches),
            Kind::Raise(name) => {
                exceptions::resolve(*name, &self.globals.exceptions, self.report);
                self.emit(at, Op::Raise { exception: name.text.to_owned() });
            }
            Kind::Await(condition) => {
                let condition = self.formula(condition);
                self.emit(at, Op::Await { condition });
            }
            Kind::Wait(milliseconds) => _ = self.emit(at, Op::Wait { milliseconds: *milliseconds }),
            Kind::End => _ = self.emit(at, Op::End),
        }
    }

    fn test(&mut self, condition: &Expr) -> NodeId {
        let formula = self.formula(condition);
        self.emit(condition.at, Op::Branch { condition: formula, otherwise: PENDING })
    }

    fn aim(&mut self, node: NodeId, target: NodeId) {
        if let Op::Jump(pending)
        | Op::Branch { otherwise: pending, .. }
        | Op::NextItem { done: pending, .. }
        | Op::ForkEach { join: pending, .. } = &mut self.process.nodes[node].op
        {
            *pending = target;
        }
    }

    /// Makes the nodes lead to the one that is emitted next.
    fn land(&mut self, nodes: impl IntoIterator<Item = NodeId>) {
        for node in nodes {
            self.aim(node, self.next_node());
        }
    }

    fn conditional(&mut self, at: At, arms: &[(Expr, Block<'s>)], otherwise: &Block<'s>) {
        let mut exits = Vec::new();
        for (index, (condition, body)) in arms.iter().enumerate() {
            let test = self.test(condition);
            self.block(body);
            if index + 1 < arms.len() || !otherwise.is_empty() {
                exits.push(self.emit(at, Op::Jump(PENDING)));
            }
            self.land([test]);
        }
        self.block(otherwise);
        self.land(exits);
    }

    fn while_loop(&mut self, at: At, condition: &Expr, body: &Block<'s>) {
        let test = self.test(condition);
        self.block(body);
        self.emit(at, Op::Jump(test));
        self.land([test]);
    }

    fn repeat_loop(&mut self, body: &Block<'s>, condition: &Expr) {
        let start = self.next_node();
        self.block(body);
        let test = self.test(condition);
        self.aim(test, start);
    }

    fn for_loop(&mut self, at: At, each: &Loop<'s>) {
        self.with_item(each, |this, item, list| {
            this.emit(at, Op::BeginLoop { item, list });
            let next = this.emit(at, Op::NextItem { item, done: PENDING });
            this.block(&each.body);
            this.emit(at, Op::Jump(next));
            this.land([next]);
        });
    }

    fn parallel_for(&mut self, at: At, each: &Loop<'s>) {
        self.with_item(each, |this, item, list| {
            let fork = this.emit(at, Op::ForkEach { item, list, join: PENDING });
            this.branch(at, fork, this.context.depth() + 1, &each.body);
            this.land([fork]);
        });
    }

    fn with_item(&mut self, each: &Loop<'s>, lower: impl FnOnce(&mut Self, usize, Formula)) {
        let list = self.formula(&each.list);
        let shape = self.item_shape(each);
        self.with_own_names(|this| {
            let item = this.item(each.item, shape);
            lower(this, item, list);
        });
    }

    fn item_shape(&mut self, each: &Loop) -> Option<Shape> {
        let path = each.path.as_ref()?;
        let root = self.visible.get(path.root.text)?.clone();
        self.follow(&root, path.steps.iter().map(|step| step.name))
    }

    fn parallel(&mut self, at: At, bodies: &[Block<'s>]) {
        let fork = self.emit(at, Op::Jump(PENDING));
        let branches = bodies.iter().map(|body| self.branch(at, fork, self.context.fan_out_depth, body)).collect();
        self.process.nodes[fork].op = Op::Fork { branches, join: self.next_node() };
    }

    fn branch(&mut self, at: At, fork: NodeId, fan_out_depth: usize, body: &Block<'s>) -> NodeId {
        let (outer, start) = (self.context, self.next_node());
        let branch = Some(Branch { start, fork, depth: outer.depth() + 1 });
        self.context = Context { scope: None, branch, fan_out_depth, ..outer };
        self.block(body);
        self.emit(at, Op::EndBranch);
        self.context = outer;
        start
    }

    fn states(&mut self, at: At, states: &[(Name<'s>, Block<'s>)]) {
        let mut machine = Machine { states: HashMap::new(), jumps: Vec::new(), depth: self.context.depth() };
        for (position, (name, _)) in states.iter().enumerate() {
            if let Some(first) = machine.states.insert(name.text, position) {
                self.report.duplicate("state", *name, states[first].0.at);
            }
        }
        self.machines.push(machine);
        let (mut starts, mut exits) = (Vec::new(), Vec::new());
        for (_, body) in states {
            starts.push(self.next_node());
            self.block(body);
            exits.push(self.emit(at, Op::Jump(PENDING)));
        }
        self.land(exits);
        for (jump, position) in self.machines.pop().into_iter().flat_map(|machine| machine.jumps) {
            self.aim(jump, starts[position]);
        }
    }

    fn goto(&mut self, at: At, state: Name, condition: Option<&Expr>) {
        let test = condition.map(|condition| self.test(condition));
        let jump = self.emit(at, Op::Jump(PENDING));
        self.land(test);
        match self.machines.iter_mut().rfind(|machine| machine.states.contains_key(state.text)) {
            Some(machine) if machine.depth == self.context.depth() => {
                machine.jumps.push((jump, machine.states[state.text]));
            }
            Some(_) => {
                let advice = "set a variable in the branch, and test it after the `parallel`";
                self.report.error(at, "`goto` cannot leave a branch", advice);
            }
            None => {
                let candidates = self.machines.iter().flat_map(|machine| machine.states.keys().copied());
                let advice = "`goto` leads to a state of a `states` block around it";
                self.report.unknown(state, format!("unknown state `{}`", state.text), candidates, advice);
            }
        }
    }

    fn try_block(&mut self, at: At, body: &Block<'s>, catches: &[(Vec<Name<'s>>, Block<'s>)]) {
        let (outer, scope) = (self.context, self.process.scopes.len());
        self.process.scopes.push(Scope { parent: outer.scope, catches: Vec::new() });
        self.facts.outer_scopes.push(outer.outer_scope);
        self.context = Context { scope: Some(scope), outer_scope: Some(scope), ..outer };
        self.block(body);
        self.context = outer;
        let (mut exits, mut caught) = (Vec::new(), HashSet::new());
        for (names, handler) in catches {
            exits.push(self.emit(at, Op::Jump(PENDING)));
            let start = self.next_node();
            for name in names {
                exceptions::resolve(*name, &self.globals.exceptions, self.report);
                if !caught.insert(name.text) {
                    self.report.error(name.at, format!("`{}` is caught twice", name.text), "keep one handler for it");
                }
                self.process.scopes[scope].catches.push((name.text.to_owned(), start));
            }
            self.block(handler);
        }
        self.land(exits);
    }
}
