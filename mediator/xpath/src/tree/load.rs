//! Makes trees from text and from elements.

use mediator_diagnostic::Diagnostic;
use mediator_xml::output::QName;
use mediator_xml::stream::{self, Handler};
use mediator_xml::{Element, Flattened, Node, ScalarType, Shape, XML, XmlError};

use super::{Builder, Tree};
use crate::is_space;

/// Given the namespace and local name of an element: whether to drop its text nodes that are only white space.
pub type Strip<'a> = Option<&'a dyn Fn(&str, &str) -> bool>;

impl Tree {
    pub fn parse(text: &str) -> Result<Self, XmlError> {
        Self::parse_stripped(text, None)
    }

    pub fn parse_stripped(text: &str, strip: Strip<'_>) -> Result<Self, XmlError> {
        let mut loader = Loader::new(text, None, strip);
        stream::read(text, &mut loader).map(|()| loader.builder.finish())
    }

    /// With the document's base locations, and the IDs and unparsed entities of its DTD.
    pub fn from_flattened(source: &Flattened, strip: Strip<'_>) -> Result<Self, Diagnostic> {
        let mut loader = Loader::new(source.text(), Some(source), strip);
        source.stream(&mut loader)?;
        let mut tree = loader.builder.finish();
        tree.unparsed_entities.extend(source.unparsed_entities().map(|(name, uri)| (name.into(), uri.into())));
        Ok(tree)
    }

    /// With a shape, elements and attributes carry their scalar types.
    pub fn from_element(element: &Element, shape: Option<&Shape>) -> Self {
        let mut builder = Builder::new();
        builder.element(element, shape, 0);
        builder.finish()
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

/// Builds the tree of a text while that is read.
struct Loader<'a> {
    builder: Builder,
    spaces: Spaces<'a>,
    /// The source, if its DTD declares IDs.
    ids: Option<&'a Flattened>,
    /// The offsets at which the base location will change, the next one last.
    bases: Vec<(usize, &'a str)>,
}

impl<'a> Loader<'a> {
    fn new(text: &str, source: Option<&'a Flattened>, strip: Strip<'a>) -> Self {
        // Growing would copy, and touch twice the memory. An element has two tags and mostly one text.
        let marks = [b'<', b'='].map(|mark| memchr::memchr_iter(mark, text.as_bytes()).count()).iter().sum::<usize>();
        let mut builder = Builder::with_capacity((marks + marks / 2).min(text.len() / 4) + 1);
        builder.tree.text.reserve(text.len() / 2);
        let mut bases = Vec::new();
        if let Some(source) = source {
            builder.set_base(source.base(0));
            bases.extend(source.bases().filter(|&(offset, _)| offset > 0));
            bases.reverse();
        }
        Self { builder, spaces: Spaces::new(strip), ids: source.filter(|source| source.has_ids()), bases }
    }
}

impl Handler for Loader<'_> {
    #[inline]
    fn advance(&mut self, reached: usize) {
        while let Some((_, base)) = self.bases.pop_if(|(offset, _)| *offset <= reached) {
            self.builder.set_base(base);
        }
    }

    #[inline]
    fn start_element(&mut self, name: QName<'_>) {
        self.builder.start_element(name);
    }

    fn namespace(&mut self, prefix: &str, namespace: &str) {
        self.builder.namespace(prefix, namespace);
    }

    fn attribute(&mut self, name: QName<'_>, value: &str, (element, attribute): (&str, &str)) {
        self.builder.attribute(name, value);
        if self.ids.is_some_and(|dtd| dtd.is_id(element, attribute)) {
            self.builder.identify(value);
        }
    }

    #[inline]
    fn start_content(&mut self) {
        self.spaces.enter(&self.builder);
    }

    #[inline]
    fn end_element(&mut self) {
        self.spaces.leave(&mut self.builder);
    }

    #[inline]
    fn text(&mut self, text: &str) {
        if !self.spaces.drops(text) {
            self.builder.text(text);
        }
    }

    fn comment(&mut self, text: &str) {
        self.builder.comment(text);
    }

    fn instruction(&mut self, target: &str, text: &str) {
        self.builder.instruction(target, text);
    }
}

impl Builder {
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
