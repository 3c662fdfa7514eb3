//! `dyn:evaluate`: an expression that only the run knows, read as if it stood in place of the call.

use mediator_xpath::{Environment, EvalError, Expression, Focus, HostFunction, NodeRef, NodeSet, Scope, Slot, Value};

use super::environment::Evaluation;
use super::fault::Result;
use crate::names::Prefixes;
use crate::program::{Call, Origin, Program};

/// About what a byte of an expression takes once it is parsed.
const PARSED_BYTES: usize = 64;

impl<'t> Evaluation<'_, 't> {
    pub fn evaluate_text(&self, text: &str, origin: &Origin, focus: &Focus<'t>) -> Result<Value<'t>> {
        let budget = &self.run.budget;
        let (held, bytes) = (budget.held(), text.len().saturating_mul(PARSED_BYTES));
        budget.charge_bytes(bytes);
        let outcome = budget.hold(bytes).and_then(|()| budget.deeper(|| self.parse_and_evaluate(text, origin, focus)));
        budget.release_to(held);
        outcome
    }

    fn parse_and_evaluate(&self, text: &str, origin: &Origin, focus: &Focus<'t>) -> Result<Value<'t>> {
        self.run.budget.step()?;
        let mut names = Names { program: self.run.program, origin, calls: Vec::new() };
        match Expression::compile(text, &mut names) {
            Ok(expression) => (expression.value(focus, &Dynamic { outer: self, calls: &names.calls }))
                .map_err(|error| self.reclaim(error.message)),
            Err(error) => {
                // Stylesheets pass the empty string to ask for nothing.
                if !text.trim_ascii().is_empty() {
                    let message = format!("dyn:evaluate() gives no nodes for `{text:.80}`: {}", error.message);
                    self.run.warn(origin.site, &message);
                }
                Ok(Value::Nodes(NodeSet::default()))
            }
        }
    }
}

struct Names<'a> {
    program: &'a Program,
    origin: &'a Origin,
    calls: Vec<Call>,
}

impl Scope for Names<'_> {
    fn namespace(&self, prefix: &str) -> Option<&str> {
        self.origin.prefixes.declared(prefix)
    }

    fn variable(&mut self, namespace: &str, local: &str) -> Result<Slot, String> {
        if let Some(slot) = self.origin.locals.iter().rposition(|name| name.expanded() == (namespace, local)) {
            return Ok(Slot::Local(slot));
        }
        let name = if namespace.is_empty() { local.to_owned() } else { format!("{{{namespace}}}{local}") };
        // Of several with one name, the last has the highest precedence.
        let index = self.program.globals.iter().rposition(|global| global.name == name);
        index.map(Slot::Global).ok_or_else(|| format!("there is no variable `${local:.80}` in scope"))
    }

    fn function(
        &mut self,
        namespace: &str,
        local: &str,
        arguments: &[Option<&str>],
    ) -> Result<Option<HostFunction>, String> {
        let found = Call::find(self.program, (namespace, local), arguments.len(), || self.origin.clone())?;
        Ok(found.map(|(call, returns, reads)| {
            self.calls.push(call);
            HostFunction { id: self.calls.len() - 1, returns, reads }
        }))
    }
}

/// It offers no cache, since that must not outlive the expressions that fill it.
struct Dynamic<'a, 't> {
    outer: &'a Evaluation<'a, 't>,
    calls: &'a [Call],
}

impl<'t> Environment<'t> for Dynamic<'_, 't> {
    fn slot(&self, slot: Slot) -> Result<Value<'t>, EvalError> {
        self.outer.slot(slot)
    }

    fn call(
        &self,
        id: usize,
        arguments: &[Value<'t>],
        context: NodeRef<'t>,
        focus: &Focus<'t>,
    ) -> Result<Value<'t>, EvalError> {
        self.outer.function(&self.calls[id], arguments, context, focus).map_err(|fault| self.outer.pass(fault))
    }

    fn work_limit(&self) -> u64 {
        self.outer.work_limit()
    }

    fn check_progress(&self) -> Result<(), EvalError> {
        self.outer.check_progress()
    }

    fn charge(&self, work: u64) {
        self.outer.charge(work);
    }
}
