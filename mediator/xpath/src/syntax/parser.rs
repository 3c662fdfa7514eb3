//! Operators and primary expressions, by recursive descent. Location paths are in `paths`.

use mediator_xml::XML;

use super::scanner::{Scanner, WrittenName};
use super::{Arithmetic, Comparison, Expr, Kind};
use crate::error::{SyntaxError, excerpt};
use crate::functions::Function;
use crate::value::parse_double;
use crate::{Decimal, Dialect, MAX_NESTING, MAX_TERMS, Value};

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
    pub(super) in_predicate: bool,
    nesting: usize,
    terms: usize,
}

impl<'s> Parser<'s> {
    pub fn new(text: &'s str, dialect: Dialect, namespaces: &'s [(&'s str, &'s str)]) -> Self {
        let scanner = Scanner::new(text, dialect == Dialect::Exact);
        Self { scanner, dialect, namespaces, in_predicate: false, nesting: 0, terms: 0 }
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
            return self.list("|", Self::operand, Kind::Union);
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
            self.call(name)?
        } else if self.scanner.at("!") {
            return Err(self.scanner.error("`!` is not an operator", "write `not(…)`"));
        } else {
            return Err(self.scanner.expected("a value", "write a $variable, a path, a number, a 'string' or a call"));
        };
        Ok(self.spanning(start, kind))
    }

    fn variable(&mut self) -> Parsed<Kind> {
        let (after_sign, adjoins) = (self.scanner.end, self.scanner.start == self.scanner.end);
        let Some(name) = self.scanner.name().filter(|name| adjoins && name.local != "*") else {
            return Err(SyntaxError::new(after_sign, "expected a name after `$`", "write it as in `$amount`"));
        };
        Ok(Kind::Variable(match self.namespace_of(name)? {
            Some(namespace) => format!("{{{namespace}}}{}", name.local).into(),
            None => name.local.into(),
        }))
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

    fn call(&mut self, name: WrittenName<'s>) -> Parsed<Kind> {
        let written = name.prefix.map_or_else(|| name.local.to_owned(), |prefix| format!("{prefix}:{}", name.local));
        let Some(function) = Function::all(self.dialect).find(|function| function.name == written) else {
            let known = Function::all(self.dialect).map(|function| function.name);
            let hint = mediator_diagnostic::suggest(name.local, known, "docs/expressions.md lists the functions");
            return Err(SyntaxError::new(name.offset, format!("there is no function `{}`", excerpt(&written)), hint));
        };
        let arguments = self.arguments()?;
        if !function.accepts(arguments.len()) {
            let plural = if arguments.len() == 1 { "" } else { "s" };
            let message = format!("`{written}` does not take {} argument{plural}", arguments.len());
            return Err(SyntaxError::new(name.offset, message, format!("write `{}`", function.signature())));
        }
        let worth_keeping = self.in_predicate && !arguments.is_empty();
        let call = self.spanning(name.offset, Kind::Call(function, arguments));
        Ok(if worth_keeping && call.uses().is_nothing() { Kind::Invariant(call.into()) } else { call.kind })
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        self.scanner.expect("(", "a function's arguments stand in parentheses")?;
        while !self.scanner.eat(")") {
            if !arguments.is_empty() && !self.scanner.eat(",") {
                return Err(self.scanner.expected("`,` or `)`", "separate arguments with commas, and close the call"));
            }
            arguments.push(self.inner()?);
        }
        Ok(arguments)
    }

    /// The namespace that the name's prefix stands for, if it has one.
    pub(super) fn namespace_of(&self, name: WrittenName<'s>) -> Parsed<Option<&'s str>> {
        let Some(prefix) = name.prefix else { return Ok(None) };
        let mut declared = self.namespaces.iter().chain(&[("xml", XML)]);
        if let Some(&(_, namespace)) = declared.find(|(declared, _)| *declared == prefix) {
            return Ok(Some(namespace));
        }
        let hint = match self.dialect {
            Dialect::Standard => "declare it with an xmlns attribute",
            Dialect::Exact => "leave it out: a name matches in any namespace",
        };
        Err(SyntaxError::new(name.offset, format!("the prefix `{}` is not declared", excerpt(prefix)), hint))
    }

    pub(super) fn spanning(&self, start: usize, kind: Kind) -> Expr {
        Expr { kind, span: start..self.scanner.end }
    }
}
