//! Makes trees from text, from elements and from other trees.

use mediator_diagnostic::Diagnostic;
use mediator_xml::output::QName;
use mediator_xml::roxmltree::{self, Document, NodeType};
use mediator_xml::{Element, Flattened, Node, ScalarType, Shape, XML, XmlError};

use super::{Builder, Edge, NodeKind, Tree};
use crate::is_space;

/// Given the namespace and local name of an element: whether to drop its text nodes that are only white space.
pub type Strip<'a> = Option<&'a dyn Fn(&str, &str) -> bool>;

impl Tree {
    pub fn parse(text: &str) -> Result<Self, XmlError> {
        Self::parse_stripped(text, None)
    }

    pub fn parse_stripped(text: &str, strip: Strip<'_>) -> Result<Self, XmlError> {
        Ok(Loader::load(&mediator_xml::parse(text)?, None, strip))
    }

    /// With the document's base locations, and the IDs and unparsed entities of its DTD.
    pub fn from_flattened(source: &Flattened, strip: Strip<'_>) -> Result<Self, Diagnostic> {
        let mut tree = Loader::load(&source.parse()?, Some(source), strip);
        tree.unparsed_entities.extend(source.unparsed_entities().map(|(name, uri)| (name.into(), uri.into())));
        Ok(tree)
    }

    /// With a shape, elements and attributes carry their scalar types.
    pub fn from_element(element: &Element, shape: Option<&Shape>) -> Self {
        let mut builder = Builder::new();
        builder.element(element, shape, 0);
        builder.finish()
    }

    /// A copy without the white space that `strip` names, as in [`Strip`].
    pub fn stripped(&self, strip: &dyn Fn(&str, &str) -> bool) -> Self {
        let mut builder = Builder::with_capacity(self.node_count());
        let mut spaces = Spaces::new(Some(strip));
        let mut new_indices = vec![0; self.node_count()];
        for edge in self.root().traverse() {
            let Edge::Open(node) = edge else {
                spaces.leave(&mut builder);
                continue;
            };
            new_indices[node.index()] = builder.tree.nodes.len() as u32;
            match node.kind() {
                NodeKind::Element => {
                    builder.start_element(node.name());
                    if !node.inherits_namespaces() {
                        builder.declare_all(node.namespaces());
                    }
                    node.attributes().for_each(|attribute| builder.attribute(attribute.name(), attribute.text()));
                    spaces.enter(&builder);
                }
                NodeKind::Text if !spaces.drops(node.text()) => builder.text(node.text()),
                NodeKind::Comment => builder.comment(node.text()),
                NodeKind::ProcessingInstruction => builder.instruction(node.local_name(), node.text()),
                _ => {}
            }
        }
        new_indices[0] = 0;
        Self {
            ids: self.ids.iter().map(|(id, &index)| (id.clone(), new_indices[index as usize])).collect(),
            bases: (self.bases.iter())
                .filter_map(|(first, base)| Some((*new_indices.get(*first as usize)?, base.clone())))
                .collect(),
            unparsed_entities: self.unparsed_entities.clone(),
            ..builder.finish()
        }
    }
}

/// Knows where white space is dropped, by section 3.4 of XSLT 1.0.
struct Spaces<'a> {
    strip: Strip<'a>,
    /// What `strip` said, by the id of the name.
    answers: Vec<Option<bool>>,
    /// For each open element: whether `xml:space` preserves its white space, and whether that is dropped.
    open: Vec<(bool, bool)>,
}

impl<'a> Spaces<'a> {
    fn new(strip: Strip<'a>) -> Self {
        Self { strip, answers: Vec::new(), open: Vec::new() }
    }

    /// The builder has just been given an element and its attributes.
    fn enter(&mut self, builder: &Builder) {
        let Some(strip) = self.strip else { return };
        let element = builder.tree.node(builder.open_index());
        let space = element.attributes().find(|found| found.local_name() == "space" && found.namespace_uri() == XML);
        let preserves = match space.map(|space| space.text()) {
            Some("preserve") => true,
            Some("default") => false,
            _ => self.open.last().is_some_and(|&(preserves, _)| preserves),
        };
        self.answers.resize(builder.tree.name_count(), None);
        let strips = *self.answers[element.name_id()]
            .get_or_insert_with(|| strip(element.namespace_uri(), element.local_name()));
        self.open.push((preserves, strips && !preserves));
    }

    fn leave(&mut self, builder: &mut Builder) {
        self.open.pop();
        builder.end_element();
    }

    fn drops(&self, text: &str) -> bool {
        self.open.last().is_some_and(|&(_, drops)| drops) && text.chars().all(is_space)
    }
}

/// Copies what the parser has read. The parser's limit on depth bounds the recursion.
struct Loader<'a> {
    builder: Builder,
    spaces: Spaces<'a>,
    /// The source, if its DTD declares IDs.
    ids: Option<&'a Flattened>,
    /// The offsets at which the base location will change, the next one last.
    bases: Vec<(usize, &'a str)>,
}

impl<'a> Loader<'a> {
    fn load(document: &Document<'_>, source: Option<&'a Flattened>, strip: Strip<'a>) -> Tree {
        // Growing would copy, and touch twice the memory. Every attribute has an equals sign.
        let text = document.input_text();
        let attributes = memchr::memchr_iter(b'=', text.as_bytes()).count().min(text.len() / 16);
        let mut builder = Builder::with_capacity(document.descendants().len() + attributes);
        builder.tree.text.reserve(text.len() / 2);
        let mut bases = Vec::new();
        if let Some(source) = source {
            builder.set_base(source.base(0));
            bases.extend(source.bases().filter(|&(offset, _)| offset > 0));
            bases.reverse();
        }
        let ids = source.filter(|source| source.has_ids());
        let mut loader = Self { builder, spaces: Spaces::new(strip), ids, bases };
        loader.children(document.root());
        loader.builder.finish()
    }

    fn children(&mut self, parent: roxmltree::Node<'_, '_>) {
        for node in parent.children() {
            while let Some((_, base)) = self.bases.pop_if(|(offset, _)| *offset <= node.range().start) {
                self.builder.set_base(base);
            }
            match node.node_type() {
                NodeType::Element => self.element(node, parent),
                NodeType::Comment => self.builder.comment(node.text().unwrap_or_default()),
                _ => match (node.pi(), node.text()) {
                    (Some(found), _) => self.builder.instruction(found.target, found.value.unwrap_or_default()),
                    (_, Some(text)) if !self.spaces.drops(text) => self.builder.text(text),
                    _ => {}
                },
            }
        }
    }

    fn element(&mut self, node: roxmltree::Node<'_, '_>, parent: roxmltree::Node<'_, '_>) {
        let (source, tag) = (node.document().input_text(), node.tag_name());
        self.builder.start_element(written(source, node.range().start + 1, tag.name(), tag.namespace()));
        if !node.namespaces().map(std::ptr::from_ref).eq(parent.namespaces().map(std::ptr::from_ref)) {
            self.builder.declare_all(node.namespaces().map(|bound| (bound.name().unwrap_or_default(), bound.uri())));
        }
        for attribute in node.attributes() {
            let offset = attribute.range().start;
            self.builder.attribute(written(source, offset, attribute.name(), attribute.namespace()), attribute.value());
            if self.ids.is_some_and(|dtd| dtd.is_id(name_at(source, node.range().start + 1), name_at(source, offset))) {
                self.builder.identify(attribute.value());
            }
        }
        self.spaces.enter(&self.builder);
        self.children(node);
        self.spaces.leave(&mut self.builder);
    }
}

/// roxmltree keeps no prefixes, so they are read from the text.
#[inline]
fn written<'s>(source: &'s str, offset: usize, local: &'s str, namespace: Option<&'s str>) -> QName<'s> {
    match namespace {
        None | Some("") => QName { prefix: "", local, namespace: "" },
        Some(namespace) => {
            QName { prefix: name_at(source, offset).split_once(':').map_or("", |(prefix, _)| prefix), local, namespace }
        }
    }
}

fn name_at(source: &str, offset: usize) -> &str {
    let rest = &source[offset..];
    let length = rest.bytes().position(|byte| byte <= b' ' || matches!(byte, b'=' | b'/' | b'>'));
    &rest[..length.unwrap_or(rest.len())]
}

impl Builder {
    /// Gives the open element exactly these namespaces. Of those that it inherits, only the default can be missing.
    fn declare_all<'s>(&mut self, bindings: impl Iterator<Item = (&'s str, &'s str)>) {
        let mut has_default = false;
        for (prefix, namespace) in bindings {
            has_default |= prefix.is_empty();
            self.namespace(prefix, namespace);
        }
        if !has_default {
            self.namespace("", "");
        }
    }

    fn element(&mut self, element: &Element, shape: Option<&Shape>, origin: usize) {
        let scalar = shape.and_then(Shape::scalar);
        self.start_element(unprefixed(&element.name));
        self.annotate(scalar, origin);
        for attribute in &element.attributes {
            let declared = shape.and_then(|shape| shape.attribute(&attribute.name.local));
            self.attribute(unprefixed(&attribute.name), &attribute.value);
            self.annotate(declared.and_then(|field| field.shape.scalar()), 0);
        }
        for (origin, child) in element.children.iter().enumerate() {
            match child {
                Node::Text(text) => {
                    self.text(text);
                    self.annotate(scalar, origin);
                }
                Node::Element(child) => {
                    let field = shape.and_then(|shape| shape.field(&child.name.local));
                    self.element(child, field.as_ref().map(|field| &field.shape), origin);
                }
            }
        }
        self.end_element();
    }

    /// Describes the node that the last event made, if it made one.
    fn annotate(&mut self, scalar: Option<ScalarType>, origin: usize) {
        if self.tree.origins.len() < self.tree.nodes.len() {
            self.tree.origins.resize(self.tree.nodes.len(), origin as u32);
            self.latest().scalar = scalar;
        }
    }
}

fn unprefixed(name: &mediator_xml::Name) -> QName<'_> {
    let namespace = name.namespace.as_deref().unwrap_or_default();
    QName { prefix: if namespace == XML { "xml" } else { "" }, local: &name.local, namespace }
}
