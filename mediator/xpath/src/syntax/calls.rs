//! Variables and calls, whose names XPath or the scope must know.

use super::parser::{Parsed, Parser};
use super::scanner::WrittenName;
use super::{Expr, Kind};
use crate::error::{SyntaxError, excerpt};
use crate::functions::Function;

impl<'s> Parser<'s> {
    pub(super) fn variable(&mut self) -> Parsed<Kind> {
        let (after_sign, adjoins) = (self.scanner.end, self.scanner.start == self.scanner.end);
        let Some(name) = self.scanner.name().filter(|name| adjoins && name.local != "*") else {
            return Err(SyntaxError::new(after_sign, "expected a name after `$`", "write it as in `$amount`"));
        };
        match (self.namespace_of(name)?, &mut self.scope) {
            (namespace, Some(scope)) => {
                scope.variable(&namespace.unwrap_or_default(), name.local).map(Kind::Slot).map_err(|message| {
                    SyntaxError::new(name.offset, message, "a variable can be used after and below its declaration")
                })
            }
            (Some(namespace), None) => Ok(Kind::Variable(format!("{{{namespace}}}{}", name.local).into())),
            (None, None) => Ok(Kind::Variable(name.local.into())),
        }
    }

    pub(super) fn call(&mut self, name: WrittenName<'s>) -> Parsed {
        let core = Function::all(self.dialect).find(|function| name.prefix.is_none() && function.name == name.local);
        if core.is_none() && self.scope.is_none() {
            return Err(self.unknown_function(name, "docs/expressions.md lists the functions"));
        }
        let arguments = self.arguments()?;
        let call = match core {
            Some(function) => core_call(function, arguments, name.offset),
            None => self.host_call(name, arguments),
        };
        let kind = match call {
            Err(error) if self.scope.as_ref().is_some_and(|scope| scope.forwards_compatible()) => {
                Kind::Fault(error.message.into())
            }
            call => call?,
        };
        Ok(self.spanning(name.offset, kind))
    }

    fn host_call(&mut self, name: WrittenName<'s>, arguments: Vec<Expr>) -> Parsed<Kind> {
        let namespace = self.namespace_of(name)?.unwrap_or_default();
        let literals: Vec<_> = arguments.iter().map(Expr::string).collect();
        match self.scope.as_mut().map_or(Ok(None), |scope| scope.function(&namespace, name.local, &literals)) {
            Ok(Some(function)) => Ok(Kind::Host(function, arguments)),
            Ok(None) if name.prefix.is_some() => {
                Ok(Kind::Fault(format!("there is no function `{}` in `{namespace}`", excerpt(name.local)).into()))
            }
            Ok(None) => Err(self.unknown_function(name, "docs/xslt.md lists the functions")),
            Err(message) => Err(SyntaxError::new(name.offset, message, "docs/xslt.md lists the functions")),
        }
    }

    fn unknown_function(&self, name: WrittenName<'_>, otherwise: &str) -> SyntaxError {
        let written = name.prefix.map_or_else(|| name.local.to_owned(), |prefix| format!("{prefix}:{}", name.local));
        let known = Function::all(self.dialect).map(|function| function.name);
        let hint = mediator_diagnostic::suggest(name.local, known, otherwise);
        SyntaxError::new(name.offset, format!("there is no function `{}`", excerpt(&written)), hint)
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
}

fn core_call(function: &'static Function, arguments: Vec<Expr>, offset: usize) -> Parsed<Kind> {
    if function.accepts(arguments.len()) {
        return Ok(Kind::Call(function, arguments));
    }
    let plural = if arguments.len() == 1 { "" } else { "s" };
    let message = format!("`{}` does not take {} argument{plural}", function.name, arguments.len());
    Err(SyntaxError::new(offset, message, format!("write `{}`", function.signature())))
}
