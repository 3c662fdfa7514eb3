//! The encodings of output, and what to do with characters that they lack.

use std::fmt::Write;

use encoding_rs::{DecoderResult, EncoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::decode::{is_ascii_label, is_latin1_label};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Charset {
    Utf8,
    /// With a byte order mark.
    Utf16,
    Utf16Le,
    Utf16Be,
    Ascii,
    Latin1,
    Legacy(&'static Encoding),
}

impl Charset {
    pub fn labelled(label: &str) -> Result<Self, String> {
        Ok(match Encoding::for_label_no_replacement(label.as_bytes()) {
            _ if is_ascii_label(label.as_bytes()) => Self::Ascii,
            _ if is_latin1_label(label.as_bytes()) => Self::Latin1,
            _ if label.eq_ignore_ascii_case("utf-16le") => Self::Utf16Le,
            Some(encoding) if encoding == UTF_8 => Self::Utf8,
            Some(encoding) if encoding == UTF_16LE => Self::Utf16,
            Some(encoding) if encoding == UTF_16BE => Self::Utf16Be,
            Some(encoding) => Self::Legacy(encoding),
            None => return Err(format!("the encoding `{}` is not supported; use UTF-8", label.escape_debug())),
        })
    }

    /// Of the encoding that is really written: the label ISO-8859-9 gives windows-1254.
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "UTF-8",
            Self::Utf16 => "UTF-16",
            Self::Utf16Le => "UTF-16LE",
            Self::Utf16Be => "UTF-16BE",
            Self::Ascii => "US-ASCII",
            Self::Latin1 => "ISO-8859-1",
            Self::Legacy(encoding) => encoding.name(),
        }
    }

    fn is_unicode(self) -> bool {
        !matches!(self, Self::Ascii | Self::Latin1 | Self::Legacy(_))
    }

    pub fn has(self, c: char) -> bool {
        match self {
            Self::Ascii => c.is_ascii(),
            Self::Latin1 => c <= '\u{FF}',
            Self::Legacy(encoding) => matches!(c, ' '..='~') || survives(encoding, c),
            _ => true,
        }
    }

    /// Replaces what the encoding lacks in `out[start..]` with character references.
    #[inline]
    pub fn refer(self, out: &mut String, start: usize) {
        if self.is_unicode() || out[start..].is_ascii() {
            return;
        }
        let Some(first) = out[start..].find(|c| !self.has(c)) else { return };
        for c in out.split_off(start + first).chars() {
            if self.has(c) { out.push(c) } else { write_reference(out, c) }
        }
    }

    pub fn encode(self, text: String) -> Result<Vec<u8>, String> {
        if !self.is_unicode()
            && let Some(c) = text.chars().find(|c| !self.has(*c))
        {
            return Err(format!(
                "the encoding {} lacks U+{:04X}, and no character reference can stand for it in a name, comment, \
                 instruction, script, style or plain text; use UTF-8",
                self.name(),
                u32::from(c)
            ));
        }
        Ok(match self {
            Self::Utf8 | Self::Ascii => text.into_bytes(),
            Self::Utf16 => [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Latin1 => encoding_rs::mem::encode_latin1_lossy(&text).into_owned(),
            Self::Legacy(encoding) => encoding.encode(&text).0.into_owned(),
        })
    }
}

pub(super) fn write_reference(out: &mut String, c: char) {
    // Writing to a string cannot fail.
    let _ = write!(out, "&#{};", u32::from(c));
}

/// Being encodable is not enough: Shift_JIS writes `¥` as the byte that is read as `\`.
fn survives(encoding: &'static Encoding, c: char) -> bool {
    let (mut utf8, mut encoded, mut decoded) = ([0; 4], [0; 16], [0; 16]);
    let text = &*c.encode_utf8(&mut utf8);
    let (written, _, length) = encoding.new_encoder().encode_from_utf8_without_replacement(text, &mut encoded, true);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let (read, _, length) = decoder.decode_to_utf8_without_replacement(&encoded[..length], &mut decoded, true);
    written == EncoderResult::InputEmpty && read == DecoderResult::InputEmpty && decoded[..length] == *text.as_bytes()
}
