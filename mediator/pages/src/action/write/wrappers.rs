//! The elements that a page prints around its rows, and that may therefore be posted around them.

use std::collections::BTreeSet;
use std::iter::successors;

use mediator_sources::{describe_attribute, holds_data};
use mediator_xml::roxmltree::Document;
use mediator_xml::{Attribute, Element};

use super::layout::stray;
use crate::XSQL;

const XML_SCHEMA: &str = "http://www.w3.org/2001/XMLSchema";

/// The attributes of the app's own elements around actions, each after its element's name. They are constants, so
/// nothing is lost by passing over them.
#[derive(Debug, Default)]
pub(crate) struct PrintedAttributes(BTreeSet<[String; 3]>);

impl PrintedAttributes {
    pub fn of_pages(pages: &[Document]) -> Self {
        let actions = pages.iter().flat_map(Document::descendants).filter(|it| it.tag_name().namespace() == Some(XSQL));
        let around = actions.flat_map(|action| action.ancestors()).filter(|it| it.tag_name().namespace() != Some(XSQL));
        let attributes = around.flat_map(|element| {
            element.attributes().map(move |it| [element.tag_name().name(), it.name(), it.value()].map(str::to_owned))
        });
        Self(attributes.collect())
    }

    /// Describes an attribute of the element that holds data, and that no page prints there.
    pub fn other_than(&self, element: &Element) -> Option<String> {
        let is_printed =
            |it: &Attribute| self.0.contains(&[&element.name.local, &it.name.local, &it.value].map(String::clone));
        let other = element.attributes.iter().find(|attribute| holds_data(attribute) && !is_printed(attribute))?;
        Some(describe_attribute(element, other))
    }
}

/// From the document inwards: a page's own root, the `DOCUMENT` of `include-schema`, and the rowset.
pub(super) fn wrappers(document: &Element, is_row: impl Fn(&Element) -> bool) -> impl Iterator<Item = &Element> {
    successors(Some(document), move |outer| wrapped(outer).filter(|inner| !is_row(outer) && !is_row(inner)))
}

pub(crate) fn holder_of_rows(document: &Element, is_row: impl Fn(&Element) -> bool) -> &Element {
    wrappers(document, is_row).last().unwrap_or(document)
}

fn wrapped(outer: &Element) -> Option<&Element> {
    let is_wrapper =
        |element: &Element| ["rowset", "document"].iter().any(|it| element.name.local.eq_ignore_ascii_case(it));
    let mut children = outer.elements();
    let inner = match (children.next()?, children.next(), children.next()) {
        (schema, Some(rowset), None) if schema.name.is("schema", Some(XML_SCHEMA)) => rowset,
        (only, None, _) if is_wrapper(only) => only,
        _ => return None,
    };
    stray(outer, |_| true).is_none().then_some(inner)
}
