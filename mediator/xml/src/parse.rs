//! From text to a tree.

use roxmltree::{Document, Error, ParsingOptions};

use crate::{Attribute, Element, MAX_DEPTH, Name, Node, XML, XSI, XmlError, is_name, limits};

/// Parses a document within the limits. Nothing that it refers to is ever read.
pub fn parse(text: &str) -> Result<Document<'_>, XmlError> {
    parse_to_depth(text, MAX_DEPTH)
}

pub(crate) fn parse_to_depth(text: &str, max_depth: usize) -> Result<Document<'_>, XmlError> {
    limits::check(text, max_depth)?;
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| explain(text, &error))
}

fn explain(text: &str, error: &Error) -> XmlError {
    let message = match error {
        Error::NoRootNode | Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            return XmlError::at(text, text.len(), error.to_string());
        }
        Error::UnexpectedCloseTag(open, found, _) => format!("expected `</{open}>`, found `</{found}>`"),
        Error::MalformedEntityReference(_) => "`&` starts no valid reference; write `&amp;` for the character".into(),
        Error::UnknownEntityReference(name, _) => {
            format!("the entity `&{name:.80};` is not declared; write the character, or its number as in `&#160;`")
        }
        Error::UnknownNamespace(prefix, _) => format!("the prefix `{prefix:.80}` is not declared; add an xmlns for it"),
        Error::InvalidName(_) => "expected a name; if a `<` before this is meant as text, write `&lt;`".into(),
        Error::InvalidChar(b'"' | b'\'', b'<', _) => {
            "an attribute cannot hold `<`; write `&lt;`, or close the quote before it".into()
        }
        Error::UnexpectedDeclaration(_) => "nothing may come before `<?xml`, not even a space or an empty line".into(),
        Error::UnknownToken(_) => "this is not XML, or it stands outside the root element".into(),
        _ => error.to_string().replacen(&format!(" at {}", error.pos()), "", 1),
    };
    let over_limit = matches!(error, Error::NamespacesLimitReached);
    XmlError { line: error.pos().row, column: error.pos().col, message, over_limit }
}

impl Element {
    /// The root element of a document.
    ///
    /// White space between elements is dropped, except in mixed content and under `xml:space="preserve"`.
    pub fn parse(text: &str) -> Result<Element, XmlError> {
        convert(parse(text)?.root_element(), false)
    }
}

fn convert(source: roxmltree::Node, inherits_preserve: bool) -> Result<Element, XmlError> {
    let preserve = source.attribute((XML, "space")).map_or(inherits_preserve, |space| space == "preserve");
    let keeps_text = preserve || !has_only_elements(source);
    let is_kept = |child: &roxmltree::Node| child.is_element() || keeps_text && child.is_text();
    let mut children = Vec::with_capacity(source.children().filter(is_kept).count());
    for child in source.children().filter(is_kept) {
        if child.is_element() {
            children.push(Node::Element(convert(child, preserve)?));
        } else {
            append_text(&mut children, child.text().unwrap_or_default());
        }
    }
    Ok(Element {
        name: Name::new(source.tag_name().name(), source.tag_name().namespace()),
        attributes: source.attributes().map(|found| convert_attribute(source, found)).collect::<Result<_, _>>()?,
        children,
    })
}

fn has_only_elements(source: roxmltree::Node) -> bool {
    let mut texts = source.children().filter(|child| child.is_text()).filter_map(|child| child.text());
    source.first_element_child().is_some() && texts.all(|text| text.trim_ascii().is_empty())
}

/// Joins the text on both sides of a comment.
fn append_text(children: &mut Vec<Node>, text: &str) {
    match children.last_mut() {
        Some(Node::Text(before)) => before.push_str(text),
        _ if text.is_empty() => {}
        _ => children.push(Node::Text(text.to_owned())),
    }
}

fn convert_attribute(owner: roxmltree::Node, source: roxmltree::Attribute) -> Result<Attribute, XmlError> {
    let name = Name::new(source.name(), source.namespace());
    if !name.is("type", Some(XSI)) {
        return Ok(Attribute { name, value: source.value().to_owned() });
    }
    let type_name = resolve(owner, source.value().trim_ascii()).ok_or_else(|| {
        let message = "xsi:type must be the name of a type, and its prefix must be declared";
        XmlError::at(owner.document().input_text(), source.range().start, message)
    })?;
    Ok(Attribute { name, value: type_name.to_string() })
}

fn resolve(scope: roxmltree::Node, qualified: &str) -> Option<Name> {
    let (namespace, local) = match qualified.split_once(':') {
        Some((prefix, local)) => (Some(scope.lookup_namespace_uri(Some(prefix))?), local),
        None => (scope.default_namespace(), qualified),
    };
    is_name(local).then(|| Name::new(local, namespace))
}
