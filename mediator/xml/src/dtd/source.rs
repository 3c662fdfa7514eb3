//! The files that make up a document, and places in them.

use std::sync::{Arc, OnceLock};

use mediator_diagnostic::{Diagnostic, Place};

use crate::decode::decode_file;

/// How far apart the places are that are worked out in advance.
const STRIDE: usize = 256;

#[derive(Debug)]
pub(super) struct Source {
    pub location: String,
    /// All lines end in LF.
    pub text: Arc<String>,
    /// The line and column at every `STRIDE` bytes, since a file may be one long line.
    marks: OnceLock<Vec<(u32, u32)>>,
}

impl Source {
    fn new(location: &str, mut text: String) -> Self {
        if text.starts_with('\u{FEFF}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { location: location.to_owned(), text: Arc::new(text), marks: OnceLock::new() }
    }

    pub fn decode(location: &str, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let hint = "name the file's encoding in its XML declaration";
        let text = decode_file(bytes).map_err(|error| Diagnostic::error(error.place(location), error.message, hint))?;
        Ok(Self::new(location, text))
    }

    pub fn place(&self, offset: usize) -> Place {
        let bytes = self.text.as_bytes();
        let marks = self.marks.get_or_init(|| {
            let mut marks = vec![(1, 1)];
            bytes.chunks_exact(STRIDE).for_each(|chunk| marks.push(advance(marks[marks.len() - 1], chunk)));
            marks
        });
        let offset = offset.min(bytes.len());
        let (line, column) = advance(marks[offset / STRIDE], &bytes[offset - offset % STRIDE..offset]);
        Place::new(&self.location, line, column)
    }
}

fn advance(start: (u32, u32), bytes: &[u8]) -> (u32, u32) {
    bytes.iter().fold(start, |(line, column), byte| match byte {
        b'\n' => (line + 1, 1),
        // These continue a character.
        0x80..=0xBF => (line, column),
        _ => (line, column + 1),
    })
}

/// A place in one of the sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Origin {
    pub source: usize,
    pub offset: usize,
}

/// A stretch of the flattened text that lasts until the next one starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub start: usize,
    pub origin: Origin,
    /// It is a copy of the source. Otherwise all of it counts as being at the origin.
    pub is_copy: bool,
}
