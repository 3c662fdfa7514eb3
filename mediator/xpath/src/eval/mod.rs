//! Evaluates a syntax tree.
//!
//! `paths` and `predicates` find nodes, and no more of them than the caller needs. `reuse` answers from the `cache`
//! what would otherwise be worked out for every row again.

mod cache;
mod compare;
mod paths;
mod predicates;
mod reuse;
mod work;

use std::cell::OnceCell;
use std::ops::Range;

pub use cache::Cache;
use cache::Values;
pub(crate) use compare::any_pair;
use paths::Demand;
use work::{EXPRESSION_COST, Work};

use crate::error::{EvalError, Result, excerpt};
use crate::functions::Call;
use crate::syntax::{Arithmetic, Expr, Kind};
use crate::value::remainder;
use crate::{Dialect, Environment, Focus, NodeRef, NodeSet, Text, Value, exact, parse_double};

/// One evaluation. When it is dropped, the environment is charged.
pub(crate) struct Evaluator<'e, 't> {
    source: &'e str,
    pub dialect: Dialect,
    pub environment: &'e dyn Environment<'t>,
    work: Work,
    /// The invariants that hold for this evaluation only.
    invariants: OnceCell<Box<Values<'t>>>,
}

impl<'e, 't> Evaluator<'e, 't> {
    #[inline]
    pub fn new(source: &'e str, dialect: Dialect, environment: &'e dyn Environment<'t>) -> Self {
        Self { source, dialect, environment, work: Work::new(environment.work_limit()), invariants: OnceCell::new() }
    }

    pub fn value(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        self.spend(EXPRESSION_COST)?;
        match &expr.kind {
            Kind::Literal(value) => Ok(value.clone()),
            Kind::Variable(name) => self.variable(name),
            Kind::Slot(slot) => self.environment.slot(*slot),
            Kind::Call(function, arguments) => {
                (function.run)(&Call { evaluator: self, arguments, focus, span: &expr.span })
            }
            Kind::Host(function, arguments) => self.host_call(function.id, arguments, &expr.span, focus),
            Kind::Fault(message) => self.blame(&expr.span, Err(EvalError::new(&**message))),
            Kind::Invariant(id, inner) => self.invariant(*id, inner, focus),
            Kind::Or(operands) => self.any_is(true, operands, focus).map(Value::Boolean),
            Kind::And(operands) => self.any_is(false, operands, focus).map(|any| Value::Boolean(!any)),
            Kind::Compare(first, rest) => self.compare(first, rest, focus).map(Value::Boolean),
            Kind::Calculate(first, rest) if self.is_exact() => self.calculate_exactly(first, rest, focus),
            Kind::Calculate(first, rest) => self.calculate(first, rest, focus).map(Value::Double),
            Kind::Negate(operand) => self.negate(operand, focus),
            Kind::Union(operands) => self.union(operands, focus).map(Value::Nodes),
            Kind::Filter(..) | Kind::Path(_) => self.collect(expr, focus).map(Value::Nodes),
        }
    }

    pub fn boolean(&self, expr: &Expr, focus: &Focus<'t>) -> Result<bool> {
        match &expr.kind {
            Kind::Path(_) | Kind::Filter(..) if self.is_exact() => {
                self.visit(expr, focus, Demand::Unordered, &mut |nodes| self.truth(&Value::Nodes(nodes), &expr.span))
            }
            Kind::Path(_) if let Some(mut nodes) = self.nearby(expr, focus)? => Ok(nodes.next().is_some()),
            Kind::Path(_) | Kind::Filter(..) => {
                self.visit(expr, focus, Demand::Any, &mut |nodes| Ok(!nodes.is_empty()))
            }
            Kind::Compare(first, rest) => self.spend(EXPRESSION_COST).and_then(|()| self.compare(first, rest, focus)),
            _ => self.truth(&self.value(expr, focus)?, &expr.span),
        }
    }

    #[inline]
    pub fn string(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Text<'t>> {
        match &expr.kind {
            Kind::Path(_) | Kind::Filter(..) => Ok(self.first(expr, focus)?.map_or("", NodeRef::text).into()),
            _ => self.value(expr, focus).map(Value::into_text),
        }
    }

    pub fn double(&self, expr: &Expr, focus: &Focus<'t>) -> Result<f64> {
        match &expr.kind {
            Kind::Literal(Value::Double(number)) => self.spend(1).map(|()| *number),
            Kind::Calculate(first, rest) if !self.is_exact() => self.calculate(first, rest, focus),
            Kind::Path(_) | Kind::Filter(..) => {
                Ok(parse_double(self.read(self.first(expr, focus)?.map_or("", NodeRef::text))?))
            }
            _ if expr.is_position() => self.spend(1).map(|()| focus.position as f64),
            _ => self.to_double(&self.value(expr, focus)?),
        }
    }

    /// The one value that `expr` must have for exact arithmetic.
    pub fn quantity(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        let value = self.value(expr, focus)?;
        self.spend_on_exact(&value)?;
        self.blame(&expr.span, value.single().and_then(Value::interpreted))
    }

    #[inline]
    pub fn context(&self, focus: &Focus<'t>, span: &Range<usize>) -> Result<NodeRef<'t>> {
        self.blame(span, focus.node.ok_or_else(|| EvalError::new("there is no context node; is a `$` missing?")))
    }

    /// Makes an error name the sub-expression at `span`.
    #[inline]
    pub fn blame<T>(&self, span: &Range<usize>, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.blamed(span, &error))
    }

    #[cold]
    fn blamed(&self, span: &Range<usize>, error: &EvalError) -> EvalError {
        EvalError::new(format!("`{}`: {error}", excerpt(&self.source[span.clone()])))
    }

    #[inline]
    fn is_exact(&self) -> bool {
        self.dialect == Dialect::Exact
    }

    #[inline]
    fn to_double(&self, value: &Value<'_>) -> Result<f64> {
        match value {
            Value::Double(number) => Ok(*number),
            Value::Boolean(boolean) => Ok(f64::from(*boolean)),
            other => Ok(parse_double(self.read(&other.to_text())?)),
        }
    }

    #[inline]
    fn truth(&self, value: &Value<'_>, span: &Range<usize>) -> Result<bool> {
        match self.dialect {
            Dialect::Standard => Ok(value.to_boolean()),
            Dialect::Exact => self.blame(span, value.truth()),
        }
    }

    fn variable(&self, name: &str) -> Result<Value<'t>> {
        let value = self.environment.variable(name)?;
        self.spend_on_size(&value).map(|()| value)
    }

    fn host_call(&self, id: usize, arguments: &[Expr], span: &Range<usize>, focus: &Focus<'t>) -> Result<Value<'t>> {
        let context = self.context(focus, span)?;
        let argument = |expr| {
            let value = self.value(expr, focus)?;
            self.spend_on_size(&value).map(|()| value)
        };
        let call = |values: &[Value<'t>]| self.environment.call(id, values, context, focus);
        match arguments {
            [only] => call(&[argument(only)?]),
            [first, second] => call(&[argument(first)?, argument(second)?]),
            _ => call(&arguments.iter().map(argument).collect::<Result<Vec<_>>>()?),
        }
    }

    fn any_is(&self, wanted: bool, operands: &[Expr], focus: &Focus<'t>) -> Result<bool> {
        for operand in operands {
            if self.boolean(operand, focus)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn union(&self, operands: &[Expr], focus: &Focus<'t>) -> Result<NodeSet<'t>> {
        operands.iter().try_fold(NodeSet::default(), |all, operand| {
            let all = all.union(&self.nodes(operand, focus)?);
            self.spend(all.len()).map(|()| all)
        })
    }

    fn calculate(&self, first: &Expr, rest: &[(Arithmetic, Expr)], focus: &Focus<'t>) -> Result<f64> {
        let mut left = self.double(first, focus)?;
        for (operator, operand) in rest {
            let right = self.double(operand, focus)?;
            left = match operator {
                Arithmetic::Add => left + right,
                Arithmetic::Subtract => left - right,
                Arithmetic::Multiply => left * right,
                Arithmetic::Divide => left / right,
                Arithmetic::Modulo => remainder(left, right),
            };
        }
        Ok(left)
    }

    fn calculate_exactly(&self, first: &Expr, rest: &[(Arithmetic, Expr)], focus: &Focus<'t>) -> Result<Value<'t>> {
        rest.iter().try_fold(self.quantity(first, focus)?, |left, (operator, operand)| {
            let right = self.quantity(operand, focus)?;
            self.spend_on_exact(&left)?;
            self.blame(&(first.span.start..operand.span.end), exact::calculate(*operator, left, right))
        })
    }

    fn negate(&self, operand: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        match self.dialect {
            Dialect::Standard => Ok(Value::Double(-self.double(operand, focus)?)),
            Dialect::Exact => self.blame(&operand.span, exact::negate(self.quantity(operand, focus)?)),
        }
    }
}
