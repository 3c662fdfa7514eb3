//! `{@name}`: references to parameters, and their values in a run.

use mediator_xml::roxmltree::Node;

use crate::compile::plain_attribute;
use crate::run::Request;

/// What is wrong with a piece of a page, and what to do about it.
#[derive(Debug)]
pub(crate) struct Mistake {
    pub message: String,
    pub hint: &'static str,
}

impl Mistake {
    pub fn new(message: impl Into<String>, hint: &'static str) -> Self {
        Self { message: message.into(), hint }
    }
}

#[derive(Debug)]
pub(crate) enum Parameter {
    /// `m:agent`, which is looked up nowhere that a request or a page can write.
    Agent,
    Named {
        name: String,
        default: Option<String>,
    },
}

impl Parameter {
    /// The parameter `name` as `action` sees it.
    pub fn compile(name: &str, action: Node) -> Result<Self, Mistake> {
        if name == "m:agent" {
            return Ok(Self::Agent);
        }
        check_name(name)?;
        // In max-rows="{@max-rows}" the attribute is a use of the parameter, and not its default.
        let own_use = format!("{{@{name}}}");
        let default = action
            .ancestors()
            .filter_map(|element| plain_attribute(element, name))
            .map(|attribute| attribute.value())
            .find(|value| *value != own_use);
        if default.is_some_and(|value| value.contains("{@")) {
            let message = format!("a parameter in the default of `{name}` is not supported");
            return Err(Mistake::new(message, "write the default out"));
        }
        Ok(Self::Named { name: name.to_owned(), default: default.map(str::to_owned) })
    }
}

pub(crate) fn check_name(name: &str) -> Result<(), Mistake> {
    if name.ends_with("[]") {
        Err(Mistake::new(format!("`{name}`: lists of values are not supported"), "use one parameter for each value"))
    } else if name.starts_with("m:") {
        Err(Mistake::new(format!("`{name}` is a reserved name"), "{@m:agent} is the caller, and cannot be set"))
    } else if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c)) {
        Err(Mistake::new(format!("`{name}` is not a parameter name"), "use letters, digits, `_`, `-` and `.`"))
    } else {
        Ok(())
    }
}

/// Splits what follows `{@` into the name and the text after `}`.
pub(crate) fn split_reference(text: &str) -> Result<(&str, &str), Mistake> {
    text.split_once('}').ok_or_else(|| Mistake::new("`{@` is never closed", "a parameter is written {@name}"))
}

/// Text with parameters in it. A missing one counts as the empty string.
#[derive(Debug)]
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

    pub fn expand(&self, parameters: &Parameters) -> String {
        let mut text = String::new();
        for (before, parameter) in &self.parts {
            text.extend([before.as_str(), parameters.get(parameter).unwrap_or_default()]);
        }
        text + &self.tail
    }
}

pub(crate) struct Parameters<'a> {
    agent: Option<&'a str>,
    /// Set by actions, the latest last. One without a value still hides the request's.
    private: Vec<(&'a str, Option<&'a str>)>,
    requested: &'a [(String, String)],
}

impl<'a> Parameters<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        Self { agent: request.agent, private: Vec::new(), requested: request.parameters }
    }

    pub fn set(&mut self, name: &'a str, value: Option<&'a str>) {
        self.private.push((name, value));
    }

    pub fn get<'p>(&'p self, parameter: &'p Parameter) -> Option<&'p str> {
        let Parameter::Named { name, default } = parameter else { return self.agent };
        match self.private.iter().rfind(|(private, _)| private == name) {
            Some((_, value)) => *value,
            None => value_of(self.requested, name).or(default.as_deref()),
        }
    }
}

/// The first value under `name`.
pub(crate) fn value_of<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}
