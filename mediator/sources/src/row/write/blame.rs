//! Tracing a source's refusal to its row and column.

use mediator_xml::Element;

use super::target::{Target, Value};
use crate::catalog::Type;
use crate::row::after_failure;
use crate::{ColumnKind, ErrorKind, Family, Param, SourceError, Statement, Transaction};

/// `row` is the one whose statement failed, with its index.
pub(super) async fn explain(
    tx: &Transaction,
    target: &Target<'_>,
    row: Option<(usize, &Element)>,
    mut error: SourceError,
) -> SourceError {
    if tx.opening_failed() || error.is_transient() {
        return error;
    }
    if let Some((index, row)) = row {
        let column = match target.values(row) {
            Ok(values) if error.kind == ErrorKind::InvalidValue => {
                column_at_fault(target, &values, &error.message).await
            }
            _ => None,
        };
        let column = column.map(|column| format!(", column {}", target.name(column))).unwrap_or_default();
        error.message = format!("row {}{column}: {}", index + 1, error.message);
    }
    if tx.has_altered_tables() {
        return error;
    }
    after_failure(&target.source, target.write.table, &target.table, error).await
}

async fn column_at_fault(target: &Target<'_>, values: &[Value<'_>], message: &str) -> Option<usize> {
    let is_quoted = |value: &&Value| message.contains(&format!("\"{}\"", value.element.text()));
    match values.iter().filter(is_quoted).collect::<Vec<_>>()[..] {
        [value] => Some(value.column),
        _ if target.family() == Family::Postgres => first_refused(target, values).await,
        _ => None,
    }
}

/// PostgreSQL does not say whose value is too long or too large, so each is tried alone. Unlike a cast,
/// `json_to_record` refuses what an insert refuses.
async fn first_refused(target: &Target<'_>, values: &[Value<'_>]) -> Option<usize> {
    let rows = target.source.stream(Type::query_of_row(&target.table)).await.ok()?;
    let row_type = Type::of_row(&target.source, rows).await.ok()??;
    for value in values {
        let Param::Column(text, _) = &value.param else { continue };
        let declared = &row_type.attribute(target.name(value.column))?.declared;
        let sql = match declared.as_str() {
            "json" | "jsonb" => format!("SELECT CAST(CAST($1 AS text) AS {declared}) IS NULL"),
            _ => format!(
                "SELECT v IS NULL FROM json_to_record(json_build_object('v', CAST($1 AS text))) AS t (v {declared})"
            ),
        };
        let trial = target.source.read(Statement::new(sql, vec![Param::Column(text.clone(), ColumnKind::Text)])).await;
        if trial.is_err_and(|error| error.kind == ErrorKind::InvalidValue) {
            return Some(value.column);
        }
    }
    None
}
