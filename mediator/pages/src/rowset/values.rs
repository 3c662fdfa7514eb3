//! Writes rows and their values. A `part` was taken out of another value, and so is in the database's spelling.

use std::fmt::Write;

use mediator_sources::nested::{Item, array_items, take_record};
use mediator_sources::{Column, ColumnKind, Source};
use mediator_xml::escape_text;

use super::format::Style;
use super::layout::{Cell, Content, Row};
use crate::content::push_attribute;
use crate::embed::Embedding;

pub(super) struct Values<'a> {
    source: &'a Source,
    style: &'a Style<'a>,
    respelt: String,
    date: String,
}

impl<'a> Values<'a> {
    pub fn new(style: &'a Style<'a>, source: &'a Source) -> Self {
        let (respelt, date) = Default::default();
        Self { source, style, respelt, date }
    }

    pub fn row<'v>(
        &mut self,
        out: &mut String,
        row: &Row,
        value: &impl Fn(usize) -> Option<&'v str>,
        number: i64,
        are_parts: bool,
    ) -> Result<(), String> {
        let Some(name) = row.name.as_deref() else { return self.cells(out, &row.cells, value, are_parts) };
        out.extend(["<", name]);
        if let Some(counter) = &row.counter {
            // Writing to a String cannot fail.
            let _ = write!(out, " {counter}=\"{number}\"");
        }
        for attribute in &row.attributes {
            if let Some(value) = value(attribute.index) {
                push_attribute(out, &attribute.name, self.text(value, &attribute.column, are_parts)?);
            }
        }
        out.push('>');
        self.cells(out, &row.cells, value, are_parts)?;
        out.extend(["</", name, ">"]);
        Ok(())
    }

    fn cells<'v>(
        &mut self,
        out: &mut String,
        cells: &[Cell],
        value: &impl Fn(usize) -> Option<&'v str>,
        are_parts: bool,
    ) -> Result<(), String> {
        for cell in cells {
            match (&cell.content, value(cell.index)) {
                (Content::Scalar(column), Some(text)) => {
                    out.push_str(&cell.start);
                    escape_text(out, self.text(text, column, are_parts)?);
                    out.push_str(&cell.end);
                }
                (Content::Group(members), _) if has_value(cell, value) => {
                    out.push_str(&cell.start);
                    self.cells(out, members, value, are_parts)?;
                    out.push_str(&cell.end);
                }
                (_, Some(text)) => self.element(out, cell, text)?,
                (Content::Rows(_), None) => self.element(out, cell, "")?,
                (_, None) if self.style.marks_nulls => push_null(out, cell),
                (_, None) => {}
            }
        }
        Ok(())
    }

    #[inline]
    fn text<'t>(&'t mut self, mut text: &'t str, column: &Column, is_part: bool) -> Result<&'t str, String> {
        if is_part {
            self.respelt.clear();
            self.source.write_part(&mut self.respelt, text, column).ok_or_else(|| unreadable(&column.name))?;
            text = &self.respelt;
        }
        let Some(pattern) = self.style.dates.as_deref().filter(|_| is_dated(column)) else { return Ok(text) };
        self.date.clear();
        pattern.write(text, &mut self.date);
        Ok(&self.date)
    }

    /// Writes an item of an array, or any value that has parts.
    fn element(&mut self, out: &mut String, cell: &Cell, mut text: &str) -> Result<(), String> {
        out.push_str(&cell.start);
        match &cell.content {
            Content::Scalar(column) => escape_text(out, self.text(text, column, true)?),
            Content::Xml => push_xml(out, cell, text, self.style.embedding)?,
            // Items would not tell that the array does not start at 1.
            Content::Array { .. } if text.starts_with('[') => escape_text(out, text),
            Content::Array { item, delimiter } => {
                self.items(out, item, &array_items(text, *delimiter).ok_or_else(|| unreadable(&cell.name))?)?;
            }
            Content::Record(cells) | Content::Group(cells) => {
                let fields = take_record(&mut text, cells.len()).ok_or_else(|| unreadable(&cell.name))?;
                self.cells(out, cells, &|index| fields[index].as_deref(), true)?;
            }
            Content::Rows(row) => {
                let mut number = 0;
                while !text.is_empty() {
                    let fields = take_record(&mut text, row.width).ok_or_else(|| unreadable(&cell.name))?;
                    number += 1;
                    self.row(out, row, &|index| fields[index].as_deref(), number, true)?;
                }
            }
        }
        out.push_str(&cell.end);
        Ok(())
    }

    /// A NULL is always marked, so that the items after it keep their positions.
    fn items(&mut self, out: &mut String, cell: &Cell, items: &[Item]) -> Result<(), String> {
        for item in items {
            match item {
                Item::Null => push_null(out, cell),
                Item::Value(text) => self.element(out, cell, text)?,
                Item::List(items) => {
                    out.push_str(&cell.start);
                    self.items(out, cell, items)?;
                    out.push_str(&cell.end);
                }
            }
        }
        Ok(())
    }
}

/// Whether `date-format` applies.
pub(super) fn is_dated(column: &Column) -> bool {
    matches!(column.kind, ColumnKind::Date | ColumnKind::DateTime)
}

fn has_value<'v>(cell: &Cell, value: &impl Fn(usize) -> Option<&'v str>) -> bool {
    match &cell.content {
        Content::Group(members) => members.iter().any(|member| has_value(member, value)),
        Content::Rows(_) => true,
        _ => value(cell.index).is_some(),
    }
}

fn push_null(out: &mut String, cell: &Cell) {
    out.extend(["<", &cell.name, " NULL=\"Y\"/>"]);
}

/// PostgreSQL lets through what cannot stand inside an element, such as a DOCTYPE or an undeclared prefix.
fn push_xml(out: &mut String, cell: &Cell, xml: &str, embedding: Embedding) -> Result<(), String> {
    let declaration = xml.strip_prefix("<?xml").filter(|rest| rest.starts_with(char::is_whitespace));
    let content = declaration.and_then(|rest| rest.split_once("?>")).map_or(xml, |(_, content)| content);
    let wrapped = [&cell.start, content, &cell.end].concat();
    let document = mediator_xml::parse(&wrapped).map_err(|error| {
        format!("the XML in `{}` cannot be embedded: {}; cast it to text", cell.name, error.message)
    })?;
    let mut copied = cell.start.len();
    for element in document.root_element().children().filter(|child| child.is_element()) {
        out.push_str(&wrapped[copied..element.range().start]);
        embedding.push_element(out, element);
        copied = element.range().end;
    }
    out.push_str(&wrapped[copied..wrapped.len() - cell.end.len()]);
    Ok(())
}

fn unreadable(name: &str) -> String {
    format!("a value of `{name}` does not have the parts that its type has")
}
