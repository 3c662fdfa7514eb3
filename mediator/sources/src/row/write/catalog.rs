//! What PostgreSQL's catalogs say of a table's columns beyond its description.

use std::collections::HashMap;

use crate::{ColumnKind, Param, Rows, SourceError, Statement, Table};

/// A row for each column, whose owner is 0, and for each field, item type and base type within, owned by its type.
const PARTS: &str = "
WITH RECURSIVE parts (owner, place, name, type, modifier, identity) AS (
    SELECT CAST(0 AS oid), CAST(attnum AS integer), attname, atttypid, atttypmod, attidentity = 'a'
    FROM pg_catalog.pg_attribute
    WHERE attrelid = CAST(CAST($1 AS text) AS regclass) AND attnum > 0 AND NOT attisdropped
    UNION
    SELECT t.oid, coalesce(attnum, 0), attname, coalesce(atttypid, nullif(typbasetype, 0), typelem), -1, false
    FROM parts
    JOIN pg_catalog.pg_type t ON t.oid = parts.type
    LEFT JOIN pg_catalog.pg_attribute ON attrelid = typrelid AND attnum > 0 AND NOT attisdropped
    WHERE typtype = 'd' OR attnum > 0 OR typoutput = CAST('pg_catalog.array_out' AS regproc)
)
SELECT owner, name, type, identity, pg_catalog.format_type(type, modifier), typname, CAST(typdelim AS text), CASE
    WHEN typtype = 'd' THEN 'domain'
    WHEN typtype = 'c' THEN 'composite'
    WHEN typoutput = CAST('pg_catalog.array_out' AS regproc) THEN 'array'
    WHEN typcategory = 'G' THEN 'geometric'
    WHEN typcategory IN ('S', 'V') THEN 'string'
    WHEN EXISTS (SELECT FROM pg_catalog.pg_enum WHERE enumtypid = t.oid AND enumlabel = '') THEN 'string'
END
FROM parts JOIN pg_catalog.pg_type t ON t.oid = parts.type
ORDER BY owner, place";

const OF_THE_TABLE: &str = "0";

pub(super) struct Catalog(Vec<CatalogColumn>);

pub(super) struct CatalogColumn {
    name: String,
    /// With its size, as in `character varying(5)`.
    pub declared: String,
    /// It is generated, but an insert may override that.
    pub is_identity: bool,
    pub of_type: Type,
}

/// A domain counts as its base type.
pub(super) enum Type {
    Array {
        item: Box<Type>,
        delimiter: String,
    },
    Composite(Vec<(String, Type)>),
    Xml,
    /// The kind is `Other` where PostgreSQL reads the text as a page prints it, and `Text` if that may be empty.
    Scalar {
        kind: ColumnKind,
        has_zone: bool,
        has_equality: bool,
    },
}

impl Type {
    /// Whether `=` tells that two values are the same. For boxes it compares areas.
    pub fn has_equality(&self) -> bool {
        match self {
            Type::Array { item, .. } => item.has_equality(),
            Type::Composite(fields) => fields.iter().all(|(_, field)| field.has_equality()),
            Type::Xml => false,
            Type::Scalar { has_equality, .. } => *has_equality,
        }
    }
}

/// A row of [`PARTS`].
struct Part {
    name: String,
    type_id: String,
    is_identity: bool,
    declared: String,
    type_name: String,
    delimiter: String,
    class: String,
}

type Parts = HashMap<String, Vec<Part>>;

impl Catalog {
    pub fn query(table: &Table) -> Statement {
        Statement::new(PARTS, vec![Param::Column(table.sql_name.clone(), ColumnKind::Text)])
    }

    pub async fn read(mut rows: Rows<'_>) -> Result<Catalog, SourceError> {
        let mut parts = Parts::new();
        while let Some(batch) = rows.next().await? {
            for row in 0..batch.len() {
                let [owner, name, type_id, identity, declared, type_name, delimiter, class] =
                    std::array::from_fn(|column| batch.value(row, column).unwrap_or_default().to_owned());
                let part =
                    Part { name, type_id, is_identity: identity == "true", declared, type_name, delimiter, class };
                parts.entry(owner).or_default().push(part);
            }
        }
        let column = |part: &Part| CatalogColumn {
            name: part.name.clone(),
            declared: part.declared.clone(),
            is_identity: part.is_identity,
            of_type: type_of(part, &parts),
        };
        Ok(Catalog(parts.get(OF_THE_TABLE).into_iter().flatten().map(column).collect()))
    }

    pub fn column(&self, name: &str) -> Option<&CatalogColumn> {
        self.0.iter().find(|column| column.name == name)
    }
}

/// This ends, because PostgreSQL lets no type hold itself.
fn type_of(part: &Part, parts: &Parts) -> Type {
    match (part.class.as_str(), parts.get(&part.type_id).map_or(&[][..], Vec::as_slice)) {
        ("domain", [base]) => type_of(base, parts),
        ("array", [item]) => Type::Array { item: Box::new(type_of(item, parts)), delimiter: item.delimiter.clone() },
        ("composite", fields) => {
            Type::Composite(fields.iter().map(|it| (it.name.clone(), type_of(it, parts))).collect())
        }
        _ if part.type_name == "xml" => Type::Xml,
        _ => scalar(part),
    }
}

fn scalar(part: &Part) -> Type {
    let name = part.type_name.as_str();
    let kind = match name {
        "bytea" => ColumnKind::Binary,
        "date" => ColumnKind::Date,
        "timestamp" | "timestamptz" => ColumnKind::DateTime,
        "time" | "timetz" => ColumnKind::Time,
        "char" | "tsvector" | "tsquery" | "hstore" | "ltree" => ColumnKind::Text,
        _ if part.class == "string" => ColumnKind::Text,
        _ => ColumnKind::Other,
    };
    let has_equality = part.class != "geometric" && !matches!(name, "json" | "jsonpath");
    Type::Scalar { kind, has_zone: matches!(name, "timestamptz" | "timetz"), has_equality }
}
