use std::borrow::Cow;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: String,
    pub hint: String,
}

impl SyntaxError {
    pub(crate) fn new(offset: usize, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { offset, message: message.into(), hint: hint.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct EvalError {
    pub message: String,
}

impl EvalError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into() }
    }

    /// `text` is not what was wanted, which is named with its article: "a date".
    pub(crate) fn not_a(wanted: &str, text: &str) -> Self {
        Self::new(format!("'{}' is not {wanted}", excerpt(text)))
    }
}

pub(crate) type Result<T, E = EvalError> = std::result::Result<T, E>;

/// As much of `text` as suits a message.
pub(crate) fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}
