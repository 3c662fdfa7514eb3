use crate::error::{Result, SyntaxError};
use crate::eval::Evaluator;
use crate::syntax::{Declared, Expr, Kind, Literals, Parser, Uses, unquoted_date};
use crate::{Environment, Focus, NodeRef, NodeSet, Scope, Text, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// XPath 1.0 to the letter.
    Standard,
    /// WDL-X's: exact decimals, typed fields, dates, and errors where XPath would give NaN.
    Exact,
}

#[derive(Clone, Debug)]
pub struct Expression {
    source: Box<str>,
    dialect: Dialect,
    pub(crate) root: Expr,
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

    /// An expression of the standard dialect, whose names the scope resolves now.
    pub fn compile(text: &str, scope: &mut dyn Scope) -> Result<Self, SyntaxError> {
        let root = match Parser::in_scope(text, scope).whole() {
            Err(error) if scope.forwards_compatible() => Expr::new(Kind::Fault(error.message.into()), 0..text.len()),
            parsed => parsed?,
        };
        Ok(Self { source: text.into(), dialect: Dialect::Standard, root })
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
        self.root.uses.any_of(Uses::FOCUS)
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

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn returns(&self) -> Type {
        self.root.returns()
    }

    pub fn evaluate<'t>(&self, context: Option<NodeRef<'t>>, environment: &dyn Environment<'t>) -> Result<Value<'t>> {
        self.value(&Focus { node: context, position: 1, size: 1 }, environment)
    }

    pub fn value<'t>(&self, focus: &Focus<'t>, environment: &dyn Environment<'t>) -> Result<Value<'t>> {
        self.evaluator(environment).value(&self.root, focus)
    }

    /// Like `string` and `number`, it looks no further than the first node.
    pub fn boolean<'t>(&self, focus: &Focus<'t>, environment: &dyn Environment<'t>) -> Result<bool> {
        self.evaluator(environment).boolean(&self.root, focus)
    }

    pub fn string<'t>(&self, focus: &Focus<'t>, environment: &dyn Environment<'t>) -> Result<Text<'t>> {
        self.evaluator(environment).string(&self.root, focus)
    }

    pub fn number<'t>(&self, focus: &Focus<'t>, environment: &dyn Environment<'t>) -> Result<f64> {
        self.evaluator(environment).double(&self.root, focus)
    }

    pub fn nodes<'t>(&self, focus: &Focus<'t>, environment: &dyn Environment<'t>) -> Result<NodeSet<'t>> {
        self.evaluator(environment).nodes(&self.root, focus)
    }

    #[inline]
    fn evaluator<'e, 't>(&'e self, environment: &'e dyn Environment<'t>) -> Evaluator<'e, 't> {
        Evaluator::new(&self.source, self.dialect, environment)
    }
}
