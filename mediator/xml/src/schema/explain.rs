//! The validator's errors in words for the person who filled in the document.
//!
//! Errors are told apart by the names of the rules in the XML Schema specification.

use std::ptr;

use mediator_diagnostic::nearest;
use xsd_schema::validation::ValidationError;

use super::shape::{Member, Type};
use crate::Element;

const WRONG_CHILDREN: &str = "cvc-complex-type.2.4";
const MISSING: &str = "this is required but missing";

const MAX_QUOTED_CHARACTERS: usize = 80;
const MAX_MESSAGE_CHARACTERS: usize = 400;
const MAX_LISTED: usize = 20;

pub(super) struct Fault {
    /// Below the element being looked at: empty, or steps that each start with `/`.
    pub path: String,
    pub message: String,
}

impl Fault {
    fn new(message: impl Into<String>) -> Self {
        Self { path: String::new(), message: message.into() }
    }

    pub fn under(self, step: &str) -> Self {
        Self { path: format!("/{}{}", shorten(step, MAX_QUOTED_CHARACTERS), self.path), ..self }
    }

    /// Turns a fault of `child` into one of `parent`.
    pub fn within(self, parent: &Element, child: &Element) -> Self {
        let local = &child.name.local;
        match parent.elements().filter(|other| other.name.local == *local).count() {
            1 => self.under(local),
            _ => self.under(&format!("{local}[{}]", namesakes_before(parent, child) + 1)),
        }
    }
}

fn namesakes_before(parent: &Element, child: &Element) -> usize {
    let before = parent.elements().take_while(|other| !ptr::eq(*other, child));
    before.filter(|other| other.name.local == child.name.local).count()
}

pub(super) fn general(error: &ValidationError) -> Fault {
    Fault::new(match error.constraint {
        "cvc-complex-type.2.1" => "this must be empty".to_owned(),
        "cvc-complex-type.2.3" => "text is not allowed here, only fields".to_owned(),
        "cvc-complex-type.3.2.1" | "cvc-complex-type.3.2.2" => "there is no such attribute".to_owned(),
        "cvc-elt.3.1" => "this cannot be nil".to_owned(),
        _ => shorten(&error.message, MAX_MESSAGE_CHARACTERS),
    })
}

/// An error about `text`, which should be of the type `declared`.
pub(super) fn value(error: &ValidationError, text: &str, declared: Option<&Type>) -> Fault {
    let is_about_value = error.constraint.contains("-valid") || error.constraint == "cvc-simple-type";
    match declared.and_then(|declared| declared.value.as_ref()).filter(|_| is_about_value) {
        Some(value) if text.is_empty() => Fault::new(format!("this is empty; expected {}", value.facets.description)),
        Some(value) => Fault::new(format!("{} is not valid; expected {}", quote(text), value.facets.description)),
        None => general(error),
    }
}

/// An error after the last attribute.
pub(super) fn attributes(error: &ValidationError, element: &Element, declared: Option<&Type>) -> Fault {
    let is_missing = |member: &&Member| member.required && element.attributes.iter().all(|has| has.name != member.name);
    match declared.and_then(|declared| declared.attributes.iter().find(is_missing)) {
        Some(missing) => Fault::new(MISSING).under(&format!("@{}", missing.name.local)),
        None => general(error),
    }
}

/// An error at the start of `child`, as a fault of `parent`, whose type is `declared`.
pub(super) fn start(error: &ValidationError, parent: &Element, declared: Option<&Type>, child: &Element) -> Fault {
    let Some(declared) = declared else { return general(error).within(parent, child) };
    let fault = match declared.field(&child.name.local) {
        None if !declared.open => unknown_field(declared, &child.name.local),
        Some(field) if error.constraint.starts_with(WRONG_CHILDREN) => {
            if field.name != child.name {
                wrong_namespace(field)
            } else if !field.repeats && namesakes_before(parent, child) > 0 {
                Fault::new("this may appear only once")
            } else if let Some(missing) = missing_field(parent, declared) {
                return missing;
            } else {
                Fault::new(format!("this is not expected here; the fields are, in order, {}", field_names(declared)))
            }
        }
        _ => general(error),
    };
    fault.within(parent, child)
}

/// An error at the end of `element`, where one of `expected` could have followed.
pub(super) fn end(error: &ValidationError, element: &Element, declared: Option<&Type>, expected: &[&str]) -> Fault {
    if !error.constraint.starts_with(WRONG_CHILDREN) || expected.is_empty() {
        return value(error, &element.text(), declared);
    }
    let missing = declared.and_then(|declared| missing_field(element, declared));
    missing.unwrap_or_else(|| Fault::new(format!("this is incomplete; expected {}", alternatives(expected))))
}

fn missing_field(element: &Element, declared: &Type) -> Option<Fault> {
    let missing = declared.fields.iter().find(|field| field.required && element.child(&field.name.local).is_none())?;
    Some(Fault::new(MISSING).under(&missing.name.local))
}

fn unknown_field(declared: &Type, local: &str) -> Fault {
    let names = declared.fields.iter().map(|field| field.name.local.as_str());
    Fault::new(match (&declared.value, nearest(local, names)) {
        (Some(value), _) => format!("no field is allowed here; expected {}", value.facets.description),
        (None, Some(similar)) => format!("there is no such field; did you mean `{similar}`?"),
        (None, None) if declared.fields.is_empty() => "no field is allowed here".to_owned(),
        (None, None) => format!("there is no such field; the fields are {}", field_names(declared)),
    })
}

fn wrong_namespace(field: &Member) -> Fault {
    Fault::new(match &field.name.namespace {
        Some(namespace) => format!("this must be in the namespace `{namespace}`"),
        None => "this must be in no namespace".to_owned(),
    })
}

fn field_names(declared: &Type) -> String {
    list(&declared.fields.iter().map(|field| field.name.local.as_str()).collect::<Vec<_>>(), "and")
}

pub(super) fn alternatives(items: &[&str]) -> String {
    list(items, "or")
}

fn list(items: &[&str], conjunction: &str) -> String {
    let mut shown: Vec<String> = items.iter().take(MAX_LISTED).map(|item| quote(item)).collect();
    let last = if items.len() > MAX_LISTED { Some(format!("{} more", items.len() - MAX_LISTED)) } else { shown.pop() };
    let last = last.unwrap_or_default();
    if shown.is_empty() { last } else { format!("{} {conjunction} {last}", shown.join(", ")) }
}

fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, MAX_QUOTED_CHARACTERS))
}

fn shorten(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
