//! Loops, forks and calls.

use mediator_document::{Document, validate, weight};
use mediator_xml::Element;
use mediator_xpath::Value;

use super::Flow;
use crate::copy::Copy;
use crate::effects::{Event, EventKind};
use crate::exceptions::Fault;
use crate::graph::{Formula, NodeId, Op, Parameter, Slot};
use crate::instance::Instance;
use crate::progress::Mark;
use crate::state::{Address, Branch, BranchId, Cursor, ROOT, Status};

const MAX_BRANCHES: usize = 100_000;
const MAX_CALL_DEPTH: usize = 100;

impl Instance {
    fn snapshot(&mut self, id: BranchId, list: &Formula, now: i64) -> Result<Document, Fault> {
        let operands = self.operands(id, list, None, now);
        let Value::Nodes(nodes) = operands.evaluate(&self.definition, list)? else {
            return Err(Fault::expression("`for` needs elements or attributes to walk, and got a single value"));
        };
        let mut snapshot = Element::new("list");
        snapshot.children =
            nodes.into_iter().filter(|node| !node.is_nil()).map(|node| operands.extract(node).into_entry()).collect();
        self.head.work.add(weight(&snapshot) / 16);
        Ok(Document::new(snapshot))
    }

    pub(super) fn begin_loop(&mut self, id: BranchId, item: usize, list: &Formula, now: i64) -> Result<Flow, Fault> {
        let list = self.snapshot(id, list, now)?;
        self.branch_mut(id).cursors.insert(item, Cursor { list, taken: 0 });
        Ok(Flow::Next)
    }

    pub(super) fn next_item(&mut self, id: BranchId, item: usize, done: NodeId) -> Flow {
        let cursors = &mut self.branch_mut(id).cursors;
        match cursors.get_mut(&item) {
            Some(cursor) if cursor.taken < cursor.list.root().children.len() => {
                cursor.taken += 1;
                Flow::Next
            }
            _ => {
                cursors.remove(&item);
                Flow::Jump(done)
            }
        }
    }

    pub(super) fn fork(&mut self, id: BranchId, starts: &[NodeId], join: NodeId) -> Result<Flow, Fault> {
        let children = starts.iter().map(|node| self.forked(id, *node)).collect();
        self.branch_out(id, children, join)
    }

    pub(super) fn fork_each(
        &mut self,
        id: BranchId,
        item: usize,
        list: &Formula,
        join: NodeId,
        now: i64,
    ) -> Result<Flow, Fault> {
        let list = self.snapshot(id, list, now)?;
        let child = |taken| {
            let mut child = self.forked(id, self.branch(id).node + 1);
            child.cursors.insert(item, Cursor { list: list.clone(), taken });
            child
        };
        let children = (1..=list.root().children.len().min(MAX_BRANCHES + 1)).map(child).collect();
        self.branch_out(id, children, join)
    }

    fn forked(&self, id: BranchId, node: NodeId) -> Branch {
        let Branch { process, depth, cursors, .. } = self.branch(id);
        Branch {
            parent: Some(id),
            process: *process,
            node,
            depth: depth + 1,
            cursors: cursors.clone(),
            ..Branch::default()
        }
    }

    fn branch_out(&mut self, id: BranchId, children: Vec<Branch>, join: NodeId) -> Result<Flow, Fault> {
        let Some(first) = self.spawn(children)? else { return Ok(Flow::Jump(join)) };
        self.leave_mark(id, Mark::WentOn);
        Ok(Flow::Spawned(first))
    }

    /// Returns the first of the new branches.
    fn spawn(&mut self, children: Vec<Branch>) -> Result<Option<BranchId>, Fault> {
        if self.branches.len() + children.len() > MAX_BRANCHES + 1 {
            return Err(Fault::limit(format!("the instance would have more than {MAX_BRANCHES} branches")));
        }
        let first = (!children.is_empty()).then_some(self.head.last_branch + 1);
        for child in children {
            self.head.last_branch += 1;
            self.insert_branch(self.head.last_branch, child);
        }
        Ok(first)
    }

    pub(super) fn end_branch(&mut self, id: BranchId) -> Flow {
        self.leave_mark(id, Mark::WentOn);
        self.clear_incident(id);
        let parent = self.remove_branch(id).parent.filter(|parent| self.first_child(*parent).is_none());
        if let Some(parent) = parent
            && let Op::Fork { join, .. } | Op::ForkEach { join, .. } = self.node(&self.definition, parent).op
        {
            self.jump(parent, join);
        }
        Flow::Ended(parent)
    }

    pub(super) fn call(&mut self, id: BranchId, process: usize, arguments: &[Slot]) -> Result<Flow, Fault> {
        if self.lineage(id).filter(|id| self.branch(*id).depth == 0).count() > MAX_CALL_DEPTH {
            return Err(Fault::limit(format!("calls are nested more than {MAX_CALL_DEPTH} deep")));
        }
        let mut callee = Branch { parent: Some(id), process, ..Branch::default() };
        for (parameter, argument) in self.definition.graph().processes[process].parameters.iter().zip(arguments) {
            self.pass(id, *argument, parameter, &mut callee)?;
        }
        Ok(self.spawn(vec![callee])?.map_or(Flow::Next, Flow::Spawned))
    }

    fn pass(&self, id: BranchId, argument: Slot, parameter: &Parameter, callee: &mut Branch) -> Result<(), Fault> {
        let process = &self.definition.graph().processes[callee.process];
        match (parameter.slot, argument) {
            (Slot::Document(index), Slot::Document(document)) if !parameter.private_copy => {
                callee.aliases.insert(index, self.address(id, document));
            }
            (Slot::Document(index), _) => {
                let mut document = self.read(id, argument)?.document;
                document.edit().name = process.documents[index].name.as_str().into();
                validate(document.root(), self.definition.declared(callee.process, index).shape)?;
                callee.copies.insert(index, Copy::local(document));
            }
            (Slot::Variable(index), _) if parameter.mode.reads() => {
                let text = match argument {
                    Slot::Variable(variable) => self.read_variable(id, variable)?.to_owned(),
                    _ => self.read(id, argument)?.document.root().text().into_owned(),
                };
                let scalar = process.variables[index].scalar_type;
                callee.values.insert(index, Value::parse(scalar, &text)?.to_lexical(scalar)?);
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn end_process(&mut self, id: BranchId) -> Result<Flow, Fault> {
        let definition = &*self.definition.clone();
        self.leave_mark(id, Mark::WentOn);
        let frame = self.owner(id, 0);
        let parameters = &self.process(definition, frame).parameters;
        let Some(caller) = self.branch(frame).parent else { return self.complete(parameters) };
        self.cancel_descendants(frame);
        self.clear_incident(frame);
        let mut callee = self.remove_branch(frame);
        if let Op::Call { arguments, .. } = &self.node(definition, caller).op {
            for (parameter, argument) in
                parameters.iter().zip(arguments).filter(|(parameter, _)| parameter.mode.writes())
            {
                if let (Slot::Variable(from), Slot::Variable(to)) = (parameter.slot, *argument) {
                    self.assign(caller, to, callee.values.remove(&from));
                }
            }
        }
        self.go_on(caller);
        Ok(Flow::Ended(Some(caller)))
    }

    fn complete(&mut self, parameters: &[Parameter]) -> Result<Flow, Fault> {
        for parameter in parameters.iter().filter(|parameter| parameter.mode.writes()) {
            if let Slot::Document(document) = parameter.slot
                && let address = (Address { branch: ROOT, document })
                && let Some(result) = &self.copy(address).current
            {
                self.declared(&self.definition, address).validate(result.root())?;
            }
        }
        self.stop_root();
        self.head.status = Status::Completed;
        self.record(Event::new(EventKind::Completed));
        Ok(Flow::Ended(None))
    }

    pub(crate) fn cancel_descendants(&mut self, id: BranchId) {
        // Without recursion, since forks inside calls can nest thousands deep.
        let mut path = vec![id];
        while let Some(&deepest) = path.last() {
            match self.first_child(deepest) {
                Some(child) => path.push(child),
                None if deepest == id => return,
                None => {
                    self.interrupt(deepest);
                    self.remove_branch(deepest);
                    path.pop();
                }
            }
        }
    }

    /// Takes back what the branch has out in the world: its activity or its incident.
    pub(crate) fn interrupt(&mut self, id: BranchId) {
        self.withdraw(id);
        self.clear_incident(id);
    }
}
