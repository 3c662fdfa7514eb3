//! Takes a blocking plugin's rows as fast as it makes them. A result of several batches waits in a
//! temporary file, so memory stays flat and a slow reader holds no locks in the source.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::mem;
use std::sync::Arc;

use crate::reply::Outcome;
use crate::{Batch, Column, Error, ErrorKind, Result, Values};

const MAX_SPOOL_GIGABYTES: u64 = 4;

/// What becomes of the rows after a full batch.
#[derive(Clone, Copy)]
pub(crate) enum Overflow {
    Keep,
    Spool,
    Refuse,
}

/// Where a statement's rows go.
pub struct RowWriter {
    overflow: Overflow,
    columns: Arc<[Column]>,
    types: Option<Arc<[u32]>>,
    batch: Batch,
    spool: Option<Spool>,
}

impl RowWriter {
    pub(crate) fn new(overflow: Overflow) -> RowWriter {
        RowWriter { overflow, columns: Arc::default(), types: None, batch: Batch::default(), spool: None }
    }

    /// Needed once, at any time, for a statement that gives rows, even if there are none.
    pub fn set_columns(&mut self, columns: impl Into<Arc<[Column]>>) {
        self.columns = columns.into();
    }

    /// As [`Batch::set_types`].
    pub fn set_types(&mut self, types: Arc<[u32]>) {
        self.types = Some(types);
    }

    /// After an error, the plugin should stop and return it.
    pub fn add_row(&mut self, fill: impl FnOnce(&mut Values) -> Result<()>) -> Result<()> {
        match self.overflow {
            Overflow::Refuse if self.batch.is_full() => return Err(Error::too_heavy()),
            Overflow::Spool if self.batch.is_full() => self.spill()?,
            _ => {}
        }
        self.batch.add_row(fill)
    }

    fn spill(&mut self) -> Result<()> {
        let spool = match &mut self.spool {
            Some(spool) => spool,
            empty => empty.insert(Spool::new().map_err(file_error)?),
        };
        spool.write(&mem::take(&mut self.batch)).map_err(file_error)?;
        if spool.bytes > MAX_SPOOL_GIGABYTES << 30 {
            return Err(Error::new(ErrorKind::Other, format!("a result is larger than {MAX_SPOOL_GIGABYTES} GB")));
        }
        Ok(())
    }

    /// The first batch, and the others if there are any.
    pub(crate) fn finish(self) -> Result<(Outcome, Option<Spool>)> {
        let Some(mut spool) = self.spool else {
            return Ok((
                Outcome { columns: self.columns, rows: Batch { types: self.types, ..self.batch }, affected: 0 },
                None,
            ));
        };
        spool.columns = self.columns;
        spool.write(&self.batch).and_then(|()| spool.file.rewind()).map_err(file_error)?;
        let mut first = spool.next()?;
        first.rows.types = self.types;
        Ok((first, Some(spool)))
    }
}

/// Each batch is its counts of rows, values and bytes of text, then the values' ends, then the text.
pub(crate) struct Spool {
    file: File,
    columns: Arc<[Column]>,
    unread_batches: usize,
    bytes: u64,
}

impl Spool {
    fn new() -> io::Result<Spool> {
        Ok(Spool { file: tempfile::tempfile()?, columns: Arc::default(), unread_batches: 0, bytes: 0 })
    }

    pub fn is_empty(&self) -> bool {
        self.unread_batches == 0
    }

    pub fn next(&mut self) -> Result<Outcome> {
        Ok(Outcome { rows: self.read().map_err(file_error)?, columns: self.columns.clone(), affected: 0 })
    }

    fn write(&mut self, batch: &Batch) -> io::Result<()> {
        let Values { text, ends } = &batch.values;
        let counts = [batch.rows, ends.len(), text.len()].map(|count| count as u32);
        let numbers: Vec<_> = counts.iter().chain(ends).map(|number| number.to_ne_bytes()).collect();
        self.file.write_all(numbers.as_flattened())?;
        self.file.write_all(text.as_bytes())?;
        self.unread_batches += 1;
        self.bytes += batch.bytes() as u64;
        Ok(())
    }

    fn read(&mut self) -> io::Result<Batch> {
        let counts = self.read_numbers(3)?;
        let ends = self.read_numbers(counts[1] as usize)?;
        let mut text = vec![0; counts[2] as usize];
        self.file.read_exact(&mut text)?;
        self.unread_batches -= 1;
        let text = String::from_utf8(text).map_err(io::Error::other)?;
        Ok(Batch { rows: counts[0] as usize, values: Values { text, ends }, types: None })
    }

    fn read_numbers(&mut self, count: usize) -> io::Result<Vec<u32>> {
        let mut numbers = vec![[0; 4]; count];
        self.file.read_exact(numbers.as_flattened_mut())?;
        Ok(numbers.into_iter().map(u32::from_ne_bytes).collect())
    }
}

fn file_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Other, "a large result could not be kept in a temporary file").with_detail(error)
}
