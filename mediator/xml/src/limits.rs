//! One quick pass over the markup that refuses what the parser must not see.
//!
//! The parser is quadratic in an element's attributes and in the prefixes in scope, expands entities, and has no limit
//! on depth. Well-formedness is left to it: where this pass loses the thread, the parser reports an error.

use memchr::{memchr, memchr3, memmem};

use crate::XmlError;

/// Elements inside one another.
pub const MAX_DEPTH: usize = 100;
/// The same for a stylesheet or a document that is read from a file.
pub const MAX_FILE_DEPTH: usize = 256;
/// Attributes of one element, not counting declarations of namespaces.
pub const MAX_ATTRIBUTES: usize = 256;
/// Prefixes declared by one element and its ancestors together.
pub const MAX_PREFIXES: usize = 256;
/// The length of a namespace's name. Every element holds a copy of it.
pub const MAX_NAMESPACE_BYTES: usize = 512;

pub(crate) fn check(text: &str, max_depth: usize) -> Result<(), XmlError> {
    let mut scan = Scan { text, at: 0, max_depth, prefixes: Vec::new() };
    while let Some(distance) = memchr(b'<', scan.rest()) {
        scan.at += distance;
        match scan.rest() {
            [_, b'/', ..] => scan.end_tag(),
            [_, b'?', ..] => scan.skip("<?", "?>"),
            [_, b'!', b'-', b'-', ..] => scan.skip("<!--", "-->"),
            [_, b'!', b'[', ..] => scan.skip("<![", "]]>"),
            [_, b'!', ..] => scan.declaration()?,
            _ => scan.start_tag()?,
        }
    }
    Ok(())
}

struct Scan<'a> {
    text: &'a str,
    at: usize,
    max_depth: usize,
    /// For each open element, how many prefixes it and its ancestors declare.
    prefixes: Vec<usize>,
}

impl<'a> Scan<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip(&mut self, opening: &str, closing: &str) {
        self.at += opening.len();
        self.at += memmem::find(self.rest(), closing.as_bytes()).map_or(self.rest().len(), |at| at + closing.len());
    }

    fn end_tag(&mut self) {
        self.prefixes.pop();
        self.at += "</".len();
    }

    /// A DTD may stay only if the document means the same without it.
    fn declaration(&mut self) -> Result<(), XmlError> {
        let rest = self.rest();
        let is_doctype = rest.starts_with(b"<!DOCTYPE");
        let length = rest.iter().position(|&byte| byte == b'>' || is_doctype && byte == b'[').unwrap_or(rest.len());
        let has_literal = rest[..length].iter().any(|byte| matches!(byte, b'"' | b'\''));
        let refusal = if is_doctype && has_literal {
            "the DOCTYPE refers to an external DTD, which is never read; remove the DOCTYPE"
        } else if rest.starts_with(b"<!ENTITY") {
            "the DTD declares an entity, which is not allowed; write its text where it is used"
        } else if rest.starts_with(b"<!ATTLIST") && has_literal {
            "the DTD declares a default for an attribute, which is not allowed; write the attribute where it is used"
        } else {
            self.at += length;
            return Ok(());
        };
        Err(XmlError::at(self.text, self.at, refusal))
    }

    fn start_tag(&mut self) -> Result<(), XmlError> {
        let (text, start) = (self.text, self.at);
        let refuse = |message| Err(XmlError::over_limit(text, start, message));
        if self.prefixes.len() == self.max_depth {
            return refuse(format!("elements are nested deeper than the limit of {}", self.max_depth));
        }
        let mut attributes = 0;
        let mut prefixes = self.prefixes.last().copied().unwrap_or(0);
        while let Some((name, value)) = self.attribute() {
            let declares_prefix = name.starts_with(b"xmlns:");
            // The parser takes `p:xmlns` for `xmlns`.
            let declares = declares_prefix || name == b"xmlns" || name.ends_with(b":xmlns");
            prefixes += usize::from(declares_prefix);
            attributes += usize::from(!declares);
            if attributes > MAX_ATTRIBUTES {
                return refuse(format!("the element has more attributes than the limit of {MAX_ATTRIBUTES}"));
            } else if prefixes > MAX_PREFIXES {
                return refuse(format!("more namespace prefixes are in scope than the limit of {MAX_PREFIXES}"));
            } else if declares && value.len() > MAX_NAMESPACE_BYTES {
                return refuse(format!("a namespace is longer than the limit of {MAX_NAMESPACE_BYTES} bytes"));
            }
        }
        if !text.as_bytes()[..self.at].ends_with(b"/>") {
            self.prefixes.push(prefixes);
        }
        Ok(())
    }

    /// Moves past the tag's next attribute and gives its name and value, or else moves past the tag.
    fn attribute(&mut self) -> Option<(&'a [u8], &'a [u8])> {
        let (before, stop) = self.take(memchr3(b'>', b'"', b'\'', self.rest()))?;
        if stop == b'>' {
            return None;
        }
        let (value, _) = self.take(memchr(stop, self.rest()))?;
        let name = before.rsplit(|byte| byte.is_ascii_whitespace() || *byte == b'=').find(|word| !word.is_empty());
        Some((name.unwrap_or_default(), value))
    }

    /// Moves past `length` bytes and the delimiter after them, and gives both. Without a length, moves to the end.
    fn take(&mut self, length: Option<usize>) -> Option<(&'a [u8], u8)> {
        let rest = self.rest();
        self.at += length.map_or(rest.len(), |length| length + 1);
        length.map(|length| (&rest[..length], rest[length]))
    }
}
