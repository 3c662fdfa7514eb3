//! Reads tokens on demand. The parser knows whether it wants an operand or an operator, which is all that XPath's
//! rules for telling `*`, `div` and the like from names come to.

use mediator_xml::{is_name_char, is_name_start};

use crate::error::{SyntaxError, excerpt};
use crate::is_space;

#[derive(Clone, Copy)]
pub(super) struct Scanner<'s> {
    text: &'s str,
    /// Whether `#` starts a comment.
    comments: bool,
    /// Where the next token starts.
    pub start: usize,
    /// Where the last token ended.
    pub end: usize,
}

/// A name as written. The local part of `prefix:*` is `*`.
#[derive(Clone, Copy)]
pub(super) struct WrittenName<'s> {
    pub prefix: Option<&'s str>,
    pub local: &'s str,
    pub offset: usize,
}

impl<'s> Scanner<'s> {
    pub fn new(text: &'s str, comments: bool) -> Self {
        let mut scanner = Self { text, comments, start: 0, end: 0 };
        scanner.take(0);
        scanner
    }

    pub fn rest(&self) -> &'s str {
        &self.text[self.start..]
    }

    /// The parser tries some thirty symbols after each operand, and nearly all fail at their first byte.
    #[inline]
    pub fn at(&self, symbol: &str) -> bool {
        let ahead = |index| self.text.as_bytes().get(self.start + index);
        symbol.as_bytes().iter().enumerate().all(|(index, byte)| ahead(index) == Some(byte))
    }

    /// Takes the symbol, or the whole word, if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.at(token) && self.take_if_whole(token)
    }

    fn take_if_whole(&mut self, token: &str) -> bool {
        let found = !token.starts_with(is_name_start) || self.word() == token;
        if found {
            self.take(token.len());
        }
        found
    }

    /// The name without a colon that is next, or nothing.
    pub fn word(&self) -> &'s str {
        leading_word(self.rest())
    }

    pub fn name(&mut self) -> Option<WrittenName<'s>> {
        let (first, offset) = (self.word(), self.start);
        if first.is_empty() {
            return None;
        }
        let second = match self.rest()[first.len()..].strip_prefix(':') {
            Some(after) if after.starts_with('*') => "*",
            Some(after) => leading_word(after),
            None => "",
        };
        if second.is_empty() {
            return Some(WrittenName { prefix: None, local: self.take(first.len()), offset });
        }
        self.take(first.len() + 1 + second.len());
        Some(WrittenName { prefix: Some(first), local: second, offset })
    }

    pub fn at_number(&self) -> bool {
        let rest = self.rest();
        rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit())
    }

    /// Whether the last token is a name that took the minus before an operand, as in `$a-$b`.
    pub fn swallowed_minus(&self) -> bool {
        self.text[..self.end].ends_with('-') && (self.at_number() || self.at("$") || self.at("("))
    }

    pub fn number(&mut self) -> Result<&'s str, SyntaxError> {
        let digits = |text: &'s str| text.trim_start_matches(|c: char| c.is_ascii_digit());
        let after_whole = digits(self.rest());
        let after = after_whole.strip_prefix('.').map_or(after_whole, digits);
        let exponent = after.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
        if exponent.is_some_and(|rest| digits(rest).len() < rest.len()) {
            return Err(self.error("a number cannot have an exponent", "write out its digits"));
        }
        Ok(self.take(self.rest().len() - after.len()))
    }

    /// The text between the quotes, if a string is next.
    pub fn string(&mut self) -> Result<Option<&'s str>, SyntaxError> {
        let Some(quote) = self.rest().chars().next().filter(|c| matches!(c, '\'' | '"')) else { return Ok(None) };
        let Some(length) = self.rest()[1..].find(quote) else {
            return Err(self.error("this string never ends", format!("close it with {quote}")));
        };
        Ok(Some(&self.take(length + 2)[1..=length]))
    }

    pub fn expect(&mut self, symbol: &str, hint: &str) -> Result<(), SyntaxError> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"), hint)) }
    }

    pub fn expected(&self, wanted: &str, hint: &str) -> SyntaxError {
        let found = match (self.word(), self.rest().chars().next()) {
            (_, None) => "the end".to_owned(),
            ("", Some(symbol)) => format!("`{symbol}`"),
            (word, _) => format!("`{}`", excerpt(word)),
        };
        self.error(format!("expected {wanted}, found {found}"), hint)
    }

    pub fn error(&self, message: impl Into<String>, hint: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.start, message, hint)
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (token, mut rest) = self.rest().split_at(length);
        self.end = self.start + length;
        rest = rest.trim_start_matches(is_space);
        while self.comments && rest.starts_with('#') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start_matches(is_space);
        }
        self.start = self.text.len() - rest.len();
        token
    }
}

fn leading_word(text: &str) -> &str {
    if !text.starts_with(is_name_start) {
        return "";
    }
    &text[..text.find(|c| !is_name_char(c)).unwrap_or(text.len())]
}
