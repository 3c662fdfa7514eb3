//! Operators and primary expressions, by recursive descent. Location paths are in `paths`.

use mediator_xml::XML;

use super::scanner::{Scanner, WrittenName};
use super::{Arithmetic, Comparison, Expr, Kind};
use crate::error::{SyntaxError, excerpt};
use crate::{Decimal, Dialect, MAX_NESTING, MAX_TERMS, Scope, Value, parse_double};

pub(super) type Parsed<T = Expr> = Result<T, SyntaxError>;

const EQUALITY: &[(&str, Comparison)] = &[("=", Comparison::Equal), ("!=", Comparison::NotEqual)];
const ORDERING: &[(&str, Comparison)] = &[
    ("<=", Comparison::LessOrEqual),
    ("<", Comparison::Less),
    (">=", Comparison::GreaterOrEqual),
    (">", Comparison::Greater),
];
const ADDITIVE: &[(&str, Arithmetic)] = &[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)];
const MULTIPLICATIVE: &[(&str, Arithmetic)] =
    &[("*", Arithmetic::Multiply), ("div", Arithmetic::Divide), ("mod", Arithmetic::Modulo)];

/// Operators of other languages, each with ours.
const SLIPS: &[(&str, &str)] = &[
    ("==", "="),
    ("!==", "!="),
    ("<>", "!="),
    ("=<", "<="),
    ("=>", ">="),
    ("&&", "and"),
    ("AND", "and"),
    ("||", "or"),
    ("OR", "or"),
    ("%", "mod"),
];

pub(crate) struct Parser<'s> {
    pub(super) scanner: Scanner<'s>,
    pub(super) dialect: Dialect,
    namespaces: &'s [(&'s str, &'s str)],
    /// With a scope, the tree is also rearranged for the cache, and no longer follows the source.
    pub(super) scope: Option<&'s mut dyn Scope>,
    pub(super) in_predicate: bool,
    nesting: usize,
    terms: usize,
}

impl<'s> Parser<'s> {
    pub fn new(text: &'s str, dialect: Dialect, namespaces: &'s [(&'s str, &'s str)]) -> Self {
        let scanner = Scanner::new(text, dialect == Dialect::Exact);
        Self { scanner, dialect, namespaces, scope: None, in_predicate: false, nesting: 0, terms: 0 }
    }

    pub fn in_scope(text: &'s str, scope: &'s mut dyn Scope) -> Self {
        Self { scope: Some(scope), ..Self::new(text, Dialect::Standard, &[]) }
    }

    pub fn whole(mut self) -> Parsed {
        let expr = self.or()?;
        if !self.scanner.rest().is_empty() {
            return Err(self.scanner.expected("an operator", "join the two parts with one, or remove the rest"));
        }
        Ok(expr)
    }

    pub fn prefix(mut self) -> Parsed<(Expr, usize)> {
        Ok((self.or()?, self.scanner.end))
    }

    /// An expression inside brackets of any kind.
    pub(super) fn inner(&mut self) -> Parsed {
        self.nested(Self::or)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Parsed) -> Parsed {
        if self.nesting == MAX_NESTING {
            let message = format!("the expression nests more than {MAX_NESTING} deep");
            return Err(self.scanner.error(message, "compute a part of it in a variable first"));
        }
        self.nesting += 1;
        let expr = parse(self);
        self.nesting -= 1;
        expr
    }

    pub(super) fn count_term(&mut self) -> Parsed<()> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            let message = format!("the expression has more than {MAX_TERMS} operands and steps");
            return Err(self.scanner.error(message, "compute a part of it in a variable first"));
        }
        Ok(())
    }

    fn or(&mut self) -> Parsed {
        self.list("or", Self::and, Kind::Or)
    }

    fn and(&mut self) -> Parsed {
        self.list("and", Self::equality, Kind::And)
    }

    fn equality(&mut self) -> Parsed {
        self.chain(EQUALITY, Self::ordering, Kind::Compare)
    }

    fn ordering(&mut self) -> Parsed {
        self.chain(ORDERING, Self::sum, Kind::Compare)
    }

    fn sum(&mut self) -> Parsed {
        self.chain(ADDITIVE, Self::product, Kind::Calculate)
    }

    fn product(&mut self) -> Parsed {
        self.chain(MULTIPLICATIVE, Self::unary, Kind::Calculate)
    }

    fn unary(&mut self) -> Parsed {
        let start = self.scanner.start;
        if !self.scanner.eat("-") {
            return self.list("|", Self::operand, Kind::Union).map(|union| self.kept(union));
        }
        let operand = self.nested(Self::unary)?;
        Ok(self.spanning(start, Kind::Negate(operand.into())))
    }

    fn operand(&mut self) -> Parsed {
        let operand = self.path()?;
        if self.scanner.swallowed_minus() {
            let message = "this `-` is read as part of the name before it";
            return Err(SyntaxError::new(self.scanner.end - 1, message, "put spaces around a minus"));
        }
        let mut ahead = self.scanner;
        match SLIPS.iter().find(|(slip, _)| ahead.eat(slip)) {
            Some((slip, ours)) => {
                Err(self.scanner.error(format!("`{slip}` is not an operator"), format!("write `{ours}`")))
            }
            None => Ok(operand),
        }
    }

    fn list(&mut self, separator: &str, operand: fn(&mut Self) -> Parsed, join: fn(Vec<Expr>) -> Kind) -> Parsed {
        let start = self.scanner.start;
        let first = operand(self)?;
        if !self.scanner.eat(separator) {
            return Ok(first);
        }
        let mut all = vec![first, operand(self)?];
        while self.scanner.eat(separator) {
            all.push(operand(self)?);
        }
        Ok(self.spanning(start, join(all)))
    }

    fn chain<Operator: Copy>(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Parsed,
        join: impl FnOnce(Box<Expr>, Vec<(Operator, Expr)>) -> Kind,
    ) -> Parsed {
        let start = self.scanner.start;
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.scanner.eat(token)) {
            rest.push((operator, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.spanning(start, join(first.into(), rest)) })
    }

    pub(super) fn primary(&mut self) -> Parsed {
        self.count_term()?;
        let start = self.scanner.start;
        if self.scanner.eat("(") {
            let inner = self.inner()?;
            self.scanner.expect(")", "close the parenthesis")?;
            return Ok(inner);
        }
        let kind = if self.scanner.eat("$") {
            self.variable()?
        } else if self.scanner.at_number() {
            self.number()?
        } else if let Some(text) = self.scanner.string()? {
            Kind::Literal(Value::String(text.to_owned().into()))
        } else if let Some(name) = self.scanner.name() {
            return self.call(name).map(|call| self.kept(call));
        } else if self.scanner.at("!") {
            return Err(self.scanner.error("`!` is not an operator", "write `not(…)`"));
        } else {
            return Err(self.scanner.expected("a value", "write a $variable, a path, a number, a 'string' or a call"));
        };
        Ok(self.spanning(start, kind))
    }

    fn number(&mut self) -> Parsed<Kind> {
        let offset = self.scanner.start;
        let digits = self.scanner.number()?;
        Ok(Kind::Literal(match self.dialect {
            Dialect::Standard => Value::Double(parse_double(digits)),
            Dialect::Exact => Value::Decimal(
                Decimal::parse(digits)
                    .map_err(|error| SyntaxError::new(offset, error.message, "write fewer digits"))?,
            ),
        }))
    }

    /// The namespace that the name's prefix stands for, if it has one.
    pub(super) fn namespace_of(&self, name: WrittenName<'s>) -> Parsed<Option<Box<str>>> {
        let Some(prefix) = name.prefix else { return Ok(None) };
        let mut declared = self.namespaces.iter().chain(&[("xml", XML)]);
        let listed = declared.find(|(declared, _)| *declared == prefix).map(|&(_, namespace)| namespace);
        if let Some(namespace) = listed.or_else(|| self.scope.as_ref()?.namespace(prefix)) {
            return Ok(Some(namespace.into()));
        }
        let hint = match self.dialect {
            Dialect::Standard => "declare it with an xmlns attribute",
            Dialect::Exact => "leave it out: a name matches in any namespace",
        };
        Err(SyntaxError::new(name.offset, format!("the prefix `{}` is not declared", excerpt(prefix)), hint))
    }

    pub(super) fn spanning(&self, start: usize, kind: Kind) -> Expr {
        Expr::new(kind, start..self.scanner.end)
    }
}
