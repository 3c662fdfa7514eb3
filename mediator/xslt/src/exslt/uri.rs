//! `str:encode-uri` and `str:decode-uri`.

use encoding_rs::Encoding;
use mediator_xml::legal_text;
use percent_encoding::{percent_decode_str, percent_encode_byte};

const MARKS: &str = "-_.!~*'()";
const RESERVED: &str = ";/?:@&=+$,[]";

/// With `escape_reserved` the text is data, so even a `%` that looks like an escape is escaped.
pub(super) fn encode(text: &str, escape_reserved: bool, encoding: &str) -> Result<String, String> {
    let encoding = named(encoding)?;
    let mut encoded = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_syntax = RESERVED.contains(character) || starts_with_escape(&text[at..]);
        if character.is_ascii_alphanumeric() || MARKS.contains(character) || (is_syntax && !escape_reserved) {
            encoded.push(character);
        } else {
            let (bytes, _, unmappable) = encoding.encode(&text[at..at + character.len_utf8()]);
            let bytes: &[u8] = if unmappable { b"?" } else { &bytes };
            encoded.extend(bytes.iter().copied().map(percent_encode_byte));
        }
    }
    Ok(encoded)
}

/// Escapes that stand for no character of XML become U+FFFD.
pub(super) fn decode(text: &str, encoding: &str) -> Result<String, String> {
    let encoding = named(encoding)?;
    let mut decoded = String::with_capacity(text.len());
    // Characters beyond ASCII are no bytes of the encoding, and stay as they are.
    for part in text.split_inclusive(|character: char| !character.is_ascii()) {
        let ascii = part.trim_end_matches(|character: char| !character.is_ascii());
        let bytes: Vec<u8> = percent_decode_str(ascii).collect();
        decoded.push_str(&legal_text(&encoding.decode_without_bom_handling(&bytes).0));
        decoded.push_str(&part[ascii.len()..]);
    }
    Ok(decoded)
}

fn named(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label(label.as_bytes())
        .filter(|encoding| encoding.is_ascii_compatible())
        .ok_or_else(|| format!("`{label:.80}` is not a supported encoding for URIs"))
}

fn starts_with_escape(text: &str) -> bool {
    matches!(text.as_bytes(), [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}
