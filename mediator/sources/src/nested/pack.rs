//! SQL that packs rows into one value without loss: records end to end, each as [`super::take_record`] reads it.

use crate::Family;

/// A column of the rows to pack.
pub struct Packed {
    /// As SQL refers to it.
    pub name: String,
    /// It holds packed rows itself.
    pub holds_rows: bool,
}

impl Family {
    /// An aggregate of the columns, which is NULL for no rows. `None` if the family has none.
    pub fn pack(self, columns: &[Packed]) -> Option<String> {
        let list = |field: fn(&Packed) -> String, between| columns.iter().map(field).collect::<Vec<_>>().join(between);
        match self {
            Self::Postgres => Some(format!("string_agg(ROW({})::text, '')", list(|column| column.name.clone(), ", "))),
            Self::Sqlite => Some(format!("group_concat('(' || {} || ')', '')", list(sqlite_field, " || ',' || "))),
            Self::Other => None,
        }
    }
}

/// `quote` is exact for numbers and blobs, but cuts text at a NUL. Text is marked by a leading `'` instead.
fn sqlite_field(Packed { name, holds_rows }: &Packed) -> String {
    let escaped = format!(r#"replace(replace({name}, '\', '\\'), '"', '""')"#);
    if *holds_rows {
        format!(r#"coalesce('"' || {escaped} || '"', '')"#)
    } else {
        let text = format!(r#"'"''' || {escaped} || '"'"#);
        format!("CASE typeof({name}) WHEN 'null' THEN '' WHEN 'text' THEN {text} ELSE quote({name}) END")
    }
}
