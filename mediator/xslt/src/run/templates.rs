//! Chooses templates and calls them.

use std::ops::Range;

use mediator_xpath::{NodeKind, NodeRef, Text, Value};

use super::environment::Evaluation;
use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::program::{ApplyTemplates, Binding, Parameter, Program, Template};

const ANY_PRECEDENCE: Range<u32> = 0..u32::MAX;

pub struct Invocation<'t> {
    template: &'t Template,
    context: Context<'t>,
    /// Where its arguments begin on the machine's stack of them. They reach to the top.
    arguments: usize,
}

impl<'t> Machine<'_, 't> {
    pub fn apply_to_root(&mut self, out: &mut Output<'t>) -> Result {
        self.apply(Program::DEFAULT_MODE, &ANY_PRECEDENCE, &Context::alone(self.run.source.root()), out)
    }

    pub fn apply_templates(
        &mut self,
        apply: &'t ApplyTemplates,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let held = self.run.budget.held();
        let nodes = self.node_list(apply.select.as_ref(), &apply.sorts, context)?;
        let arguments = self.push_arguments(&apply.arguments, context)?;
        for index in 0..nodes.len() {
            let context = context.among(&nodes, index);
            match self.choose_rule(apply.mode, &ANY_PRECEDENCE, &context, arguments)? {
                Some(invocation) if apply.is_last && context.position == context.size => {
                    self.successor = Some(invocation);
                    return Ok(());
                }
                Some(invocation) => self.invoke(invocation, out)?,
                None => self.built_in_rule(apply.mode, context.node, out)?,
            }
        }
        self.arguments.truncate(arguments);
        self.run.budget.release_to(held);
        Ok(())
    }

    pub fn apply_imports(&mut self, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        let (mode, template) =
            context.rule.ok_or("xsl:apply-imports needs a current template rule, and xsl:for-each has none")?;
        self.apply(mode as usize, &self.run.program.templates[template as usize].imported, context, out)
    }

    pub fn call_template(
        &mut self,
        template: usize,
        arguments: &'t [Parameter],
        is_last: bool,
        context: &Context<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let held = self.run.budget.held();
        let arguments = self.push_arguments(arguments, context)?;
        let invocation = Invocation { template: &self.run.program.templates[template], context: *context, arguments };
        if is_last {
            self.successor = Some(invocation);
            return Ok(());
        }
        self.invoke(invocation, out)?;
        self.arguments.truncate(arguments);
        self.run.budget.release_to(held);
        Ok(())
    }

    /// Calls a `func:function`.
    pub fn call_function(mut self, template: usize, arguments: &[Value<'t>], node: NodeRef<'t>) -> Result<Value<'t>> {
        let template = &self.run.program.templates[template];
        if arguments.len() > template.parameters.len() {
            return Err(format!("a function with {} parameters got more arguments", template.parameters.len()).into());
        }
        let held = self.run.budget.held();
        self.run.budget.hold(arguments.iter().map(Value::own_bytes).sum())?;
        self.arguments
            .extend(template.parameters.iter().map(|parameter| parameter.name).zip(arguments.iter().cloned()));
        let mut out = Output::fragment();
        self.invoke(Invocation { template, context: Context::alone(node), arguments: 0 }, &mut out)?;
        if out.counted() > 0 {
            return Err("a function cannot make nodes outside of func:result".into());
        }
        self.run.budget.release_to(held);
        Ok(self.result.unwrap_or(Value::String(Text::default())))
    }

    pub fn function_result(&mut self, binding: &'t Binding, context: &Context<'t>) -> Result {
        let value = self.bind(binding, context)?;
        self.result.replace(value).map_or(Ok(()), |_| Err("the function already has a result".into()))
    }

    /// Gives the place where they begin.
    fn push_arguments(&mut self, arguments: &'t [Parameter], context: &Context<'t>) -> Result<usize> {
        let start = self.arguments.len();
        for Parameter { name, value } in arguments {
            let value = self.bind(value, context)?;
            self.run.budget.hold(value.own_bytes())?;
            self.arguments.push((*name, value));
        }
        Ok(start)
    }

    /// Processes one node, without parameters.
    fn apply(&mut self, mode: usize, precedences: &Range<u32>, context: &Context<'t>, out: &mut Output<'t>) -> Result {
        match self.choose_rule(mode, precedences, context, self.arguments.len())? {
            Some(invocation) => self.invoke(invocation, out),
            None => self.built_in_rule(mode, context.node, out),
        }
    }

    #[inline]
    fn choose_rule(
        &self,
        mode: usize,
        precedences: &Range<u32>,
        context: &Context<'t>,
        arguments: usize,
    ) -> Result<Option<Invocation<'t>>> {
        let (program, node) = (self.run.program, context.node);
        self.run.budget.step()?;
        let evaluation = Evaluation::top_level(self.run, node);
        for rule in program.modes[mode].candidates(node).filter(|rule| precedences.contains(&rule.precedence)) {
            if evaluation.outcome(rule.site, rule.pattern.matches(node, &evaluation))? {
                let context = Context { rule: Some((mode as u32, rule.template as u32)), ..*context };
                return Ok(Some(Invocation { template: &program.templates[rule.template], context, arguments }));
            }
        }
        Ok(None)
    }

    fn built_in_rule(&mut self, mode: usize, node: NodeRef<'t>, out: &mut Output<'t>) -> Result {
        match node.kind() {
            NodeKind::Text | NodeKind::Attribute => out.text(node.text(), false)?,
            NodeKind::Root | NodeKind::Element => self.run.budget.deeper(|| {
                let size = node.children().count();
                (1..).zip(node.children()).try_for_each(|(position, child)| {
                    self.apply(mode, &ANY_PRECEDENCE, &Context { position, size, ..Context::alone(child) }, out)
                })
            })?,
            _ => {}
        }
        self.account(out)
    }

    /// Runs a template and then, in its place, each one that is handed over to.
    fn invoke(&mut self, invocation: Invocation<'t>, out: &mut Output<'t>) -> Result {
        let budget = &self.run.budget;
        let (own_arguments, held) = (self.arguments.len(), budget.held());
        budget.deeper(|| {
            self.instantiate(invocation, out)?;
            let mut calls = 0;
            while let Some(successor) = self.successor.take() {
                calls += 1;
                budget.check_tail_calls(calls).map_err(|fault| fault.at(successor.template.site))?;
                self.arguments.drain(own_arguments..successor.arguments);
                budget.release_to(held);
                budget.hold(self.arguments[own_arguments..].iter().map(|(_, value)| value.own_bytes()).sum())?;
                self.instantiate(Invocation { arguments: own_arguments, ..successor }, out)?;
            }
            Ok(())
        })?;
        self.arguments.truncate(own_arguments);
        budget.release_to(held);
        Ok(())
    }

    fn instantiate(
        &mut self,
        Invocation { template, context, arguments }: Invocation<'t>,
        out: &mut Output<'t>,
    ) -> Result {
        let context = Context { frame: self.variables.len(), ..context };
        for Parameter { name, value: default } in &template.parameters {
            let value = match self.arguments[arguments..].iter().rfind(|(given, _)| given == name) {
                Some((_, value)) => value.clone(),
                None => self.bind(default, &context)?,
            };
            self.push_variable(value)?;
        }
        self.execute(&template.body, &context, out)?;
        self.variables.truncate(context.frame);
        Ok(())
    }
}
