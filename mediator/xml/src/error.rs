//! Why a text could not be read as XML.

use mediator_diagnostic::Place;

/// Lines and columns count characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct XmlError {
    pub line: u32,
    pub column: u32,
    pub message: String,
    /// The text may be well-formed, but it exceeds a limit.
    pub over_limit: bool,
}

impl XmlError {
    pub(crate) fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let Place { line, column, .. } = Place::at("", text, offset);
        Self { line, column, message: message.into(), over_limit: false }
    }

    pub(crate) fn over_limit(text: &str, offset: usize, message: String) -> Self {
        Self { over_limit: true, ..Self::at(text, offset, message) }
    }

    pub fn place(&self, file: &str) -> Place {
        Place::new(file, self.line, self.column)
    }
}
