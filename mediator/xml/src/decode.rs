//! From bytes to text. Encodings and their labels are those of the WHATWG Encoding Standard.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::XmlError;

/// Decodes an XML document by its byte order mark, else `charset`, else its declaration, else as UTF-8.
pub fn decode<'a>(bytes: &'a [u8], charset: Option<&str>) -> Result<Cow<'a, str>, XmlError> {
    if Encoding::for_bom(bytes).is_some() {
        return decode_text(bytes);
    }
    let encoding = match (bytes, charset) {
        // No other encoding has a zero byte here, and the label `utf-16` would not tell the byte order.
        ([b'<', 0, ..], _) => UTF_16LE,
        ([0, b'<', ..], _) => UTF_16BE,
        (_, Some(charset)) => labelled(charset.as_bytes())?,
        // A declaration that is readable as ASCII is not in UTF-16, whatever it says.
        (_, None) => declared_label(bytes).map_or(Ok(UTF_8), labelled)?.output_encoding(),
    };
    decode_as(encoding, bytes)
}

/// Decodes a file as other XML tools do, for which ISO-8859-1 is not windows-1252. UTF-8 is not copied.
pub(crate) fn decode_file(mut bytes: Vec<u8>) -> Result<String, XmlError> {
    if declared_label(&bytes).is_some_and(is_latin1_label) && !bytes.is_ascii() {
        return Ok(encoding_rs::mem::decode_latin1(&bytes).into_owned());
    }
    let length = match decode(&bytes, None)? {
        Cow::Owned(text) => return Ok(text),
        Cow::Borrowed(text) => text.len(),
    };
    bytes.drain(..bytes.len() - length);
    String::from_utf8(bytes).map_err(|error| XmlError::at("", 0, error.to_string()))
}

pub(crate) fn is_ascii_label(label: &[u8]) -> bool {
    matches!(&*label.trim_ascii().to_ascii_lowercase(), b"us-ascii" | b"ascii" | b"ansi_x3.4-1968")
}

/// WHATWG gives the labels of ASCII and ISO-8859-1 to windows-1252, whose own labels all end in its number.
pub(crate) fn is_latin1_label(label: &[u8]) -> bool {
    Encoding::for_label(label) == Some(WINDOWS_1252) && !label.trim_ascii().ends_with(b"1252") && !is_ascii_label(label)
}

/// Decodes a text file by its byte order mark, else as UTF-8.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>, XmlError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    decode_as(encoding, &bytes[mark..])
}

fn labelled(label: &[u8]) -> Result<&'static Encoding, XmlError> {
    Encoding::for_label_no_replacement(label).ok_or_else(|| {
        let shown = label[..label.len().min(40)].escape_ascii();
        XmlError::at("", 0, format!("the encoding `{shown}` is not supported; use UTF-8"))
    })
}

fn declared_label(bytes: &[u8]) -> Option<&[u8]> {
    let rest = bytes.strip_prefix(b"<?xml").filter(|rest| rest.first().is_some_and(u8::is_ascii_whitespace))?;
    let declaration = &rest[..memchr::memchr(b'>', rest)?];
    let keyword = memchr::memmem::find(declaration, b"encoding")?;
    declaration[keyword..].split(|byte| matches!(byte, b'"' | b'\'')).nth(1)
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Result<Cow<'a, str>, XmlError> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        let before = valid_start(encoding, bytes);
        let message = format!("the bytes here are not valid {}; save the text as UTF-8", encoding.name());
        XmlError::at(&before, before.len(), message)
    })
}

/// The text before the first malformed bytes.
fn valid_start(encoding: &'static Encoding, mut bytes: &[u8]) -> String {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::new();
    loop {
        text.reserve(bytes.len() + char::MAX.len_utf8());
        match decoder.decode_to_string_without_replacement(bytes, &mut text, true) {
            (DecoderResult::OutputFull, read) => bytes = &bytes[read..],
            _ => return text,
        }
    }
}
