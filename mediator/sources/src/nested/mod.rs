//! Values that have parts: PostgreSQL's composites and arrays, and rows that a query packs into one value.

mod pack;
mod structure;
mod text;

pub use self::pack::Packed;
pub use self::text::{Item, array_items, quoted, take_record};
use crate::{Column, Source};

/// A column, or a part of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub column: Column,
    pub structure: Structure,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Structure {
    Scalar,
    Xml,
    /// Read it with [`array_items`].
    Array {
        item: Box<Field>,
        delimiter: char,
    },
    /// Read it with [`take_record`].
    Record(Vec<Field>),
}

impl Source {
    /// Appends a part of a value as its plugin would give it in a `column` of its own. `None` if it is malformed.
    pub fn write_part(&self, out: &mut String, part: &str, column: &Column) -> Option<()> {
        self.0.plugin.write_part(out, part, column.own_type)
    }
}
