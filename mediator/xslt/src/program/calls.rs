//! The functions that XSLT adds to XPath, each call with what could be settled when it was compiled.

use std::ops::RangeInclusive;

use mediator_xpath::is_core_function;

use super::{Declared, Program, Site};
use crate::compile::is_instruction;
use crate::exslt;
use crate::format::Picture;
use crate::names::{Bindings, Expanded, FUNCTIONS, Prefixes, XSLT, split};

pub enum Call {
    Current,
    Document {
        base: Box<str>,
        site: Site,
    },
    Key(Reference),
    FormatNumber(Reference),
    /// `format-number` with a literal picture, in the decimal format of that index.
    FormatWith(Box<Picture>, usize),
    GenerateId,
    UnparsedEntityUri,
    Inquiry(Inquiry, Bindings),
    /// An inquiry about a literal name.
    Constant(Answer),
    Exslt(&'static exslt::Function),
    /// The template of a `func:function`.
    Defined(usize),
}

/// The key or decimal format that an argument names.
pub enum Reference {
    Fixed(usize),
    Computed(Bindings),
}

#[derive(Clone, Copy)]
pub enum Builtin {
    Current,
    Document,
    Key,
    FormatNumber,
    GenerateId,
    UnparsedEntityUri,
    Inquiry(Inquiry),
}

#[derive(Clone, Copy)]
pub enum Inquiry {
    SystemProperty,
    ElementAvailable,
    FunctionAvailable,
}

#[derive(Clone, Copy)]
pub enum Answer {
    Boolean(bool),
    Number(f64),
    Text(&'static str),
}

impl Builtin {
    /// With how many arguments it takes.
    pub fn find(name: &str) -> Option<(Self, RangeInclusive<usize>)> {
        Some(match name {
            "current" => (Self::Current, 0..=0),
            "document" => (Self::Document, 1..=2),
            "key" => (Self::Key, 2..=2),
            "format-number" => (Self::FormatNumber, 2..=3),
            "generate-id" => (Self::GenerateId, 0..=1),
            "unparsed-entity-uri" => (Self::UnparsedEntityUri, 1..=1),
            "system-property" => (Self::Inquiry(Inquiry::SystemProperty), 1..=1),
            "element-available" => (Self::Inquiry(Inquiry::ElementAvailable), 1..=1),
            "function-available" => (Self::Inquiry(Inquiry::FunctionAvailable), 1..=1),
            _ => return None,
        })
    }
}

impl Inquiry {
    pub fn answer<'a>(self, name: &'a str, prefixes: impl Prefixes<'a>, program: &Program) -> Result<Answer, String> {
        Ok(match self {
            Self::SystemProperty => match prefixes.expand(name)? {
                (XSLT, "version") => Answer::Number(1.0),
                (XSLT, "vendor") => Answer::Text("Mediator"),
                (XSLT, "vendor-url") => Answer::Text("urn:mediator"),
                _ => Answer::Text(""),
            },
            Self::ElementAvailable => {
                let (prefix, local) = split(name.trim_ascii())?;
                Answer::Boolean(match prefixes.namespace(prefix)? {
                    XSLT => is_instruction(local),
                    namespace => (namespace, local) == (FUNCTIONS, "result"),
                })
            }
            Self::FunctionAvailable => Answer::Boolean(match prefixes.expand(name)? {
                ("", local) => is_core_function(local) || Builtin::find(local).is_some(),
                name => exslt::find(name.0, name.1).is_some() || Declared::position(&program.functions, name).is_some(),
            }),
        })
    }
}

impl<T> Declared<T> {
    pub fn position(all: &[Self], name: Expanded) -> Option<usize> {
        all.iter().position(|declared| declared.name.expanded() == name)
    }

    /// The index of the `what` with the qualified name.
    pub fn resolve<'a>(all: &[Self], what: &str, name: &'a str, prefixes: impl Prefixes<'a>) -> Result<usize, String> {
        Self::position(all, prefixes.expand(name)?).ok_or_else(|| format!("there is no {what} named `{name:.80}`"))
    }
}
