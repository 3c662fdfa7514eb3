//! Resolves the calls of functions that XPath does not have.

use mediator_diagnostic::suggest;
use mediator_xpath::HostFunction;

use super::Compiler;
use super::element::Element;
use crate::format::Picture;
use crate::names::Expanded;
use crate::program::{Call, Declared, Origin, Reference};

/// For each argument of a call, its text if it is a string literal.
type Literals<'a> = &'a [Option<&'a str>];

impl<'d> Compiler<'d> {
    pub(super) fn function_call(
        &mut self,
        element: Element<'d>,
        name: Expanded,
        literals: Literals,
    ) -> Result<Option<HostFunction>, String> {
        let origin = || Origin {
            site: element.site(),
            base: self.base(element.site()).into(),
            prefixes: element.bindings(),
            locals: self.locals.iter().map(|&name| name.into()).collect(),
        };
        let Some((call, returns, reads)) = Call::find(&self.program, name, literals.len(), origin)? else {
            return self.unknown_function(element, name).map(|()| None);
        };
        self.local_uses += usize::from(matches!(call, Call::Current | Call::Evaluate(_)));
        let call = self.settle(call, element, literals)?;
        self.program.calls.push(call);
        Ok(Some(HostFunction { id: self.program.calls.len() - 1, returns, reads }))
    }

    /// Does now what literal arguments allow.
    fn settle(&mut self, call: Call, element: Element<'d>, literals: Literals) -> Result<Call, String> {
        Ok(match (call, literals) {
            (Call::Key(_), [Some(name), _]) => Call::Key(self.key_reference(element, name)),
            (Call::FormatNumber(_), _) => self.format_number(element, literals)?,
            (Call::Inquiry(inquiry, _), [Some(name)]) => {
                Call::Constant(inquiry.answer(name, element, &self.program)?)
            }
            (call, _) => call,
        })
    }

    /// XPath itself refuses a name that has no prefix, unless there is something better to say here.
    fn unknown_function(&mut self, element: Element<'d>, (namespace, local): Expanded) -> Result<(), String> {
        if !namespace.is_empty() {
            let message = format!("the extension function `{local}` of `{namespace}` is not supported");
            let hint = "check its spelling, or test with function-available()";
            self.warn_unless_guarded(element, element.site(), &message, hint);
        } else if let Some(instead) = instead_of_later_function(local) {
            return Err(format!("`{local}` belongs to XPath 2.0, and only 1.0 is supported; use {instead}"));
        }
        Ok(())
    }

    /// A library of templates may use a key that only some of its importers declare, so a missing one fails late.
    fn key_reference(&mut self, element: Element<'d>, name: &str) -> Reference {
        Declared::resolve(&self.program.keys, "key", name, element).map(Reference::Fixed).unwrap_or_else(|message| {
            let known = self.program.keys.iter().map(|key| key.name.local());
            self.warning(element.site(), message, suggest(name, known, "declare it with xsl:key"));
            Reference::Computed(element.bindings())
        })
    }

    fn format_number(&self, element: Element<'d>, literals: Literals) -> Result<Call, String> {
        let formats = &self.program.decimal_formats;
        let index = match literals.get(2) {
            None => 0,
            Some(Some(name)) => Declared::resolve(formats, "decimal format", name, element)?,
            Some(None) => return Ok(Call::FormatNumber(Reference::Computed(element.bindings()))),
        };
        Ok(match literals[1] {
            Some(picture) => Call::FormatWith(Box::new(Picture::parse(picture, &formats[index].item)?), index),
            None => Call::FormatNumber(Reference::Fixed(index)),
        })
    }
}

fn instead_of_later_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "if" => "xsl:choose",
        "upper-case" | "lower-case" => "translate()",
        "ends-with" => "substring() and string-length()",
        "matches" => "contains() or starts-with()",
        "exists" => "boolean()",
        "empty" => "not()",
        "avg" => "sum() div count()",
        "doc" => "document()",
        "string-join" => "xsl:for-each",
        "replace" => "EXSLT's str:replace()",
        "tokenize" => "EXSLT's str:tokenize()",
        "distinct-values" => "EXSLT's set:distinct()",
        "min" | "max" | "abs" => "the function of that name in EXSLT's math module",
        "current-date" | "current-dateTime" => "EXSLT's date:date() or date:date-time()",
        _ => return None,
    })
}
