//! The table that rows go to, and what each value of a row is for.

use std::sync::Arc;

use mediator_xml::{Element, unescape_name};

use super::{Change, RowWrite, bind};
use crate::catalog::{Attribute, Type};
use crate::row::{Cell, cells_where, column_of, find_column, find_name, is_null, plan};
use crate::{ColumnKind, ErrorKind, Family, Param, Source, SourceError, Table, Transaction};

pub(super) struct Target<'a> {
    pub source: Source,
    pub write: &'a RowWrite<'a>,
    pub table: Arc<Table>,
    keys: Vec<usize>,
    /// The keys and `columns`, by name and by position, if only these are taken.
    listed: Option<(Vec<&'a str>, Vec<usize>)>,
    /// Read from the catalog only if the rows need it.
    row_type: Option<Type>,
}

pub(super) struct Value<'r> {
    pub column: usize,
    pub element: &'r Element,
    pub param: Param,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// It finds the rows to change.
    Key,
    Written,
    /// The source computes the column, so the value is compared with what it has.
    Checked,
    /// It is how a page prints what is stored, which therefore stays.
    Kept,
}

impl<'a> Target<'a> {
    pub async fn describe(
        tx: &mut Transaction,
        write: &'a RowWrite<'a>,
        rows: &[&Element],
    ) -> Result<Target<'a>, SourceError> {
        let source = tx.source().clone();
        let mut target = if tx.has_altered_tables() {
            Target::new(source, write, tx.table(write.table).await?)?
        } else {
            let (table, _) = plan(&source, write.table, |table| positions(&source, table, names(write))).await?;
            Target::new(source, write, table)?
        };
        if target.family() == Family::Postgres && target.needs_catalog(rows) {
            let types = tx.stream(Type::query_of_row(&target.table)).await?;
            target.row_type = Type::of_row(&target.source, types).await?;
        }
        Ok(target)
    }

    fn new(source: Source, write: &'a RowWrite<'a>, table: Arc<Table>) -> Result<Target<'a>, SourceError> {
        let named = positions(&source, &table, names(write))?;
        let keys = named[..write.keys.len()].to_vec();
        let listed = write.columns.map(|_| (names(write).collect(), named));
        Ok(Target { source, write, table, keys, listed, row_type: None })
    }

    /// The table's description tells neither an identity from a computed column, nor what is in one of no known kind.
    fn needs_catalog(&self, rows: &[&Element]) -> bool {
        let needs = |element: &Element| {
            let Ok(at) = column_of(&self.table, &element.name.local) else { return false };
            let column = &self.table.columns[at];
            column.generated || column.kind == ColumnKind::Other && (self.matches_every_value() || !is_plain(element))
        };
        self.table.columns.iter().any(|column| column.generated || column.kind == ColumnKind::Other)
            && rows.iter().flat_map(|row| row.elements()).any(needs)
    }

    pub fn family(&self) -> Family {
        self.source.dialect().family()
    }

    pub fn name(&self, column: usize) -> &str {
        &self.table.columns[column].name
    }

    pub fn quoted(&self, column: usize) -> String {
        self.source.dialect().quote(self.name(column))
    }

    pub fn catalogued(&self, column: usize) -> Option<&Attribute> {
        self.row_type.as_ref()?.attribute(self.name(column))
    }

    pub fn type_of(&self, column: usize) -> Option<&Type> {
        self.catalogued(column).map(|column| &column.of_type)
    }

    pub fn is_identity(&self, column: usize) -> bool {
        self.catalogued(column).is_some_and(|column| column.is_identity)
    }

    pub fn refusal(&self, index: usize, message: String) -> SourceError {
        SourceError::new(ErrorKind::InvalidValue, self.source.name(), format!("row {}: {message}", index + 1))
    }

    /// For an update or a delete, at least one of them is a key.
    pub fn values<'r>(&self, row: &'r Element) -> Result<Vec<Value<'r>>, String> {
        let mut values = Vec::with_capacity(row.children.len());
        for cell in self.cells(row)? {
            values.extend(self.value(cell)?);
        }
        if let Some(key) = self.keys.iter().find(|key| !values.iter().any(|value| value.column == **key)) {
            return Err(format!("the key column {} is missing", self.name(*key)));
        }
        if self.write.change != Change::Insert && !values.iter().any(|value| value.role == Role::Key) {
            return Err("it has no value to find rows by".to_owned());
        }
        Ok(values)
    }

    fn cells<'r>(&self, row: &'r Element) -> Result<Vec<Cell<'r>>, String> {
        let Some((names, allowed)) = &self.listed else { return cells_where(&self.table, row, |_| true) };
        let is_listed = |cell: &Element| {
            let name = unescape_name(&cell.name.local);
            names.iter().any(|listed| find_name(&name, [*listed].into_iter()).is_some())
        };
        let cells = cells_where(&self.table, row, is_listed)?;
        // Callers tell from the names alone what is passed over, so a column that differs only in case is refused.
        match cells.iter().find(|cell| !allowed.contains(&cell.column)) {
            Some(cell) => Err(format!("column {} is not among those to write", self.name(cell.column))),
            None => Ok(cells),
        }
    }

    fn matches_every_value(&self) -> bool {
        self.write.change != Change::Insert && self.keys.is_empty()
    }

    fn value<'r>(&self, Cell { column, element }: Cell<'r>) -> Result<Option<Value<'r>>, String> {
        let generated = self.table.columns[column].generated;
        let role = match self.write.change {
            _ if self.matches_every_value() || self.keys.contains(&column) => Role::Key,
            Change::Delete => return Ok(None),
            Change::Insert if self.is_identity(column) && self.write.loose => Role::Written,
            // The sequence would come to the posted number later, and then fail the inserts of other programs.
            Change::Insert if self.is_identity(column) && !element.text().trim_ascii().is_empty() => {
                let advice = "leave it out, or give the action m:loose=\"yes\"";
                return Err(format!("column {} is numbered by the database; {advice}", self.name(column)));
            }
            _ if generated && self.family() == Family::Other => {
                return Err(format!("column {} is generated and cannot be written", self.name(column)));
            }
            _ if generated => Role::Checked,
            _ => Role::Written,
        };
        let param = bind::param(self, column, element)?;
        if param == Param::Null && !is_null(element) {
            if role == Role::Key {
                return Err(format!(
                    "column {} is empty; to find rows where it is NULL, mark it NULL=\"Y\"",
                    self.name(column)
                ));
            }
            if generated {
                return Ok(None);
            }
        }
        Ok(Some(Value { column, element, param, role }))
    }
}

/// Whether every type takes it as it stands. `xml` escapes text, and what is in parentheses may need a cast to compare.
fn is_plain(element: &Element) -> bool {
    let text = element.text();
    element.elements().next().is_none() && !text.trim_ascii().is_empty() && !text.contains(['<', '>', '&', '\r', '('])
}

/// The keys, and then `columns`.
fn names<'a>(write: &RowWrite<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    write.keys.iter().chain(write.columns.unwrap_or_default()).map(String::as_str)
}

fn positions<'n>(
    source: &Source,
    table: &Table,
    names: impl Iterator<Item = &'n str>,
) -> Result<Vec<usize>, SourceError> {
    let missing = |name| SourceError::new(ErrorKind::Other, source.name(), format!("there is no column {name}"));
    names.map(|name| find_column(table, name).ok_or_else(|| missing(name))).collect()
}
