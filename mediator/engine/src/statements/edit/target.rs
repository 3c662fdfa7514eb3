//! Places in a document.

use mediator_document::insert_child;
use mediator_xml::{Element, Name, Node, Shape};

use crate::evaluate::child_shape;
use crate::exceptions::Fault;

/// Indices of children, from the root down.
pub(super) type Path = Vec<usize>;

/// An element that an edit names: the nearest that exists, and the names that lead on from there.
pub(super) struct Target<'n> {
    pub existing: Path,
    /// How many of those steps a predicate or `*` has chosen. Each later one leads to the only child of its name.
    pub chosen: usize,
    pub missing: &'n [String],
    pub shape: Option<Shape>,
    /// For messages.
    pub name: String,
}

impl Target<'_> {
    pub fn depth(&self) -> usize {
        1 + self.existing.len() + self.missing.len()
    }

    /// The name and type of a child or `@attribute`, which the type must allow.
    pub fn child(&self, name: &str) -> Result<(String, Option<Shape>), Fault> {
        let path = format!("{}/{name}", self.name);
        let shape = self.shape.as_ref().and_then(|shape| child_shape(shape, name));
        if shape.is_none() && self.shape.as_ref().is_some_and(|shape| !shape.is_open()) {
            return Err(Fault::invalid_document(format!("{path}: no such field")));
        }
        Ok((path, shape))
    }

    /// Finds the element, creating what is missing.
    pub fn reach<'e>(&self, root: &'e mut Element, shape: Option<&Shape>) -> &'e mut Element {
        let (mut element, mut shape) = (root, shape.cloned());
        let steps = self.existing.iter().map(Ok).chain(self.missing.iter().map(Err));
        for step in steps {
            let index = step.copied().unwrap_or_else(|name| {
                insert_child(element, Element::new(child_name(shape.as_ref(), name)), shape.as_ref())
            });
            element = descend_mut(element, &[index]);
            shape = shape.and_then(|shape| child_shape(&shape, &element.name.local));
        }
        element
    }
}

/// With the namespace that the schema gives it.
pub(super) fn child_name(parent: Option<&Shape>, name: &str) -> Name {
    parent.and_then(|shape| shape.field(name)).map_or_else(|| name.into(), |field| field.name)
}

pub(super) fn children_named<'e>(
    parent: &'e Element,
    name: &'e str,
) -> impl Iterator<Item = (usize, &'e Element)> + use<'e> {
    parent.children.iter().enumerate().filter_map(move |(index, node)| match node {
        Node::Element(child) if child.name.local == name => Some((index, child)),
        _ => None,
    })
}

pub(super) fn descend<'e>(root: &'e Element, path: &[usize]) -> &'e Element {
    path.iter().fold(root, |element, index| match &element.children[*index] {
        Node::Element(child) => child,
        Node::Text(_) => unreachable!("paths are made of elements"),
    })
}

pub(super) fn descend_mut<'e>(root: &'e mut Element, path: &[usize]) -> &'e mut Element {
    path.iter().fold(root, |element, index| match &mut element.children[*index] {
        Node::Element(child) => child,
        Node::Text(_) => unreachable!("paths are made of elements"),
    })
}
