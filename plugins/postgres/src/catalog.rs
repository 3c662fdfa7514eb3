//! Describes a table from the system catalogs, which takes no lock on it.

use mediator_plugin_sdk::nonblocking::Outcome;
use mediator_plugin_sdk::{Column, Error, ErrorKind, Kind, Param, Result, Table};

use crate::statements::Query;
use crate::types;

/// The columns of the tables that match best: exactly, then as SQL folds a bare name, then in any case.
const COLUMNS: &str = "
WITH candidates AS (
    SELECT c.oid, n.nspname, c.relname, rank() OVER (ORDER BY spelt = $1 DESC, spelt = lower($1) DESC) AS place
    FROM pg_catalog.pg_class c
    JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace,
    LATERAL (VALUES (c.relname::text, false), (n.nspname || '.' || c.relname, true)) AS names (spelt, qualified)
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(spelt COLLATE \"default\") = lower($1::text)
        AND (qualified OR pg_catalog.pg_table_is_visible(c.oid))
)
SELECT nspname, relname, attname, attgenerated <> '' OR attidentity = 'a', (
    WITH RECURSIVE bases (oid, depth) AS (
        SELECT atttypid, 0
        UNION ALL
        SELECT typbasetype, depth + 1 FROM bases JOIN pg_catalog.pg_type USING (oid) WHERE typtype = 'd'
    )
    SELECT oid FROM bases ORDER BY depth DESC LIMIT 1
)
FROM candidates JOIN pg_catalog.pg_attribute ON attrelid = candidates.oid
WHERE place = 1 AND attnum > 0 AND NOT attisdropped
ORDER BY attnum";

pub(crate) fn query(name: &str) -> Query<'_> {
    Query { sql: COLUMNS, params: vec![Param::Column(name, Kind::Text)] }
}

pub(crate) fn table(name: &str, outcome: &Outcome) -> Result<Table> {
    let text = |row, column| outcome.value(row, column).unwrap_or_default();
    let rows = 0..outcome.row_count();
    if rows.is_empty() {
        return Err(Error::no_such_table(name));
    }
    if rows.clone().any(|row| (text(row, 0), text(row, 1)) != (text(0, 0), text(0, 1))) {
        return Err(Error::new(
            ErrorKind::Other,
            format!("several tables are called {name}; write it in its exact case"),
        ));
    }
    let column = |row| {
        let kind = text(row, 4).parse().map_or(Kind::Other, types::kind);
        Column { name: text(row, 2).to_owned(), kind, generated: text(row, 3) == "true" }
    };
    let [schema, table] = [0, 1].map(|column| text(0, column).replace('"', "\"\""));
    Ok(Table { sql_name: format!("\"{schema}\".\"{table}\""), columns: rows.map(column).collect() })
}
