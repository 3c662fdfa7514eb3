//! Writing XML into a string, whole or in pieces.

use std::borrow::Cow;

use crate::names::split_expanded;
use crate::{Attribute, Element, Node, XML, XSI, escape_attribute, escape_text};

/// Text and values are escaped. Names are written as given: see [`escape_name`](crate::escape_name).
#[derive(Clone, Debug, Default)]
pub struct Writer {
    out: String,
    /// The names of the open elements, end to end, since `out` may have been taken.
    names: String,
    open: Vec<Open>,
    /// The declarations in scope, outermost first.
    bindings: Vec<Binding>,
    /// The last start tag still lacks its `>`.
    in_tag: bool,
}

/// The lengths of `names` and `bindings` before an element was started.
#[derive(Clone, Debug)]
struct Open {
    names: usize,
    bindings: usize,
}

#[derive(Clone, Debug)]
struct Binding {
    /// Empty for the default namespace.
    prefix: String,
    namespace: String,
}

impl Writer {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn start(&mut self, name: impl AsRef<str>) -> &mut Self {
        let name = name.as_ref();
        self.close_tag();
        self.open.push(Open { names: self.names.len(), bindings: self.bindings.len() });
        self.names.push_str(name);
        self.out.push('<');
        self.out.push_str(name);
        self.in_tag = true;
        self
    }

    /// Must come before the element's content. Embedded elements respect `xmlns` and `xmlns:p` written here.
    pub fn attribute(&mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> &mut Self {
        let (name, value) = (name.as_ref(), value.as_ref());
        debug_assert!(self.in_tag, "the attribute `{name}` follows content");
        if let Some(prefix) = if name == "xmlns" { Some("") } else { name.strip_prefix("xmlns:") } {
            self.bindings.push(Binding { prefix: prefix.to_owned(), namespace: value.to_owned() });
        }
        self.out.push(' ');
        self.out.push_str(name);
        self.out.push_str("=\"");
        escape_attribute(&mut self.out, value);
        self.out.push('"');
        self
    }

    pub fn text(&mut self, text: impl AsRef<str>) -> &mut Self {
        if !text.as_ref().is_empty() {
            self.close_tag();
            escape_text(&mut self.out, text.as_ref());
        }
        self
    }

    /// Copies markup that is known to be well-formed.
    pub fn raw(&mut self, xml: impl AsRef<str>) -> &mut Self {
        self.close_tag();
        self.out.push_str(xml.as_ref());
        self
    }

    /// Ends the innermost open element.
    pub fn end(&mut self) -> &mut Self {
        let Some(open) = self.open.pop() else { return self };
        if std::mem::take(&mut self.in_tag) {
            self.out.push_str("/>");
        } else {
            self.out.push_str("</");
            self.out.push_str(&self.names[open.names..]);
            self.out.push('>');
        }
        self.names.truncate(open.names);
        self.bindings.truncate(open.bindings);
        self
    }

    /// Writes an element with the declarations that it needs here.
    pub fn element(&mut self, element: &Element) -> &mut Self {
        self.named_element(&element.name.local, element.name.namespace.as_deref(), element)
    }

    /// Writes an element's attributes and content under another name, which is in no namespace.
    pub fn element_as(&mut self, name: impl AsRef<str>, element: &Element) -> &mut Self {
        self.named_element(name.as_ref(), None, element)
    }

    /// The bytes written and not yet taken.
    pub fn len(&self) -> usize {
        self.out.len()
    }

    pub fn is_empty(&self) -> bool {
        self.out.is_empty()
    }

    /// What was written since the last call. Open elements stay open.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.out)
    }

    /// Ends the open elements and gives what was not yet taken.
    pub fn finish(&mut self) -> String {
        while !self.open.is_empty() {
            self.end();
        }
        self.take()
    }

    fn close_tag(&mut self) {
        if std::mem::take(&mut self.in_tag) {
            self.out.push('>');
        }
    }

    fn named_element(&mut self, local: &str, namespace: Option<&str>, element: &Element) -> &mut Self {
        // `xsi:type` can name a type in no namespace only where there is no default namespace.
        let has_plain_type = element.attribute_in("type", Some(XSI)).is_some_and(|name| !name.starts_with('{'));
        match namespace {
            Some(namespace) if has_plain_type => {
                let prefix = self.prefix_for(namespace);
                self.start(format!("{prefix}:{local}")).bind(&prefix, namespace).bind("", "")
            }
            _ => self.start(local).bind("", namespace.unwrap_or_default()),
        };
        for attribute in &element.attributes {
            self.element_attribute(attribute);
        }
        for child in &element.children {
            match child {
                Node::Element(child) => self.element(child),
                Node::Text(text) => self.text(text),
            };
        }
        self.end()
    }

    fn element_attribute(&mut self, Attribute { name, value }: &Attribute) {
        let (value_namespace, value) =
            if name.is("type", Some(XSI)) { split_expanded(value) } else { (None, &**value) };
        let name = self.qualify(name.namespace.as_deref(), &name.local);
        let value = self.qualify(value_namespace, value);
        self.attribute(name, value);
    }

    /// The name with a prefix for its namespace, which the open tag declares if need be.
    fn qualify<'a>(&mut self, namespace: Option<&str>, local: &'a str) -> Cow<'a, str> {
        let Some(namespace) = namespace else { return Cow::Borrowed(local) };
        let prefix = self.prefix_for(namespace);
        self.bind(&prefix, namespace);
        Cow::Owned(format!("{prefix}:{local}"))
    }

    /// A prefix that stands for `namespace` here, or else one that is free.
    fn prefix_for(&self, namespace: &str) -> String {
        let candidates = self.bindings.iter().filter(|binding| binding.namespace == namespace);
        let mut prefixes = candidates.map(|binding| binding.prefix.as_str()).filter(|prefix| !prefix.is_empty());
        match prefixes.find(|prefix| self.namespace_of(prefix) == namespace) {
            Some(prefix) => prefix.to_owned(),
            None if namespace == XML => "xml".to_owned(),
            None if namespace == XSI && self.namespace_of("xsi").is_empty() => "xsi".to_owned(),
            None => self.free_prefix(),
        }
    }

    fn free_prefix(&self) -> String {
        let mut prefix = format!("ns{}", self.bindings.len() + 1);
        while !self.namespace_of(&prefix).is_empty() {
            prefix.push('_');
        }
        prefix
    }

    /// Empty if the prefix stands for none.
    fn namespace_of(&self, prefix: &str) -> &str {
        self.bindings.iter().rfind(|binding| binding.prefix == prefix).map_or("", |binding| &binding.namespace)
    }

    fn bind(&mut self, prefix: &str, namespace: &str) -> &mut Self {
        match prefix {
            _ if namespace == XML || self.namespace_of(prefix) == namespace => self,
            "" => self.attribute("xmlns", namespace),
            _ => self.attribute(format!("xmlns:{prefix}"), namespace),
        }
    }
}
