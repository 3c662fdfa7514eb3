//! Comments, processing instructions and CDATA sections, whose text has no escapes and must not end them.

use super::charset::{Charset, write_reference};
use crate::legal_text;

pub(super) fn write_comment(out: &mut String, text: &str, is_html: bool) {
    out.push_str("<!--");
    // HTML takes `<!-->` and `<!--->` for whole comments.
    if is_html && (text.starts_with('>') || text.starts_with("->")) {
        out.push(' ');
    }
    let text = legal_text(text);
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        out.push(c);
        if c == '-' && matches!(chars.peek(), None | Some('-')) {
            out.push(' ');
        }
    }
    out.push_str("-->");
}

pub(super) fn write_instruction(out: &mut String, target: &str, data: &str, is_html: bool) {
    out.push_str("<?");
    out.push_str(target);
    if !data.is_empty() {
        out.push(' ');
        out.push_str(&legal_text(data).replace("?>", "? >"));
    }
    out.push_str(if is_html { ">" } else { "?>" });
}

const CDATA_START: &str = "<![CDATA[";
const CDATA_END: &str = "]]>";

/// With `continues`, `out` ends with the text before this one, and a section that ends there is extended.
pub(super) fn write_cdata(out: &mut String, text: &str, charset: Charset, continues: bool) {
    let mut is_open = continues && out.ends_with(CDATA_END);
    if is_open {
        out.truncate(out.len() - CDATA_END.len());
    }
    for c in legal_text(text).chars() {
        let needs_reference = c == '\r' || !charset.has(c);
        if is_open && (needs_reference || c == '>' && out.ends_with("]]")) {
            out.push_str(CDATA_END);
            is_open = false;
        }
        if needs_reference {
            write_reference(out, c);
            continue;
        }
        if !std::mem::replace(&mut is_open, true) {
            out.push_str(CDATA_START);
        }
        out.push(c);
    }
    if is_open {
        out.push_str(CDATA_END);
    }
}
