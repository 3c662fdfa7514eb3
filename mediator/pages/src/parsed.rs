//! An attribute that names nothing, so that any parameter may give its value.

use std::borrow::Cow;

use mediator_xml::roxmltree::Node;

use crate::compile::{Compiler, plain_attribute};
use crate::parameter::{Parameters, Template};
use crate::run::PageError;

/// Takes the attribute's name and its text, which is not empty.
type Parse<T> = fn(&str, &str) -> Result<T, String>;

/// It counts as absent when it comes out empty.
#[derive(Debug)]
pub(crate) enum Parsed<T> {
    Fixed(Option<T>),
    Varying { name: &'static str, template: Template, parse: Parse<T> },
}

impl<T: Clone> Parsed<T> {
    pub fn compile(compiler: &mut Compiler, action: Node, name: &'static str, hint: &str, parse: Parse<T>) -> Self {
        match plain_attribute(action, name).filter(|attribute| !attribute.value().trim().is_empty()) {
            None => Self::Fixed(None),
            Some(attribute) if attribute.value().contains("{@") => {
                Self::Varying { name, template: compiler.template(action, attribute), parse }
            }
            Some(attribute) => {
                let parsed = parse(name, attribute.value());
                Self::Fixed(parsed.map_err(|message| compiler.error(attribute.range().start, message, hint)).ok())
            }
        }
    }

    pub fn get(&self, parameters: &Parameters) -> Result<Option<Cow<'_, T>>, PageError> {
        match self {
            Self::Fixed(value) => Ok(value.as_ref().map(Cow::Borrowed)),
            Self::Varying { name, template, parse } => match template.expand(parameters) {
                text if text.trim().is_empty() => Ok(None),
                text => parse(name, &text).map(|value| Some(Cow::Owned(value))).map_err(PageError::Invalid),
            },
        }
    }
}

impl Parsed<bool> {
    pub fn flag(compiler: &mut Compiler, action: Node, name: &'static str) -> Self {
        Self::compile(compiler, action, name, "write `yes` or `no`", |name, text| match text {
            "yes" | "no" => Ok(text == "yes"),
            _ => Err(format!("`{name}` cannot be `{text:.40}`")),
        })
    }

    pub fn is_yes(&self, parameters: &Parameters) -> Result<bool, PageError> {
        Ok(self.get(parameters)?.is_some_and(|yes| *yes))
    }
}

impl Parsed<i64> {
    pub fn count(compiler: &mut Compiler, action: Node, name: &'static str) -> Self {
        Self::compile(compiler, action, name, "write a number or a {@parameter}", |name, text| {
            let count = text.trim().parse().ok().filter(|count| *count >= 0);
            count.ok_or_else(|| format!("{name} must be a whole number from 0 up, not `{text:.40}`"))
        })
    }
}
