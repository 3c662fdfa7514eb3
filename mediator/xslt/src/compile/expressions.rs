//! Expressions, patterns and attribute value templates.

use mediator_diagnostic::nearest;
use mediator_xpath::{Expression, HostFunction, Pattern, Scope, Slot, SyntaxError, Type};

use super::Compiler;
use super::element::{Attribute, Element};
use crate::names::Prefixes;
use crate::program::{Avt, AvtPart, Configured, Expr, FromAttributes, Match};

/// What the expressions of one element can see.
struct Surroundings<'c, 'd> {
    compiler: &'c mut Compiler<'d>,
    element: Element<'d>,
    defers_errors: bool,
}

impl Scope for Surroundings<'_, '_> {
    fn namespace(&self, prefix: &str) -> Option<&str> {
        self.element.declared(prefix)
    }

    fn variable(&mut self, namespace: &str, local: &str) -> Result<Slot, String> {
        let Compiler { locals, names, local_uses, .. } = self.compiler;
        if let Some(slot) = locals.iter().rposition(|name| *name == (namespace, local)) {
            *local_uses += 1;
            return Ok(Slot::Local(slot));
        }
        names.globals.get(&(namespace, local)).map(|global| Slot::Global(global.index)).ok_or_else(|| {
            let known = locals.iter().chain(names.globals.keys()).map(|name| name.1);
            let guess = nearest(local, known).map(|name| format!("; did you mean `${name}`?")).unwrap_or_default();
            format!("there is no variable `${local}` in scope{guess}")
        })
    }

    fn function(
        &mut self,
        namespace: &str,
        local: &str,
        literals: &[Option<&str>],
    ) -> Result<Option<HostFunction>, String> {
        self.compiler.function_call(self.element, (namespace, local), literals)
    }

    fn forwards_compatible(&self) -> bool {
        self.defers_errors
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn required_expression(&mut self, element: Element<'d>, name: &str) -> Option<Expr> {
        self.required(element, name).and_then(|attribute| self.expression(attribute))
    }

    pub(super) fn expression(&mut self, attribute: Attribute<'d>) -> Option<Expr> {
        self.expression_within(attribute, 0, attribute.value())
    }

    pub(super) fn node_expression(&mut self, attribute: Attribute<'d>) -> Option<Expr> {
        let select = self.expression(attribute)?;
        if !matches!(select.expression.returns(), Type::Nodes | Type::Any) {
            let message = format!("`{}` needs nodes, and this expression gives none", attribute.element.written());
            self.error(attribute.site(), message, "write a path, without quotes");
        }
        Some(select)
    }

    fn expression_within(&mut self, attribute: Attribute<'d>, start: usize, text: &str) -> Option<Expr> {
        let expression = self.parse(attribute, start, text, Expression::compile)?;
        Some(Expr { site: attribute.element.site(), expression })
    }

    pub(super) fn pattern(&mut self, attribute: Attribute<'d>) -> Option<Match> {
        let pattern = self.parse(attribute, 0, attribute.value(), Pattern::compile)?;
        Some(Match { site: attribute.element.site(), pattern })
    }

    pub(super) fn root_pattern(&mut self, element: Element<'d>) -> Match {
        let pattern = Pattern::compile("/", &mut Surroundings { compiler: self, element, defers_errors: false });
        Match { site: element.site(), pattern: pattern.expect("`/` is a pattern") }
    }

    /// Parses `text`, which lies at `start` in the attribute's value.
    fn parse<T>(
        &mut self,
        attribute: Attribute<'d>,
        start: usize,
        text: &str,
        parser: fn(&str, &mut dyn Scope) -> Result<T, SyntaxError>,
    ) -> Option<T> {
        self.program.expression_texts.extend([text, "\0"]);
        let element = attribute.element;
        let error = match parser(text, &mut Surroundings { compiler: self, element, defers_errors: false }) {
            Ok(parsed) => return Some(parsed),
            Err(error) => error,
        };
        let site = attribute.site_within(start + error.offset);
        // What a later version may understand must not fail before it is evaluated.
        if self.lexical.is_later_version
            && let Ok(parsed) = parser(text, &mut Surroundings { compiler: self, element, defers_errors: true })
        {
            self.warn_unless_guarded(element, site, &error.message, &error.hint);
            return Some(parsed);
        }
        self.error(site, error.message, error.hint);
        None
    }

    pub(super) fn avt(&mut self, attribute: Attribute<'d>) -> Option<Avt> {
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), attribute.value());
        while let Some(at) = rest.find(['{', '}']) {
            text.push_str(&rest[..at]);
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                text.push_str(brace);
                rest = after;
                continue;
            }
            let start = attribute.value().len() - after.len();
            let Some(length) = expression_length(after).filter(|_| brace == "{") else {
                let hint = format!("write `{brace}{brace}` for the character itself");
                self.error(attribute.site_within(start - 1), format!("this `{brace}` has no partner"), hint);
                return None;
            };
            parts.extend(take_text(&mut text));
            parts.push(AvtPart::Expr(Box::new(self.expression_within(attribute, start, &after[..length])?)));
            rest = &after[length + 1..];
        }
        text.push_str(rest);
        parts.extend(take_text(&mut text));
        Some(Avt(parts.into()))
    }

    pub(super) fn avts(&mut self, element: Element<'d>, names: &[&str]) -> Box<[Option<Avt>]> {
        names.iter().map(|name| self.avt(element.attribute(name)?)).collect()
    }

    /// The options in an element's attributes, checked now if none is computed.
    pub(super) fn configured<T: FromAttributes>(&mut self, element: Element<'d>) -> Option<Configured<T>> {
        let values = self.avts(element, T::NAMES);
        let constants = values.iter().map(|value| value.as_ref().map_or(Some(None), |avt| avt.constant().map(Some)));
        let Some(constants) = constants.collect::<Option<Vec<_>>>() else { return Some(Configured::Computed(values)) };
        let report = |message| self.error(element.site(), message, "correct the attribute, or leave it out");
        T::from_attributes(&constants).map(Configured::Fixed).map_err(report).ok()
    }
}

fn take_text(text: &mut String) -> Option<AvtPart> {
    (!text.is_empty()).then(|| AvtPart::Text(std::mem::take(text).into()))
}

/// The distance to the first `}` that is not inside a string.
fn expression_length(text: &str) -> Option<usize> {
    let mut quote = None;
    text.bytes().position(|byte| {
        match quote {
            None if matches!(byte, b'"' | b'\'') => quote = Some(byte),
            Some(opening) if byte == opening => quote = None,
            _ => {}
        }
        quote.is_none() && byte == b'}'
    })
}
