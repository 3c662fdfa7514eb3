//! Inserting rows.

use mediator_xml::Element;

use super::{Cell, after_failure, cells, find_column, find_name, param, plan};
use crate::{Dialect, ErrorKind, Source, SourceError, Statement, Table, Transaction};

/// Inserts the rows in one round trip. Absent columns get their defaults, and so do those that `only` leaves out.
pub async fn insert_rows(
    tx: &mut Transaction,
    name: &str,
    rows: &[&Element],
    only: Option<&[String]>,
) -> Result<(), SourceError> {
    let (table, statements) = plan(tx.source(), name, |table| statements(tx.source(), table, rows, only)).await?;
    match tx.execute(statements).await {
        Ok(_) => Ok(()),
        Err(error) if tx.opening_failed() || error.is_transient() => Err(error),
        Err(error) => Err(after_failure(tx.source(), name, &table, name_row(error, &table, rows)).await),
    }
}

/// A statement for each row, because the failure of one that holds several would not tell which was at fault.
fn statements(
    source: &Source,
    table: &Table,
    rows: &[&Element],
    only: Option<&[String]>,
) -> Result<Vec<Statement>, SourceError> {
    let allowed = only.map(|names| listed_columns(source, table, names)).transpose()?;
    let mut statements: Vec<Statement> = Vec::with_capacity(rows.len());
    let mut columns = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let refuse =
            |message| SourceError::new(ErrorKind::InvalidValue, source.name(), format!("row {}: {message}", index + 1));
        let mut cells = cells(table, row).map_err(refuse)?;
        if let (Some(names), Some(allowed)) = (only, &allowed) {
            cells = keep_listed(table, cells, names, allowed).map_err(refuse)?;
        }
        let params = cells.iter().map(|cell| param(&table.columns[cell.column], Some(cell.element), None));
        let params = params.collect::<Result<_, _>>().map_err(refuse)?;
        let sql = match statements.last() {
            Some(previous) if cells.iter().map(|cell| &cell.column).eq(&columns) => previous.sql.clone(),
            _ => {
                columns = cells.iter().map(|cell| cell.column).collect();
                insert_sql(source.dialect(), table, &columns)
            }
        };
        statements.push(Statement { sql, params });
    }
    Ok(statements)
}

/// Callers tell from `names` alone what is passed over, so a column that differs from one only in case is refused.
fn keep_listed<'a>(
    table: &Table,
    cells: Vec<Cell<'a>>,
    names: &[String],
    allowed: &[usize],
) -> Result<Vec<Cell<'a>>, String> {
    let (kept, others): (Vec<_>, Vec<_>) = cells.into_iter().partition(|cell| allowed.contains(&cell.column));
    let mut others = others.iter().map(|cell| &table.columns[cell.column].name);
    match others.find(|column| find_name(column, names.iter().map(String::as_str)).is_some()) {
        Some(column) => Err(format!("column {column} is not among those to insert")),
        None => Ok(kept),
    }
}

fn listed_columns(source: &Source, table: &Table, names: &[String]) -> Result<Vec<usize>, SourceError> {
    let missing = |name| SourceError::new(ErrorKind::Other, source.name(), format!("there is no column {name}"));
    names.iter().map(|name| find_column(table, name).ok_or_else(|| missing(name))).collect()
}

pub(crate) fn insert_sql(dialect: &Dialect, table: &Table, columns: &[usize]) -> String {
    if columns.is_empty() {
        return format!("INSERT INTO {} DEFAULT VALUES", table.sql_name);
    }
    let names: Vec<_> = columns.iter().map(|column| dialect.quote(&table.columns[*column].name)).collect();
    let values: Vec<_> = (1..=columns.len()).map(|n| dialect.placeholder(n)).collect();
    format!("INSERT INTO {} ({}) VALUES ({})", table.sql_name, names.join(", "), values.join(", "))
}

/// Adds the row to the source's message, and the column where that quotes a value without saying whose it is.
fn name_row(mut error: SourceError, table: &Table, rows: &[&Element]) -> SourceError {
    let Some((index, row)) = error.statement.and_then(|index| Some((index, rows.get(index)?))) else { return error };
    let mut quoted = cells(table, row).unwrap_or_default();
    quoted.retain(|cell| error.message.contains(&format!("\"{}\"", cell.element.text())));
    let column = match &quoted[..] {
        [cell] if error.kind == ErrorKind::InvalidValue => format!(", column {}", table.columns[cell.column].name),
        _ => String::new(),
    };
    error.message = format!("row {}{column}: {}", index + 1, error.message);
    error
}
