//! How a collection's documents lie on its table, and the statements that follow from that.

use mediator_xml::{Element, Field, Name, Node, Shape, escape_name};

use crate::row::{self, Cell};
use crate::{ColumnKind, Dialect, ErrorKind, Outcome, Param, Source, SourceError, Statement, Table, TableColumn};

/// A row's key, ready to bind.
#[derive(Clone, PartialEq)]
pub(super) struct Key(String);

pub(super) struct Layout<'a> {
    source: &'a Source,
    table: &'a Table,
    key: &'a TableColumn,
    shape: Option<&'a Shape>,
    /// The only columns that may be read and written, in the order of the shape's fields. `None` is all of them.
    columns: Option<Vec<usize>>,
}

impl<'a> Layout<'a> {
    pub fn new(source: &'a Source, table: &'a Table, key: &str, shape: Option<&'a Shape>) -> Result<Self, SourceError> {
        let misfit = |message: String| SourceError::new(ErrorKind::Other, source.name(), message);
        let key = row::find_column(table, key).ok_or_else(|| misfit(format!("there is no key column {key}")))?;
        let columns = shape
            .filter(|shape| !shape.is_open())
            .map(|shape| shape.fields().map(|field| row::column_of(table, &field.name.local)).collect())
            .transpose()
            .map_err(|message| misfit(format!("the document's type does not fit its table: {message}")))?;
        if columns.as_ref().is_some_and(|columns: &Vec<usize>| !columns.contains(&key)) {
            return Err(misfit(format!("the document's type has no field for the key {}", table.columns[key].name)));
        }
        Ok(Self { source, table, key: &table.columns[key], shape, columns })
    }

    /// `None` if the text is no value of the key column's type.
    pub fn key(&self, text: &str) -> Option<Key> {
        // PostgreSQL refuses to compare with text that holds NUL.
        row::to_column(text, self.key.kind, None).ok()?.filter(|key| !key.contains('\0')).map(Key)
    }

    /// Gives two rows at most, which is enough to tell that a key is not unique.
    pub fn select(&self, key: &Key, lock: &str) -> Statement {
        let list = match &self.columns {
            Some(columns) => columns.iter().map(|column| self.quoted(*column)).collect::<Vec<_>>().join(", "),
            None => "*".to_owned(),
        };
        let sql = format!("SELECT {list} FROM {} WHERE {} LIMIT 2{lock}", self.table.sql_name, self.has_key(1));
        Statement { sql, params: vec![self.key_param(key)] }
    }

    /// The statement returns the stored key. The key that the row gives, if any, comes with it.
    pub fn insert(&self, row: &Element) -> Result<(Statement, Option<Key>), SourceError> {
        let cells = self.cells(row)?;
        let columns: Vec<usize> = cells.iter().map(|cell| cell.column).collect();
        let params = cells.iter().map(|cell| self.param(cell.column, Some(cell.element))).collect::<Result<_, _>>()?;
        let given = cells.iter().find(|cell| self.is_key(cell.column)).and_then(|cell| self.key_in(cell.element));
        let sql = row::insert_sql(self.dialect(), self.table, &columns, "") + &self.returning_key();
        Ok((Statement { sql, params }, given))
    }

    /// The statement returns a row for each that it changed. There is none if there is nothing to set.
    pub fn update(&self, key: &Key, row: &Element, fields: &[String]) -> Result<Option<Statement>, SourceError> {
        let cells = self.cells(row)?;
        let mut columns = fields.iter().map(|field| self.column_of(field)).collect::<Result<Vec<_>, _>>()?;
        columns.sort_unstable();
        columns.dedup();
        let (mut assignments, mut params) = (Vec::new(), Vec::new());
        for column in columns {
            let element = cells.iter().find(|cell| cell.column == column).map(|cell| cell.element);
            if !self.is_key(column) {
                params.push(self.param(column, element)?);
                assignments.push(format!("{} = {}", self.quoted(column), self.dialect().placeholder(params.len())));
            } else if element.and_then(|element| self.key_in(element)).as_ref() != Some(key) {
                return Err(self.invalid(format!("the key {} cannot be changed", self.key.name)));
            }
        }
        params.push(self.key_param(key));
        let (table, has_key, returning) = (&self.table.sql_name, self.has_key(params.len()), self.returning_key());
        let sql = format!("UPDATE {table} SET {} WHERE {has_key}{returning}", assignments.join(", "));
        Ok((!assignments.is_empty()).then_some(Statement { sql, params }))
    }

    /// The statement returns a row for each that it deleted.
    pub fn delete(&self, key: &Key) -> Statement {
        let sql = format!("DELETE FROM {} WHERE {}{}", self.table.sql_name, self.has_key(1), self.returning_key());
        Statement { sql, params: vec![self.key_param(key)] }
    }

    /// The document for the first row that `select` gave.
    pub fn document(&self, selected: &Outcome) -> Element {
        let fields: Vec<Field> = self.shape.map(|shape| shape.fields().collect()).unwrap_or_default();
        let mut children = Vec::with_capacity(selected.columns.len());
        for (index, column) in selected.columns.iter().enumerate() {
            let Some(text) = selected.rows.value(0, index) else { continue };
            let name = escape_name(&column.name);
            let position = match self.columns {
                Some(_) => Some(index),
                None => row::find_name(&name, fields.iter().map(|field| field.name.local.as_str())),
            };
            let field = position.and_then(|position| fields.get(position));
            if let Some(text) = row::from_column(text, column.kind, field.and_then(|field| field.shape.scalar())) {
                let name = field.map_or_else(|| Name::from(&*name), |field| field.name.clone());
                children.push((position.unwrap_or(usize::MAX), Element::with_text(name, text)));
            }
        }
        children.sort_by_key(|(position, _)| *position);
        Element {
            children: children.into_iter().map(|(_, child)| Node::Element(child)).collect(),
            ..Element::new("row")
        }
    }

    fn cells<'r>(&self, row: &'r Element) -> Result<Vec<Cell<'r>>, SourceError> {
        let cells = row::cells(self.table, row).map_err(|message| self.invalid(message))?;
        cells.iter().try_for_each(|cell| self.check_declared(cell.column, &cell.element.name.local))?;
        Ok(cells)
    }

    fn column_of(&self, field: &str) -> Result<usize, SourceError> {
        let column = row::column_of(self.table, field).map_err(|message| self.invalid(message))?;
        // Under another spelling it would count as a field of its own, and a conflict on the column would be missed.
        let spelt = escape_name(&self.table.columns[column].name);
        if spelt != field && self.shape.is_none_or(|shape| shape.field(field).is_none()) {
            return Err(self.invalid(format!("<{field}> must be spelt <{spelt}>, as its column is")));
        }
        self.check_declared(column, field).map(|()| column)
    }

    fn check_declared(&self, column: usize, field: &str) -> Result<(), SourceError> {
        match &self.columns {
            Some(columns) if !columns.contains(&column) => {
                Err(self.invalid(format!("<{field}> is not a field of the document's type")))
            }
            _ => Ok(()),
        }
    }

    fn param(&self, column: usize, element: Option<&Element>) -> Result<Param, SourceError> {
        row::param(&self.table.columns[column], element, self.shape).map_err(|message| self.invalid(message))
    }

    fn is_key(&self, column: usize) -> bool {
        self.table.columns[column].name == self.key.name
    }

    fn key_in(&self, element: &Element) -> Option<Key> {
        self.key(&element.text()).filter(|_| !row::is_null(element))
    }

    fn key_param(&self, key: &Key) -> Param {
        Param::Column(key.0.clone(), self.key.kind)
    }

    fn has_key(&self, placeholder: usize) -> String {
        let (column, value) = (self.dialect().quote(&self.key.name), self.dialect().placeholder(placeholder));
        match self.key.kind {
            // A key too large for a narrower column then finds nothing, where it would abort the transaction.
            ColumnKind::Integer => format!("{column} = CAST({value} AS BIGINT)"),
            _ => format!("{column} = {value}"),
        }
    }

    /// Unlike the count of affected rows, this also works on SQLite's views with INSTEAD OF triggers.
    fn returning_key(&self) -> String {
        format!(" RETURNING {}", self.dialect().quote(&self.key.name))
    }

    fn quoted(&self, column: usize) -> String {
        self.dialect().quote(&self.table.columns[column].name)
    }

    fn dialect(&self) -> &Dialect {
        self.source.dialect()
    }

    fn invalid(&self, message: String) -> SourceError {
        SourceError::new(ErrorKind::InvalidValue, self.source.name(), message)
    }
}
