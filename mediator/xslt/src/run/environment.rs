//! Evaluates expressions and patterns, and answers what XPath asks on the way.

use mediator_xpath::{Cache, Environment, EvalError, Expression, Focus, NodeRef, Slot, Value};

use super::Run;
use super::fault::{Fault, Result};
use crate::program::{Expr, Site};

/// The surroundings of one evaluation.
pub struct Evaluation<'r, 't> {
    pub run: &'r Run<'t>,
    pub locals: &'r [Value<'t>],
    pub current: NodeRef<'t>,
}

impl<'r, 't> Evaluation<'r, 't> {
    /// For what stands outside of templates.
    pub fn top_level(run: &'r Run<'t>, current: NodeRef<'t>) -> Self {
        Self { run, locals: &[], current }
    }

    /// `entry` is the method of `Expression` that gives the wanted type.
    #[inline]
    pub fn evaluate<T>(
        &self,
        expr: &Expr,
        focus: &Focus<'t>,
        entry: impl FnOnce(&Expression, &Focus<'t>, &dyn Environment<'t>) -> Result<T, EvalError>,
    ) -> Result<T> {
        self.outcome(expr.site, entry(&expr.expression, focus, self))
    }

    /// Takes back what XPath answered about the expression or pattern at `site`.
    #[inline]
    pub fn outcome<T>(&self, site: Site, outcome: Result<T, EvalError>) -> Result<T> {
        outcome.map_err(|error| self.reclaim(error.message).at(site))
    }

    /// The fault behind a message. XPath drops errors of what it only tried, so one that was passed may be stale.
    #[cold]
    pub fn reclaim(&self, message: String) -> Fault {
        self.run.passing.take().filter(|fault| fault.message() == message).unwrap_or_else(|| message.into())
    }

    /// Leaves the fault where [`Self::reclaim`] finds it again.
    #[cold]
    pub fn pass(&self, fault: Fault) -> EvalError {
        let error = EvalError::new(fault.message());
        self.run.passing.set(Some(fault));
        error
    }
}

impl<'t> Environment<'t> for Evaluation<'_, 't> {
    fn slot(&self, slot: Slot) -> Result<Value<'t>, EvalError> {
        match slot {
            Slot::Local(index) => Ok(self.locals[index].clone()),
            Slot::Global(index) => self.run.global(index).map_err(|fault| self.pass(fault)),
        }
    }

    fn call(
        &self,
        id: usize,
        arguments: &[Value<'t>],
        context: NodeRef<'t>,
        focus: &Focus<'t>,
    ) -> Result<Value<'t>, EvalError> {
        self.function(&self.run.program.calls[id], arguments, context, focus).map_err(|fault| self.pass(fault))
    }

    fn cache(&self) -> Option<&Cache<'t>> {
        Some(&self.run.cache)
    }

    fn work_limit(&self) -> u64 {
        u64::MAX
    }

    fn check_progress(&self) -> Result<(), EvalError> {
        self.run.budget.check_time().map_err(|fault| self.pass(fault))
    }

    fn charge(&self, work: u64) {
        self.run.budget.charge(work);
    }
}
