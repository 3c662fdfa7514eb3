//! What a type allows, in the terms that merging, type checking and forms need.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Facets, Invalid, Model, Notes, Particle, validate};
use crate::{Element, Name, ScalarType};

pub(super) struct Type {
    pub value: Option<Value>,
    pub fields: Vec<Member>,
    /// The first field of each local name.
    pub positions: HashMap<String, usize>,
    pub attributes: Vec<Member>,
    pub particles: Vec<Particle<Member>>,
    pub notes: Notes,
    pub mixed: bool,
    pub open: bool,
    pub sortable: bool,
}

/// Simple content.
pub(super) struct Value {
    pub scalar: ScalarType,
    pub facets: Facets,
}

#[derive(Clone)]
pub(super) struct Member {
    pub name: Name,
    pub required: bool,
    pub repeats: bool,
    pub nillable: bool,
    pub type_index: usize,
    pub details: Arc<Details>,
}

/// What the declaration of a field adds to its type.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub default: Option<String>,
    pub fixed: Option<String>,
    /// Its own, and where it has none, those of its type.
    pub notes: Notes,
}

/// A handle on a simple or complex type. Cheap to clone, and equal to another on the same type.
#[derive(Clone)]
pub struct Shape {
    pub(super) model: Arc<Model>,
    pub(super) type_index: usize,
    /// The global element that the shape was asked for by.
    pub(super) element_index: Option<usize>,
}

/// A child element or an attribute that a type declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: Name,
    /// Counts from 0 in the schema's order.
    pub position: usize,
    /// Every valid element has it.
    pub required: bool,
    pub repeats: bool,
    pub nillable: bool,
    pub shape: Shape,
    pub details: Arc<Details>,
}

impl Shape {
    pub(super) fn new(model: &Arc<Model>, type_index: usize, element_index: Option<usize>) -> Self {
        Self { model: Arc::clone(model), type_index, element_index }
    }

    /// The type of simple content. `xs:float` and `xs:double` count as decimal, types without a match as string.
    pub fn scalar(&self) -> Option<ScalarType> {
        self.data().value.as_ref().map(|value| value.scalar)
    }

    /// The child elements, inherited ones first. Each member of a substitution group is a field.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        (0..self.data().fields.len()).map(|position| self.field_at(&self.data().fields, position))
    }

    pub fn field(&self, local: &str) -> Option<Field> {
        self.data().positions.get(local).map(|&position| self.field_at(&self.data().fields, position))
    }

    pub fn attribute(&self, local: &str) -> Option<Field> {
        let attributes = &self.data().attributes;
        attributes.iter().position(|found| found.name.local == local).map(|at| self.field_at(attributes, at))
    }

    pub fn attributes(&self) -> impl Iterator<Item = Field> {
        (0..self.data().attributes.len()).map(|position| self.field_at(&self.data().attributes, position))
    }

    /// `None` unless the content is simple.
    pub fn facets(&self) -> Option<&Facets> {
        self.data().value.as_ref().map(|value| &value.facets)
    }

    pub fn notes(&self) -> &Notes {
        &self.data().notes
    }

    /// The content model, as a sequence. The particles say how often a field occurs, and not the field itself.
    pub fn particles(&self) -> Vec<Particle> {
        let field = |member: &Member| member.field(&self.model, self.data().positions[&member.name.local]);
        self.data().particles.iter().map(|particle| particle.map(&field)).collect()
    }

    /// Whether text may stand between the children.
    pub fn is_mixed(&self) -> bool {
        self.data().mixed
    }

    pub fn has_attributes(&self) -> bool {
        !self.data().attributes.is_empty()
    }

    /// Whether children that are not fields may be valid, through a wildcard or `xs:anyType`.
    pub fn is_open(&self) -> bool {
        self.data().open
    }

    /// Whether sorting the children by [`Field::position`] keeps a valid element valid and its meaning the same.
    ///
    /// An element with `xsi:type` may have further children, which belong after the fields.
    pub fn is_sortable(&self) -> bool {
        self.data().sortable
    }

    /// Checks the element's attributes and content, whatever its own name, and gives the first fault.
    ///
    /// The shape of a global element also checks that element's keys and unique constraints.
    pub fn validate(&self, element: &Element) -> Result<(), Invalid> {
        validate::validate(self, element)
    }

    fn data(&self) -> &Type {
        &self.model.types[self.type_index]
    }

    fn field_at(&self, members: &[Member], position: usize) -> Field {
        members[position].field(&self.model, position)
    }
}

impl Member {
    pub fn field(&self, model: &Arc<Model>, position: usize) -> Field {
        let Self { name, required, repeats, nillable, type_index, details } = self.clone();
        Field { name, position, required, repeats, nillable, shape: Shape::new(model, type_index, None), details }
    }
}

impl Type {
    pub fn field(&self, local: &str) -> Option<&Member> {
        self.positions.get(local).map(|&position| &self.fields[position])
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model) && self.type_index == other.type_index
    }
}

impl Eq for Shape {}

impl Hash for Shape {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.type_index.hash(state);
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shape").field(&self.type_index).finish()
    }
}
