//! The one mapping between elements and table rows, for collections and for pages that write.

mod table;
mod value;
mod write;

use mediator_xml::{Attribute, Element, Node, ScalarType, Shape, XML, XSI, unescape_name};

pub(crate) use self::table::{after_failure, plan};
pub(crate) use self::value::{from_column, to_column};
pub use self::write::{Change, DateReader, RowWrite, write_rows};
use crate::{Dialect, Param, Table, TableColumn};

/// The position of `name` among `names`: spelt exactly so, or else the only one that differs in case alone.
pub fn find_name<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    names.clone().position(|candidate| candidate == name).or_else(|| {
        let mut similar = names.enumerate().filter(|(_, candidate)| differ_in_case_alone(candidate, name));
        similar.next().filter(|_| similar.next().is_none()).map(|(position, _)| position)
    })
}

/// Goes through upper case, since a page that upper-cases names prints `straße` as `STRASSE`.
fn differ_in_case_alone(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        return one.eq_ignore_ascii_case(other);
    }
    one.to_lowercase().to_uppercase() == other.to_lowercase().to_uppercase()
}

pub(crate) fn find_column(table: &Table, name: &str) -> Option<usize> {
    find_name(name, table.columns.iter().map(|column| column.name.as_str()))
}

/// The column that elements of this name stand for.
pub(crate) fn column_of(table: &Table, element: &str) -> Result<usize, String> {
    find_column(table, &unescape_name(element)).ok_or_else(|| format!("there is no column for <{element:.80}>"))
}

/// A child of a row, with the position of its column.
pub(crate) struct Cell<'a> {
    pub column: usize,
    pub element: &'a Element,
}

/// The children of `row`, in the table's order.
pub(crate) fn cells<'a>(table: &Table, row: &'a Element) -> Result<Vec<Cell<'a>>, String> {
    cells_where(table, row, |_| true)
}

/// The children of `row` that are `wanted`. The others need not be columns.
fn cells_where<'a>(
    table: &Table,
    row: &'a Element,
    wanted: impl Fn(&Element) -> bool,
) -> Result<Vec<Cell<'a>>, String> {
    let mut cells = Vec::with_capacity(row.children.len());
    for child in &row.children {
        match child {
            Node::Element(element) if !wanted(element) => {}
            Node::Element(element) => cells.push(Cell { column: column_of(table, &element.name.local)?, element }),
            Node::Text(text) if text.trim().is_empty() => {}
            Node::Text(text) => return Err(format!("the text `{:.40}` is in no column's element", text.trim())),
        }
    }
    cells.sort_by_key(|cell| cell.column);
    match cells.windows(2).find(|pair| pair[0].column == pair[1].column) {
        Some(pair) => Err(format!("<{}> is given more than once", pair[1].element.name.local)),
        None => Ok(cells),
    }
}

/// What to bind to write `element` to `column`. An absent element is NULL.
pub(crate) fn param(column: &TableColumn, element: Option<&Element>, shape: Option<&Shape>) -> Result<Param, String> {
    if column.generated {
        return Err(format!("column {} is generated and cannot be written", column.name));
    }
    let Some(element) = element else { return Ok(Param::Null) };
    if element.elements().next().is_some() {
        return Err(holds_elements(element));
    }
    if is_null(element) {
        return Ok(Param::Null);
    }
    match to_column(&element.text(), column.kind, scalar_of(shape, &element.name.local)) {
        Ok(value) => Ok(value.map_or(Param::Null, |value| Param::Column(value, column.kind))),
        Err(expected) => Err(misfit(&column.name, expected, &element.text())),
    }
}

fn holds_elements(element: &Element) -> String {
    format!("<{:.80}> holds elements, but takes only text", element.name.local)
}

fn misfit(column: &str, expected: &str, text: &str) -> String {
    format!("column {column} takes {expected}, not `{text:.40}`")
}

/// Whether the element is marked as NULL in one of the ways that XSQL's releases have written.
pub fn is_null(element: &Element) -> bool {
    element.is_nil() || matches!(element.attribute("NULL"), Some("Y" | "y" | "TRUE" | "true"))
}

/// Whether the attribute says something of the data, and not just how to read or validate the document.
pub fn holds_data(attribute: &Attribute) -> bool {
    attribute.name.namespace.as_deref() != Some(XSI) && !attribute.name.is("space", Some(XML))
}

/// As a message names it.
pub fn describe_attribute(element: &Element, attribute: &Attribute) -> String {
    format!("{:.80}=\"{:.40}\" on <{:.80}>", attribute.name.local, attribute.value, element.name.local)
}

/// Describes an attribute of a value's element that is more than a mark of NULL. No column has room for it.
pub fn unstored_attribute(element: &Element) -> Option<String> {
    let tells_null = |attribute: &Attribute| {
        attribute.name.is("NULL", None)
            && (is_null(element) || matches!(&*attribute.value, "N" | "n" | "FALSE" | "false"))
    };
    let lost = element.attributes.iter().find(|attribute| holds_data(attribute) && !tells_null(attribute))?;
    Some(describe_attribute(element, lost))
}

/// `overriding` is a clause that stands before VALUES, or nothing.
pub(crate) fn insert_sql(dialect: &Dialect, table: &Table, columns: &[usize], overriding: &str) -> String {
    if columns.is_empty() {
        return format!("INSERT INTO {} DEFAULT VALUES", table.sql_name);
    }
    let names: Vec<_> = columns.iter().map(|column| dialect.quote(&table.columns[*column].name)).collect();
    let values: Vec<_> = (1..=columns.len()).map(|n| dialect.placeholder(n)).collect();
    format!("INSERT INTO {} ({}){overriding} VALUES ({})", table.sql_name, names.join(", "), values.join(", "))
}

pub(crate) fn scalar_of(shape: Option<&Shape>, field: &str) -> Option<ScalarType> {
    shape?.field(field)?.shape.scalar()
}
