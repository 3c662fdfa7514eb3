//! Where the rows are in a document, and their values in a row: the reverse of how a query lays them out.

use std::borrow::Cow;
use std::sync::Arc;

use mediator_sources::{describe_attribute, find_name, holds_data, is_null, unstored_attribute};
use mediator_xml::{Element, Node, escape_name, roxmltree, unescape_name};

use super::wrappers::{PrintedAttributes, holder_of_rows, wrappers};
use crate::MEDIATOR;
use crate::compile::Compiler;
use crate::nest::{self, Group, Member};
use crate::run::PageError;

#[derive(Debug)]
pub(crate) struct Layout {
    pub row: String,
    /// It numbers the rows, and is no column.
    id_attribute: String,
    /// Each is a group.
    nest: Vec<Member>,
    printed: Arc<PrintedAttributes>,
}

impl Layout {
    pub fn compile(compiler: &mut Compiler, action: roxmltree::Node) -> Self {
        let nest = action.attribute_node((MEDIATOR, "nest")).and_then(|attribute| {
            let hint = "write m:nest=\"address(street, city)\"";
            nest::parse(attribute.value())
                .map_err(|message| compiler.error(attribute.range().start, message, hint))
                .ok()
        });
        let row = compiler.optional(action, "row-element").unwrap_or_else(|| "row".to_owned());
        if !mediator_xml::is_name(&row) {
            let message = format!("`{row}` cannot be the row-element");
            compiler.error(action.range().start, message, "write the name that each posted row has");
        }
        let id_attribute = compiler.optional(action, "id-attribute").unwrap_or_else(|| "num".to_owned());
        let nest = nest.into_iter().flatten().map(Member::Group).collect();
        Self { row, id_attribute, nest, printed: compiler.site.printed.clone() }
    }

    pub fn is_row(&self, element: &Element) -> bool {
        element.name.local.eq_ignore_ascii_case(&self.row)
    }

    fn holder<'e>(&self, document: &'e Element) -> &'e Element {
        holder_of_rows(document, |element| self.is_row(element))
    }

    /// Refuses an attribute of an element around the rows, unless it is a page's own text.
    pub fn refuse_outer_attributes(&self, document: &Element) -> Result<(), PageError> {
        let mut around = wrappers(document, |element| self.is_row(element)).filter(|element| !self.is_row(element));
        match around.find_map(|element| self.printed.other_than(element)) {
            Some(attribute) => Err(PageError::Invalid(format!("nothing would store {attribute}; put it in each row"))),
            None => Ok(()),
        }
    }

    pub fn rows<'e>(&self, document: &'e Element) -> impl Iterator<Item = &'e Element> {
        let holder = (!self.is_row(document)).then(|| self.holder(document));
        let only = holder.is_none().then_some(document);
        holder.into_iter().flat_map(Element::elements).chain(only).filter(|element| self.is_row(element))
    }

    pub fn require_rows(&self, document: &Element, what: &str) -> Result<(), PageError> {
        match stray(self.holder(document), |child| self.is_row(child)).filter(|_| !self.is_row(document)) {
            Some(stray) => Err(PageError::Invalid(format!(
                "{what} holds {stray}, but must hold nothing but rows, each a <{}>",
                self.row
            ))),
            None => Ok(()),
        }
    }

    /// The row's attributes that are columns, as a query prints those whose names start with `@`.
    pub fn attributes<'e>(&self, row: &'e Element) -> impl Iterator<Item = (&'e str, &'e str)> {
        let columns =
            row.attributes.iter().filter(|it| it.name.namespace.is_none() && it.name.local != self.id_attribute);
        columns.map(|attribute| (attribute.name.local.as_str(), attribute.value.as_str()))
    }

    /// Whether `takes` is true of the name of each column that this child of a row holds.
    pub fn all_columns(&self, child: &Element, takes: &impl Fn(&str) -> bool) -> bool {
        let mut columns = Vec::new();
        match member_of(&self.nest, child) {
            // What is wrong in a group is reported, with the row's number, when it is written.
            Some(member) => {
                ungroup(member, child, &mut columns).is_err() || columns.iter().all(|it| takes(&it.name.local))
            }
            None => takes(&child.name.local),
        }
    }

    /// Describes an attribute of the row, or of a value or group in it, that no column would store.
    pub fn lost_attribute(&self, row: &Element) -> Option<String> {
        let own = row.attributes.iter().find(|it| it.name.namespace.is_some() && holds_data(it));
        own.map(|attribute| describe_attribute(row, attribute))
            .or_else(|| row.elements().find_map(|child| lost_attribute(&self.nest, child)))
    }

    /// The rows with one child for each column.
    pub fn flatten_all<'e>(&self, rows: &[&'e Element]) -> Result<Vec<Cow<'e, Element>>, PageError> {
        let flatten = |(index, row): (usize, &&'e Element)| {
            self.flatten(row).map_err(|message| PageError::Invalid(format!("row {}: {message}", index + 1)))
        };
        rows.iter().enumerate().map(flatten).collect()
    }

    fn flatten<'e>(&self, row: &'e Element) -> Result<Cow<'e, Element>, String> {
        if self.nest.is_empty() && self.attributes(row).next().is_none() {
            return Ok(Cow::Borrowed(row));
        }
        let mut columns = Vec::new();
        for child in row.elements() {
            match member_of(&self.nest, child) {
                Some(member) => ungroup(member, child, &mut columns)?,
                None => columns.push(child.clone()),
            }
        }
        for (name, value) in self.attributes(row) {
            // A query with `id-attribute-column` prints that column twice.
            if !columns.iter().any(|it| it.name.local.eq_ignore_ascii_case(name) && it.text() == value) {
                columns.push(Element::with_text(name, value));
            }
        }
        let texts = row.children.iter().filter(|child| matches!(child, Node::Text(_))).cloned();
        let children = columns.into_iter().map(Node::Element).chain(texts).collect();
        Ok(Cow::Owned(Element { children, ..Element::new("row") }))
    }
}

fn member_of<'m>(members: &'m [Member], element: &Element) -> Option<&'m Member> {
    let names = members.iter().map(|member| match member {
        Member::Column(name) | Member::Group(Group { name, .. }) => name.as_str(),
    });
    find_name(&unescape_name(&element.name.local), names).map(|at| &members[at])
}

fn lost_attribute(members: &[Member], element: &Element) -> Option<String> {
    unstored_attribute(element).or_else(|| {
        let Member::Group(group) = member_of(members, element)? else { return None };
        element.elements().find_map(|child| lost_attribute(&group.members, child))
    })
}

fn ungroup(member: &Member, element: &Element, columns: &mut Vec<Element>) -> Result<(), String> {
    let Member::Group(Group { members, .. }) = member else {
        columns.push(element.clone());
        return Ok(());
    };
    if let Some(stray) = stray(element, |child| !is_null(element) && member_of(members, child).is_some()) {
        return Err(format!("<{:.80}> cannot hold {stray}", element.name.local));
    }
    if is_null(element) {
        push_nulls(members, columns);
    }
    let mut found = element.elements().filter_map(|child| Some((member_of(members, child)?, child)));
    found.try_for_each(|(member, child)| ungroup(member, child, columns))
}

fn push_nulls(members: &[Member], columns: &mut Vec<Element>) {
    for member in members {
        match member {
            Member::Column(name) => columns.push(Element::nil(&*escape_name(name))),
            Member::Group(group) => push_nulls(&group.members, columns),
        }
    }
}

/// Describes the first child that is neither `expected` nor space.
pub(crate) fn stray(parent: &Element, expected: impl Fn(&Element) -> bool) -> Option<String> {
    parent.children.iter().find_map(|child| match child {
        Node::Element(child) => (!expected(child)).then(|| format!("<{:.80}>", child.name.local)),
        Node::Text(text) => (!text.trim().is_empty()).then(|| format!("the text `{:.40}`", text.trim())),
    })
}
