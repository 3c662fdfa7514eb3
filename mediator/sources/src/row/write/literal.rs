//! Nested elements as PostgreSQL's text for a composite, an array or `xml`. That text is bound like any value.

use mediator_xml::{Element, Node, Writer, unescape_name};

use super::bind::{blank, is_marked_null, scalar};
use super::target::Target;
use crate::catalog::{Attribute, Type};
use crate::nested::quoted;
use crate::row::{find_name, holds_elements, is_null, unstored_attribute};
use crate::{ColumnKind, Param};

/// `None` is NULL.
pub(super) fn of(target: &Target, of_type: &Type, element: &Element) -> Result<Option<String>, String> {
    let text = element.text();
    let is_nested = element.elements().next().is_some();
    let is_blank = !is_nested && text.trim_ascii().is_empty();
    if is_marked_null(element)? {
        return Ok(None);
    }
    match of_type {
        Type::Scalar { .. } if is_nested => Err(holds_elements(element)),
        Type::Scalar { kind, has_zone, .. } => leaf(target, &element.name.local, *kind, *has_zone, &text),
        _ if is_blank && target.write.from_form => Ok(None),
        Type::Xml => Ok(Some(markup(&element.children))),
        // It is written as PostgreSQL does, as in `{1,2}`.
        _ if !is_nested && !is_blank => Ok(Some(text.into_owned())),
        Type::Array { item, delimiter } => array(target, item, *delimiter, element).map(Some),
        Type::Composite(fields) => composite(target, fields, element).map(Some),
    }
}

pub(super) fn markup(nodes: &[Node]) -> String {
    let mut writer = Writer::new();
    for node in nodes {
        match node {
            Node::Element(element) => writer.element(element),
            Node::Text(text) => writer.text(text),
        };
    }
    writer.finish()
}

fn leaf(target: &Target, name: &str, kind: ColumnKind, has_zone: bool, text: &str) -> Result<Option<String>, String> {
    let param =
        if text.trim_ascii().is_empty() { blank(target, kind, text) } else { scalar(target, name, kind, text)? };
    let Param::Column(text, _) = param else { return Ok(None) };
    match kind {
        ColumnKind::Binary => Ok(Some(format!("\\x{text}"))),
        ColumnKind::DateTime | ColumnKind::Time => keeping_the_instant(text, has_zone).map(Some),
        _ => Ok(Some(text)),
    }
}

/// PostgreSQL would read a time without an offset in its own zone, and drop the offset for a type that has none.
fn keeping_the_instant(text: String, has_zone: bool) -> Result<String, String> {
    let zone = text.find(':').and_then(|time| text[time..].find(['Z', '+', '-']).map(|zone| &text[time + zone..]));
    match zone {
        None if has_zone && text.ends_with(|c: char| c.is_ascii_digit()) => Ok(text + " +00:00"),
        Some(zone) if !has_zone && !matches!(zone, "Z" | "+00:00") => {
            Err(format!("`{text}` has an offset, which its type cannot hold"))
        }
        _ => Ok(text),
    }
}

fn array(target: &Target, item: &Type, delimiter: char, element: &Element) -> Result<String, String> {
    let write = |child: &Element| match is_dimension(item, child) {
        true => array(target, item, delimiter, child),
        false => Ok(of(target, item, child)?.map_or_else(|| "NULL".to_owned(), |text| quoted(&text))),
    };
    let items = parts(element)?.map(write).collect::<Result<Vec<_>, _>>()?;
    Ok(format!("{{{}}}", items.join(&delimiter.to_string())))
}

/// Whether an item of an array holds further items. They are named like it, or after it with `_ITEM`.
fn is_dimension(item: &Type, element: &Element) -> bool {
    let Some(first) = element.elements().next().filter(|_| !is_null(element)) else { return false };
    let is_named_so = || {
        first
            .name
            .local
            .strip_prefix(&element.name.local)
            .is_some_and(|it| it.is_empty() || it.eq_ignore_ascii_case("_item"))
    };
    match item {
        Type::Scalar { .. } => true,
        Type::Composite(fields) => field_of(fields, first).is_none() && is_named_so(),
        Type::Xml => is_named_so(),
        // An array is an item only through a domain, and is then quoted like any other.
        Type::Array { .. } => false,
    }
}

fn composite(target: &Target, fields: &[Attribute], element: &Element) -> Result<String, String> {
    let mut values = vec![None; fields.len()];
    for child in parts(element)? {
        let name = &child.name.local;
        let at = field_of(fields, child).ok_or_else(|| format!("there is no field for <{name:.80}>"))?;
        let value = of(target, &fields[at].of_type, child)?.map(|text| quoted(&text)).unwrap_or_default();
        if values[at].replace(value).is_some() {
            return Err(format!("<{name:.80}> is given more than once"));
        }
    }
    Ok(format!("({})", values.into_iter().map(Option::unwrap_or_default).collect::<Vec<String>>().join(",")))
}

fn field_of(fields: &[Attribute], element: &Element) -> Option<usize> {
    find_name(&unescape_name(&element.name.local), fields.iter().map(|field| field.name.as_str()))
}

/// The fields or items, if that is all that the element holds.
fn parts(element: &Element) -> Result<impl Iterator<Item = &Element>, String> {
    if let Some(attribute) = element.elements().find_map(unstored_attribute) {
        return Err(format!("nothing would store {attribute}"));
    }
    match element.children.iter().any(|child| matches!(child, Node::Text(text) if !text.trim_ascii().is_empty())) {
        true => Err(format!("<{:.80}> holds text beside its elements", element.name.local)),
        false => Ok(element.elements()),
    }
}
