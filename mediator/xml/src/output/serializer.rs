//! Choosing the method, and turning the events of a result into bytes.

use super::charset::Charset;
use super::markup::Markup;
use super::{Method, QName, Serialized, Settings};
use crate::names::is_space;

/// Takes events that are consistent: no attribute is repeated or follows content, and every prefix is declared.
///
/// What cannot be written is reported by [`finish`](Self::finish).
pub struct Serializer<'s> {
    settings: &'s Settings,
    charset: Charset,
    state: State<'s>,
    failure: Option<String>,
}

enum State<'s> {
    /// No method is set, and nothing so far has decided it.
    Undecided {
        events: Vec<Early>,
        bytes: usize,
    },
    Markup(Markup<'s>),
    Text(String),
}

enum Early {
    Space(String),
    Comment(String),
    Instruction(String, String),
}

impl<'s> Serializer<'s> {
    pub fn new(settings: &'s Settings) -> Self {
        let charset = settings.charset().unwrap_or(Charset::Utf8);
        let state = match settings.method {
            None => State::Undecided { events: Vec::new(), bytes: 0 },
            Some(Method::Text) => State::Text(String::new()),
            Some(method) => State::Markup(Markup::new(settings, method, charset)),
        };
        Self { settings, charset, state, failure: settings.check().err() }
    }

    #[inline]
    pub fn start_element(&mut self, name: QName) {
        if matches!(self.state, State::Undecided { .. }) {
            let is_html = name.namespace.is_empty() && name.local.eq_ignore_ascii_case("html");
            self.decide(if is_html { Method::Html } else { Method::Xml });
        }
        if let State::Markup(markup) = &mut self.state {
            markup.start_element(name);
        }
    }

    /// The prefix is empty for the default namespace.
    pub fn namespace(&mut self, prefix: &str, uri: &str) {
        let (prefix, local) = if prefix.is_empty() { ("", "xmlns") } else { ("xmlns", prefix) };
        self.attribute(QName { prefix, local, namespace: crate::XMLNS }, uri);
    }

    #[inline]
    pub fn attribute(&mut self, name: QName, value: &str) {
        if let State::Markup(markup) = &mut self.state {
            markup.attribute(name, value);
        }
    }

    #[inline]
    pub fn end_element(&mut self) {
        if let State::Markup(markup) = &mut self.state {
            markup.end_element();
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.characters(text, true);
    }

    /// Text for which output escaping is disabled.
    pub fn raw(&mut self, text: &str) {
        self.characters(text, false);
    }

    pub fn comment(&mut self, text: &str) {
        match &mut self.state {
            State::Undecided { .. } => self.defer(Early::Comment(text.to_owned()), text.len()),
            State::Markup(markup) => markup.comment(text),
            State::Text(_) => {}
        }
    }

    pub fn instruction(&mut self, target: &str, data: &str) {
        match &mut self.state {
            State::Undecided { .. } => {
                self.defer(Early::Instruction(target.to_owned(), data.to_owned()), target.len() + data.len());
            }
            State::Markup(markup) => {
                if let Err(message) = markup.instruction(target, data) {
                    self.failure.get_or_insert(message);
                }
            }
            State::Text(_) => {}
        }
    }

    /// The bytes held so far, before encoding.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.state {
            State::Undecided { bytes, .. } => *bytes,
            State::Markup(markup) => markup.len(),
            State::Text(out) => out.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn finish(mut self) -> Result<Serialized, String> {
        let (method, text) = match self.state {
            State::Undecided { .. } => {
                self.decide(Method::Xml);
                return self.finish();
            }
            State::Markup(markup) => (markup.method(), markup.finish()),
            State::Text(out) => (Method::Text, out),
        };
        self.failure.map_or(Ok(()), Err)?;
        let content_type = self.settings.content_type(method, self.charset);
        Ok(Serialized { bytes: self.charset.encode(text)?, content_type, method })
    }

    fn characters(&mut self, text: &str, escapes: bool) {
        match &mut self.state {
            _ if text.is_empty() => {}
            State::Markup(markup) => markup.text(text, escapes),
            State::Text(out) => out.push_str(text),
            State::Undecided { .. } if text.chars().all(is_space) => {
                self.defer(Early::Space(text.to_owned()), text.len());
            }
            State::Undecided { .. } => {
                self.decide(Method::Xml);
                self.characters(text, escapes);
            }
        }
    }

    fn defer(&mut self, event: Early, length: usize) {
        if let State::Undecided { events, bytes } = &mut self.state {
            events.push(event);
            *bytes += size_of::<Early>() + length;
        }
    }

    #[cold]
    fn decide(&mut self, method: Method) {
        let markup = State::Markup(Markup::new(self.settings, method, self.charset));
        let State::Undecided { events, .. } = std::mem::replace(&mut self.state, markup) else { return };
        for event in events {
            match event {
                Early::Space(text) => self.raw(&text),
                Early::Comment(text) => self.comment(&text),
                Early::Instruction(target, data) => self.instruction(&target, &data),
            }
        }
    }
}
