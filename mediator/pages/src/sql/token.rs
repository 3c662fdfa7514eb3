//! Splits SQL into tokens, just finely enough to tell code from quotes and comments in SQLite and PostgreSQL.

use std::borrow::Cow;

use super::SqlError;
use crate::parameter::split_reference;

#[derive(Debug, PartialEq)]
pub(super) enum Kind<'a> {
    /// A keyword or a name without quotes.
    Word,
    QuotedName,
    Number,
    /// A string without parameters.
    Text,
    Symbol,
    /// A string with parameters, its quoting undone.
    Template(Cow<'a, str>),
    /// `{@name}` outside quotes.
    Parameter(&'a str),
}

#[derive(Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind<'a>,
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether this is one of the keywords or symbols, which are given in lower case with spaces between them.
    pub fn is(&self, any_of: &str) -> bool {
        is_any_of(self.text, any_of)
    }

    /// The text, with the quoting of a name undone.
    pub fn name(&self) -> Cow<'_, str> {
        if self.kind != Kind::QuotedName {
            return self.text.into();
        }
        let quote = &self.text[..1];
        self.text[1..self.text.len() - 1].replace(&quote.repeat(2), quote).into()
    }
}

pub(super) fn is_any_of(text: &str, any_of: &str) -> bool {
    any_of.split(' ').any(|candidate| text.eq_ignore_ascii_case(candidate))
}

/// The position of the `)` that closes the `(` at `open`.
pub(super) fn closing(tokens: &[Token], open: usize) -> Option<usize> {
    let mut depth = 0;
    (open..tokens.len()).find(|&index| {
        depth += i32::from(tokens[index].is("(")) - i32::from(tokens[index].is(")"));
        depth == 0
    })
}

pub(super) fn tokens(sql: &str) -> Result<Vec<Token<'_>>, SqlError> {
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = sql[start..].chars().next() {
        let rest = &sql[start..];
        let placed = |error: SqlError| SqlError { offset: Some(start), ..error };
        start += if first.is_whitespace() {
            first.len_utf8()
        } else if let Some(length) = comment(rest).map_err(placed)? {
            length
        } else {
            let (kind, length) = token(first, rest).map_err(placed)?;
            tokens.push(Token { kind, start, text: &rest[..length] });
            length
        };
    }
    Ok(tokens)
}

fn comment(rest: &str) -> Result<Option<usize>, SqlError> {
    if rest.starts_with("--") {
        return Ok(Some(rest.find(['\n', '\r']).unwrap_or(rest.len())));
    }
    let Some(body) = rest.strip_prefix("/*") else { return Ok(None) };
    let end = body.find("*/").ok_or_else(|| never_closed("comment"))?;
    if body[..=end].contains("/*") {
        return Err(SqlError::new(
            "a comment holds `/*`",
            "remove it: databases disagree on where such a comment ends",
        ));
    }
    Ok(Some(end + 4))
}

fn token(first: char, rest: &str) -> Result<(Kind<'_>, usize), SqlError> {
    let length_while = |holds: fn(char) -> bool| rest.find(|c| !holds(c)).unwrap_or(rest.len());
    Ok(match first {
        '\'' => {
            let length = quoted(rest, b'\'', false)?;
            (string(rest[1..length - 1].replace("''", "'").into()), length)
        }
        '"' | '`' => (Kind::QuotedName, quoted(rest, first as u8, false)?),
        '$' => dollar_quoted(rest)?,
        '{' if rest.starts_with("{@") => {
            let (name, after) = split_reference(&rest[2..])?;
            (Kind::Parameter(name), rest.len() - after.len())
        }
        '0'..='9' => (Kind::Number, length_while(|c| c.is_ascii_alphanumeric() || c == '.' || c == '_')),
        _ if is_word_character(first) => match prefixed_string(rest)? {
            Some(string) => string,
            None => (Kind::Word, length_while(|c| is_word_character(c) || c == '$')),
        },
        _ => {
            let pair = ["<=", ">=", "<>", "!=", "==", "||", "?&", "@?"].iter().any(|pair| rest.starts_with(pair));
            let any_key = rest.starts_with("?|") && !rest.starts_with("?||");
            (Kind::Symbol, if pair || any_key { 2 } else { first.len_utf8() })
        }
    })
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn string(value: Cow<'_, str>) -> Kind<'_> {
    if value.contains("{@") { Kind::Template(value) } else { Kind::Text }
}

/// The length of the quoted text at the start of `rest`, in which a doubled quote stands for one.
fn quoted(rest: &str, quote: u8, backslash_escapes: bool) -> Result<usize, SqlError> {
    let bytes = rest.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        if byte == quote && bytes.get(at + 1) != Some(&quote) {
            return Ok(at + 1);
        }
        at += if byte == quote || backslash_escapes && byte == b'\\' { 2 } else { 1 };
    }
    Err(never_closed("quote"))
}

/// A string such as `E'…'` or `X'…'`, and its length.
fn prefixed_string(rest: &str) -> Result<Option<(Kind<'_>, usize)>, SqlError> {
    let starts = |prefix: &&str| rest.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    let Some(prefix) = ["e'", "x'", "b'", "n'", "u&'"].into_iter().find(starts) else { return Ok(None) };
    let quote = prefix.len() - 1;
    let length = quote + quoted(&rest[quote..], b'\'', prefix == "e'")?;
    let content = &rest[quote + 1..length - 1];
    let value = match prefix {
        _ if !content.contains("{@") => return Ok(Some((Kind::Text, length))),
        "n'" => Some(content.replace("''", "'")),
        "e'" => unescape(content),
        _ => None,
    };
    let undecoded = "a string with this prefix, or with a character given by its number, cannot hold a parameter";
    let value =
        value.ok_or_else(|| SqlError::new(undecoded, "put the parameter in a plain '…' string, and join with ||"))?;
    Ok(Some((string(value.into()), length)))
}

/// The value of an `E'…'` string. `None` if it gives a character by its number.
fn unescape(content: &str) -> Option<String> {
    let (mut value, mut characters) = (String::new(), content.chars());
    while let Some(c) = characters.next() {
        value.push(match (c, if matches!(c, '\\' | '\'') { characters.next()? } else { c }) {
            ('\\', '0'..='7' | 'x' | 'u' | 'U') => return None,
            ('\\', 'b') => '\u{8}',
            ('\\', 'f') => '\u{c}',
            ('\\', 'n') => '\n',
            ('\\', 'r') => '\r',
            ('\\', 't') => '\t',
            (_, itself) => itself,
        });
    }
    Some(value)
}

fn dollar_quoted(rest: &str) -> Result<(Kind<'_>, usize), SqlError> {
    let after_tag = rest[1..].trim_start_matches(is_word_character);
    let Some(body) = after_tag.strip_prefix('$').filter(|_| !rest[1..].starts_with(|c: char| c.is_ascii_digit()))
    else {
        return Err(own_placeholder());
    };
    let delimiter = &rest[..rest.len() - body.len()];
    let end = body.find(delimiter).ok_or_else(|| never_closed("quote"))?;
    Ok((string(body[..end].into()), end + 2 * delimiter.len()))
}

pub(super) fn own_placeholder() -> SqlError {
    SqlError::new("the database's own placeholders get no value", "write {@name}, or `?` and bind-params=\"name\"")
}

fn never_closed(what: &str) -> SqlError {
    SqlError::new(format!("this {what} is never closed"), "close it before the end of the query")
}
