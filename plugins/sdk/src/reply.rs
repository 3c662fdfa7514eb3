//! What a plugin gives back.

use std::fmt::{Display, Write};
use std::sync::Arc;

use mediator_plugin_abi as abi;

use crate::{Error, ErrorKind, Result};

/// Bounds a result that is not streamed, and a single row.
const MAX_BATCH_MEGABYTES: usize = 256;

/// What a column holds. The header gives the text form of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Kind {
    Other = abi::MEDIATOR_KIND_OTHER,
    Text = abi::MEDIATOR_KIND_TEXT,
    Integer = abi::MEDIATOR_KIND_INTEGER,
    Decimal = abi::MEDIATOR_KIND_DECIMAL,
    Float = abi::MEDIATOR_KIND_FLOAT,
    Boolean = abi::MEDIATOR_KIND_BOOLEAN,
    Date = abi::MEDIATOR_KIND_DATE,
    DateTime = abi::MEDIATOR_KIND_DATE_TIME,
    Time = abi::MEDIATOR_KIND_TIME,
    Binary = abi::MEDIATOR_KIND_BINARY,
}

impl Kind {
    pub(crate) fn from_code(code: u32) -> Kind {
        use Kind::*;
        let known = [Text, Integer, Decimal, Float, Boolean, Date, DateTime, Time, Binary];
        known.into_iter().find(|&kind| kind as u32 == code).unwrap_or(Other)
    }
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// In a [`Table`]: the column cannot be written.
    pub generated: bool,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: Kind) -> Column {
        Column { name: name.into(), kind, generated: false }
    }
}

#[derive(Debug)]
pub struct Table {
    /// Quoted, ready for SQL.
    pub sql_name: String,
    pub columns: Vec<Column>,
}

/// Takes a row's values, one call for each column.
#[derive(Debug, Default)]
pub struct Values {
    pub(crate) text: String,
    pub(crate) ends: Vec<u32>,
}

impl Values {
    pub fn null(&mut self) {
        self.ends.push(self.text.len() as u32 | abi::MEDIATOR_NULL_BIT);
    }

    pub fn text(&mut self, value: &str) {
        self.build(|text| text.push_str(value));
    }

    pub fn display(&mut self, value: impl Display) {
        // Writing to a string cannot fail.
        self.build(|text| _ = write!(text, "{value}"));
    }

    /// The value is what `append` adds to the end of the string.
    pub fn build(&mut self, append: impl FnOnce(&mut String)) {
        append(&mut self.text);
        // `Batch::add_row` refuses a length that does not fit.
        self.ends.push(self.text.len() as u32);
    }
}

#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) rows: usize,
    pub(crate) values: Values,
    pub(crate) types: Option<Arc<[u32]>>,
}

impl Batch {
    /// For a source of a family that the host knows: the plugin's own number for the type of each column.
    pub fn set_types(&mut self, types: Arc<[u32]>) {
        self.types = Some(types);
    }

    pub fn add_row(&mut self, fill: impl FnOnce(&mut Values) -> Result<()>) -> Result<()> {
        fill(&mut self.values)?;
        self.rows += 1;
        if self.bytes() > MAX_BATCH_MEGABYTES << 20 {
            return Err(Error::new(ErrorKind::Other, format!("a result is larger than {MAX_BATCH_MEGABYTES} MB")));
        }
        Ok(())
    }

    /// A streamed batch should end here.
    pub fn is_full(&self) -> bool {
        self.bytes() > abi::MEDIATOR_BATCH_BYTES as usize
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values.text.len() + size_of_val(self.values.ends.as_slice())
    }
}

/// What one statement gave, or a further batch of its rows.
#[derive(Debug, Default)]
pub struct Outcome {
    pub columns: Arc<[Column]>,
    pub rows: Batch,
    /// The rows that were inserted, updated or deleted.
    pub affected: u64,
}

impl Outcome {
    pub fn row_count(&self) -> usize {
        self.rows.rows
    }

    /// For a plugin that reads the answers to its own queries. `None` for NULL, and past the last row.
    pub fn value(&self, row: usize, column: usize) -> Option<&str> {
        let Values { text, ends } = &self.rows.values;
        let index = row * self.columns.len() + column;
        let end = *ends.get(index).filter(|&end| end & abi::MEDIATOR_NULL_BIT == 0)?;
        let start = index.checked_sub(1).map_or(0, |previous| ends[previous] & !abi::MEDIATOR_NULL_BIT);
        text.get(start as usize..end as usize)
    }
}

#[derive(Debug)]
pub enum Reply {
    Done,
    /// With `more`, the last outcome may have further rows.
    Outcomes {
        outcomes: Vec<Outcome>,
        more: bool,
    },
    Table(Table),
}
