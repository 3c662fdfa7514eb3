//! Statements, and what they give back. Every value is text in XML Schema's lexical form.

use std::sync::Arc;

use mediator_plugin_abi::{MEDIATOR_BATCH_BYTES, MEDIATOR_NULL_BIT, MEDIATOR_SHARED_ROWS};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Param {
    Null,
    /// The source converts it to the type that it expects.
    Text(String),
    /// Numeric where its place has no type. One that would not survive as a number, such as `007`, stays text.
    Number(String),
    /// Our text form of a value for a column of that kind.
    Column(String, ColumnKind),
}

impl Param {
    /// Written as a database writes numbers, so that a postcode such as `0150` keeps its zero.
    pub fn is_plain_number(text: &str) -> bool {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0'))
    }
}

/// One SQL statement, with placeholders written by [`crate::Dialect::placeholder`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Statement {
    pub sql: String,
    pub params: Vec<Param>,
}

impl Statement {
    pub fn new(sql: impl Into<String>, params: Vec<Param>) -> Statement {
        Statement { sql: sql.into(), params }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColumnKind {
    Text,
    Integer,
    Decimal,
    Float,
    Boolean,
    Date,
    DateTime,
    Time,
    Binary,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
    /// The plugin's own number for the type, or 0. Only the last result of a call has it.
    pub own_type: u32,
}

/// Rows in one buffer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub(crate) rows: usize,
    pub(crate) width: usize,
    pub(crate) text: String,
    /// Where each value ends in `text`, with `MEDIATOR_NULL_BIT` for NULL.
    pub(crate) ends: Vec<u32>,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    /// `None` for NULL, and outside the batch.
    pub fn value(&self, row: usize, column: usize) -> Option<&str> {
        if row >= self.rows || column >= self.width {
            return None;
        }
        let index = row * self.width + column;
        let end = self.ends[index];
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous] & !MEDIATOR_NULL_BIT);
        (end & MEDIATOR_NULL_BIT == 0).then(|| &self.text[start as usize..end as usize])
    }

    /// Small enough for a shared connection.
    pub(crate) fn is_small(&self) -> bool {
        let bytes = self.text.len() + size_of_val(self.ends.as_slice());
        self.rows <= MEDIATOR_SHARED_ROWS as usize && bytes <= MEDIATOR_BATCH_BYTES as usize
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    pub columns: Arc<[Column]>,
    pub rows: Batch,
    /// The rows that were inserted, updated or deleted.
    pub affected: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableColumn {
    pub name: String,
    pub kind: ColumnKind,
    /// It cannot be written.
    pub generated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Quoted, ready for SQL.
    pub sql_name: String,
    pub columns: Vec<TableColumn>,
}
