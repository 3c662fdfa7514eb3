//! Makes trees from text and from elements.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use mediator_xml::roxmltree::{self, NodeType};
use mediator_xml::{Element, Node, ScalarType, Shape, XML, XSI, XmlError};

use super::{NodeData, NodeKind, NodeName, Tree, fingerprint};
use crate::is_space;

impl Tree {
    pub fn parse(text: &str) -> Result<Self, XmlError> {
        let document = mediator_xml::parse(text)?;
        let mut builder = Builder::new();
        for child in document.root().children() {
            builder.parsed_node(child);
        }
        Ok(builder.finish())
    }

    /// With a shape, elements and attributes carry their scalar types.
    pub fn from_element(element: &Element, shape: Option<&Shape>) -> Self {
        let mut builder = Builder::new();
        builder.element(element, shape, 0);
        builder.finish()
    }
}

/// Prefix, local name and namespace.
type NameParts<'s> = (&'s str, &'s str, &'s str);

const NO_NAME: NameParts = ("", "", "");

struct Builder<'s> {
    tree: Tree,
    /// The index and fingerprint of each name.
    names: HashMap<NameParts<'s>, (u32, u32)>,
    /// The node that is being filled, and its last child so far.
    parent: u32,
    previous: u32,
}

impl<'s> Builder<'s> {
    fn new() -> Self {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let tree = Tree {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            nodes: Vec::new(),
            names: Vec::new(),
            text: String::new(),
            values: String::new(),
            scopes: Vec::new(),
            ids: HashMap::new(),
            document_element: 0,
        };
        let mut builder = Self { tree, names: HashMap::new(), parent: 0, previous: 0 };
        builder.intern(NO_NAME);
        builder.add_scope([].into_iter());
        builder.open(NodeKind::Root, NO_NAME);
        builder
    }

    fn finish(mut self) -> Tree {
        self.close();
        self.tree
    }

    fn element(&mut self, element: &'s Element, shape: Option<&Shape>, origin: usize) {
        let scalar = shape.and_then(Shape::scalar);
        let data = self.open(NodeKind::Element, parts(&element.name));
        (data.scalar, data.origin) = (scalar, origin as u32);
        for attribute in &element.attributes {
            let declared = shape.and_then(|shape| shape.attribute(&attribute.name.local));
            self.attribute(parts(&attribute.name), &attribute.value, declared.and_then(|field| field.shape.scalar()));
        }
        for (origin, child) in element.children.iter().enumerate() {
            match child {
                Node::Text(text) => self.text(text, scalar, origin),
                Node::Element(child) => {
                    let field = shape.and_then(|shape| shape.field(&child.name.local));
                    self.element(child, field.as_ref().map(|field| &field.shape), origin);
                }
            }
        }
        self.close();
    }

    fn parsed_node(&mut self, node: roxmltree::Node<'s, 's>) {
        if let Some(instruction) = node.pi() {
            let name = ("", instruction.target, "");
            self.leaf(NodeKind::ProcessingInstruction, name, instruction.value.unwrap_or_default());
            return;
        }
        match node.node_type() {
            NodeType::Element => self.parsed_element(node),
            NodeType::Comment => _ = self.leaf(NodeKind::Comment, NO_NAME, node.text().unwrap_or_default()),
            _ => self.text(node.text().unwrap_or_default(), None, 0),
        }
    }

    fn parsed_element(&mut self, node: roxmltree::Node<'s, 's>) {
        let (source, name) = (node.document().input_text(), node.tag_name());
        let written = |offset, local, namespace: Option<&'s str>| match namespace {
            None | Some("") => ("", local, ""),
            Some(namespace) => (prefix_at(source, offset), local, namespace),
        };
        let inherits = node.parent().is_some_and(|parent| parent.namespaces().eq(node.namespaces()));
        let scope = if inherits { self.data(self.parent).scope } else { self.add_scope(bindings(node)) };
        self.open(NodeKind::Element, written(node.range().start + 1, name.name(), name.namespace())).scope = scope;
        for attribute in node.attributes() {
            let name = written(attribute.range().start, attribute.name(), attribute.namespace());
            self.attribute(name, attribute.value(), None);
        }
        for child in node.children() {
            self.parsed_node(child);
        }
        self.close();
    }

    fn add_scope(&mut self, bindings: impl Iterator<Item = (&'s str, &'s str)>) -> u32 {
        let all = [("xml", XML)].into_iter().chain(bindings);
        let scope = all.map(|(prefix, namespace)| self.intern(("", prefix, namespace)).0).collect();
        self.tree.scopes.push(scope);
        self.tree.scopes.len() as u32 - 1
    }

    fn open(&mut self, kind: NodeKind, name: NameParts<'s>) -> &mut NodeData {
        let index = self.tree.nodes.len() as u32;
        if self.parent == 0 {
            self.tree.document_element = index;
        }
        let start = self.tree.text.len();
        self.push(kind, name).value = start..start;
        (self.parent, self.previous) = (index, 0);
        self.data(index)
    }

    fn close(&mut self) {
        let (index, end, text_end) = (self.parent, self.tree.nodes.len() as u32, self.tree.text.len());
        let data = self.data(index);
        (data.end, data.value.end) = (end, text_end);
        (self.parent, self.previous) = (data.parent, index);
    }

    fn attribute(&mut self, name: NameParts<'s>, value: &str, scalar: Option<ScalarType>) {
        let element = self.parent;
        self.leaf(NodeKind::Attribute, name, value).scalar = scalar;
        self.previous = 0;
        self.data(element).content += 1;
        match name {
            (_, "nil", XSI) => self.data(element).nil = matches!(value.trim_matches(is_space), "true" | "1"),
            (_, "id", XML) => _ = self.tree.ids.entry(value.trim_matches(is_space).into()).or_insert(element),
            _ => {}
        }
    }

    /// XPath has no empty text nodes, and none next to each other.
    fn text(&mut self, text: &str, scalar: Option<ScalarType>, origin: usize) {
        let start = self.tree.text.len();
        self.tree.text.push_str(text);
        if self.data(self.previous).kind == NodeKind::Text {
            self.data(self.previous).value.end += text.len();
        } else if !text.is_empty() {
            let data = self.push(NodeKind::Text, NO_NAME);
            (data.value, data.scalar, data.origin) = (start..start + text.len(), scalar, origin as u32);
        }
    }

    fn leaf(&mut self, kind: NodeKind, name: NameParts<'s>, value: &str) -> &mut NodeData {
        let start = self.tree.values.len();
        self.tree.values.push_str(value);
        let data = self.push(kind, name);
        data.value = start..start + value.len();
        data
    }

    fn push(&mut self, kind: NodeKind, name: NameParts<'s>) -> &mut NodeData {
        let index = self.tree.nodes.len() as u32;
        let (name, fingerprint) = if name.1.is_empty() { (0, 0) } else { self.intern(name) };
        self.tree.nodes.push(NodeData {
            kind,
            scalar: None,
            nil: false,
            fingerprint,
            name,
            scope: 0,
            parent: self.parent,
            previous: self.previous,
            content: index + 1,
            end: index + 1,
            origin: 0,
            value: 0..0,
        });
        self.previous = index;
        self.data(index)
    }

    fn intern(&mut self, name: NameParts<'s>) -> (u32, u32) {
        *self.names.entry(name).or_insert_with(|| {
            let (prefix, local, namespace) = name;
            self.tree.names.push(NodeName { prefix: prefix.into(), local: local.into(), namespace: namespace.into() });
            (self.tree.names.len() as u32 - 1, fingerprint(local))
        })
    }

    fn data(&mut self, index: u32) -> &mut NodeData {
        &mut self.tree.nodes[index as usize]
    }
}

fn parts(name: &mediator_xml::Name) -> NameParts<'_> {
    let namespace = name.namespace.as_deref().unwrap_or_default();
    (if namespace == XML { "xml" } else { "" }, &name.local, namespace)
}

/// The prefixes in scope with their namespaces, `xml` aside. `xmlns=""` binds nothing.
fn bindings<'s>(element: roxmltree::Node<'s, 's>) -> impl Iterator<Item = (&'s str, &'s str)> {
    (element.namespaces())
        .map(|binding| (binding.name().unwrap_or_default(), binding.uri()))
        .filter(|&(prefix, namespace)| prefix != "xml" && !namespace.is_empty())
}

/// roxmltree keeps no prefixes, so they are read from the text.
fn prefix_at(source: &str, offset: usize) -> &str {
    let name = source[offset..].split(|c| is_space(c) || matches!(c, '=' | '/' | '>')).next().unwrap_or_default();
    name.split_once(':').map_or("", |(prefix, _)| prefix)
}
