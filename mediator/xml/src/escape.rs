//! Turning any text into text that XML can carry.

use std::borrow::Cow;

use crate::names::is_space;

const REPLACEMENT: &str = "\u{FFFD}";

/// The first byte of U+FFFE and U+FFFF, which XML forbids, and of many characters that it allows.
const NONCHARACTER_LEAD: u8 = 0xEF;

/// For each byte, whether it may start a character that cannot be copied as it is.
type Stops = [bool; 256];

const FORBIDDEN: Stops = forbidden_and(b"");
const TEXT: Stops = forbidden_and(b"&<>\r");
const ATTRIBUTE: Stops = forbidden_and(b"&<>\r\"\t\n");
const HTML_ATTRIBUTE: Stops = forbidden_and(b"&\r\"");

const fn forbidden_and(mut markup: &[u8]) -> Stops {
    let mut stops = [false; 256];
    let mut control = 0;
    while control < b' ' {
        stops[control as usize] = !matches!(control, b'\t' | b'\n' | b'\r');
        control += 1;
    }
    stops[NONCHARACTER_LEAD as usize] = true;
    while let [byte, rest @ ..] = markup {
        stops[*byte as usize] = true;
        markup = rest;
    }
    stops
}

/// Appends `text` as an element's content. Characters that XML 1.0 forbids become U+FFFD.
pub fn escape_text(out: &mut String, text: &str) {
    escape(out, text, &TEXT);
}

/// Appends `text` as an attribute's value, for use between double quotes.
pub fn escape_attribute(out: &mut String, text: &str) {
    escape(out, text, &ATTRIBUTE);
}

/// The same for HTML, where XSLT wants `<` and `&{` left as they are.
pub(crate) fn escape_html_attribute(out: &mut String, text: &str) {
    for piece in text.split_inclusive('{') {
        let escaped = piece.strip_suffix("&{").unwrap_or(piece);
        escape(out, escaped, &HTML_ATTRIBUTE);
        out.push_str(&piece[escaped.len()..]);
    }
}

/// `text` with U+FFFD for each character that XML 1.0 forbids.
pub fn legal_text(text: &str) -> Cow<'_, str> {
    if next_stop(text, &FORBIDDEN).is_none() {
        return Cow::Borrowed(text);
    }
    let mut legal = String::with_capacity(text.len());
    escape(&mut legal, text, &FORBIDDEN);
    Cow::Owned(legal)
}

pub(crate) fn is_legal_char(c: char) -> bool {
    is_space(c) || c >= ' ' && !matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// Whether XML 1.0 allows every character.
pub(crate) fn is_legal(text: &str) -> bool {
    // Without an early exit, the compiler tests many bytes at once.
    let is_suspect = |byte: u8| byte < b' ' && !matches!(byte, b'\t' | b'\n' | b'\r') || byte == NONCHARACTER_LEAD;
    !text.bytes().fold(false, |found, byte| found | is_suspect(byte)) || text.chars().all(is_legal_char)
}

fn next_stop(text: &str, stops: &Stops) -> Option<usize> {
    text.bytes().position(|byte| stops[usize::from(byte)])
}

fn escape(out: &mut String, mut text: &str, stops: &Stops) {
    while let Some(stop) = next_stop(text, stops) {
        let end = stop + if text.as_bytes()[stop] == NONCHARACTER_LEAD { 3 } else { 1 };
        out.push_str(&text[..stop]);
        out.push_str(match &text.as_bytes()[stop..end] {
            b"&" => "&amp;",
            b"<" => "&lt;",
            b">" => "&gt;",
            b"\"" => "&quot;",
            b"\t" => "&#9;",
            b"\n" => "&#10;",
            b"\r" => "&#13;",
            [_] | [_, 0xBF, 0xBE | 0xBF] => REPLACEMENT,
            _ => &text[stop..end],
        });
        text = &text[end..];
    }
    out.push_str(text);
}
