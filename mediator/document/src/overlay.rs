use std::collections::BTreeSet;

use mediator_xml::{Element, Node, ScalarType, Shape, XSI};

use crate::fields::{Fields, copy_fields, fields_of};

/// Lays what a client posted over the document that it was shown.
///
/// A field that is left out stays, `xsi:nil` clears one, and a repeating field that is sent is the whole list. The
/// `literal` fields are exempt from these rules: each becomes just what `posted` has of it, even if that is nothing.
pub fn overlay(shown: &Element, posted: &Element, literal: &BTreeSet<String>, shape: Option<&Shape>) -> Element {
    let mut posted = posted.clone();
    // Hints for the client's own validator are not data.
    posted.attributes.retain(|a| !(a.name.namespace.as_deref() == Some(XSI) && a.name.local.ends_with("Location")));
    let has_simple_content = shape.is_some_and(|shape| shape.scalar().is_some());
    if !has_simple_content && posted.elements().next().is_none() && posted.text().trim_ascii().is_empty() {
        posted.children.clear();
    }
    let fields = fields_of(&posted);
    let with_nil_items = lists_with_nil_items(shown, &fields);
    let sent = fields.into_keys().map(String::from).chain(literal.iter().cloned()).collect();
    posted.children.retain_mut(|node| match node {
        Node::Element(field) if literal.contains(&field.name.local) => true,
        Node::Element(field) if field.is_nil() && with_nil_items.contains(field.name.local.as_str()) => true,
        Node::Element(field) => tidy(field, shape),
        Node::Text(_) => true,
    });
    let mut edited = shown.clone();
    copy_fields(&mut edited, &posted, &sent, shape);
    edited
}

/// The lists that were shown with nil items, and come back with several items. A lone nil always clears its field.
fn lists_with_nil_items<'s>(shown: &'s Element, sent: &Fields) -> BTreeSet<&'s str> {
    let names = shown.elements().filter(|field| field.is_nil()).map(|field| field.name.local.as_str());
    names.filter(|name| sent.get(*name).is_some_and(|items| items.len() > 1)).collect()
}

/// Trims a number, date or boolean. Returns false if the field is being cleared, which for those an empty element
/// also means.
fn tidy(field: &mut Element, parent: Option<&Shape>) -> bool {
    if field.is_nil() {
        // One that has content all the same stays, so that validation refuses it.
        return field.elements().next().is_some() || !field.text().trim_ascii().is_empty();
    }
    // `xsi:nil="false"` says nothing, and must not make the field differ from what was shown.
    field.attributes.retain(|attribute| !attribute.name.is("nil", Some(XSI)));
    let scalar = parent.and_then(|parent| parent.field(&field.name.local)).and_then(|field| field.shape.scalar());
    if scalar.is_none_or(|scalar| scalar == ScalarType::String) {
        return true;
    }
    match field.children.as_mut_slice() {
        [] => !field.attributes.is_empty(),
        [Node::Text(text)] => {
            *text = text.trim_ascii().to_owned();
            !text.is_empty() || !field.attributes.is_empty()
        }
        _ => true,
    }
}
