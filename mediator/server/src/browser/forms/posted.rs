//! From a form's fields to a message.

use mediator_document::Version;
use mediator_forms::{BadPost, Filled};
use mediator_runtime::{Error, Message};
use mediator_xml::{Attribute, Element, Node};

use crate::browser::Fields;
use crate::http::Problem;

/// The hidden field that makes a start safe to send again.
pub const WFID: &str = "m:wfid";
/// The version of the activity that its form was first made from.
pub const SHOWN: &str = "m:shown";
/// The version that the result echoes. It differs from `SHOWN` after a conflict.
pub const VERSION: &str = "m:version";
/// Buttons that change who holds the activity, and submit nothing.
pub const CLAIM: &str = "m:claim";
pub const RELEASE: &str = "m:release";
/// The button that only shows the form again.
pub const REFRESH: &str = "m:refresh";

pub fn hidden<'a>(fields: &'a Fields, name: &str) -> Result<&'a str, Problem> {
    fields.get(name).ok_or_else(|| Problem::bad_request(format!("the form lacks its hidden field `{name}`")))
}

/// Without the `hidden` ones.
pub fn entries(fields: &Fields, hidden: &[&str]) -> Vec<(String, String)> {
    fields.0.iter().filter(|(name, _)| !hidden.contains(&name.as_str())).cloned().collect()
}

/// Equal for two posts of the same fields, in any order.
pub fn identity(fields: &Fields) -> Version {
    let mut sorted: Vec<_> = fields.0.iter().collect();
    sorted.sort();
    Version::of(form_urlencoded::Serializer::new(String::new()).extend_pairs(sorted).finish().as_bytes())
}

pub fn start(wfid: &str, filled: &Filled) -> Result<Message, Error> {
    Ok(Message::start(message("start", ("wfid", wfid), filled))?.with_literal_fields(filled.literal.clone()))
}

pub fn result(version: &str, filled: &Filled) -> Result<Message, Error> {
    Ok(Message::result(message("activity", ("version", version), filled))?.with_literal_fields(filled.literal.clone()))
}

/// A `<start>` or an `<activity>` with one attribute.
fn message(root: &str, attribute: (&str, &str), filled: &Filled) -> Element {
    let variables =
        filled.variables.iter().map(|(name, value)| element("variable", &[("name", name), ("value", value)], []));
    let sections = [element("business-data", &[], filled.documents.clone()), element("workflow-ctrl", &[], variables)];
    element(root, &[attribute], sections)
}

fn element(name: &str, attributes: &[(&str, &str)], children: impl IntoIterator<Item = Element>) -> Element {
    Element {
        name: name.into(),
        attributes: attributes
            .iter()
            .map(|&(name, value)| Attribute { name: name.into(), value: value.into() })
            .collect(),
        children: children.into_iter().map(Node::Element).collect(),
    }
}

impl From<BadPost> for Problem {
    fn from(bad: BadPost) -> Self {
        if bad.over_limit { Self::over_limit(bad.to_string()) } else { Self::bad_request(bad.to_string()) }
    }
}
