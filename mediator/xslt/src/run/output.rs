//! Makes consistent XML of what instructions produce: a later attribute replaces an earlier one, and every prefix is
//! declared. Only the attributes of the open start tag are held back.

use std::borrow::Cow;
use std::ops::Range;

use mediator_xml::output::{QName, Serialized, Serializer};
use mediator_xpath::Fragment;

use super::fault::{Fault, Result};
use super::scopes::Scopes;
use super::sink::Sink;

/// Finding duplicates takes the square of their number.
const MAX_ATTRIBUTES: usize = 4096;

pub struct Output<'t> {
    sink: Sink<'t>,
    /// The name of the element that can still get attributes.
    open: Option<QName<'t>>,
    attributes: Vec<(QName<'t>, Range<usize>)>,
    values: String,
    scopes: Scopes<'t>,
    counted: usize,
    loss: Option<&'static str>,
}

impl<'t> Output<'t> {
    pub fn serializing(serializer: Serializer<'t>, writes_raw: bool) -> Self {
        Self::new(Sink::Result { serializer: Box::new(serializer), writes_raw })
    }

    pub fn fragment() -> Self {
        Self::new(Sink::Plain(String::new()))
    }

    pub fn text_only() -> Self {
        Self::new(Sink::TextOnly { text: String::new(), depth: 0 })
    }

    fn new(sink: Sink<'t>) -> Self {
        let (attributes, values, scopes) = Default::default();
        Self { sink, open: None, attributes, values, scopes, counted: 0, loss: None }
    }

    pub fn into_serialized(self) -> Result<Serialized> {
        self.sink.into_serialized()
    }

    pub fn into_fragment(self) -> Fragment<'t> {
        self.sink.into_fragment()
    }

    #[inline]
    pub fn is_result(&self) -> bool {
        matches!(self.sink, Sink::Result { .. })
    }

    /// The bytes that have been added since the last call.
    #[inline]
    pub fn take_growth(&mut self) -> usize {
        let growth = (self.sink.bytes() + self.values.len()).saturating_sub(self.counted);
        self.counted += growth;
        growth
    }

    /// The sum of all growth taken.
    #[inline]
    pub fn counted(&self) -> usize {
        self.counted
    }

    /// Why a node has been left out since the last call, as XSLT prescribes for one that cannot stand where it is made.
    #[inline]
    pub fn take_loss(&mut self) -> Option<&'static str> {
        self.loss.take()
    }

    pub fn start_element(&mut self, name: QName<'t>) -> Result {
        self.close_start_tag()?;
        self.sink.start_element(name);
        self.scopes.enter();
        self.open = Some(name);
        if !self.scopes.binds(name.prefix, name.namespace) {
            self.declare(name.prefix.into(), name.namespace)
        } else {
            Ok(())
        }
    }

    pub fn end_element(&mut self) -> Result {
        self.close_start_tag()?;
        self.scopes.leave();
        self.sink.end_element();
        self.check_for_text_only();
        Ok(())
    }

    pub fn namespace(&mut self, prefix: &'t str, namespace: &'t str) -> Result {
        if self.scopes.binds(prefix, namespace) {
            return Ok(());
        }
        let Some(element) = self.open else {
            self.loss = Some("a namespace node is left out: it must come before the children of an element");
            return Ok(());
        };
        let is_taken = element.prefix == prefix || self.scopes.declares_here(prefix);
        if is_taken { Ok(()) } else { self.declare(prefix.into(), namespace) }
    }

    pub fn attribute(&mut self, name: QName<'t>, value: &str) -> Result {
        self.attribute_with(name, |text| {
            text.push_str(value);
            Ok(())
        })
    }

    /// `write` appends the value.
    #[inline]
    pub fn attribute_with(&mut self, name: QName<'t>, write: impl FnOnce(&mut String) -> Result) -> Result {
        if self.open.is_none() {
            self.loss = Some("an attribute is left out: it must come before the children of an element");
            return Ok(());
        }
        let start = self.values.len();
        write(&mut self.values)?;
        let value = start..self.values.len();
        let same = |other: &QName| other.local == name.local && other.namespace == name.namespace;
        match self.attributes.iter().position(|(other, _)| same(other)) {
            Some(earlier) => self.attributes[earlier].1 = value,
            None if self.attributes.len() < MAX_ATTRIBUTES => self.attributes.push((name, value)),
            None => {
                return Err(Fault::limit(format!("an element has more attributes than the limit of {MAX_ATTRIBUTES}")));
            }
        }
        Ok(())
    }

    #[inline]
    pub fn text(&mut self, text: &str, is_raw: bool) -> Result {
        if text.is_empty() {
            return Ok(());
        }
        self.close_start_tag()?;
        self.sink.text(text, is_raw);
        Ok(())
    }

    pub fn comment(&mut self, text: &str) -> Result {
        self.close_start_tag()?;
        self.sink.comment(text);
        self.check_for_text_only();
        Ok(())
    }

    pub fn instruction(&mut self, target: &str, text: &str) -> Result {
        self.close_start_tag()?;
        self.sink.instruction(target, text);
        self.check_for_text_only();
        Ok(())
    }

    /// Follows each node that is not text.
    #[inline]
    fn check_for_text_only(&mut self) {
        if matches!(self.sink, Sink::TextOnly { depth: 0, .. }) {
            self.loss = Some("a node is left out: an attribute, comment or processing instruction can hold only text");
        }
    }

    #[inline]
    pub fn close_start_tag(&mut self) -> Result {
        if self.open.take().is_none() || self.attributes.is_empty() { Ok(()) } else { self.write_attributes() }
    }

    fn write_attributes(&mut self) -> Result {
        for index in 0..self.attributes.len() {
            let name = self.attributes[index].0;
            if let Some(prefix) = self.scopes.prefix_to_declare(name) {
                self.declare(prefix, name.namespace)?;
            }
        }
        for (name, value) in self.attributes.drain(..) {
            self.sink.attribute(QName { prefix: self.scopes.attribute_prefix(name), ..name }, &self.values[value]);
        }
        self.values.clear();
        Ok(())
    }

    fn declare(&mut self, prefix: Cow<'t, str>, namespace: &'t str) -> Result {
        self.sink.namespace(&prefix, namespace);
        self.scopes.declare(prefix, namespace)
    }
}
