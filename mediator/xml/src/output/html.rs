//! What the html method knows about HTML's elements and attributes. Names are matched in any case.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, utf8_percent_encode};

use super::raw_text::Enclosing;
use crate::escape::escape_html_attribute;
use crate::escape_attribute;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// White space around it shows. Unknown elements count as this.
    Inline,
    /// White space around it and at the ends of its content does not show.
    Block,
    Head,
    Meta,
    VoidInline,
    VoidBlock,
    /// A block whose content is left as it is.
    Paragraph,
    /// Its text is not escaped.
    Script,
    /// A browser may read its content as text that ends at the first end tag of its name.
    Opaque,
    /// In SVG and MathML, a browser reads `script` and `style` as it does any other element.
    Foreign,
}

impl Kind {
    pub fn of(name: &str) -> Self {
        match lower_case(name, &mut [0; LONGEST_NAME]) {
            b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"caption" | b"center" | b"colgroup"
            | b"dd" | b"dir" | b"div" | b"dl" | b"dt" | b"fieldset" | b"figure" | b"footer" | b"form" | b"frameset"
            | b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6" | b"header" | b"html" | b"legend" | b"li" | b"main"
            | b"menu" | b"nav" | b"ol" | b"optgroup" | b"option" | b"section" | b"table" | b"tbody" | b"td"
            | b"tfoot" | b"th" | b"thead" | b"tr" | b"ul" => Self::Block,
            b"head" => Self::Head,
            b"meta" => Self::Meta,
            b"basefont" | b"br" | b"embed" | b"img" | b"input" | b"source" | b"track" | b"wbr" => Self::VoidInline,
            b"area" | b"base" | b"col" | b"frame" | b"hr" | b"isindex" | b"link" | b"param" => Self::VoidBlock,
            b"p" | b"pre" | b"listing" => Self::Paragraph,
            b"script" | b"style" => Self::Script,
            b"iframe" | b"noembed" | b"noframes" | b"noscript" | b"textarea" | b"title" | b"xmp" => Self::Opaque,
            b"svg" | b"math" => Self::Foreign,
            _ => Self::Inline,
        }
    }

    pub fn is_void(self) -> bool {
        matches!(self, Self::Meta | Self::VoidInline | Self::VoidBlock)
    }

    pub fn is_block(self) -> bool {
        matches!(self, Self::Block | Self::Head | Self::Meta | Self::VoidBlock | Self::Paragraph)
    }
}

/// Whether white space added inside an XHTML element would change it.
pub(super) fn keeps_space(name: &str) -> bool {
    matches!(name, "pre" | "textarea" | "script" | "style")
}

const LONGEST_NAME: usize = 10;

/// Empty for a name that is longer than any known one.
fn lower_case<'a>(name: &str, buffer: &'a mut [u8; LONGEST_NAME]) -> &'a [u8] {
    let Some(lower) = buffer.get_mut(..name.len()) else { return &[] };
    lower.iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte.to_ascii_lowercase());
    lower
}

/// Besides all that is not ASCII.
const ESCAPED_IN_URI: &AsciiSet = &AsciiSet::EMPTY.add(b' ').add(b'"');

/// Writes what follows the name of an attribute in no namespace.
pub(super) fn write_value(out: &mut String, element: &str, name: &str, value: &str, enclosing: Enclosing) {
    let is_uri = match lower_case(name, &mut [0; LONGEST_NAME]) {
        b"checked" | b"compact" | b"declare" | b"defer" | b"disabled" | b"ismap" | b"multiple" | b"nohref"
        | b"noresize" | b"noshade" | b"nowrap" | b"readonly" | b"selected"
            if value.eq_ignore_ascii_case(name) =>
        {
            return;
        }
        b"action" | b"background" | b"cite" | b"classid" | b"codebase" | b"href" | b"longdesc" | b"src" | b"usemap" => {
            true
        }
        b"data" => element.eq_ignore_ascii_case("object"),
        b"name" => element.eq_ignore_ascii_case("a"),
        _ => false,
    };
    // A browser ignores white space around a URI, but not its escapes.
    let value = if is_uri { utf8_percent_encode(value.trim_ascii(), ESCAPED_IN_URI).into() } else { Cow::from(value) };
    out.push_str("=\"");
    if enclosing.is_empty() {
        escape_html_attribute(out, &value)
    } else {
        escape_attribute(out, &value)
    }
    out.push('"');
}
