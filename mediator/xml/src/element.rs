//! A tree that holds a document's data: no prefixes, comments or processing instructions.

use std::borrow::Cow;

use crate::{Name, Writer, XSI};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: Name,
    /// For `xsi:type` this is `{namespace}local`, or `local` for a type in no namespace, so that it needs no prefix.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Element(Element),
    Text(String),
}

/// Methods recurse, as does dropping, so whoever builds a tree keeps it within [`MAX_DEPTH`](crate::MAX_DEPTH).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub name: Name,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Node>,
}

impl Element {
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), attributes: Vec::new(), children: Vec::new() }
    }

    pub fn nil(name: impl Into<Name>) -> Self {
        let attributes = vec![Attribute { name: Name::new("nil", Some(XSI)), value: "true".into() }];
        Self { attributes, ..Self::new(name) }
    }

    pub fn with_text(name: impl Into<Name>, text: impl Into<String>) -> Self {
        let text = text.into();
        let children = if text.is_empty() { Vec::new() } else { vec![Node::Text(text)] };
        Self { children, ..Self::new(name) }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// The first child element with this local name, in any namespace.
    pub fn child(&self, local: &str) -> Option<&Element> {
        self.elements().find(|child| child.name.local == local)
    }

    /// The value of the attribute with this name in no namespace.
    pub fn attribute(&self, local: &str) -> Option<&str> {
        self.attribute_in(local, None)
    }

    pub(crate) fn attribute_in(&self, local: &str, namespace: Option<&str>) -> Option<&str> {
        self.attributes.iter().find(|found| found.name.is(local, namespace)).map(|found| found.value.as_str())
    }

    /// All text within the element, as XPath's string-value.
    pub fn text(&self) -> Cow<'_, str> {
        if let [Node::Text(text)] = self.children.as_slice() {
            return Cow::Borrowed(text);
        }
        let mut text = String::new();
        self.collect_text(&mut text);
        Cow::Owned(text)
    }

    fn collect_text(&self, out: &mut String) {
        for child in &self.children {
            match child {
                Node::Element(element) => element.collect_text(out),
                Node::Text(text) => out.push_str(text),
            }
        }
    }

    pub fn is_nil(&self) -> bool {
        self.attribute_in("nil", Some(XSI)).is_some_and(|nil| matches!(nil.trim_ascii(), "true" | "1"))
    }

    /// An element without child elements has depth 1.
    pub fn depth(&self) -> usize {
        1 + self.elements().map(Element::depth).max().unwrap_or(0)
    }

    pub fn to_xml(&self) -> String {
        let mut writer = Writer::new();
        writer.element(self);
        writer.finish()
    }
}
