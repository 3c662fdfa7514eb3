use crate::error::{EvalError, Result, SyntaxError};
use crate::eval::{Evaluator, Focus};
use crate::syntax::{Declared, Expr, Kind, Literals, Parser, unquoted_date};
use crate::{MAX_WORK, NodeRef, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// XPath 1.0 to the letter.
    Standard,
    /// WDL-X's: exact decimals, typed fields, dates, and errors where XPath would give NaN.
    Exact,
}

/// What an expression can see besides its context node.
pub trait Environment<'t> {
    /// A prefixed name arrives as `{namespace}local`.
    fn variable(&self, name: &str) -> Result<Value<'t>, EvalError>;

    fn now_milliseconds(&self) -> i64;

    /// What one evaluation may cost. Visiting a node costs 1.
    fn work_limit(&self) -> u64 {
        MAX_WORK
    }

    /// Is told what an evaluation has cost, whether or not it succeeded.
    fn charge(&self, _work: u64) {}
}

#[derive(Clone, Debug)]
pub struct Expression {
    source: Box<str>,
    dialect: Dialect,
    root: Expr,
}

impl Expression {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self, SyntaxError> {
        Self::parse_with_namespaces(text, dialect, &[])
    }

    /// `namespaces` pairs each prefix with its namespace. `xml` is always declared.
    pub fn parse_with_namespaces(
        text: &str,
        dialect: Dialect,
        namespaces: &[(&str, &str)],
    ) -> Result<Self, SyntaxError> {
        let root = Parser::new(text, dialect, namespaces).whole()?;
        Ok(Self { source: text.into(), dialect, root })
    }

    /// The longest expression at the start of `text`, and the bytes that it took.
    pub fn parse_prefix(text: &str, dialect: Dialect) -> Result<(Self, usize), SyntaxError> {
        let (root, length) = Parser::new(text, dialect, &[]).prefix()?;
        Ok((Self { source: text[..length].into(), dialect, root }, length))
    }

    /// Each use of a variable: its name, and the byte offset of its `$`.
    pub fn variables(&self) -> Vec<(&str, usize)> {
        let mut found = Vec::new();
        self.root.visit(&mut |expr| {
            if let Kind::Variable(name) = &expr.kind {
                found.push((&**name, expr.span.start));
            }
        });
        found
    }

    /// For each `$name/a/b[…]/c`: the variable, and its leading named child steps with their byte offsets.
    /// A path in a predicate is listed too, behind the steps that lead to it: `$name/a[b]` gives `a/b` and `a`.
    pub fn child_paths(&self) -> Vec<(&str, Vec<(&str, usize)>)> {
        let mut found = Vec::new();
        self.root.visit(&mut |expr| expr.child_paths(&mut found));
        found
    }

    /// Whether it uses the context outside of predicates, as a name whose `$` was forgotten does.
    pub fn needs_context(&self) -> bool {
        !self.root.uses().is_nothing()
    }

    /// The first date that lacks its quotes.
    pub fn unquoted_date(&self) -> Option<SyntaxError> {
        let mut found = None;
        self.root.visit(&mut |expr| found = found.take().or_else(|| unquoted_date(&self.source, expr)));
        found
    }

    /// The literals that the exact dialect cannot compare or calculate with, given the types of the variables.
    pub fn misfits(&self, variables: &dyn Fn(&str) -> Option<Declared>) -> Vec<SyntaxError> {
        let mut literals = Literals { source: &self.source, variables, misfits: Vec::new() };
        literals.check(&self.root, None);
        literals.misfits
    }

    pub fn evaluate<'t>(&self, context: Option<NodeRef<'t>>, environment: &dyn Environment<'t>) -> Result<Value<'t>> {
        let focus = Focus { node: context, position: 1, size: 1 };
        let evaluator = Evaluator::new(&self.source, self.dialect, environment);
        let value = evaluator.value(&self.root, &focus);
        environment.charge(evaluator.spent());
        value
    }
}
