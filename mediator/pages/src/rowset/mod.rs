//! XSQL's canonical form of a result: `<ROWSET><ROW num="1"><CITY>Oslo</CITY></ROW></ROWSET>`.

mod format;
mod last_layout;
mod layout;
mod schema;
mod values;

use std::sync::Arc;

use mediator_sources::{Batch, ErrorKind, Source, SourceError};

pub(crate) use self::format::{Format, Style, TagCase};
pub(crate) use self::last_layout::LastLayout;
use self::layout::Row;
use self::values::Values;
use crate::sql::Selected;

/// Holds the schema and the rows that it describes.
const DOCUMENT: &str = "DOCUMENT";

/// Writes one result. Plain rows cost no allocation.
pub(crate) struct RowsetWriter<'a> {
    style: &'a Style<'a>,
    source: &'a Source,
    row: Arc<Row>,
    values: Values<'a>,
    has_rows: bool,
}

impl<'a> RowsetWriter<'a> {
    pub fn new(
        style: &'a Style<'a>,
        source: &'a Source,
        columns: Vec<Selected>,
        layout: &LastLayout,
    ) -> Result<Self, SourceError> {
        let row = layout.of(style, columns).map_err(|message| failure(source, message))?;
        Ok(Self { style, source, row, values: Values::new(style, source), has_rows: false })
    }

    pub fn has_rows(&self) -> bool {
        self.has_rows
    }

    pub fn row(&mut self, out: &mut String, batch: &Batch, row: usize, number: i64) -> Result<(), SourceError> {
        if !self.has_rows {
            self.start(out, ">");
            self.has_rows = true;
        }
        self.values
            .row(out, &self.row, &|column| batch.value(row, column), number, false)
            .map_err(|message| failure(self.source, message))
    }

    pub fn finish(self, out: &mut String) {
        match self.style.rowset {
            _ if !self.has_rows => self.start(out, "/>"),
            Some(rowset) => out.extend(["</", rowset, ">"]),
            None => {}
        }
        if self.style.has_schema {
            out.extend(["</", DOCUMENT, ">"]);
        }
    }

    fn start(&self, out: &mut String, tag_end: &str) {
        if self.style.has_schema {
            out.extend(["<", DOCUMENT, ">", &schema::of(self.style, self.source.dialect().family(), &self.row)]);
        }
        if let Some(rowset) = self.style.rowset {
            out.extend(["<", rowset, tag_end]);
        }
    }
}

fn failure(source: &Source, message: String) -> SourceError {
    SourceError::new(ErrorKind::Other, source.name(), message)
}
