//! Where the nodes of an output go.

use mediator_xml::output::{QName, Serialized, Serializer};
use mediator_xpath::{Builder, Fragment};

use super::fault::Result;

pub enum Sink<'t> {
    Result {
        serializer: Box<Serializer<'t>>,
        writes_raw: bool,
    },
    /// A fragment, for as long as it holds only ordinary text. Most never become a tree.
    Plain(String),
    Tree(Box<Builder>),
    /// Drops all other nodes with their content. `depth` counts the elements that it is inside of.
    TextOnly {
        text: String,
        depth: usize,
    },
}

impl Sink<'_> {
    #[inline]
    pub fn bytes(&self) -> usize {
        match self {
            Self::Result { serializer, .. } => serializer.len(),
            Self::Plain(text) | Self::TextOnly { text, .. } => text.len(),
            Self::Tree(builder) => builder.bytes(),
        }
    }

    #[inline]
    fn allow_any_node(&mut self) {
        if let Self::Plain(text) = self {
            let mut builder = Box::new(Builder::new());
            builder.text(text);
            *self = Self::Tree(builder);
        }
    }

    #[inline]
    pub fn start_element(&mut self, name: QName) {
        self.allow_any_node();
        match self {
            Self::Result { serializer, .. } => serializer.start_element(name),
            Self::Tree(builder) => builder.start_element(name),
            Self::TextOnly { depth, .. } => *depth += 1,
            Self::Plain(_) => {}
        }
    }

    pub fn namespace(&mut self, prefix: &str, namespace: &str) {
        match self {
            Self::Result { serializer, .. } => serializer.namespace(prefix, namespace),
            Self::Tree(builder) => builder.namespace(prefix, namespace),
            _ => {}
        }
    }

    #[inline]
    pub fn attribute(&mut self, name: QName, value: &str) {
        match self {
            Self::Result { serializer, .. } => serializer.attribute(name, value),
            Self::Tree(builder) => builder.attribute(name, value),
            _ => {}
        }
    }

    #[inline]
    pub fn end_element(&mut self) {
        match self {
            Self::Result { serializer, .. } => serializer.end_element(),
            Self::Tree(builder) => builder.end_element(),
            Self::TextOnly { depth, .. } => *depth -= 1,
            Self::Plain(_) => {}
        }
    }

    #[inline]
    pub fn text(&mut self, new: &str, is_raw: bool) {
        if is_raw {
            self.allow_any_node();
        }
        match self {
            Self::Result { serializer, writes_raw: true } if is_raw => serializer.raw(new),
            Self::Result { serializer, .. } => serializer.text(new),
            Self::Tree(builder) if is_raw => builder.raw(new),
            Self::Tree(builder) => builder.text(new),
            Self::Plain(text) | Self::TextOnly { text, depth: 0 } => text.push_str(new),
            Self::TextOnly { .. } => {}
        }
    }

    pub fn comment(&mut self, text: &str) {
        self.allow_any_node();
        match self {
            Self::Result { serializer, .. } => serializer.comment(text),
            Self::Tree(builder) => builder.comment(text),
            _ => {}
        }
    }

    pub fn instruction(&mut self, target: &str, text: &str) {
        self.allow_any_node();
        match self {
            Self::Result { serializer, .. } => serializer.instruction(target, text),
            Self::Tree(builder) => builder.instruction(target, text),
            _ => {}
        }
    }

    pub fn into_serialized(self) -> Result<Serialized> {
        let Self::Result { serializer, .. } = self else { unreachable!("only the result is serialized") };
        Ok(serializer.finish()?)
    }

    pub fn into_fragment(self) -> Fragment<'static> {
        match self {
            Self::Plain(text) | Self::TextOnly { text, .. } => Fragment::Text(text.into()),
            Self::Tree(builder) => Fragment::Tree(builder.finish().into()),
            Self::Result { .. } => unreachable!("the result is serialized"),
        }
    }
}
