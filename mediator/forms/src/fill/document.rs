//! A document parameter, and the element that says its changes in a result.

use std::collections::BTreeSet;

use mediator_document::{changed_fields, copy_fields};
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
        changed.retain(|field| document.may_change(field));
        if current.is_none() && document.key.is_some() {
            // What a source holds is not cleared by a form that never showed it.
            changed = &changed - &absent;
        }
        // Untouched fields are sent too, for the activity's page and to say where new fields belong.
        let mut sent = names(&mine);
        if let Some(latest) = document.latest {
            sent = &sent - &self.conflicts(&mut node, shape, [shown, &mine, latest], &mut changed);
        }
        sent.extend(changed);
        let (message, literal) = message(mine, &sent);
        self.result.documents.push(message);
        self.result.literal.push((parameter.name.to_owned(), literal));
        node
    }
}

fn names(root: &Element) -> Fields {
    changed_fields(&Element::new(root.name.clone()), root, None)
}

/// The `sent` fields of the document, and which of them are literal. For an element that it lacks there is a nil one
/// instead, as that makes a NULL in the activity's page and in a new row.
fn message(mut mine: Element, sent: &Fields) -> (Element, Fields) {
    let (present, empty) = (names(&mine), Element::new(mine.name.clone()));
    copy_fields(&mut mine, &empty, &(&present - sent), None);
    let cleared: Fields = sent.difference(&present).filter(|field| !field.starts_with(['@', '#'])).cloned().collect();
    mine.children.extend(cleared.iter().map(|field| mediator_xml::Node::Element(Element::nil(field.as_str()))));
    (mine, sent - &cleared)
}
