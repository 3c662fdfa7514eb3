//! Names of elements and attributes, and the mapping from SQL's names to them.

use std::borrow::Cow;
use std::fmt;

pub const XML: &str = roxmltree::NS_XML_URI;
pub const XMLNS: &str = roxmltree::NS_XMLNS_URI;
pub const MEDIATOR: &str = "urn:mediator";
pub const XSI: &str = "http://www.w3.org/2001/XMLSchema-instance";

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    pub local: String,
    pub namespace: Option<String>,
}

impl Name {
    /// An empty namespace is none, as in `xmlns=""`.
    pub fn new(local: &str, namespace: Option<&str>) -> Self {
        Self { local: local.to_owned(), namespace: namespace.filter(|uri| !uri.is_empty()).map(str::to_owned) }
    }

    pub fn is(&self, local: &str, namespace: Option<&str>) -> bool {
        self.local == local && self.namespace.as_deref() == namespace
    }
}

impl From<&str> for Name {
    fn from(local: &str) -> Self {
        Self::new(local, None)
    }
}

impl From<String> for Name {
    fn from(local: String) -> Self {
        Self { local, namespace: None }
    }
}

/// Writes `{namespace}local`, or `local` alone.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{{{namespace}}}{}", self.local),
            None => f.write_str(&self.local),
        }
    }
}

/// The namespace and local name in what a displayed [`Name`] wrote.
pub(crate) fn split_expanded(name: &str) -> (Option<&str>, &str) {
    match name.strip_prefix('{').and_then(|rest| rest.rsplit_once('}')) {
        Some((namespace, local)) => (Some(namespace), local),
        None => (None, name),
    }
}

/// Whether `text` is an XML name without a colon.
pub fn is_name(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    text.starts_with(is_name_start) && (text.bytes().all(is_plain) || text.chars().all(is_name_char))
}

/// XML 1.0's NameStartChar, without the colon.
#[inline]
pub fn is_name_start(c: char) -> bool {
    matches!(c, 'a'..='z' | 'A'..='Z' | '_' | '\u{C0}'..='\u{D6}' | '\u{D8}'..='\u{F6}' | '\u{F8}'..='\u{2FF}'
        | '\u{370}'..='\u{37D}' | '\u{37F}'..='\u{1FFF}' | '\u{200C}'..='\u{200D}' | '\u{2070}'..='\u{218F}'
        | '\u{2C00}'..='\u{2FEF}' | '\u{3001}'..='\u{D7FF}' | '\u{F900}'..='\u{FDCF}' | '\u{FDF0}'..='\u{FFFD}'
        | '\u{10000}'..='\u{EFFFF}')
}

/// XML 1.0's NameChar, without the colon.
#[inline]
pub fn is_name_char(c: char) -> bool {
    is_name_start(c) || matches!(c, '0'..='9' | '-' | '.' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}'..='\u{2040}')
}

/// XML's white space.
#[inline]
pub fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// Stands for the empty name, which SQLite allows.
const EMPTY_NAME: &str = "_x0000_";

/// A legal XML name for any SQL name, in the notation of SQL/XML: `Unit Price` gives `Unit_x0020_Price`.
///
/// Only what must be escaped is, so `pos_x` and `xml_data` stay as they are.
pub fn escape_name(sql: &str) -> Cow<'_, str> {
    if sql.is_empty() {
        return Cow::Borrowed(EMPTY_NAME);
    }
    if !sql.char_indices().any(|(at, c)| needs_escape(sql, at, c)) {
        return Cow::Borrowed(sql);
    }
    let mut name = String::new();
    for (at, c) in sql.char_indices() {
        match u32::from(c) {
            _ if !needs_escape(sql, at, c) => name.push(c),
            code @ ..=0xFFFF => name.push_str(&format!("_x{code:04X}_")),
            code => name.push_str(&format!("_x{code:06X}_")),
        }
    }
    Cow::Owned(name)
}

fn needs_escape(sql: &str, at: usize, c: char) -> bool {
    // An attribute called `xmlns` would declare a namespace.
    let legal = if at == 0 { is_name_start(c) && sql != "xmlns" } else { is_name_char(c) };
    !legal || escape_digits(&sql[at..]).is_some()
}

/// The digits, if `text` starts as an escape does.
fn escape_digits(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("_x")?;
    let length = rest.bytes().take(8).take_while(u8::is_ascii_hexdigit).count();
    (length >= 4).then(|| &rest[..length])
}

/// The inverse of [`escape_name`].
pub fn unescape_name(xml: &str) -> Cow<'_, str> {
    if xml == EMPTY_NAME {
        return Cow::Borrowed("");
    }
    if !xml.contains("_x") {
        return Cow::Borrowed(xml);
    }
    let mut name = String::new();
    let mut rest = xml;
    while let Some(first) = rest.chars().next() {
        let (c, after) = leading_escape(rest).unwrap_or((first, &rest[first.len_utf8()..]));
        name.push(c);
        rest = after;
    }
    Cow::Owned(name)
}

fn leading_escape(text: &str) -> Option<(char, &str)> {
    let digits = escape_digits(text)?;
    let after = text["_x".len() + digits.len()..].strip_prefix('_')?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, after))
}
