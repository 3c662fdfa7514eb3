//! Attributes that name something. A request can only choose among the things that the page lists.

use mediator_xml::roxmltree::{Attribute, Node};

use super::{Parameter, Parameters, Template};
use crate::compile::Compiler;

const MAX_COMBINATIONS: usize = 1000;

/// What was compiled for each combination of the listed parameters in a text.
#[derive(Debug)]
pub(crate) struct Choice<T> {
    parameters: Vec<Parameter>,
    /// The last parameter varies fastest. Empty only in a page with errors, which never runs.
    options: Vec<T>,
}

impl<T> Choice<T> {
    pub fn fixed(option: T) -> Self {
        Self { parameters: Vec::new(), options: vec![option] }
    }

    pub fn compile(
        compiler: &mut Compiler,
        action: Node,
        attribute: Attribute,
        each: impl FnMut(&mut Compiler, &str) -> T,
    ) -> Self {
        Self::of_text(compiler, action, (attribute.name(), attribute.range().start), attribute.value(), each)
    }

    /// For `text` that is all or part of the attribute with this name and offset.
    pub fn of_text(
        compiler: &mut Compiler,
        action: Node,
        (name, offset): (&str, usize),
        text: &str,
        mut each: impl FnMut(&mut Compiler, &str) -> T,
    ) -> Self {
        let mut choice = Self { parameters: Vec::new(), options: Vec::new() };
        let Some(template) = compiler.accept(offset, Template::compile(text, action)) else { return choice };
        for parameter in template.parameters() {
            if parameter.listed().is_none() || parameter.is_array() {
                let message = format!("a parameter in `{name}` must be a single one with listed values");
                let hint = format!("add <m:parameter name=\"{}\" values=\"…, …\"/> to the root", parameter.name());
                compiler.error(offset, message, hint);
                return choice;
            }
            if !choice.parameters.iter().any(|known| known.name() == parameter.name()) {
                choice.parameters.push(parameter.clone());
            }
        }
        let count = choice.parameters.iter().map(|it| values(it).len()).fold(1, usize::saturating_mul);
        if count > MAX_COMBINATIONS {
            let message = format!("the parameters in `{name}` have over {MAX_COMBINATIONS} combinations");
            compiler.error(offset, message, "list fewer values");
            return choice;
        }
        for index in 0..count {
            let text = template.expand_with(|parameter, text| text.push_str(choice.value_at(index, parameter)));
            choice.options.push(each(compiler, &text));
        }
        choice
    }

    fn value_at<'p>(&self, index: usize, parameter: &'p Parameter) -> &'p str {
        let faster = self.parameters.iter().rev().take_while(|other| other.name() != parameter.name());
        let values = values(parameter);
        &values[index / faster.map(|other| self::values(other).len()).product::<usize>() % values.len()]
    }

    pub fn get(&self, parameters: &Parameters) -> &T {
        let index = self.parameters.iter().fold(0, |index, parameter| {
            let (values, chosen) = (values(parameter), parameters.get(parameter));
            index * values.len() + values.iter().position(|value| Some(value.as_str()) == chosen).unwrap_or(0)
        });
        &self.options[index]
    }

    pub fn all(&self) -> &[T] {
        &self.options
    }
}

impl<T> Choice<Option<T>> {
    /// For options that are `None` only after an error.
    pub fn transpose(self) -> Choice<T> {
        Choice { parameters: self.parameters, options: self.options.into_iter().flatten().collect() }
    }
}

fn values(parameter: &Parameter) -> &[String] {
    parameter.listed().unwrap_or_default()
}
