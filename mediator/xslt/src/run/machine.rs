//! Executes instructions.

use mediator_xpath::{Expression, NodeRef, Value};

use super::Run;
use super::fault::{Fault, Result};
use super::output::Output;
use super::templates::Invocation;
use crate::program::{Branch, ForEach, Instruction, Operation, Site};
use crate::{Failure, with_stack};

/// Roughly. The limit on depth counts only templates, each of which can nest hundreds of bodies.
const STACK_BYTES_PER_BODY: usize = 512;

pub struct Machine<'r, 't> {
    pub run: &'r Run<'t>,
    /// The local variables of all templates that are under way.
    pub variables: Vec<Value<'t>>,
    /// The parameters that are being passed, with the numbers of their names.
    pub arguments: Vec<(usize, Value<'t>)>,
    /// What the current template has handed over to, as its last act.
    pub successor: Option<Invocation<'t>>,
    /// Of `func:result`.
    pub result: Option<Value<'t>>,
}

#[derive(Clone, Copy)]
pub struct Context<'t> {
    pub node: NodeRef<'t>,
    pub position: usize,
    pub size: usize,
    /// Where the variables of the current template begin.
    pub frame: usize,
    /// The mode and template of the current template rule.
    pub rule: Option<(u32, u32)>,
}

impl<'t> Context<'t> {
    pub fn alone(node: NodeRef<'t>) -> Self {
        Self { node, position: 1, size: 1, frame: 0, rule: None }
    }

    /// For the node at `index` of a new current node list.
    #[inline]
    pub fn among(&self, nodes: &[NodeRef<'t>], index: usize) -> Self {
        Self { node: nodes[index], position: index + 1, size: nodes.len(), frame: self.frame, rule: None }
    }
}

impl<'r, 't> Machine<'r, 't> {
    pub fn new(run: &'r Run<'t>) -> Self {
        Self { run, variables: Vec::new(), arguments: Vec::new(), successor: None, result: None }
    }

    /// Executes a body. The variables that it binds end with it.
    pub fn execute(&mut self, body: &'t [Instruction], context: &Context<'t>, out: &mut Output<'t>) -> Result {
        let (variables, held) = (self.variables.len(), self.run.budget.held());
        self.run.budget.hold(STACK_BYTES_PER_BODY)?;
        for Instruction { site, operation } in body {
            let outcome = with_stack(|| self.perform(operation, *site, context, out));
            outcome.and_then(|()| self.account(out)).map_err(|fault| fault.at(*site))?;
            if let Some(loss) = out.take_loss() {
                self.run.warn(*site, loss);
            }
        }
        self.variables.truncate(variables);
        self.run.budget.release_to(held);
        Ok(())
    }

    fn perform(&mut self, operation: &'t Operation, site: Site, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        match operation {
            Operation::Text { text, is_raw } => out.text(text, *is_raw),
            Operation::ValueOf { select, is_raw } => out.text(&self.string(select, context)?, *is_raw),
            Operation::LiteralElement(element) => self.literal_element(element, context, out),
            Operation::Element(element) => self.element(element, site, context, out),
            Operation::Attribute(attribute) => self.attribute(attribute, site, context, out),
            Operation::UseAttributeSet(set) => self.use_attribute_set(*set, context, out),
            Operation::Comment(body) => self.comment(body, context, out),
            Operation::ProcessingInstruction { name, body } => {
                self.processing_instruction(name, body, site, context, out)
            }
            Operation::Copy { attribute_sets, body } => self.copy(attribute_sets, body, context, out),
            Operation::CopyOf(select) => self.copy_of(select, context, out),
            Operation::Number(number) => self.number(number, context, out),
            Operation::Choose(branches) => self.choose(branches, context, out),
            Operation::ForEach(each) => self.for_each(each, context, out),
            Operation::ApplyTemplates(apply) => self.apply_templates(apply, context, out),
            Operation::ApplyImports => self.apply_imports(context, out),
            Operation::CallTemplate { template, arguments, is_last } => {
                self.call_template(*template, arguments, *is_last, context, out)
            }
            Operation::Variable(binding) => self.bind(binding, context).and_then(|value| self.push_variable(value)),
            Operation::Message { body, terminates } => self.message(body, *terminates, context),
            Operation::Result(binding) => self.function_result(binding, context),
            Operation::Secondary(secondary) => self.secondary_result(secondary, site, context),
            Operation::Fallback(bodies) => bodies.iter().try_for_each(|body| self.execute(body, context, out)),
            Operation::Unavailable(message) => Err((**message).into()),
        }
    }

    /// Counts a step, and what it has added to `out`, against the limits.
    #[inline]
    pub fn account(&self, out: &mut Output<'t>) -> Result {
        let budget = &self.run.budget;
        let growth = out.take_growth();
        budget.charge_bytes(growth);
        if out.is_result() {
            budget.add_output(growth)?
        } else {
            budget.keep(growth)?
        }
        budget.step()
    }

    fn choose(&mut self, branches: &'t [Branch], context: &Context<'t>, out: &mut Output<'t>) -> Result {
        for Branch { test, body } in branches {
            if test.as_ref().map_or(Ok(true), |test| self.evaluate(test, context, Expression::boolean))? {
                return self.execute(body, context, out);
            }
        }
        Ok(())
    }

    fn for_each(&mut self, each: &'t ForEach, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        let held = self.run.budget.held();
        let nodes = self.node_list(Some(&each.select), &each.sorts, context)?;
        for index in 0..nodes.len() {
            self.execute(&each.body, &context.among(&nodes, index), out)?;
        }
        self.run.budget.release_to(held);
        Ok(())
    }

    fn message(&mut self, body: &'t [Instruction], terminates: bool, context: &Context<'t>) -> Result {
        let message = self.fragment(body, context, Output::fragment)?;
        if terminates {
            return Err(Fault::new(Failure::Terminated, message.text().to_owned()));
        }
        (self.run.job.options.messages)(message.text());
        self.run.budget.check_time()
    }
}
