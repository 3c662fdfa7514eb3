//! `{@name}`: references to parameters, and their values in a run.

mod choice;
pub(crate) mod listed;
mod template;
mod values;

use mediator_xml::roxmltree::Node;

use crate::compile::plain_attribute;

pub(crate) use choice::Choice;
pub(crate) use template::Template;
pub(crate) use values::{Parameters, Scope, Setting, Settings, value_of};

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

/// The caller. It is looked up nowhere that a request or a page can write.
const AGENT: &str = "m:agent";

/// To a page, a new random key. In a post, the key under which that writes only once.
pub const ONCE: &str = "m:once";

/// A parameter as one action sees it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    name: String,
    is_array: bool,
    default: Option<String>,
    /// If there is a list, `default` is on it.
    listed: Option<Vec<String>>,
}

impl Parameter {
    /// `written` is `p`, `p[]`, `m:agent` or `m:once`.
    pub fn compile(written: &str, action: Node) -> Result<Self, Mistake> {
        if written == AGENT || written == ONCE {
            return Ok(Self { name: written.to_owned(), ..Self::default() });
        }
        let (name, is_array) = split_brackets(written);
        check_name(name)?;
        let listed = listed::values_of(name, action);
        let default = attribute_default(name, action)?.or(listed.iter().flatten().next().map(String::as_str));
        if let (Some(listed), Some(default)) = (&listed, default) {
            let items = if is_array { split_list(default).collect() } else { vec![default] };
            if !listed.iter().any(|value| value == default) && !items.iter().all(|it| listed.iter().any(|v| v == it)) {
                let message = format!("the default `{default}` of `{name}` is not among its listed values");
                return Err(Mistake::new(message, "add it to the values of m:parameter"));
            }
        }
        Ok(Self { name: name.to_owned(), is_array, default: default.map(str::to_owned), listed })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_agent(&self) -> bool {
        self.name == AGENT
    }

    pub fn is_array(&self) -> bool {
        self.is_array
    }

    /// The only values that it can have.
    pub fn listed(&self) -> Option<&[String]> {
        self.listed.as_deref()
    }
}

fn attribute_default<'a>(name: &str, action: Node<'a, '_>) -> Result<Option<&'a str>, Mistake> {
    // In max-rows="{@max-rows}" the attribute is a use of the parameter, and not its default.
    let uses = [format!("{{@{name}}}"), format!("{{@{name}[]}}")];
    let default = action
        .ancestors()
        .filter(|element| !crate::action::owns_attribute(*element, name))
        .filter_map(|element| plain_attribute(element, name))
        .map(|attribute| attribute.value())
        .find(|value| !uses.iter().any(|own| value.contains(own)));
    if default.is_some_and(|value| value.contains("{@")) {
        let message = format!("a parameter in the default of `{name}` is not supported");
        return Err(Mistake::new(message, "write the default out, or use xsql:set-page-param"));
    }
    Ok(default)
}

/// The name without `[]`, and whether it had them.
pub(crate) fn split_brackets(written: &str) -> (&str, bool) {
    written.strip_suffix("[]").map_or((written, false), |name| (name, true))
}

pub(crate) fn check_name(name: &str) -> Result<(), Mistake> {
    if name.starts_with("m:") {
        Err(Mistake::new(
            format!("`{name}` is a reserved name"),
            "{@m:agent} is the caller and {@m:once} a new key; neither can be set",
        ))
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

/// XSQL's lists have commas between their items, or else spaces.
pub(crate) fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let has_commas = text.contains(',');
    let is_separator = move |c: char| if has_commas { c == ',' } else { c.is_whitespace() };
    text.split(is_separator).map(str::trim).filter(|item| !item.is_empty())
}
