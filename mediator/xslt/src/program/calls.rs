//! The functions that XSLT adds to XPath, each call with what could be settled when it was compiled.

use std::ops::RangeInclusive;

use mediator_xpath::{Reads, Type, is_core_function};

use super::{Declared, Program, Site};
use crate::compile::is_instruction;
use crate::exslt;
use crate::format::Picture;
use crate::names::{Bindings, DYNAMIC, Expanded, FUNCTIONS, Name, Prefixes, XSLT, makes_secondary_result, split};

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
    /// `dyn:evaluate`.
    Evaluate(Box<Origin>),
}

/// Where a call stands, and the names that it can see there.
#[derive(Clone)]
pub struct Origin {
    pub site: Site,
    pub base: Box<str>,
    pub prefixes: Bindings,
    /// The index is the slot.
    pub locals: Box<[Name]>,
}

/// The key or decimal format that an argument names.
pub enum Reference {
    Fixed(usize),
    Computed(Bindings),
}

#[derive(Clone, Copy)]
enum Builtin {
    Current,
    Document,
    Key,
    FormatNumber,
    GenerateId,
    UnparsedEntityUri,
    Inquiry(Inquiry),
    Evaluate,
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

impl Call {
    /// A call with so many arguments, of which nothing else is known. None if there is no such function.
    pub fn find(
        program: &Program,
        name: Expanded,
        arguments: usize,
        origin: impl FnOnce() -> Origin,
    ) -> Result<Option<(Self, Type, Reads)>, String> {
        Ok(if let Some(index) = Declared::position(&program.functions, name) {
            Some((Self::Defined(program.functions[index].item), Type::Any, Reads::Anything))
        } else if let Some((builtin, arity)) = Builtin::find(name) {
            check_arity(name.1, &arity, arguments)?;
            Some(builtin.call(arguments, origin))
        } else if let Some(function) = exslt::find(name.0, name.1) {
            check_arity(name.1, &function.arity, arguments)?;
            Some((Self::Exslt(function), function.returns, function.reads))
        } else {
            None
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

impl Builtin {
    fn call(self, arguments: usize, origin: impl FnOnce() -> Origin) -> (Call, Type, Reads) {
        match self {
            Self::Current => (Call::Current, Type::Nodes, Reads::Current),
            Self::Document => {
                let Origin { base, site, .. } = origin();
                (Call::Document { base, site }, Type::Nodes, Reads::Nothing)
            }
            Self::Key => (Call::Key(Reference::Computed(origin().prefixes)), Type::Nodes, Reads::Document),
            Self::FormatNumber => {
                let format = if arguments == 2 { Reference::Fixed(0) } else { Reference::Computed(origin().prefixes) };
                (Call::FormatNumber(format), Type::String, Reads::Nothing)
            }
            Self::GenerateId if arguments == 0 => (Call::GenerateId, Type::String, Reads::Node),
            Self::GenerateId => (Call::GenerateId, Type::String, Reads::Nothing),
            Self::UnparsedEntityUri => (Call::UnparsedEntityUri, Type::String, Reads::Document),
            Self::Inquiry(inquiry) => {
                let returns = if matches!(inquiry, Inquiry::SystemProperty) { Type::Any } else { Type::Boolean };
                (Call::Inquiry(inquiry, origin().prefixes), returns, Reads::Nothing)
            }
            Self::Evaluate => (Call::Evaluate(Box::new(origin())), Type::Any, Reads::Everything),
        }
    }

    /// With how many arguments it takes.
    fn find(name: Expanded) -> Option<(Self, RangeInclusive<usize>)> {
        Some(match name {
            ("", "current") => (Self::Current, 0..=0),
            ("", "document") => (Self::Document, 1..=2),
            ("", "key") => (Self::Key, 2..=2),
            ("", "format-number") => (Self::FormatNumber, 2..=3),
            ("", "generate-id") => (Self::GenerateId, 0..=1),
            ("", "unparsed-entity-uri") => (Self::UnparsedEntityUri, 1..=1),
            ("", "system-property") => (Self::Inquiry(Inquiry::SystemProperty), 1..=1),
            ("", "element-available") => (Self::Inquiry(Inquiry::ElementAvailable), 1..=1),
            ("", "function-available") => (Self::Inquiry(Inquiry::FunctionAvailable), 1..=1),
            (DYNAMIC, "evaluate") => (Self::Evaluate, 1..=1),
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
                    namespace if makes_secondary_result((namespace, local)) => program.has_secondary_results,
                    namespace => (namespace, local) == (FUNCTIONS, "result"),
                })
            }
            Self::FunctionAvailable => Answer::Boolean(match prefixes.expand(name)? {
                name if Builtin::find(name).is_some() => true,
                ("", local) => is_core_function(local),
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
