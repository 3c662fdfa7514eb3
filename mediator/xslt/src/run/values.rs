//! The values of expressions, attribute value templates and variables.

use mediator_xpath::{Environment, EvalError, Expression, Focus, Fragment, NodeRef, Text, Value};

use super::environment::Evaluation;
use super::fault::Result;
use super::machine::{Context, Machine};
use super::output::Output;
use crate::program::{Avt, AvtPart, Binding, Configured, Expr, FromAttributes, Instruction, Operation};

impl<'t> Machine<'_, 't> {
    #[inline]
    pub fn evaluation(&self, context: &Context<'t>, current: NodeRef<'t>) -> Evaluation<'_, 't> {
        Evaluation { run: self.run, locals: &self.variables[context.frame..], current }
    }

    /// `entry` is the method of `Expression` that gives the wanted type.
    #[inline]
    pub fn evaluate<T>(
        &self,
        expr: &Expr,
        context: &Context<'t>,
        entry: impl FnOnce(&Expression, &Focus<'t>, &dyn Environment<'t>) -> Result<T, EvalError>,
    ) -> Result<T> {
        let focus = Focus::new(context.node, context.position, context.size);
        self.evaluation(context, context.node).evaluate(expr, &focus, entry)
    }

    #[inline]
    pub fn string(&self, expr: &Expr, context: &Context<'t>) -> Result<Text<'t>> {
        self.evaluate(expr, context, Expression::string)
    }

    pub fn avt(&self, avt: &'t Avt, context: &Context<'t>) -> Result<Text<'t>> {
        let text = match &*avt.0 {
            [AvtPart::Text(text)] => (&**text).into(),
            [AvtPart::Expr(expr)] => self.string(expr, context)?,
            _ => {
                let mut text = String::new();
                self.write_avt(avt, context, &mut text)?;
                text.into()
            }
        };
        // The caller reads it as a name or an option, and may add nothing to the output.
        self.run.budget.charge_bytes(text.len());
        Ok(text)
    }

    #[inline]
    pub fn write_avt(&self, avt: &Avt, context: &Context<'t>, out: &mut String) -> Result {
        for part in &avt.0 {
            match part {
                AvtPart::Text(text) => out.push_str(text),
                AvtPart::Expr(expr) => out.push_str(&self.string(expr, context)?),
            }
            self.run.budget.check_output(out.len())?;
        }
        Ok(())
    }

    pub fn with_options<T: FromAttributes, R>(
        &self,
        options: &'t Configured<T>,
        context: &Context<'t>,
        apply: impl FnOnce(&T) -> Result<R>,
    ) -> Result<R> {
        match options {
            Configured::Fixed(options) => apply(options),
            Configured::Computed(avts) => {
                let values = avts.iter().map(|avt| avt.as_ref().map(|avt| self.avt(avt, context)).transpose());
                let values = values.collect::<Result<Vec<_>>>()?;
                apply(&T::from_attributes(&values.iter().map(Option::as_deref).collect::<Vec<_>>())?)
            }
        }
    }

    pub fn push_variable(&mut self, value: Value<'t>) -> Result {
        self.run.budget.hold(value.own_bytes())?;
        self.variables.push(value);
        Ok(())
    }

    pub fn bind(&mut self, binding: &'t Binding, context: &Context<'t>) -> Result<Value<'t>> {
        match binding {
            Binding::Empty => Ok(Value::String(Text::default())),
            Binding::Select(select) => self.evaluate(select, context, Expression::value),
            Binding::Content(body) => self.fragment(body, context, Output::fragment).map(Value::Fragment),
        }
    }

    /// Executes a body into an output of its own. A single piece of text needs neither that nor a copy.
    pub fn fragment(
        &mut self,
        body: &'t [Instruction],
        context: &Context<'t>,
        output: fn() -> Output<'t>,
    ) -> Result<Fragment<'t>> {
        match body {
            [Instruction { operation: Operation::Text { text, is_raw: false }, .. }] => {
                Ok(Fragment::Text((&**text).into()))
            }
            [Instruction { operation: Operation::ValueOf { select, is_raw: false }, .. }] => {
                self.string(select, context).map(Fragment::Text)
            }
            _ => {
                let mut out = output();
                self.execute(body, context, &mut out)?;
                self.run.budget.give_back(out.counted());
                Ok(out.into_fragment())
            }
        }
    }
}
