//! Reading through the text of a file or an entity.

use std::ops::Range;
use std::sync::Arc;

use super::source::Origin;
use crate::escape::is_legal_char;
use crate::names::{is_name_char, is_name_start, is_space};

/// What is wrong and where. It becomes a diagnostic once the sources are at hand.
pub(super) struct Fault {
    pub origin: Origin,
    pub message: String,
    pub hint: &'static str,
}

pub(super) const CORRECT_THE_XML: &str = "correct the XML here";

impl Fault {
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        Self { origin, message: message.into(), hint: CORRECT_THE_XML }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }
}

#[derive(Clone)]
pub(super) struct Cursor {
    pub text: Arc<String>,
    pub at: usize,
    pub end: usize,
    source: usize,
    /// For the text of an internal entity, the offset of the reference in the source.
    anchor: Option<usize>,
}

pub(super) enum Reference {
    Character(char),
    /// Where the name is.
    Entity(Range<usize>),
}

impl Cursor {
    pub fn in_file(text: Arc<String>, source: usize) -> Self {
        Self { at: 0, end: text.len(), text, source, anchor: None }
    }

    pub fn in_entity(text: Arc<String>, reference: Origin) -> Self {
        Self { anchor: Some(reference.offset), ..Self::in_file(text, reference.source) }
    }

    pub fn is_in_file(&self) -> bool {
        self.anchor.is_none()
    }

    pub fn origin(&self) -> Origin {
        self.origin_at(self.at)
    }

    pub fn origin_at(&self, offset: usize) -> Origin {
        Origin { source: self.source, offset: self.anchor.unwrap_or(offset) }
    }

    pub fn expected(&self, what: &str) -> Fault {
        let found = self.rest().chars().next().map_or("the end of the text".to_owned(), |c| format!("{c:?}"));
        Fault::new(self.origin(), format!("expected {what}, found {found}"))
    }

    pub fn rest(&self) -> &str {
        &self.text[self.at..self.end]
    }

    /// Unlike `rest`, it need not check that a character starts here.
    #[inline]
    fn bytes(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..self.end]
    }

    pub fn peek(&self) -> Option<u8> {
        self.bytes().first().copied()
    }

    #[inline]
    pub fn eat(&mut self, word: &str) -> bool {
        let found = self.bytes().starts_with(word.as_bytes());
        self.at += if found { word.len() } else { 0 };
        found
    }

    pub fn expect(&mut self, word: &str) -> Result<(), Fault> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Moves up to the first character that `stops`, or to the end, and gives what was passed.
    pub fn take_until(&mut self, stops: impl Fn(char) -> bool) -> &str {
        let start = self.at;
        self.at += self.rest().find(stops).unwrap_or(self.end - start);
        &self.text[start..self.at]
    }

    pub fn skip_space(&mut self) {
        self.at += self.bytes().iter().take_while(|&&byte| is_space(byte.into())).count();
    }

    /// Moves past something that starts with `opening` and ends with `closing`, if it is next.
    pub fn skip_between(&mut self, opening: &str, closing: &str) -> Result<bool, Fault> {
        let origin = self.origin();
        if !self.eat(opening) {
            return Ok(false);
        }
        let unclosed = || Fault::new(origin, format!("`{opening}` is not closed by `{closing}`"));
        self.at += memchr::memmem::find(self.bytes(), closing.as_bytes()).ok_or_else(unclosed)? + closing.len();
        Ok(true)
    }

    pub fn skip_comment_or_instruction(&mut self) -> Result<bool, Fault> {
        Ok(self.skip_between("<!--", "-->")? || self.skip_between("<?", "?>")?)
    }

    /// Moves past an XML declaration or an entity's text declaration.
    pub fn skip_declaration(&mut self) -> Result<(), Fault> {
        if self.rest().strip_prefix("<?xml").is_some_and(|rest| rest.starts_with(is_space)) {
            self.skip_between("<?", "?>")?;
        }
        Ok(())
    }

    pub fn name(&mut self) -> Result<Range<usize>, Fault> {
        if !self.rest().starts_with(starts_name) {
            return Err(self.expected("a name"));
        }
        let start = self.at;
        self.at += self.bytes().iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        self.take_until(|c| !is_name_char(c) && c != ':');
        Ok(start..self.at)
    }

    /// Moves past a quoted text and gives a cursor for what is between the quotes.
    pub fn literal(&mut self) -> Result<Cursor, Fault> {
        let start = self.at;
        if !self.skip_between("\"", "\"")? && !self.skip_between("'", "'")? {
            return Err(self.expected("a quotation mark"));
        }
        Ok(Self { at: start + 1, end: self.at - 1, ..self.clone() })
    }

    /// Moves past the reference that starts with the next character, `&` or `%`.
    pub fn reference(&mut self) -> Result<Reference, Fault> {
        let (origin, is_general) = (self.origin(), self.peek() == Some(b'&'));
        self.at += 1;
        let reference = if is_general && self.eat("#") {
            let radix = if self.eat("x") { 16 } else { 10 };
            let code = u32::from_str_radix(self.take_until(|c| !c.is_digit(radix)), radix).ok();
            code.and_then(char::from_u32).filter(|c| is_legal_char(*c)).map(Reference::Character)
        } else {
            self.name().ok().map(Reference::Entity)
        };
        reference.filter(|_| self.eat(";")).ok_or_else(|| {
            let (sign, escape) = if is_general { ('&', "&amp;") } else { ('%', "&#37;") };
            Fault::new(origin, format!("`{sign}` starts no valid reference; write `{escape}` for the character"))
        })
    }
}

pub(super) fn starts_name(c: char) -> bool {
    is_name_start(c) || c == ':'
}
