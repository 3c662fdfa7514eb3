//! What an edit will change, for the history. It looks at the target only, however large the document is.

use mediator_document::{Differences, child_path};
use mediator_xml::{Element, Shape};

use super::apply::{Planned, takes_attributes};
use super::target::{Target, children_named, descend};
use crate::copy::Declared;
use crate::evaluate::child_shape;

/// An element that is, or will be, in a document.
struct Place<'e> {
    path: String,
    shape: Option<Shape>,
    element: Option<&'e Element>,
}

impl<'e> Place<'e> {
    /// Only the first `chosen` steps can have namesakes, and counting those takes a pass over the siblings.
    fn of_existing(declared: Declared, root: &'e Element, indices: &[usize], chosen: usize) -> Self {
        let (mut path, mut shape, mut element) = (declared.name.to_owned(), declared.shape.cloned(), root);
        for (step, index) in indices.iter().enumerate() {
            let child = descend(element, &[*index]);
            let namesakes = || children_named(element, &child.name.local);
            let (position, count) = if step < chosen {
                (namesakes().take_while(|(at, _)| at <= index).count(), namesakes().take(2).count())
            } else {
                (1, 1)
            };
            (path, shape) = child_path(&path, shape.as_ref(), &child.name.local, position, count);
            element = child;
        }
        Self { path, shape, element: Some(element) }
    }

    fn of_target(declared: Declared, root: &'e Element, target: &Target) -> Self {
        let existing = Self::of_existing(declared, root, &target.existing, target.chosen);
        target.missing.iter().fold(existing, |parent, name| parent.new_child(name, 1))
    }

    fn new_child(&self, name: &str, position: usize) -> Self {
        let (path, shape) = child_path(&self.path, self.shape.as_ref(), name, position, position);
        Self { path, shape, element: None }
    }

    fn becomes(&self, after: Option<&Element>, changes: &mut Differences) {
        changes.add_element(&self.path, self.element, after, self.shape.as_ref());
    }

    fn attribute_becomes(&self, name: &str, after: Option<&str>, changes: &mut Differences) {
        let mut attributes = self.element.into_iter().flat_map(|element| &element.attributes);
        let before = attributes.find(|found| found.name.local == name).map(|found| found.value.as_str());
        let step = format!("@{name}");
        let shape = self.shape.as_ref().and_then(|shape| child_shape(shape, &step));
        changes.add_value(&format!("{}/{step}", self.path), before, after, shape.as_ref());
    }
}

impl Planned<'_> {
    pub fn describe(&self, declared: Declared, root: &Element, changes: &mut Differences) {
        match self {
            Planned::Replace(target, value) => {
                let place = Place::of_target(declared, root, target);
                match place.element.filter(|element| !takes_attributes(element, value)) {
                    Some(Element { attributes, .. }) => {
                        place.becomes(Some(&Element { attributes: attributes.clone(), ..value.clone() }), changes)
                    }
                    None => place.becomes(Some(value), changes),
                }
            }
            Planned::SetAttribute(target, attribute) => {
                let place = Place::of_target(declared, root, target);
                place.attribute_becomes(&attribute.name.local, Some(&attribute.value), changes);
            }
            Planned::Append(target, values) => {
                let Some(name) = values.first().map(|value| &value.name.local) else { return };
                let parent = Place::of_target(declared, root, target);
                let present = parent.element.map_or(0, |element| children_named(element, name).count());
                for (position, value) in (present + 1..).zip(values) {
                    parent.new_child(name, position).becomes(Some(value), changes);
                }
            }
            Planned::Remove(paths, attribute) => {
                for path in paths {
                    // Naming a place costs as much as it has siblings, so only those that are listed get a name.
                    let element = descend(root, path);
                    let has = |name: &str| element.attributes.iter().any(|found| found.name.local == name);
                    if changes.truncated || element.is_nil() || !attribute.is_none_or(has) {
                        continue;
                    }
                    let place = Place::of_existing(declared, root, path, path.len());
                    match attribute {
                        Some(name) => place.attribute_becomes(name, None, changes),
                        None => place.becomes(None, changes),
                    }
                }
            }
        }
    }
}
