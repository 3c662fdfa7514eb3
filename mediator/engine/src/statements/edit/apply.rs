//! Making an edit that has been worked out.

use std::collections::BTreeSet;

use mediator_document::{insert_child, weight};
use mediator_xml::{Attribute, Element, Node, Shape};

use super::target::{Path, Target, descend_mut};

pub(super) enum Planned<'n> {
    /// Gives the element the content and attributes of the value.
    Replace(Target<'n>, Element),
    SetAttribute(Target<'n>, Attribute),
    Append(Target<'n>, Vec<Element>),
    /// Elements, or with a name that attribute of each.
    Remove(BTreeSet<Path>, Option<&'n str>),
}

impl Planned<'_> {
    pub fn weight(&self) -> u64 {
        match self {
            Planned::Replace(_, value) => weight(value),
            Planned::Append(_, values) => values.iter().map(weight).sum(),
            Planned::SetAttribute(..) | Planned::Remove(..) => 0,
        }
    }

    pub fn apply(self, root: &mut Element, shape: Option<&Shape>) {
        match self {
            Planned::Replace(target, value) => {
                let element = target.reach(root, shape);
                if takes_attributes(element, &value) {
                    element.attributes = value.attributes;
                }
                element.children = value.children;
            }
            Planned::SetAttribute(target, attribute) => {
                let attributes = &mut target.reach(root, shape).attributes;
                attributes.retain(|other| other.name != attribute.name);
                attributes.push(attribute);
            }
            Planned::Append(target, values) => {
                let parent = target.reach(root, shape);
                for value in values {
                    insert_child(parent, value, target.shape.as_ref());
                }
            }
            Planned::Remove(paths, Some(attribute)) => {
                for path in paths {
                    descend_mut(root, &path).attributes.retain(|other| other.name.local != attribute);
                }
            }
            Planned::Remove(paths, None) => prune(root, &mut Path::new(), &paths),
        }
    }
}

/// A plain value leaves the attributes of the element that it is put in.
pub(super) fn takes_attributes(element: &Element, value: &Element) -> bool {
    value.elements().next().is_some() || !value.attributes.is_empty() || element.is_nil()
}

fn prune(element: &mut Element, here: &mut Path, doomed: &BTreeSet<Path>) {
    let mut index = 0;
    element.children.retain_mut(|node| {
        here.push(index);
        index += 1;
        let nearest = doomed.range(here.clone()..).next().filter(|path| path.starts_with(here));
        let keep = nearest.is_none_or(|path| path != here);
        if let (true, Some(_), Node::Element(child)) = (keep, nearest, node) {
            prune(child, here, doomed);
        }
        here.pop();
        keep
    });
}
