use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A string whose clones and slices copy no characters.
#[derive(Clone)]
pub struct Text<'t>(Storage<'t>);

#[derive(Clone)]
enum Storage<'t> {
    Borrowed(&'t str),
    Shared(Arc<String>, Range<usize>),
}

impl Text<'_> {
    /// The memory that nothing but this keeps in use. For a slice, that is the whole string.
    pub fn own_bytes(&self) -> usize {
        match &self.0 {
            Storage::Shared(text, _) if Arc::strong_count(text) == 1 => text.capacity(),
            _ => 0,
        }
    }

    /// The range is in bytes.
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self(match &self.0 {
            Storage::Borrowed(text) => Storage::Borrowed(&text[range]),
            Storage::Shared(text, own) => Storage::Shared(text.clone(), own.start + range.start..own.start + range.end),
        })
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            Storage::Borrowed(text) => text,
            Storage::Shared(text, range) => &text[range.clone()],
        }
    }
}

impl<'t> From<&'t str> for Text<'t> {
    #[inline]
    fn from(text: &'t str) -> Self {
        Self(Storage::Borrowed(text))
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        match text.len() {
            0 => Self::default(),
            length => Self(Storage::Shared(Arc::new(text), 0..length)),
        }
    }
}

impl<'t> From<Cow<'t, str>> for Text<'t> {
    fn from(text: Cow<'t, str>) -> Self {
        match text {
            Cow::Borrowed(text) => text.into(),
            Cow::Owned(text) => text.into(),
        }
    }
}

impl Default for Text<'_> {
    fn default() -> Self {
        "".into()
    }
}

impl Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl Hash for Text<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
