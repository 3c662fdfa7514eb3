//! Text with parameters in it.

use mediator_xml::roxmltree::Node;

use super::{Mistake, Parameter, Parameters, split_reference};

/// A missing parameter counts as the empty string, and the values of `{@p[]}` have commas between them.
#[derive(Debug, Default)]
pub(crate) struct Template {
    /// Each parameter with the text that precedes it.
    parts: Vec<(String, Parameter)>,
    tail: String,
}

impl Template {
    pub fn compile(mut text: &str, action: Node) -> Result<Self, Mistake> {
        let mut parts = Vec::new();
        while let Some((before, reference)) = text.split_once("{@") {
            let (name, rest) = split_reference(reference)?;
            parts.push((before.to_owned(), Parameter::compile(name, action)?));
            text = rest;
        }
        Ok(Self { parts, tail: text.to_owned() })
    }

    pub fn parameters(&self) -> impl Iterator<Item = &Parameter> {
        self.parts.iter().map(|(_, parameter)| parameter)
    }

    /// The parameter, if the text is nothing else.
    pub fn only_parameter(&self) -> Option<&Parameter> {
        match &self.parts[..] {
            [(before, parameter)] if before.is_empty() && self.tail.is_empty() => Some(parameter),
            _ => None,
        }
    }

    /// The items of a list, if the text is a parameter that holds one.
    pub fn items<'p>(&'p self, parameters: &'p Parameters) -> Option<Vec<&'p str>> {
        parameters.list(self.only_parameter()?)
    }

    pub fn expand(&self, parameters: &Parameters) -> String {
        self.expand_with(|parameter, text| {
            if parameter.is_array() {
                text.push_str(&parameters.list(parameter).unwrap_or_default().join(","));
            } else {
                text.push_str(parameters.get(parameter).unwrap_or_default());
            }
        })
    }

    pub fn expand_with(&self, mut push: impl FnMut(&Parameter, &mut String)) -> String {
        let mut text = String::new();
        for (before, parameter) in &self.parts {
            text.push_str(before);
            push(parameter, &mut text);
        }
        text + &self.tail
    }
}
