//! An element of a stylesheet, as XSLT sees it.

use std::borrow::Cow;

use mediator_xml::output::QName;
use mediator_xml::roxmltree::{self, Node};

use crate::names::{Bindings, Expanded, Prefixes, XSLT};
use crate::program::Site;

#[derive(Clone, Copy)]
pub struct Element<'d> {
    pub node: Node<'d, 'd>,
    pub module: u32,
}

#[derive(Clone, Copy)]
pub struct Attribute<'d> {
    pub element: Element<'d>,
    node: roxmltree::Attribute<'d, 'd>,
}

pub enum Child<'d> {
    Element(Element<'d>),
    Text(Cow<'d, str>, Site),
}

impl<'d> Element<'d> {
    pub fn site(self) -> Site {
        self.site_at(self.node.range().start)
    }

    fn site_at(self, offset: usize) -> Site {
        Site { module: self.module, offset: offset as u32 }
    }

    pub fn expanded(self) -> Expanded<'d> {
        let name = self.node.tag_name();
        (name.namespace().unwrap_or_default(), name.name())
    }

    /// The local name, if this is an element of XSLT.
    pub fn xslt_name(self) -> Option<&'d str> {
        let (namespace, local) = self.expanded();
        (namespace == XSLT).then_some(local)
    }

    pub fn is(self, xslt_name: &str) -> bool {
        self.node.tag_name().name() == xslt_name && self.xslt_name().is_some()
    }

    /// The name as it is written.
    pub fn written(self) -> &'d str {
        self.name_at(self.node.range().start + 1)
    }

    pub fn name(self) -> QName<'d> {
        qualified(self.written(), self.expanded())
    }

    /// roxmltree keeps no prefixes, so they are read from the text.
    fn name_at(self, offset: usize) -> &'d str {
        let rest = &self.node.document().input_text()[offset..];
        rest.split([' ', '\t', '\n', '\r', '=', '/', '>']).next().unwrap_or_default()
    }

    pub fn attributes(self) -> impl Iterator<Item = Attribute<'d>> {
        self.node.attributes().map(move |node| Attribute { element: self, node })
    }

    pub fn attribute(self, local: &str) -> Option<Attribute<'d>> {
        self.attribute_in("", local)
    }

    pub fn attribute_in(self, namespace: &str, local: &str) -> Option<Attribute<'d>> {
        self.attributes().find(|attribute| attribute.node.name() == local && attribute.expanded().0 == namespace)
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.node.ancestors().skip(1).filter(Node::is_element).map(move |node| Self { node, ..self })
    }

    /// Comments and processing instructions count for nothing, so the text on both sides of one is joined.
    pub fn children(self) -> impl Iterator<Item = Child<'d>> {
        let mut nodes = self.node.children().filter(|node| node.is_element() || node.is_text()).peekable();
        std::iter::from_fn(move || {
            let node = nodes.next()?;
            if node.is_element() {
                return Some(Child::Element(Self { node, ..self }));
            }
            let mut text = Cow::Borrowed(node.text().unwrap_or_default());
            while let Some(more) = nodes.next_if(Node::is_text) {
                text.to_mut().push_str(more.text().unwrap_or_default());
            }
            Some(Child::Text(text, self.site_at(node.range().start)))
        })
    }

    /// The prefixes in scope with their namespaces. `xmlns=""` binds nothing.
    pub fn namespaces(self) -> impl Iterator<Item = (&'d str, &'d str)> {
        (self.node.namespaces())
            .map(|binding| (binding.name().unwrap_or_default(), binding.uri()))
            .filter(|&(prefix, namespace)| prefix != "xml" && !namespace.is_empty())
    }

    pub fn bindings(self) -> Bindings {
        self.namespaces().map(|(prefix, namespace)| (prefix.into(), namespace.into())).collect()
    }
}

impl<'a, 'd: 'a> Prefixes<'a> for Element<'d> {
    fn declared(self, prefix: &str) -> Option<&'a str> {
        self.namespaces().find(|(candidate, _)| *candidate == prefix).map(|(_, namespace)| namespace)
    }
}

impl<'d> Attribute<'d> {
    pub fn site(self) -> Site {
        self.element.site_at(self.node.range().start)
    }

    /// The site of a byte of the value, as nearly as references in it allow.
    pub fn site_within(self, offset: usize) -> Site {
        let range = self.node.range_value();
        let written = self.element.node.document().input_text().get(range.clone()).unwrap_or_default();
        let verbatim = written.find('&').unwrap_or(written.len());
        self.element.site_at(range.start + written.floor_char_boundary(offset.min(verbatim)))
    }

    pub fn value(self) -> &'d str {
        self.node.value()
    }

    pub fn expanded(self) -> Expanded<'d> {
        (self.node.namespace().unwrap_or_default(), self.node.name())
    }

    pub fn written(self) -> &'d str {
        self.element.name_at(self.node.range().start)
    }

    pub fn name(self) -> QName<'d> {
        qualified(self.written(), self.expanded())
    }
}

impl Child<'_> {
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text, _) if text.trim_ascii().is_empty())
    }
}

fn qualified<'d>(written: &'d str, (namespace, local): Expanded<'d>) -> QName<'d> {
    QName { prefix: written.split_once(':').map_or("", |(prefix, _)| prefix), local, namespace }
}
