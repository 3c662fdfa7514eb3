//! Inserting rows.

use mediator_xml::Element;

use super::{after_failure, cells, find_column, param, plan};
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
        cells.retain(|cell| allowed.as_ref().is_none_or(|allowed| allowed.contains(&cell.column)));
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
