//! One element: its text and attributes, and whether it stays, changes or goes.

use std::sync::Arc;

use mediator_xml::{Attribute, Details, Element, Field, Name, ScalarType, Shape, XSI};

use super::rebuild::Edit;
use super::{Effort, Filler};
use crate::node::Node;
use crate::value::Rules;
use crate::{DocumentValue, display};

/// An element to fill in.
#[derive(Clone, Copy)]
pub(super) struct Target<'t> {
    pub name: &'t Name,
    pub shape: Option<&'t Shape>,
    pub details: &'t Arc<Details>,
    pub nillable: bool,
    pub current: Option<&'t Element>,
    /// Only for a root.
    pub document: Option<&'t DocumentValue<'t>>,
}

impl Target<'_> {
    pub fn may_change(&self, field: &str) -> bool {
        self.document.is_none_or(|document| document.may_change(field))
    }
}

/// An element with what was typed for it.
pub(super) struct Draft {
    pub node: Node,
    pub element: Element,
    pub effort: Effort,
}

impl Filler<'_> {
    /// One occurrence of a field.
    pub(super) fn occurrence(
        &mut self,
        mut node: Node,
        field: &Field,
        current: Option<&Element>,
    ) -> (Node, Edit, Effort) {
        let Field { name, shape, details, nillable, .. } = field;
        let must_exist = node.required;
        node.required &= !nillable;
        let target = Target { name, shape: Some(shape), details, nillable: *nillable, current, document: None };
        let Draft { mut node, element, effort } = self.draft(node, target);
        let edit = match current {
            Some(_) if !effort.touched => Edit::Keep,
            _ if effort.filled || must_exist && !nillable => return (node, Edit::Set(element), effort),
            _ if must_exist => Edit::Set(Element::nil(name.clone())),
            _ => Edit::Remove,
        };
        node.excuse();
        (node, edit, effort)
    }

    pub(super) fn draft(&mut self, node: Node, target: Target) -> Draft {
        let Some((shape, layout)) = target.shape.and_then(|shape| Some((shape, self.layout(shape)?))) else {
            return self.xml_text(node, target);
        };
        let mut element = Element::new(target.name.clone());
        element.attributes = target.current.map(|current| current.attributes.clone()).unwrap_or_default();
        let mut draft = Draft { node, element, effort: Effort::default() };
        self.attributes(&mut draft, target, shape);
        if shape.scalar().is_some() {
            return self.text(draft, target);
        }
        self.ancestors.push(shape.clone());
        self.content(&mut draft, target, &layout);
        self.ancestors.pop();
        set_nil(&mut draft.element, false);
        draft
    }

    fn attributes(&mut self, draft: &mut Draft, target: Target, shape: &Shape) {
        for field in shape.attributes() {
            let (local, attributes) = (&field.name.local, &mut draft.element.attributes);
            let position = attributes.iter().position(|attribute| attribute.name == field.name);
            let stored = position.map(|position| attributes[position].value.as_str());
            let node = Node::new(format!("{}/@{local}", draft.node.name), local, &field.details.notes);
            let rules = Rules::new(local, Some(&field.shape), &field.details);
            if !target.may_change(&format!("@{local}")) {
                draft.node.children.push(display::value(node, &rules, stored));
                continue;
            }
            let entry = self.entry(Node { required: field.required, ..node }, &rules, stored);
            match (position, entry.text) {
                (Some(position), Some(value)) => attributes[position].value = value,
                (Some(position), None) => drop(attributes.remove(position)),
                (None, value) => attributes.extend(value.map(|value| Attribute { name: field.name.clone(), value })),
            }
            draft.effort.add(entry.effort);
            draft.node.children.push(entry.node);
        }
        let all = target.current.into_iter().flat_map(display::data_attributes);
        for unknown in all.filter(|found| shape.attribute(&found.name.local).is_none()) {
            draft.effort.filled |= shape.scalar().is_none();
            draft.node.children.push(display::attribute(&draft.node.name, unknown, None));
        }
    }

    fn text(&mut self, Draft { node, mut element, mut effort }: Draft, target: Target) -> Draft {
        let rules = Rules::new(&target.name.local, target.shape, target.details);
        let stored = target.current.filter(|current| !current.is_nil()).map(Element::text);
        let (mut group, mut field) = (None, node);
        if !field.children.is_empty() {
            let value = Node::value_of(&field);
            group = Some(std::mem::replace(&mut field, value));
        }
        // Where an attribute keeps the element in being, only a text can be empty.
        let is_required = field.required;
        field.required |= effort.filled && !target.nillable && rules.scalar != ScalarType::String;
        let mut entry = self.entry(field, &rules, stored.as_deref());
        entry.node.required &= is_required;
        effort.add(entry.effort);
        match target.current {
            Some(current) if !entry.effort.touched => element.children.clone_from(&current.children),
            _ => {
                set_nil(&mut element, entry.text.is_none() && target.nillable);
                element.children.extend(entry.text.filter(|text| !text.is_empty()).map(mediator_xml::Node::Text));
            }
        }
        let node = match group {
            Some(mut group) => {
                group.children.insert(0, entry.node);
                group
            }
            None => entry.node,
        };
        Draft { node, element, effort }
    }
}

fn set_nil(element: &mut Element, nil: bool) {
    if element.is_nil() != nil {
        element.attributes.retain(|attribute| !attribute.name.is("nil", Some(XSI)));
        element.attributes.extend(nil.then(|| Attribute { name: Name::new("nil", Some(XSI)), value: "true".into() }));
    }
}
