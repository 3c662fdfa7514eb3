//! The cursor that a PostgreSQL function returns. It lives in the page's transaction.

use mediator_sources::{Family, Rows, Statement};

use crate::parameter::Parameters;
use crate::run::{Connection, PageError};
use crate::sql::{Selected, Sql};

const REFCURSOR: u32 = 1790;

pub(super) struct RefCursor {
    /// Quoted, since the function may have taken it from a parameter.
    name: String,
}

pub(super) async fn open(
    call: &Sql,
    connection: &mut Connection<'_>,
    parameters: &Parameters<'_>,
) -> Result<RefCursor, PageError> {
    let source = connection.source()?.clone();
    if source.dialect().family() != Family::Postgres {
        return Err(PageError::Failed("xsql:ref-cursor-function needs PostgreSQL; use xsql:query".to_owned()));
    }
    let mut rows = call.stream(connection, parameters, None).await?;
    let is_cursor = matches!(rows.columns(), [column] if column.own_type == REFCURSOR);
    let batch = rows.next().await?.filter(|batch| is_cursor && batch.len() == 1).unwrap_or_default();
    match batch.value(0, 0) {
        Some(name) => Ok(RefCursor { name: source.dialect().quote(name) }),
        None => {
            Err(PageError::Failed("the function of xsql:ref-cursor-function did not return one refcursor".to_owned()))
        }
    }
}

impl RefCursor {
    pub async fn fetch<'c>(
        &self,
        connection: &'c mut Connection<'_>,
        limit: Option<i64>,
    ) -> Result<(Rows<'c>, Vec<Selected>), PageError> {
        let source = connection.source()?.clone();
        // To FETCH, 0 means the current row.
        let count = limit
            .and_then(|limit| i32::try_from(limit.max(1)).ok())
            .map_or("ALL".to_owned(), |count| count.to_string());
        let rows =
            connection.stream(Statement::new(format!("FETCH FORWARD {count} FROM {}", self.name), Vec::new())).await?;
        let columns = Selected::all(&source, rows.columns()).await?;
        Ok((rows, columns))
    }

    /// Frees the name, which the function may use again.
    pub async fn close(self, connection: &mut Connection<'_>) -> Result<(), PageError> {
        connection.stream(Statement::new(format!("CLOSE {}", self.name), Vec::new())).await?;
        Ok(())
    }
}
