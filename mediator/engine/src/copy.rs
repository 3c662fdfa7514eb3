use std::collections::BTreeSet;

use mediator_document::{Document, validate};
use mediator_xml::{Element, Invalid, Node, Shape, unescape_name};
use serde::{Deserialize, Serialize};

use crate::graph::{Binding, Push, Refresh};

/// The value of a document variable.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Copy {
    /// `None` while the variable is unbound.
    pub current: Option<Document>,
    /// Each field as it was last pulled or pushed. `None` while there is no original.
    pub base: Option<Document>,
    /// Fields that a result has cleared while there is no original. The insert makes them NULL, and not the default.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub cleared: BTreeSet<String>,
}

impl Copy {
    pub fn local(document: Document) -> Self {
        Self { current: Some(document), ..Self::default() }
    }

    pub fn pulled(document: Document) -> Self {
        Self { current: Some(document.clone()), base: Some(document), ..Self::default() }
    }

    /// What the first push sends: the document, with a nil element for each field that is still cleared.
    pub fn to_insert(&self) -> Option<Document> {
        let mut row = self.current.clone()?;
        let present: BTreeSet<_> = self.current.as_ref()?.root().elements().map(|field| &field.name.local).collect();
        for field in self.cleared.iter().filter(|field| !present.contains(field)) {
            row.edit().children.push(Node::Element(Element::nil(field.as_str())));
        }
        Some(row)
    }

    pub fn documents_mut(&mut self) -> impl Iterator<Item = &mut Document> {
        self.current.iter_mut().chain(&mut self.base)
    }
}

/// The declaration that governs a copy. For a parameter of a call, that is the caller's.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'d> {
    pub name: &'d str,
    pub type_name: Option<&'d str>,
    pub is_file: bool,
    pub shape: Option<&'d Shape>,
    pub binding: Option<&'d Binding>,
}

impl<'d> Declared<'d> {
    pub fn refreshes(&self) -> bool {
        self.binding.is_some_and(|binding| binding.refresh() == Refresh::Always)
    }

    pub fn pushes_at_once(&self) -> bool {
        self.binding.is_some_and(|binding| binding.push() == Push::Immediate)
    }

    pub fn is_direct(&self) -> bool {
        self.binding.is_some_and(|binding| binding.policies.is_none())
    }

    pub fn empty(&self) -> Element {
        Element::new(self.name)
    }

    pub fn is_key(&self, field: &str) -> bool {
        self.binding.is_some_and(|binding| unescape_name(field).to_lowercase() == binding.key.to_lowercase())
    }

    pub fn key_of<'e>(&self, root: &'e Element) -> Option<&'e Element> {
        root.elements().find(|field| self.is_key(&field.name.local))
    }

    pub fn validate(&self, root: &Element) -> Result<(), Invalid> {
        validate(root, self.shape)
    }

    /// Checks new content for `copy`. While that has no original, it may lack what the source will generate: its key,
    /// and if the insert follows at once, any field. What the insert returns is checked in full.
    pub fn validate_for(&self, copy: &Copy, root: &Element, inserting: bool) -> Result<(), Invalid> {
        let (Some(shape), Some(_), None) = (self.shape, self.binding, &copy.base) else { return self.validate(root) };
        let missing: Vec<_> = shape
            .fields()
            .filter(|field| field.required && !field.nillable && root.child(&field.name.local).is_none())
            .collect();
        if missing.is_empty() || !(inserting || missing.iter().all(|field| self.is_key(&field.name.local))) {
            return self.validate(root);
        }
        root.elements().try_for_each(|child| match shape.field(&child.name.local) {
            Some(field) => field.shape.validate(child).map_err(|invalid| self.inside(invalid)),
            None if shape.is_open() => Ok(()),
            None => Err(self.inside(Invalid { path: child.name.local.clone(), message: "no such field".into() })),
        })
    }

    fn inside(&self, invalid: Invalid) -> Invalid {
        Invalid { path: format!("{}/{}", self.name, invalid.path), ..invalid }
    }
}
