//! Any document for reading. The document leads, and its type only lends labels, so nothing in it goes unshown.

use std::collections::HashMap;
use std::sync::Arc;

use mediator_xml::{Attribute, Details, Element, Field, Shape, Writer, XSI};

use crate::node::{Input, Kind, Node};
use crate::posted::MAX_LEVELS;
use crate::value::{Control, Rules};
use crate::write;

/// Writes one read-only `<group>` or `<field>`.
pub fn display(xml: &mut Writer, name: &str, root: &Element, shape: Option<&Shape>) {
    let details = Arc::default();
    let node = Node::new(name.to_owned(), name, &shape.map(Shape::notes).cloned().unwrap_or_default());
    write::node(xml, &element(node, root, shape, &details));
}

/// Writes one read-only `<field>` for a document of the type `file`.
pub fn display_file(xml: &mut Writer, name: &str, root: &Element) {
    write::node(xml, &file(Node::new(name.to_owned(), name, &Default::default()), Some(root)));
}

pub(crate) fn file(node: Node, root: Option<&Element>) -> Node {
    let input = Input {
        control: Control::File,
        file: root.filter(|root| file_id(root).is_some()).cloned(),
        ..Input::default()
    };
    Node { readonly: true, required: false, kind: Kind::Field(Box::new(input)), ..node }
}

/// A file that has been removed has none.
pub(crate) fn file_id(root: &Element) -> Option<String> {
    Some(root.child("id")?.text().into_owned())
}

pub(crate) fn value(node: Node, rules: &Rules, stored: Option<&str>) -> Node {
    let mut input = rules.show(stored);
    (input.text, input.default, input.zone) = (rules.text(stored.unwrap_or_default()), None, None);
    Node { readonly: true, required: false, kind: Kind::Field(Box::new(input)), ..node }
}

pub(crate) fn element(node: Node, element: &Element, shape: Option<&Shape>, details: &Arc<Details>) -> Node {
    let rules = Rules::new(&element.name.local, shape, details);
    // Each level takes several in the form's XML, which has a limit of its own.
    if node.name.matches('/').count() > MAX_LEVELS && element.elements().next().is_some() {
        return value(node, &rules, Some(&element.to_xml()));
    }
    let mut children: Vec<Node> = data_attributes(element).map(|found| attribute(&node.name, found, shape)).collect();
    let has_elements = element.elements().next().is_some();
    if children.is_empty() && !has_elements {
        return value(node, &rules, Some(&element.text()));
    }
    let is_text =
        |child: &mediator_xml::Node| matches!(child, mediator_xml::Node::Text(text) if !text.trim().is_empty());
    if element.children.iter().any(is_text) {
        children.insert(0, value(Node::value_of(&node), &rules, Some(&element.text())));
    }
    children.extend(fields(&node.name, element.elements(), shape));
    Node { readonly: true, required: false, children, ..node }
}

pub(crate) fn data_attributes(element: &Element) -> impl Iterator<Item = &Attribute> {
    element.attributes.iter().filter(|attribute| attribute.name.namespace.as_deref() != Some(XSI))
}

pub(crate) fn attribute(parent: &str, attribute: &Attribute, owner: Option<&Shape>) -> Node {
    let local = &attribute.name.local;
    let field = owner.and_then(|owner| owner.attribute(local));
    let details = field.as_ref().map(|field| field.details.clone()).unwrap_or_default();
    let rules = Rules::new(local, field.as_ref().map(|field| &field.shape), &details);
    value(Node::new(format!("{parent}/@{local}"), local, &details.notes), &rules, Some(&attribute.value))
}

/// A node for each name among `elements`, in the order that the names first occur.
pub(crate) fn fields<'e>(
    parent: &str,
    elements: impl Iterator<Item = &'e Element>,
    owner: Option<&Shape>,
) -> Vec<Node> {
    let (mut positions, mut groups) = (HashMap::new(), Vec::<Vec<&Element>>::new());
    for element in elements {
        let position = *positions.entry(&element.name.local).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(element);
    }
    let node = |group: &Vec<&Element>| {
        let local = &group[0].name.local;
        field(parent, local, owner.and_then(|owner| owner.field(local)).as_ref(), group)
    };
    groups.iter().map(node).collect()
}

pub(crate) fn field(parent: &str, local: &str, field: Option<&Field>, occurrences: &[&Element]) -> Node {
    let details = field.map(|field| field.details.clone()).unwrap_or_default();
    let (node, shape) =
        (Node::new(format!("{parent}/{local}"), local, &details.notes), field.map(|field| &field.shape));
    match occurrences {
        [] => value(node, &Rules::new(local, shape, &details), None),
        [only] if field.is_none_or(|field| !field.repeats) => element(node, only, shape, &details),
        _ => {
            let row = |(occurrence, key): (&&Element, usize)| Node {
                kind: Kind::Row { can_remove: false, is_kept: true },
                children: vec![element(Node::row_of(&node, key, Some(key)), occurrence, shape, &details)],
                ..Node::default()
            };
            let children = occurrences.iter().zip(1..).map(row).collect();
            let kind = Kind::List { keys: Vec::new(), can_add: false, is_single: false };
            Node { readonly: true, kind, children, ..node }
        }
    }
}
