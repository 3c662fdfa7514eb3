//! Comparing and copying top-level fields.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use mediator_xml::{Attribute, Element, Node, Shape};
use mediator_xpath::same_value;

const TEXT: &str = "#text";

/// One occurrence of a field.
#[derive(Clone, Copy)]
pub(crate) enum Occurrence<'a> {
    Element(&'a Element),
    Attribute(&'a Attribute),
    Text(&'a str),
}

pub(crate) type Fields<'a> = BTreeMap<Cow<'a, str>, Vec<Occurrence<'a>>>;

pub(crate) fn fields_of(root: &Element) -> Fields<'_> {
    let mut fields = Fields::new();
    for attribute in &root.attributes {
        fields.entry(attribute_field(attribute).into()).or_default().push(Occurrence::Attribute(attribute));
    }
    for node in &root.children {
        let occurrence = match node {
            Node::Element(element) => Occurrence::Element(element),
            Node::Text(text) => Occurrence::Text(text),
        };
        fields.entry(node_field(node).into()).or_default().push(occurrence);
    }
    fields
}

fn attribute_field(attribute: &Attribute) -> String {
    format!("@{}", attribute.name.local)
}

fn node_field(node: &Node) -> &str {
    match node {
        Node::Element(element) => &element.name.local,
        Node::Text(_) => TEXT,
    }
}

/// The fields whose values differ. Values are compared in their schema type, so `5.0` is `5.00`.
pub fn changed_fields(before: &Element, after: &Element, shape: Option<&Shape>) -> BTreeSet<String> {
    let (before, after) = (fields_of(before), fields_of(after));
    let differs = |name: &&Cow<str>| match (before.get(*name), after.get(*name)) {
        (Some(old), Some(new)) => {
            old.len() != new.len() || old.iter().zip(new).any(|(old, new)| !same_occurrence(*old, *new, shape))
        }
        _ => true,
    };
    before.keys().chain(after.keys()).filter(differs).map(|name| name.to_string()).collect()
}

fn same_occurrence(a: Occurrence, b: Occurrence, parent: Option<&Shape>) -> bool {
    match (a, b) {
        (Occurrence::Element(a), Occurrence::Element(b)) => {
            let shape = parent.and_then(|parent| parent.field(&a.name.local)).map(|field| field.shape);
            a == b || (a.name == b.name && same_content(a, b, shape.as_ref()))
        }
        (Occurrence::Attribute(a), Occurrence::Attribute(b)) => {
            let shape = parent.and_then(|parent| parent.attribute(&a.name.local)).map(|field| field.shape);
            a.name == b.name && same_text(&a.value, &b.value, shape.as_ref())
        }
        (Occurrence::Text(a), Occurrence::Text(b)) => same_text(a, b, parent),
        _ => false,
    }
}

/// Below the top level the order of children counts, and that of attributes does not.
fn same_content(a: &Element, b: &Element, shape: Option<&Shape>) -> bool {
    let has_twin = |mine: &Attribute| {
        b.attributes
            .iter()
            .any(|theirs| same_occurrence(Occurrence::Attribute(mine), Occurrence::Attribute(theirs), shape))
    };
    let same_child = |pair: (&Node, &Node)| match pair {
        (Node::Element(a), Node::Element(b)) => same_occurrence(Occurrence::Element(a), Occurrence::Element(b), shape),
        (Node::Text(a), Node::Text(b)) => same_text(a, b, shape),
        _ => false,
    };
    a.attributes.len() == b.attributes.len()
        && a.children.len() == b.children.len()
        && a.attributes.iter().all(has_twin)
        && a.children.iter().zip(&b.children).all(same_child)
}

pub(crate) fn same_text(a: &str, b: &str, shape: Option<&Shape>) -> bool {
    a == b || shape.and_then(Shape::scalar).is_some_and(|scalar| same_value(scalar, a, b))
}

/// Gives `target` the values that `from` has for `fields`. A field that `from` lacks is removed.
pub fn copy_fields(target: &mut Element, from: &Element, fields: &BTreeSet<String>, shape: Option<&Shape>) {
    if fields.is_empty() {
        return;
    }
    target.attributes.retain(|attribute| !fields.contains(&attribute_field(attribute)));
    target.attributes.extend(from.attributes.iter().filter(|a| fields.contains(&attribute_field(a))).cloned());

    let kept = std::mem::take(&mut target.children);
    let incoming = from.children.iter().filter(|node| fields.contains(node_field(node))).cloned().collect();
    target.children = splice(kept, incoming, fields);
    match shape {
        Some(shape) if shape.is_sortable() => target.children.sort_by_cached_key(|node| position(shape, node)),
        _ => {}
    }
}

/// Puts the incoming nodes where the replaced ones stood, keeping the order of both lists: without a schema that
/// fixes it, order may carry meaning.
fn splice(existing: Vec<Node>, incoming: Vec<Node>, fields: &BTreeSet<String>) -> Vec<Node> {
    let known: BTreeSet<String> = existing.iter().map(|node| node_field(node).to_owned()).collect();
    let mut remaining: BTreeMap<String, usize> = BTreeMap::new();
    for node in &incoming {
        *remaining.entry(node_field(node).to_owned()).or_default() += 1;
    }
    let mut incoming = incoming.into_iter().peekable();
    let mut children = Vec::with_capacity(existing.len());
    for node in existing {
        let name = node_field(&node);
        if !fields.contains(name) {
            children.push(node);
            continue;
        }
        // Up to the last node of this field, and then any new fields that follow it.
        while let Some(next) = incoming
            .next_if(|next| remaining.get(name).is_some_and(|count| *count > 0) || !known.contains(node_field(next)))
        {
            remaining.entry(node_field(&next).to_owned()).and_modify(|count| *count -= 1);
            children.push(next);
        }
    }
    children.extend(incoming);
    children
}

fn position(shape: &Shape, node: &Node) -> usize {
    shape.field(node_field(node)).map_or(usize::MAX, |field| field.position)
}

/// Adds `child` after the others of its name, where the schema wants it, and returns its index.
pub fn insert_child(parent: &mut Element, child: Element, shape: Option<&Shape>) -> usize {
    let child = Node::Element(child);
    let index = match shape {
        Some(shape) if shape.is_sortable() => {
            let wanted = position(shape, &child);
            parent.children.partition_point(|node| position(shape, node) <= wanted)
        }
        _ => parent.children.len(),
    };
    parent.children.insert(index, child);
    index
}
