//! The xml and html methods. The html method writes an element that is in a namespace as XML.

use std::ops::Range;

use super::charset::Charset;
use super::content::{write_cdata, write_comment, write_instruction};
use super::html::{self, Kind};
use super::indent::Layout;
use super::raw_text::Enclosing;
use super::{Method, QName, Settings};
use crate::{XML, escape_attribute, escape_text};

const XHTML: &str = "http://www.w3.org/1999/xhtml";

pub(super) struct Markup<'s> {
    settings: &'s Settings,
    method: Method,
    /// A browser takes it for HTML, though the method may be xml.
    is_read_as_html: bool,
    charset: Charset,
    out: String,
    /// The names of the open elements, end to end.
    names: String,
    open: Vec<Open>,
    /// None unless the output is indented.
    layout: Option<Layout>,
    /// The last start tag still lacks its `>`.
    in_tag: bool,
    has_root: bool,
    /// Where the last text that was written as CDATA ends.
    cdata_end: usize,
    meta: Meta,
}

#[derive(Clone, Copy, Default)]
struct Open {
    /// Where the name starts in `names`.
    name: usize,
    /// Where the start tag starts in `out`, and once it is closed, where the content does.
    start: usize,
    /// None for an element that is written as XML.
    html: Option<Kind>,
    text: Text,
    enclosing: Enclosing,
    is_in_foreign: bool,
    /// It is one of HTML's elements, in an output that is often or always read as HTML.
    is_xhtml: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Text {
    #[default]
    Escaped,
    Cdata,
    Script,
}

/// The `meta` element that states the encoding of HTML.
enum Meta {
    Due,
    /// At the start of the open `head`.
    Written(Range<usize>),
    /// The open start tag is the stylesheet's own, so ours moves there.
    Moving(Range<usize>),
    Settled,
}

impl<'s> Markup<'s> {
    pub fn new(settings: &'s Settings, method: Method, charset: Charset) -> Self {
        let mut out = String::new();
        if method == Method::Xml {
            settings.write_declaration(charset, &mut out);
        }
        let layout = settings.indent.unwrap_or(method == Method::Html).then(|| Layout::new(method));
        let (names, open, meta) = (String::new(), Vec::new(), Meta::Due);
        let is_read_as_html = method == Method::Html || settings.has_html_media_type();
        Self {
            settings,
            method,
            is_read_as_html,
            charset,
            out,
            names,
            open,
            layout,
            in_tag: false,
            has_root: false,
            cdata_end: 0,
            meta,
        }
    }

    pub fn method(&self) -> Method {
        self.method
    }

    pub fn len(&self) -> usize {
        self.out.len() + self.layout.as_ref().map_or(0, Layout::bytes)
    }

    pub fn start_element(&mut self, name: QName) {
        self.start_child();
        if !std::mem::replace(&mut self.has_root, true) {
            self.settings.write_doctype(self.method, name, &mut self.out);
        }
        let mut open = Open { name: self.names.len(), start: self.out.len(), ..Open::default() };
        open.is_xhtml =
            self.settings.has_xhtml_doctype() || self.is_read_as_html && matches!(name.namespace, "" | XHTML);
        if self.is_read_as_html {
            self.classify(name, &mut open);
        } else if self.settings.is_cdata_element(name) {
            open.text = Text::Cdata;
        }
        if let Some(layout) = &mut self.layout {
            layout.open(open.html);
            if matches!(name.namespace, "" | XHTML) && html::keeps_space(name.local) {
                layout.keep_space();
            }
        }
        self.open.push(open);
        name.write(&mut self.names);
        self.out.push('<');
        name.write(&mut self.out);
        self.in_tag = true;
    }

    fn classify(&self, name: QName, open: &mut Open) {
        // Browsers go by the name alone.
        let kind = if name.prefix.is_empty() { Kind::of(name.local) } else { Kind::Inline };
        let parent = self.open.last().copied().unwrap_or_default();
        open.html = (self.method == Method::Html && name.namespace.is_empty()).then_some(kind);
        let may_be_raw = matches!(kind, Kind::Script | Kind::Opaque);
        open.enclosing = if may_be_raw { parent.enclosing.and(name.local) } else { parent.enclosing };
        open.is_in_foreign = parent.is_in_foreign || kind == Kind::Foreign;
        if open.html == Some(Kind::Script) && !open.is_in_foreign && !parent.enclosing.has_script_or_style() {
            open.text = Text::Script;
        }
    }

    pub fn attribute(&mut self, name: QName, value: &str) {
        debug_assert!(self.in_tag, "the attribute `{}` follows content", name.local);
        let Some(open) = self.open.last() else { return };
        self.out.push(' ');
        name.write(&mut self.out);
        let start = self.out.len();
        if open.html.is_some() && name.namespace.is_empty() {
            html::write_value(&mut self.out, &self.names[open.name..], name.local, value, open.enclosing);
        } else {
            self.out.push_str("=\"");
            escape_attribute(&mut self.out, value);
            self.out.push('"');
        }
        self.charset.refer(&mut self.out, start);
        if let (Some(Kind::Meta), Meta::Written(ours)) = (open.html, &self.meta)
            && name.local.eq_ignore_ascii_case("http-equiv")
            && value.eq_ignore_ascii_case("content-type")
            && self.open.iter().nth_back(1).is_some_and(|parent| parent.html == Some(Kind::Head))
        {
            self.meta = Meta::Moving(ours.clone());
        }
        if let Some(layout) = &mut self.layout
            && (name.local, value, name.namespace) == ("space", "preserve", XML)
        {
            layout.keep_space();
        }
    }

    pub fn end_element(&mut self) {
        let short_end = self.short_end();
        if let Some(end) = short_end {
            self.in_tag = false;
            self.out.push_str(end);
        }
        self.close_tag();
        let Some(&open) = self.open.last() else { return };
        if open.text == Text::Script {
            open.enclosing.confine(&mut self.out, open.start);
        } else if open.html == Some(Kind::Head) {
            self.meta = Meta::Settled;
        }
        if let Some(layout) = &mut self.layout {
            layout.close(self.out.len());
        }
        if short_end.is_none() && !open.html.is_some_and(Kind::is_void) {
            self.out.push_str("</");
            self.out.push_str(&self.names[open.name..]);
            self.out.push('>');
        }
        self.names.truncate(open.name);
        self.open.pop();
    }

    /// How the open start tag ends if it is all of its element.
    fn short_end(&self) -> Option<&'static str> {
        let open = self.open.last().filter(|open| self.in_tag && open.html.is_none())?;
        if !open.is_xhtml {
            return Some("/>");
        }
        // In HTML, `<script/>` would stay open.
        Kind::of(&self.names[open.name..]).is_void().then_some(" />")
    }

    pub fn text(&mut self, text: &str, escapes: bool) {
        self.close_tag();
        if let Some(layout) = &mut self.layout {
            layout.text(text);
        }
        let start = self.out.len();
        match self.open.last().map_or(Text::Escaped, |open| open.text) {
            Text::Script => return self.out.push_str(text),
            _ if !escapes => self.out.push_str(text),
            Text::Escaped => escape_text(&mut self.out, text),
            Text::Cdata => {
                write_cdata(&mut self.out, text, self.charset, self.cdata_end == start);
                self.cdata_end = self.out.len();
                return;
            }
        }
        self.charset.refer(&mut self.out, start);
    }

    pub fn comment(&mut self, text: &str) {
        self.start_child();
        let start = self.out.len();
        match self.open.last().copied() {
            // Here it is part of the code, in which `--` has a meaning.
            Some(open) if open.text == Text::Script => self.out.extend(["<!--", text, "-->"]),
            Some(open) if !open.enclosing.is_empty() => {
                write_comment(&mut self.out, text, true);
                open.enclosing.confine(&mut self.out, start);
            }
            _ => write_comment(&mut self.out, text, self.is_read_as_html),
        }
    }

    pub fn instruction(&mut self, target: &str, data: &str) -> Result<(), String> {
        self.start_child();
        if self.is_read_as_html && data.contains('>') {
            return Err(format!("the processing instruction `{target}` contains `>`, which would end it in HTML"));
        }
        write_instruction(&mut self.out, target, data, self.method == Method::Html);
        Ok(())
    }

    pub fn finish(self) -> String {
        match self.layout {
            Some(layout) => layout.apply(self.out),
            None => self.out,
        }
    }

    fn start_child(&mut self) {
        self.close_tag();
        if let Some(layout) = &mut self.layout {
            layout.child(self.out.len());
        }
    }

    #[inline]
    fn close_tag(&mut self) {
        if !std::mem::take(&mut self.in_tag) {
            return;
        }
        let Some(open) = self.open.last_mut() else { return };
        self.out.push('>');
        let tag_start = std::mem::replace(&mut open.start, self.out.len());
        match (open.html, &self.meta) {
            (Some(Kind::Head), Meta::Due) => self.add_meta(),
            (Some(Kind::Head), _) => self.meta = Meta::Settled,
            (_, Meta::Moving(ours)) => self.move_meta(ours.clone(), tag_start),
            _ => {}
        }
    }

    fn add_meta(&mut self) {
        let start = self.out.len();
        if let Some(layout) = &mut self.layout {
            layout.child(start);
        }
        self.out.push_str("<meta http-equiv=\"Content-Type\" content=\"text/html; charset=");
        self.out.extend([self.charset.name(), "\">"]);
        self.meta = Meta::Written(start..self.out.len());
    }

    /// The stylesheet's own may name another encoding than the one written.
    fn move_meta(&mut self, ours: Range<usize>, theirs: usize) {
        self.out.truncate(theirs);
        self.out.extend_from_within(ours.clone());
        self.out.replace_range(ours.clone(), "");
        if let Some(layout) = &mut self.layout {
            layout.close_gap(ours);
        }
        self.meta = Meta::Settled;
    }
}
