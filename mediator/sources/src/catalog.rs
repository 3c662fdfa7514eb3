//! PostgreSQL's types as its catalogs describe them, for reading nested values and for writing them.

use std::collections::HashMap;

use crate::{Batch, ColumnKind, ErrorKind, Param, Rows, Source, SourceError, Statement, Table};

const MAX_DEPTH: usize = 32;

/// The type `root` and all that it is made of, with a row for each field of a composite.
const TYPES: &str = "
fields AS NOT MATERIALIZED (SELECT * FROM pg_catalog.pg_attribute WHERE attnum > 0 AND NOT attisdropped),
used (oid) AS (
    SELECT oid FROM root
    UNION
    SELECT part FROM used JOIN pg_catalog.pg_type USING (oid), LATERAL (
        VALUES (typbasetype), (typelem) UNION ALL SELECT atttypid FROM fields WHERE attrelid = typrelid
    ) AS parts (part)
)
SELECT (SELECT oid FROM root), t.oid, typname, typdelim::text, CASE
        WHEN typtype = 'd' THEN 'domain'
        WHEN typtype = 'c' THEN 'composite'
        WHEN typinput = 'pg_catalog.array_in'::regproc THEN 'array'
        WHEN typcategory = 'G' THEN 'geometric'
        WHEN typcategory IN ('S', 'V') THEN 'string'
        WHEN EXISTS (SELECT FROM pg_catalog.pg_enum WHERE enumtypid = t.oid AND enumlabel = '') THEN 'string'
    END,
    CASE typtype WHEN 'c' THEN atttypid WHEN 'd' THEN typbasetype ELSE typelem END,
    attname, pg_catalog.format_type(atttypid, atttypmod), attidentity = 'a'
FROM used JOIN pg_catalog.pg_type t USING (oid) LEFT JOIN fields ON attrelid = typrelid
ORDER BY attnum";

/// A domain counts as its base type.
pub(crate) enum Type {
    Array {
        item: Box<Type>,
        delimiter: char,
    },
    Composite(Vec<Attribute>),
    Xml,
    Scalar {
        oid: u32,
        /// How to write it: `Other` where PostgreSQL reads the text as a page prints it, `Text` if that may be empty.
        kind: ColumnKind,
        has_zone: bool,
        has_equality: bool,
    },
}

/// A field of a composite, or a column of a table.
pub(crate) struct Attribute {
    pub name: String,
    /// With its size, as in `character varying(5)`.
    pub declared: String,
    /// It is generated, but an insert may override that.
    pub is_identity: bool,
    pub of_type: Type,
}

impl Type {
    /// `None` if there is no such type, as for one that is not committed yet.
    pub async fn numbered(source: &Source, oid: u32) -> Result<Option<Type>, SourceError> {
        let mut types = Types::default();
        types.add(&source.read(query("$1::text::oid", oid.to_string())).await?.rows);
        types.root(source)
    }

    /// Asks for the composite that a row of the table is.
    pub fn query_of_row(table: &Table) -> Statement {
        query("reltype FROM pg_catalog.pg_class WHERE oid = $1::text::regclass", table.sql_name.clone())
    }

    /// Reads the answer to [`Type::query_of_row`].
    pub async fn of_row(source: &Source, mut rows: Rows<'_>) -> Result<Option<Type>, SourceError> {
        let mut types = Types::default();
        while let Some(batch) = rows.next().await? {
            types.add(&batch);
        }
        types.root(source)
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        let Type::Composite(fields) = self else { return None };
        fields.iter().find(|field| field.name == name)
    }

    /// Whether `=` tells that two values are the same. For boxes it compares areas.
    pub fn has_equality(&self) -> bool {
        match self {
            Type::Array { item, .. } => item.has_equality(),
            Type::Composite(fields) => fields.iter().all(|field| field.of_type.has_equality()),
            Type::Xml => false,
            Type::Scalar { has_equality, .. } => *has_equality,
        }
    }
}

fn query(root: &str, param: String) -> Statement {
    let sql = format!("WITH RECURSIVE root (oid) AS (SELECT {root}), {TYPES}");
    Statement::new(sql, vec![Param::Column(param, ColumnKind::Text)])
}

/// The rows of [`TYPES`], by the number of their type.
#[derive(Default)]
struct Types {
    root: Option<String>,
    rows: HashMap<String, Vec<Row>>,
}

struct Row {
    type_name: String,
    delimiter: String,
    class: String,
    /// The type of the field or the items, or the base of a domain.
    part: String,
    field: String,
    declared: String,
    is_identity: bool,
}

impl Types {
    fn add(&mut self, batch: &Batch) {
        for row in 0..batch.len() {
            let [root, oid, type_name, delimiter, class, part, field, declared, identity] =
                std::array::from_fn(|column| batch.value(row, column).unwrap_or_default().to_owned());
            let row = Row { type_name, delimiter, class, part, field, declared, is_identity: identity == "true" };
            self.rows.entry(oid).or_default().push(row);
            self.root = Some(root);
        }
    }

    fn root(&self, source: &Source) -> Result<Option<Type>, SourceError> {
        let too_deep = || {
            SourceError::new(ErrorKind::Other, source.name(), format!("a type is nested more than {MAX_DEPTH} deep"))
        };
        self.root.as_ref().map(|root| self.describe(root, 0).ok_or_else(too_deep)).transpose()
    }

    fn describe(&self, oid: &str, depth: usize) -> Option<Type> {
        let rows = self.rows.get(oid).filter(|_| depth <= MAX_DEPTH)?;
        let part = |row: &Row| self.describe(&row.part, depth + 1);
        let attribute = |row: &Row| {
            let (name, declared) = (row.field.clone(), row.declared.clone());
            Some(Attribute { name, declared, is_identity: row.is_identity, of_type: part(row)? })
        };
        let first = rows.first()?;
        Some(match first.class.as_str() {
            "domain" => part(first)?,
            "array" => Type::Array { item: Box::new(part(first)?), delimiter: first.delimiter.chars().next()? },
            // One without fields has a row too.
            "composite" => {
                Type::Composite(rows.iter().filter(|row| !row.field.is_empty()).map(attribute).collect::<Option<_>>()?)
            }
            _ if first.type_name == "xml" => Type::Xml,
            _ => scalar(oid.parse().ok()?, first),
        })
    }
}

fn scalar(oid: u32, row: &Row) -> Type {
    let name = row.type_name.as_str();
    let kind = match name {
        "bytea" => ColumnKind::Binary,
        "date" => ColumnKind::Date,
        "timestamp" | "timestamptz" => ColumnKind::DateTime,
        "time" | "timetz" => ColumnKind::Time,
        "char" | "tsvector" | "tsquery" | "hstore" | "ltree" => ColumnKind::Text,
        _ if row.class == "string" => ColumnKind::Text,
        _ => ColumnKind::Other,
    };
    let has_equality = row.class != "geometric" && !matches!(name, "json" | "jsonpath");
    Type::Scalar { oid, kind, has_zone: matches!(name, "timestamptz" | "timetz"), has_equality }
}
