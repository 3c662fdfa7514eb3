//! The structure of PostgreSQL's types, from its catalogs.

use super::{Field, Structure};
use crate::plugin::OpenSource;
use crate::pool::lock;
use crate::{Batch, Column, ColumnKind, ErrorKind, Family, Param, Source, SourceError, Statement};

const XML: u32 = 142;
const MAX_DEPTH: usize = 32;

/// The type and all that it is made of, with a row for each field of a composite.
const TYPES: &str = "
WITH RECURSIVE fields AS NOT MATERIALIZED (SELECT * FROM pg_catalog.pg_attribute WHERE attnum > 0 AND NOT attisdropped),
used (oid) AS (
    SELECT $1::oid
    UNION
    SELECT part FROM used JOIN pg_catalog.pg_type USING (oid), LATERAL (
        VALUES (typbasetype), (typelem) UNION ALL SELECT atttypid FROM fields WHERE attrelid = typrelid
    ) AS parts (part)
)
SELECT oid, CASE WHEN typtype IN ('c', 'd') THEN typtype WHEN typinput = 'pg_catalog.array_in'::regproc THEN 'a' END,
    CASE typtype WHEN 'c' THEN atttypid WHEN 'd' THEN typbasetype ELSE typelem END, attname, typdelim
FROM used JOIN pg_catalog.pg_type USING (oid) LEFT JOIN fields ON attrelid = typrelid
ORDER BY attnum";

impl Source {
    /// A column of a result, with its parts if it has any.
    pub async fn field(&self, column: &Column) -> Result<Field, SourceError> {
        let may_have_parts = self.dialect().family() == Family::Postgres && column.kind == ColumnKind::Other;
        let structure =
            if may_have_parts { Box::pin(self.structure(column.own_type)).await?.structure } else { Structure::Scalar };
        Ok(Field { column: column.clone(), structure })
    }

    /// Describes a type of PostgreSQL's. A composite can be altered unnoticed, so it is looked up every time.
    pub async fn structure(&self, oid: u32) -> Result<Field, SourceError> {
        if let Some(field) = lock(&self.0.types).get(&oid) {
            return Ok(field.clone());
        }
        let types = self.read(Statement::new(TYPES, vec![Param::Text(oid.to_string())])).await?.rows;
        let field = describe(&self.0.plugin, &types, oid, "", 0).ok_or_else(|| {
            SourceError::new(ErrorKind::Other, self.name(), format!("a type is nested more than {MAX_DEPTH} deep"))
        })?;
        if !types.is_empty() && (0..types.len()).all(|row| types.value(row, 1) != Some("c")) {
            lock(&self.0.types).insert(oid, field.clone());
        }
        Ok(field)
    }
}

fn describe(plugin: &OpenSource, types: &Batch, oid: u32, name: &str, depth: usize) -> Option<Field> {
    if depth > MAX_DEPTH {
        return None;
    }
    let number = |row, column| types.value(row, column)?.parse::<u32>().ok();
    let part = |row, name| describe(plugin, types, number(row, 2)?, name, depth + 1);
    let rows: Vec<_> = (0..types.len()).filter(|&row| number(row, 0) == Some(oid)).collect();
    let structure = match rows.first().and_then(|&row| Some((row, types.value(row, 1)?))) {
        Some((row, "d")) => return part(row, name),
        Some((row, "a")) => {
            Structure::Array { item: Box::new(part(row, "")?), delimiter: types.value(row, 4)?.chars().next()? }
        }
        Some(_) => {
            let named = rows.iter().filter_map(|&row| Some((row, types.value(row, 3)?)));
            Structure::Record(named.map(|(row, name)| part(row, name)).collect::<Option<_>>()?)
        }
        None if oid == XML => Structure::Xml,
        None => Structure::Scalar,
    };
    let kind = plugin.kind_of_type(oid);
    Some(Field { column: Column { name: name.to_owned(), kind, own_type: oid }, structure })
}
