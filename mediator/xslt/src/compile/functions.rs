//! Resolves the calls of functions that XPath does not have.

use std::ops::RangeInclusive;

use mediator_diagnostic::suggest;
use mediator_xpath::{HostFunction, Reads, Type};

use super::Compiler;
use super::element::Element;
use crate::exslt;
use crate::format::Picture;
use crate::names::Expanded;
use crate::program::{Builtin, Call, Declared, Inquiry, Reference};

/// For each argument of a call, its text if it is a string literal.
type Literals<'a> = &'a [Option<&'a str>];

impl<'d> Compiler<'d> {
    pub(super) fn function_call(
        &mut self,
        element: Element<'d>,
        name: Expanded,
        literals: Literals,
    ) -> Result<Option<HostFunction>, String> {
        let (namespace, local) = name;
        let (call, returns, reads) = if namespace.is_empty() {
            let Some((builtin, arity)) = Builtin::find(local) else { return Ok(None) };
            check_arity(local, &arity, literals.len())?;
            self.builtin(element, builtin, literals)?
        } else if let Some(index) = Declared::position(&self.program.functions, name) {
            (Call::Defined(self.program.functions[index].item), Type::Any, Reads::Anything)
        } else if let Some(function) = exslt::find(namespace, local) {
            check_arity(local, &function.arity, literals.len())?;
            (Call::Exslt(function), function.returns, function.reads)
        } else {
            let message = format!("the extension function `{local}` of `{namespace}` is not supported");
            let hint = "check its spelling, or test with function-available()";
            self.warn_unless_guarded(element, element.site(), &message, hint);
            return Ok(None);
        };
        self.program.calls.push(call);
        Ok(Some(HostFunction { id: self.program.calls.len() - 1, returns, reads }))
    }

    fn builtin(
        &mut self,
        element: Element<'d>,
        builtin: Builtin,
        literals: Literals,
    ) -> Result<(Call, Type, Reads), String> {
        Ok(match builtin {
            Builtin::Current => {
                self.local_uses += 1;
                (Call::Current, Type::Nodes, Reads::Current)
            }
            Builtin::Document => {
                let site = element.site();
                (Call::Document { base: self.base(site).into(), site }, Type::Nodes, Reads::Nothing)
            }
            Builtin::Key => (Call::Key(self.key_reference(element, literals[0])), Type::Nodes, Reads::Document),
            Builtin::FormatNumber => (self.format_number(element, literals)?, Type::String, Reads::Nothing),
            Builtin::GenerateId if literals.is_empty() => (Call::GenerateId, Type::String, Reads::Node),
            Builtin::GenerateId => (Call::GenerateId, Type::String, Reads::Nothing),
            Builtin::UnparsedEntityUri => (Call::UnparsedEntityUri, Type::String, Reads::Document),
            Builtin::Inquiry(inquiry) => {
                let call = match literals[0] {
                    Some(name) => Call::Constant(inquiry.answer(name, element, &self.program)?),
                    None => Call::Inquiry(inquiry, element.bindings()),
                };
                (
                    call,
                    if matches!(inquiry, Inquiry::SystemProperty) { Type::Any } else { Type::Boolean },
                    Reads::Nothing,
                )
            }
        })
    }

    /// A library of templates may use a key that only some of its importers declare, so a missing one fails late.
    fn key_reference(&mut self, element: Element<'d>, name: Option<&str>) -> Reference {
        if let Some(name) = name {
            match Declared::resolve(&self.program.keys, "key", name, element) {
                Ok(index) => return Reference::Fixed(index),
                Err(message) => {
                    let known = self.program.keys.iter().map(|key| key.name.local());
                    self.warning(element.site(), message, suggest(name, known, "declare it with xsl:key"));
                }
            }
        }
        Reference::Computed(element.bindings())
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

fn check_arity(name: &str, arity: &RangeInclusive<usize>, given: usize) -> Result<(), String> {
    let wanted = match (*arity.start(), *arity.end()) {
        _ if arity.contains(&given) => return Ok(()),
        (1, 1) => "1 argument".to_owned(),
        (least, most) if least == most => format!("{least} arguments"),
        (least, most) => format!("{least} to {most} arguments"),
    };
    Err(format!("`{name}()` takes {wanted}, not {given}"))
}
