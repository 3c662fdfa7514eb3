//! The one mapping between elements and table rows, for collections and for pages that insert.

mod insert;
mod table;
mod value;

use mediator_xml::{Element, Node, ScalarType, Shape, unescape_name};

pub use self::insert::insert_rows;
pub(crate) use self::insert::insert_sql;
pub(crate) use self::table::{after_failure, plan};
pub(crate) use self::value::{from_column, to_column};
use crate::{Param, Table, TableColumn};

/// The position of `name` among `names`: spelt exactly so, or else the only one that differs in case alone.
pub fn find_name<'a>(name: &str, names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    let folded = |text: &'a str| text.chars().flat_map(char::to_lowercase);
    names.clone().position(|candidate| candidate == name).or_else(|| {
        let mut similar =
            names.enumerate().filter(|(_, candidate)| folded(candidate).eq(name.chars().flat_map(char::to_lowercase)));
        similar.next().filter(|_| similar.next().is_none()).map(|(position, _)| position)
    })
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
    let mut cells = Vec::with_capacity(row.children.len());
    for child in &row.children {
        match child {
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
        return Err(format!("<{}> holds elements, but a column takes only text", element.name.local));
    }
    if is_null(element) {
        return Ok(Param::Null);
    }
    match to_column(&element.text(), column.kind, scalar_of(shape, &element.name.local)) {
        Ok(value) => Ok(value.map_or(Param::Null, |value| Param::Column(value, column.kind))),
        Err(expected) => Err(format!("column {} takes {expected}, not `{:.40}`", column.name, element.text())),
    }
}

/// Whether the element is marked as NULL in one of the ways that XSQL's releases have written.
pub(crate) fn is_null(element: &Element) -> bool {
    element.is_nil() || matches!(element.attribute("NULL"), Some("Y" | "TRUE"))
}

pub(crate) fn scalar_of(shape: Option<&Shape>, field: &str) -> Option<ScalarType> {
    shape?.field(field)?.shape.scalar()
}
