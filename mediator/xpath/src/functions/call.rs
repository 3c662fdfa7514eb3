use std::ops::Range;

use crate::error::{EvalError, Result};
use crate::eval::Evaluator;
use crate::syntax::{Expr, Kind};
use crate::{Dialect, Focus, MAX_STRING_BYTES, NodeRef, NodeSet, Text, Value, parse_double};

/// One call of a function. It evaluates each argument as the type that the function asks for.
/// An argument that was left out is the context node.
pub(crate) struct Call<'c, 't> {
    pub evaluator: &'c Evaluator<'c, 't>,
    pub arguments: &'c [Expr],
    pub focus: &'c Focus<'t>,
    pub span: &'c Range<usize>,
}

impl<'c, 't> Call<'c, 't> {
    pub fn value(&self, index: usize) -> Result<Value<'t>> {
        match self.arguments.get(index) {
            Some(argument) => self.evaluator.value(argument, self.focus),
            None => self.nodes(index).map(Value::Nodes),
        }
    }

    pub fn nodes(&self, index: usize) -> Result<NodeSet<'t>> {
        match self.arguments.get(index) {
            Some(argument) => self.evaluator.nodes(argument, self.focus),
            None => Ok(self.context()?.into()),
        }
    }

    pub fn boolean(&self, index: usize) -> Result<bool> {
        self.evaluator.boolean(&self.arguments[index], self.focus)
    }

    /// The first node of the argument.
    pub fn first(&self, index: usize) -> Result<Option<NodeRef<'t>>> {
        match self.arguments.get(index) {
            Some(argument) => self.evaluator.first(argument, self.focus),
            None => self.context().map(Some),
        }
    }

    /// A string that can be part of the result. Reading it is not paid for.
    pub fn text(&self, index: usize) -> Result<Text<'t>> {
        match self.arguments.get(index) {
            Some(argument) => self.evaluator.string(argument, self.focus),
            None => Ok(self.context()?.text().into()),
        }
    }

    /// A string to be read.
    pub fn string(&self, index: usize) -> Result<Text<'c>> {
        let text = match self.arguments.get(index).map(|argument| &argument.kind) {
            Some(Kind::Literal(Value::String(text))) => Text::from(&**text),
            _ => self.text(index)?,
        };
        self.evaluator.read(&text)?;
        Ok(text)
    }

    pub fn double(&self, index: usize) -> Result<f64> {
        match (self.evaluator.dialect, self.arguments.get(index)) {
            (Dialect::Standard, Some(argument)) => self.evaluator.double(argument, self.focus),
            (Dialect::Standard, None) => Ok(parse_double(&self.string(index)?)),
            (Dialect::Exact, _) => Ok(Value::Decimal(self.exact(index, Value::into_decimal)?).to_double()),
        }
    }

    /// The argument after a conversion of the exact dialect, whose error names the argument.
    pub fn exact<T>(&self, index: usize, convert: impl FnOnce(Value<'t>) -> Result<T>) -> Result<T> {
        let value = self.value(index)?;
        self.evaluator.spend_on_exact(&value)?;
        self.evaluator.blame(self.arguments.get(index).map_or(self.span, |argument| &argument.span), convert(value))
    }

    pub fn whole_number(&self, index: usize) -> Result<i64> {
        self.exact(index, |value| {
            let number = value.into_decimal()?;
            number.to_integer().ok_or_else(|| EvalError::not_a("a whole number of ordinary size", &number.to_string()))
        })
    }

    pub fn context(&self) -> Result<NodeRef<'t>> {
        self.evaluator.context(self.focus, self.span)
    }

    /// Makes an error name this call.
    pub fn blame<T>(&self, result: Result<T>) -> Result<T> {
        self.evaluator.blame(self.span, result)
    }

    /// A count as the dialect's kind of number.
    pub fn integer(&self, count: usize) -> Value<'t> {
        match self.evaluator.dialect {
            Dialect::Standard => Value::Double(count as f64),
            Dialect::Exact => Value::Decimal((count as i128).into()),
        }
    }

    /// A string that the function has built.
    pub fn built(&self, text: String) -> Result<Value<'t>> {
        self.check_length(text.len())?;
        Ok(Value::String(text.into()))
    }

    pub fn check_length(&self, bytes: usize) -> Result<()> {
        if bytes <= MAX_STRING_BYTES {
            return Ok(());
        }
        self.blame(Err(EvalError::new(format!("a string may be at most {} MiB long", MAX_STRING_BYTES >> 20))))
    }
}
