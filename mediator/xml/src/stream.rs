//! Reads a document as events, for callers with a tree of their own. Going through the parser's tree would take two
//! thirds more memory.
//!
//! quick-xml finds the tokens, and checks little more than that tags match. The rest of well-formedness is here.

use std::borrow::Cow;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::Event;
use quick_xml::events::attributes::Attributes;
use quick_xml::{Reader, XmlVersion};

use crate::escape::{is_legal, is_legal_char};
use crate::names::is_space;
use crate::output::QName;
use crate::parse::parse_to_depth;
use crate::{MAX_DEPTH, XML, XMLNS, XmlError, is_name, limits};

/// Takes a document's nodes in order. After an error, what it has been given means nothing.
pub trait Handler {
    /// Comes before each node, with its offset in the text.
    fn advance(&mut self, offset: usize);
    fn start_element(&mut self, name: QName<'_>);
    /// A declaration on the element that has just started. An empty namespace undeclares the default.
    fn namespace(&mut self, prefix: &str, namespace: &str);
    /// `written` holds the qualified names of the element and of the attribute.
    fn attribute(&mut self, name: QName<'_>, value: &str, written: (&str, &str));
    fn start_content(&mut self);
    fn end_element(&mut self);
    /// All the text between two other nodes.
    fn text(&mut self, text: &str);
    fn comment(&mut self, text: &str);
    fn instruction(&mut self, target: &str, text: &str);
}

/// Has the limits of [`parse`](crate::parse()), and likewise reads nothing that the text refers to.
pub fn read(text: &str, handler: &mut impl Handler) -> Result<(), XmlError> {
    read_to_depth(text, MAX_DEPTH, handler)
}

pub(crate) fn read_to_depth(text: &str, max_depth: usize, handler: &mut impl Handler) -> Result<(), XmlError> {
    limits::check(text, max_depth)?;
    let mut stream = Stream { source: text, handler, offset: 0, pending: None, tags: Tags::default() };
    stream.run().ok_or_else(|| {
        // The parser words every error, so that a fault reads the same wherever it is met.
        let worded = parse_to_depth(text, max_depth).err();
        worded.unwrap_or_else(|| XmlError::at(text, stream.offset, "this is not well-formed XML"))
    })
}

/// Each method gives `None` for what is not well-formed.
struct Stream<'a, H> {
    source: &'a str,
    handler: &'a mut H,
    /// Of the current token.
    offset: usize,
    /// Text that a reference or a CDATA section may continue.
    pending: Option<Cow<'a, str>>,
    tags: Tags<'a>,
}

impl<'a, H: Handler> Stream<'a, H> {
    fn run(&mut self) -> Option<()> {
        require(is_legal(self.source))?;
        let body = self.source.strip_prefix('\u{FEFF}').unwrap_or(self.source);
        let start = self.source.len() - body.len();
        // The reader would skip a second mark.
        require(!body.starts_with('\u{FEFF}'))?;
        let mut reader = Reader::from_str(body);
        reader.config_mut().check_comments = true;
        self.offset = start;
        loop {
            let event = reader.read_event().ok()?;
            let end = start + reader.buffer_position() as usize;
            let token = self.source.get(self.offset..end)?;
            match event {
                Event::Eof => return require(self.tags.has_root && self.tags.open.is_empty()),
                Event::Decl(declaration) => require(self.offset == start && declaration.version().is_ok())?,
                Event::DocType(_) => require(!self.tags.has_root && token.starts_with("<!DOCTYPE"))?,
                Event::Text(_) if self.tags.open.is_empty() => require(token.chars().all(is_space))?,
                event => self.node(&event, token)?,
            }
            self.offset = end;
        }
    }

    #[inline]
    fn node(&mut self, event: &Event<'a>, token: &'a str) -> Option<()> {
        let inside = |opening: &str, closing: &str| token.strip_prefix(opening)?.strip_suffix(closing);
        match event {
            Event::Text(_) if !token.bytes().any(|byte| matches!(byte, b'\r' | b'>')) => self.text(token.into()),
            Event::Text(text) => require(!token.contains("]]>")).and_then(|()| self.text(text.xml10_content().ok()?)),
            Event::CData(text) => self.text(text.xml10_content().ok()?),
            Event::GeneralRef(reference) => match reference.resolve_char_ref().ok()? {
                Some(character) => {
                    require(is_legal_char(character)).and_then(|()| self.text(character.to_string().into()))
                }
                None => self.text(resolve_xml_entity(inside("&", ";")?)?.into()),
            },
            Event::Start(tag) => {
                self.end_text();
                self.tags.start(inside("<", ">")?, tag.name().0.len(), self.handler)
            }
            Event::Empty(tag) => {
                self.end_text();
                self.tags.start(inside("<", "/>")?, tag.name().0.len(), self.handler)?;
                self.tags.end(self.handler)
            }
            Event::End(_) => {
                self.end_text();
                self.tags.end(self.handler)
            }
            Event::Comment(text) => {
                self.end_text();
                self.handler.comment(&text.xml10_content().ok()?);
                Some(())
            }
            Event::PI(instruction) => {
                self.end_text();
                let (target, text) = inside("<?", "?>")?.split_at_checked(instruction.target().len())?;
                self.handler.instruction(target, &text.trim_start_matches(is_space).replace("\r\n", "\n"));
                require(target.split(':').all(is_name) && !target.eq_ignore_ascii_case("xml"))
            }
            Event::Decl(_) | Event::DocType(_) | Event::Eof => None,
        }
    }

    #[inline]
    fn text(&mut self, text: Cow<'a, str>) -> Option<()> {
        match &mut self.pending {
            Some(pending) => pending.to_mut().push_str(&text),
            None => {
                self.handler.advance(self.offset);
                self.pending = Some(text);
            }
        }
        require(!self.tags.open.is_empty())
    }

    #[inline]
    fn end_text(&mut self) {
        if let Some(text) = self.pending.take() {
            self.handler.text(&text);
        }
        self.handler.advance(self.offset);
    }
}

/// The open elements and their namespaces.
#[derive(Default)]
struct Tags<'a> {
    has_root: bool,
    /// For each open element, how many bindings there were before it.
    open: Vec<usize>,
    bindings: Vec<(&'a str, Cow<'a, str>)>,
    /// Of the current tag, without its declarations.
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl<'a> Tags<'a> {
    #[inline]
    fn start(&mut self, tag: &'a str, name_length: usize, handler: &mut impl Handler) -> Option<()> {
        require(!self.has_root || !self.open.is_empty())?;
        let (written, inherited) = (tag.get(..name_length)?, self.bindings.len());
        self.has_root = true;
        self.open.push(inherited);
        self.attributes.clear();
        if name_length < tag.len() {
            self.read_attributes(tag, name_length)?;
        }
        handler.start_element(self.resolve(written, true)?);
        self.bindings[inherited..].iter().for_each(|(prefix, namespace)| handler.namespace(prefix, namespace));
        let mut prefixed = Vec::new();
        for (attribute, value) in &self.attributes {
            let name = self.resolve(attribute, false)?;
            if !name.prefix.is_empty() {
                require(!prefixed.contains(&(name.local, name.namespace)))?;
                prefixed.push((name.local, name.namespace));
            }
            handler.attribute(name, value, (written, attribute));
        }
        handler.start_content();
        Some(())
    }

    #[inline]
    fn end(&mut self, handler: &mut impl Handler) -> Option<()> {
        self.bindings.truncate(self.open.pop()?);
        handler.end_element();
        Some(())
    }

    fn read_attributes(&mut self, tag: &'a str, name_length: usize) -> Option<()> {
        require(!tag.contains('<'))?;
        for attribute in Attributes::new(tag, name_length) {
            let attribute = attribute.ok()?;
            let at = attribute.key.0.as_ptr().addr() - tag.as_ptr().addr();
            let name = tag.get(at..at + attribute.key.0.len())?;
            let value = attribute.normalized_value(XmlVersion::Explicit1_0).ok()?;
            require(tag[..at].ends_with(is_space) && is_legal(&value))?;
            let prefix = match name.strip_prefix("xmlns:") {
                Some(prefix) => {
                    Some(prefix).filter(|prefix| is_name(prefix) && *prefix != "xmlns" && !value.is_empty())?
                }
                None if name == "xmlns" => "",
                None => {
                    self.attributes.push((name, value));
                    continue;
                }
            };
            require((prefix == "xml") == (value == XML) && value != XMLNS)?;
            self.bindings.push((prefix, value));
        }
        Some(())
    }

    #[inline]
    fn resolve<'s>(&'s self, written: &'s str, takes_default: bool) -> Option<QName<'s>> {
        let bound = |prefix| self.bindings.iter().rfind(|(known, _)| *known == prefix).map(|(_, bound)| &**bound);
        if is_name(written) {
            let namespace = if takes_default { bound("").unwrap_or_default() } else { "" };
            return Some(QName { prefix: "", local: written, namespace });
        }
        let (prefix, local) = written.split_once(':').filter(|(prefix, local)| !prefix.is_empty() && is_name(local))?;
        Some(QName { prefix, local, namespace: if prefix == "xml" { XML } else { bound(prefix)? } })
    }
}

#[inline]
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
