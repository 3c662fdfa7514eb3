//! A document parameter, and the element that says its changes in a result.

use std::collections::BTreeSet;

use mediator_document::{changed_fields, copy_fields, overlay};
use mediator_xml::{Element, Name};

use super::Filler;
use super::element::{Draft, Target};
use crate::node::Node;
use crate::value::Rules;
use crate::{DocumentValue, Mode, Parameter, display};

pub(super) type Fields = BTreeSet<String>;

impl Filler<'_> {
    pub(super) fn document(&mut self, node: Node, parameter: &Parameter, document: &DocumentValue) -> Node {
        let (name, shape, details) = (Name::from(parameter.name), document.shape.as_ref(), Default::default());
        let current = document.shown.filter(|_| parameter.mode != Mode::Out);
        match (parameter.mode, current) {
            (Mode::In, Some(root)) => return display::element(node, root, shape, &details),
            (Mode::In, None) => return display::value(node, &Rules::new(parameter.name, None, &details), None),
            _ => {}
        }
        let target =
            Target { name: &name, shape, details: &details, nillable: false, current, document: Some(document) };
        let Draft { mut node, element: mine, effort } = self.draft(node, target);
        if parameter.optional && !effort.touched {
            node.excuse();
            return node;
        }
        let empty = Element::new(name.clone());
        let shown = document.shown.unwrap_or(&empty);
        let mut changed = changed_fields(shown, &mine, None);
        let absent = &changed - &names(&mine);
        if current.is_some() {
            refuse_what_cannot_be_cleared(&mut node, &absent);
        } else if document.key.is_some() {
            // What a source holds is not cleared by a form that never showed it.
            changed = &changed - &absent;
        }
        // Untouched fields are sent too, for the activity's page and to say where new fields belong.
        let mut sent = &names(&mine) - &changed_fields(&mine, &overlay(&empty, &mine, shape), None);
        if let Some(latest) = document.latest {
            sent = &sent - &self.conflicts(&mut node, shape, [shown, &mine, latest], &mut changed);
        }
        sent.extend(changed);
        self.result.documents.push(message(mine, &sent));
        node
    }
}

fn names(root: &Element) -> Fields {
    changed_fields(&Element::new(root.name.clone()), root, None)
}

fn is_element(field: &str) -> bool {
    !field.starts_with(['@', '#'])
}

/// A result has no way to take an attribute or the text from a root.
fn refuse_what_cannot_be_cleared(root: &mut Node, absent: &Fields) {
    for field in absent.iter().filter(|field| !is_element(field)) {
        let name = format!("{}/{field}", root.name);
        let fault = match root.children.iter_mut().find(|child| child.name == name) {
            Some(child) => &mut child.fault,
            None => &mut root.fault,
        };
        fault.get_or_insert_with(|| format!("“{}” can be changed, but not emptied", crate::label(&field[1..])));
    }
}

/// The `sent` fields of the document, with a nil element for each that it lacks.
fn message(mut mine: Element, sent: &Fields) -> Element {
    let (present, empty) = (names(&mine), Element::new(mine.name.clone()));
    copy_fields(&mut mine, &empty, &(&present - sent), None);
    let cleared = sent.difference(&present).filter(|field| is_element(field));
    mine.children.extend(cleared.map(|field| mediator_xml::Node::Element(Element::nil(field.as_str()))));
    mine
}
