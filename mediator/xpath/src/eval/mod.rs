//! Evaluates a syntax tree.

mod compare;
mod paths;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use compare::any_pair;
pub(crate) use paths::put_in_order;

use crate::error::{EvalError, Result, excerpt};
use crate::functions::Call;
use crate::syntax::{Arithmetic, Comparison, Expr, Kind};
use crate::{Dialect, Environment, NodeRef, Value, exact};

/// What things cost against the work limit, roughly in proportion to their time. Visiting a node costs 1.
const EXPRESSION_COST: usize = 4;
const EXACT_VALUE_COST: usize = 16;
const BYTES_PER_UNIT: usize = 4;

/// The context node, with its position among so many.
pub(crate) struct Focus<'t> {
    pub node: Option<NodeRef<'t>>,
    pub position: usize,
    pub size: usize,
}

pub(crate) struct Evaluator<'e, 't> {
    source: &'e str,
    pub dialect: Dialect,
    pub environment: &'e dyn Environment<'t>,
    work_left: Cell<u64>,
    /// By their offsets in the source.
    invariants: RefCell<BTreeMap<usize, Value<'t>>>,
}

impl<'e, 't> Evaluator<'e, 't> {
    pub fn new(source: &'e str, dialect: Dialect, environment: &'e dyn Environment<'t>) -> Self {
        Self {
            source,
            dialect,
            environment,
            work_left: Cell::new(environment.work_limit()),
            invariants: RefCell::default(),
        }
    }

    pub fn value(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        self.spend(EXPRESSION_COST)?;
        match &expr.kind {
            Kind::Literal(value) => self.copied(value.clone()),
            Kind::Variable(name) => self.variable(name),
            Kind::Call(function, arguments) => {
                (function.run)(&Call { evaluator: self, arguments, focus, span: &expr.span })
            }
            Kind::Invariant(call) => self.invariant(call, focus),
            Kind::Or(operands) => self.any_is(true, operands, focus).map(Value::Boolean),
            Kind::And(operands) => self.any_is(false, operands, focus).map(|any| Value::Boolean(!any)),
            Kind::Compare(first, rest) => self.compare(first, rest, focus).map(Value::Boolean),
            Kind::Calculate(first, rest) => self.calculate(first, rest, focus),
            Kind::Negate(operand) => self.negate(operand, focus),
            Kind::Union(operands) => self.union(operands, focus).map(Value::Nodes),
            Kind::Filter(primary, predicates) => self.filter(primary, predicates, focus).map(Value::Nodes),
            Kind::Path(start, steps) => self.path(start, steps, &expr.span, focus).map(Value::Nodes),
        }
    }

    /// Like `value`, but a string literal is borrowed.
    pub fn operand<'a>(&self, expr: &'a Expr, focus: &Focus<'t>) -> Result<Value<'a>>
    where
        't: 'a,
    {
        match &expr.kind {
            Kind::Literal(Value::String(text)) => Ok(Value::String(Cow::Borrowed(text))),
            _ => self.value(expr, focus),
        }
    }

    pub fn boolean(&self, expr: &Expr, focus: &Focus<'t>) -> Result<bool> {
        if let Kind::Path(start, steps) = &expr.kind {
            return self.path_holds(start, steps, &expr.span, focus);
        }
        self.truth(&self.value(expr, focus)?, &expr.span)
    }

    pub fn nodes(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Vec<NodeRef<'t>>> {
        match self.value(expr, focus)? {
            Value::Nodes(nodes) => Ok(nodes),
            other => {
                let message = format!("expected a node-set, found {}", other.type_name());
                self.blame(&expr.span, Err(EvalError::new(message)))
            }
        }
    }

    pub fn double(&self, expr: &Expr, focus: &Focus<'t>) -> Result<f64> {
        self.to_double(&self.value(expr, focus)?)
    }

    /// The one value that `expr` must have for exact arithmetic.
    pub fn quantity(&self, expr: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        let value = self.value(expr, focus)?;
        self.spend_on_exact(&value)?;
        self.blame(&expr.span, value.single().and_then(Value::interpreted))
    }

    pub fn context(&self, focus: &Focus<'t>, span: &Range<usize>) -> Result<NodeRef<'t>> {
        self.blame(span, focus.node.ok_or_else(|| EvalError::new("there is no context node; is a `$` missing?")))
    }

    /// Makes an error name the sub-expression at `span`.
    pub fn blame<T>(&self, span: &Range<usize>, result: Result<T>) -> Result<T> {
        result.map_err(|error| EvalError::new(format!("`{}`: {error}", excerpt(&self.source[span.clone()]))))
    }

    pub fn spend(&self, units: usize) -> Result<()> {
        let left = self.work_left.get().checked_sub(units as u64);
        self.work_left.set(left.unwrap_or(0));
        if left.is_some() { Ok(()) } else { self.out_of_work() }
    }

    pub fn spent(&self) -> u64 {
        self.environment.work_limit() - self.work_left.get()
    }

    #[cold]
    fn out_of_work(&self) -> Result<()> {
        let message = format!("the evaluation takes more than {} units of work", self.environment.work_limit());
        self.blame(&(0..self.source.len()), Err(EvalError::new(message)))
    }

    /// Pays for reading `text`.
    pub fn read<'a>(&self, text: &'a str) -> Result<&'a str> {
        self.spend(1 + text.len() / BYTES_PER_UNIT).map(|()| text)
    }

    /// Pays for converting `value` to its types, and for computing with it.
    pub fn spend_on_exact(&self, value: &Value<'_>) -> Result<()> {
        self.spend(match value {
            Value::Nodes(nodes) => nodes.iter().map(|node| EXACT_VALUE_COST + node.text().len()).sum(),
            Value::String(text) => EXACT_VALUE_COST + text.len() / BYTES_PER_UNIT,
            Value::Decimal(number) => EXACT_VALUE_COST + number.digits() as usize,
            _ => EXACT_VALUE_COST,
        })
    }

    pub fn to_double(&self, value: &Value<'_>) -> Result<f64> {
        if matches!(value, Value::Nodes(_) | Value::String(_)) {
            self.read(&value.to_text())?;
        }
        Ok(value.to_double())
    }

    fn truth(&self, value: &Value<'_>, span: &Range<usize>) -> Result<bool> {
        match self.dialect {
            Dialect::Standard => Ok(value.to_boolean()),
            Dialect::Exact => self.blame(span, value.truth()),
        }
    }

    fn variable(&self, name: &str) -> Result<Value<'t>> {
        let mut value = self.copied(self.environment.variable(name)?)?;
        if let Value::Nodes(nodes) = &mut value {
            put_in_order(nodes);
        }
        Ok(value)
    }

    fn invariant(&self, call: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        if let Some(known) = self.invariants.borrow().get(&call.span.start) {
            return self.copied(known.clone());
        }
        let value = self.value(call, focus)?;
        self.invariants.borrow_mut().insert(call.span.start, value.clone());
        self.copied(value)
    }

    /// Pays for having copied `value`.
    fn copied(&self, value: Value<'t>) -> Result<Value<'t>> {
        match &value {
            Value::Nodes(nodes) => self.spend(nodes.len())?,
            Value::String(Cow::Owned(text)) => _ = self.read(text)?,
            _ => {}
        }
        Ok(value)
    }

    fn any_is(&self, wanted: bool, operands: &[Expr], focus: &Focus<'t>) -> Result<bool> {
        for operand in operands {
            if self.boolean(operand, focus)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn compare(&self, first: &Expr, rest: &[(Comparison, Expr)], focus: &Focus<'t>) -> Result<bool> {
        let (mut left, mut left_span) = (self.operand(first, focus)?, first.span.clone());
        for (comparison, operand) in rest {
            let right = self.operand(operand, focus)?;
            let span = first.span.start..operand.span.end;
            left = Value::Boolean(match self.dialect {
                Dialect::Standard => self.compare_standard(*comparison, &left, &right)?,
                Dialect::Exact => {
                    let left = self.comparands(*comparison, left, &left_span)?;
                    let right = self.comparands(*comparison, right, &operand.span)?;
                    self.blame(&span, exact::compare(*comparison, left, right))?
                }
            });
            left_span = span;
        }
        Ok(left.to_boolean())
    }

    fn comparands<'a>(&self, comparison: Comparison, value: Value<'a>, span: &Range<usize>) -> Result<Vec<Value<'a>>> {
        self.spend_on_exact(&value)?;
        self.blame(span, exact::comparands(comparison, value))
    }

    fn calculate(&self, first: &Expr, rest: &[(Arithmetic, Expr)], focus: &Focus<'t>) -> Result<Value<'t>> {
        if self.dialect == Dialect::Exact {
            return rest.iter().try_fold(self.quantity(first, focus)?, |left, (operator, operand)| {
                let right = self.quantity(operand, focus)?;
                self.spend_on_exact(&left)?;
                self.blame(&(first.span.start..operand.span.end), exact::calculate(*operator, left, right))
            });
        }
        let mut left = self.double(first, focus)?;
        for (operator, operand) in rest {
            let right = self.double(operand, focus)?;
            left = match operator {
                Arithmetic::Add => left + right,
                Arithmetic::Subtract => left - right,
                Arithmetic::Multiply => left * right,
                Arithmetic::Divide => left / right,
                Arithmetic::Modulo => left % right,
            };
        }
        Ok(Value::Double(left))
    }

    fn negate(&self, operand: &Expr, focus: &Focus<'t>) -> Result<Value<'t>> {
        match self.dialect {
            Dialect::Standard => Ok(Value::Double(-self.double(operand, focus)?)),
            Dialect::Exact => self.blame(&operand.span, exact::negate(self.quantity(operand, focus)?)),
        }
    }
}
