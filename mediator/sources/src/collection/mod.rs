//! A table with one key column, seen as a collection of documents.

mod layout;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use mediator_xml::{Element, Shape, escape_name};

use self::layout::Layout;
use crate::{ErrorKind, Outcome, Source, SourceError, Statement, Table, Transaction, row};

/// A document is a `<row>` with a child for each column that is not NULL. Under a shape that is not open it has
/// only the shape's fields, in that order and spelling, and other columns are neither read nor written.
///
/// After an error from a method that takes a transaction, that transaction must be dropped.
#[derive(Clone, Debug)]
pub struct Collection {
    source: Source,
    table: String,
    key: String,
}

impl Collection {
    pub fn new(source: Source, table: &str, key: &str) -> Self {
        Self { source, table: table.to_owned(), key: key.to_owned() }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn key_of(&self, row: &Element) -> Option<String> {
        let children: Vec<&Element> = row.elements().collect();
        let key = children[row::find_name(&escape_name(&self.key), children.iter().map(|it| it.name.local.as_str()))?];
        Some(key.text().into_owned()).filter(|text| !text.is_empty() && !row::is_null(key))
    }

    /// A key that is no value of the column's type finds nothing.
    pub async fn select(&self, key: &str, shape: Option<&Shape>) -> Result<Option<Element>, SourceError> {
        let selected = match self.try_select(key, shape).await {
            Err(error) if error.kind == ErrorKind::Retry => self.try_select(key, shape).await,
            selected => selected,
        };
        match selected {
            // Only the source can tell what is a value of a type such as `uuid`.
            Err(error) if error.kind == ErrorKind::InvalidValue => Ok(None),
            selected => selected,
        }
    }

    async fn try_select(&self, key: &str, shape: Option<&Shape>) -> Result<Option<Element>, SourceError> {
        let (table, select) = self.plan(shape, |layout| Ok(layout.key(key).map(|key| layout.select(&key, "")))).await?;
        let Some(select) = select else { return Ok(None) };
        match self.source.read(select).await {
            Ok(outcome) => self.document(&table, shape, key, Some(&outcome)),
            Err(error) => Err(row::after_failure(&self.source, &self.table, &table, error).await),
        }
    }

    /// Nobody else can change the row until the transaction ends.
    pub async fn select_for_update(
        &self,
        tx: &mut Transaction,
        key: &str,
        shape: Option<&Shape>,
    ) -> Result<Option<Element>, SourceError> {
        let lock = self.source.dialect().row_lock();
        let (table, select) = self.plan(shape, |it| Ok(it.key(key).map(|key| it.select(&key, lock)))).await?;
        let outcomes = self.execute(tx, &table, select).await?;
        self.document(&table, shape, key, outcomes.first())
    }

    /// Inserts the row, with defaults for its absent fields, and returns it as stored.
    pub async fn create(
        &self,
        tx: &mut Transaction,
        row: &Element,
        shape: Option<&Shape>,
    ) -> Result<Element, SourceError> {
        let (table, (insert, given)) = self.plan(shape, |layout| layout.insert(row)).await?;
        let layout = self.layout(&table, shape)?;
        // RETURNING does not show what AFTER triggers did, so the row is read: in the same trip if its key is known.
        let select = given.as_ref().map(|key| layout.select(key, ""));
        let statements = select.clone().into_iter().chain([insert]).chain(select);
        let mut outcomes = self.execute(tx, &table, statements).await?.into_iter();
        // A table may be declared to replace a row rather than refuse a second one.
        let was_taken = given.is_some() && outcomes.next().is_some_and(|before| !before.rows.is_empty());
        let inserted = outcomes.next().filter(|inserted| !inserted.rows.is_empty());
        let inserted = inserted.ok_or_else(|| self.error(ErrorKind::Constraint, "did not take the new row"))?;
        let text = inserted.rows.value(0, 0).unwrap_or_default();
        let key = layout.key(text).filter(|_| !text.is_empty()).ok_or_else(|| {
            self.error(ErrorKind::InvalidValue, &format!("needs a value for the key {} of a new row", self.key))
        })?;
        let selected = match outcomes.next() {
            Some(selected) if given.as_ref() == Some(&key) => Some(selected),
            _ => self.execute(tx, &table, [layout.select(&key, "")]).await?.pop(),
        };
        if was_taken || selected.as_ref().is_some_and(|selected| selected.rows.len() > 1) {
            return Err(self.error(ErrorKind::Duplicate, &format!("already has a row with the key {text}")));
        }
        self.document(&table, shape, text, selected.as_ref())?.ok_or_else(|| self.not_written(text))
    }

    /// Sets just `fields`, to NULL where the row lacks them, and returns the row as stored.
    pub async fn update(
        &self,
        tx: &mut Transaction,
        key: &str,
        row: &Element,
        fields: &[String],
        shape: Option<&Shape>,
    ) -> Result<Element, SourceError> {
        let statements = |layout: &Layout| {
            let typed = layout.key(key).ok_or_else(|| self.not_written(key))?;
            Ok(layout.update(&typed, row, fields)?.into_iter().chain([layout.select(&typed, "")]))
        };
        let (table, statements) = self.plan(shape, statements).await?;
        let outcomes = self.execute(tx, &table, statements).await?;
        if !self.found_one(key, outcomes.first())? {
            return Err(self.not_written(key));
        }
        self.document(&table, shape, key, outcomes.last())?.ok_or_else(|| self.not_written(key))
    }

    /// Tells whether a field other than the key is computed by the source, and so cannot be written.
    pub async fn computed(&self) -> Result<impl Fn(&str) -> bool + use<>, SourceError> {
        let table = self.source.table(&self.table).await?;
        let key = row::find_column(&table, &self.key);
        Ok(move |field: &str| {
            row::column_of(&table, field).is_ok_and(|at| Some(at) != key && table.columns[at].generated)
        })
    }

    /// Whether there was such a row.
    pub async fn delete(&self, tx: &mut Transaction, key: &str) -> Result<bool, SourceError> {
        let (table, delete) = self.plan(None, |layout| Ok(layout.key(key).map(|key| layout.delete(&key)))).await?;
        let outcomes = self.execute(tx, &table, delete).await?;
        self.found_one(key, outcomes.first())
    }

    fn layout<'a>(&'a self, table: &'a Table, shape: Option<&'a Shape>) -> Result<Layout<'a>, SourceError> {
        Layout::new(&self.source, table, &self.key, shape)
    }

    async fn plan<T>(
        &self,
        shape: Option<&Shape>,
        make: impl Fn(&Layout) -> Result<T, SourceError>,
    ) -> Result<(Arc<Table>, T), SourceError> {
        row::plan(&self.source, &self.table, |table| make(&self.layout(table, shape)?)).await
    }

    async fn execute(
        &self,
        tx: &mut Transaction,
        table: &Table,
        statements: impl IntoIterator<Item = Statement>,
    ) -> Result<Vec<Outcome>, SourceError> {
        match tx.execute(statements.into_iter().collect()).await {
            Err(error) if !tx.opening_failed() => {
                Err(row::after_failure(&self.source, &self.table, table, error).await)
            }
            outcomes => outcomes,
        }
    }

    fn document(
        &self,
        table: &Table,
        shape: Option<&Shape>,
        key: &str,
        selected: Option<&Outcome>,
    ) -> Result<Option<Element>, SourceError> {
        let (found, layout) = (self.found_one(key, selected)?, self.layout(table, shape)?);
        Ok(selected.filter(|_| found).map(|selected| layout.document(selected)))
    }

    fn found_one(&self, key: &str, outcome: Option<&Outcome>) -> Result<bool, SourceError> {
        match outcome.map_or(0, |outcome| outcome.rows.len()) {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(self.error(ErrorKind::Other, &format!("has several rows with the key {key:.80}"))),
        }
    }

    /// The row is gone, or a trigger or a row policy stood in the way.
    fn not_written(&self, key: &str) -> SourceError {
        self.error(ErrorKind::Constraint, &format!("has no row with the key {key:.80} that can be written"))
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> SourceError {
        SourceError::new(kind, self.source.name(), format!("table {} {predicate}", self.table))
    }
}
