//! What a form is made from.

use mediator_xml::{Element, ScalarType, Shape, unescape_name};

/// The inputs of a start are `InOut`, without a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    In,
    InOut,
    Out,
}

#[derive(Clone, Debug)]
pub struct Parameter<'a> {
    pub name: &'a str,
    pub mode: Mode,
    pub optional: bool,
    pub value: Value<'a>,
}

#[derive(Clone, Debug)]
pub enum Value<'a> {
    Variable(ScalarType, Option<&'a str>),
    Document(DocumentValue<'a>),
    File(FileValue<'a>),
}

/// Elements that refer to stored content.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileValue<'a> {
    /// These two are as for a document.
    pub shown: Option<&'a Element>,
    pub latest: Option<&'a Element>,
    pub upload: Option<&'a Element>,
}

#[derive(Clone, Debug, Default)]
pub struct DocumentValue<'a> {
    /// `None` for `any`.
    pub shape: Option<Shape>,
    /// As it was when the form was first made. That of an `out` parameter is replaced without being displayed.
    pub shown: Option<&'a Element>,
    /// After a conflict, the document that the result will be measured against.
    pub latest: Option<&'a Element>,
    /// The only top-level fields that may change.
    pub allowed: Option<&'a [String]>,
    /// The key column, if the document belongs to a collection.
    pub key: Option<&'a str>,
    /// Then the key cannot change. Without an original, the source may generate it.
    pub has_original: bool,
}

impl DocumentValue<'_> {
    pub(crate) fn is_key(&self, field: &str) -> bool {
        self.key.is_some_and(|key| unescape_name(field).to_lowercase() == unescape_name(key).to_lowercase())
    }

    pub(crate) fn may_change(&self, field: &str) -> bool {
        self.allowed.is_none_or(|allowed| allowed.iter().any(|name| name == field))
            && !(self.has_original && self.is_key(field))
    }
}
