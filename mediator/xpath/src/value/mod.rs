//! What expressions evaluate to.

mod double;
mod node_set;
mod text;

use std::borrow::Cow;
use std::sync::Arc;

pub(crate) use double::remainder;
pub use double::{parse_double, round_double, write_double};
pub use node_set::NodeSet;
pub(crate) use node_set::{Collector, put_in_order};
pub use text::Text;

use crate::{Decimal, Duration, EvalError, Moment, Tree};

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'t> {
    Nodes(NodeSet<'t>),
    Boolean(bool),
    String(Text<'t>),
    /// A number of the standard dialect.
    Double(f64),
    Fragment(Fragment<'t>),
    /// A number of the exact dialect.
    Decimal(Decimal),
    /// A date or a dateTime.
    Moment(Moment),
    Duration(Duration),
}

/// XSLT's result tree fragment. It converts and compares as a node-set that holds its root, but is not one.
#[derive(Clone, Debug)]
pub enum Fragment<'t> {
    /// Nothing but text, which needs no tree.
    Text(Text<'t>),
    /// Shared and not borrowed, so that it is freed with the last variable that holds it.
    Tree(Arc<Tree>),
}

impl Fragment<'_> {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Tree(tree) => tree.root().text(),
        }
    }
}

impl PartialEq for Fragment<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Tree(a), Self::Tree(b)) => a.root() == b.root(),
            _ => false,
        }
    }
}

/// The conversions of XPath 1.0. Those of the exact dialect are in `exact::convert`.
impl<'t> Value<'t> {
    /// XPath's `boolean()`.
    pub fn to_boolean(&self) -> bool {
        match self {
            Self::Nodes(nodes) => !nodes.is_empty(),
            Self::Boolean(boolean) => *boolean,
            Self::String(text) => !text.is_empty(),
            Self::Double(number) => *number != 0.0 && !number.is_nan(),
            Self::Decimal(number) => !number.is_zero(),
            Self::Fragment(_) | Self::Moment(_) => true,
            Self::Duration(duration) => duration.nanoseconds() != 0,
        }
    }

    /// XPath's `number()`.
    pub fn to_double(&self) -> f64 {
        match self {
            Self::Boolean(boolean) => f64::from(*boolean),
            Self::Double(number) => *number,
            other => parse_double(&other.to_text()),
        }
    }

    /// XPath's `string()`.
    pub fn into_text(self) -> Text<'t> {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or("", |node| node.text()).into(),
            Self::String(text) | Self::Fragment(Fragment::Text(text)) => text,
            other => other.to_text().into_owned().into(),
        }
    }

    /// XPath's `string()`.
    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or("", |node| node.text()).into(),
            Self::Boolean(boolean) => if *boolean { "true" } else { "false" }.into(),
            Self::String(text) => Cow::Borrowed(text),
            Self::Double(number) => {
                let mut text = String::new();
                write_double(*number, &mut text);
                text.into()
            }
            Self::Fragment(fragment) => fragment.text().into(),
            Self::Decimal(number) => number.to_string().into(),
            Self::Moment(moment) => moment.to_string().into(),
            Self::Duration(duration) => duration.to_string().into(),
        }
    }

    /// Nothing converts to a node-set.
    pub fn as_nodes(&self) -> Result<&NodeSet<'t>, EvalError> {
        if let Self::Nodes(nodes) = self { Ok(nodes) } else { Err(self.not_nodes()) }
    }

    pub(crate) fn not_nodes(&self) -> EvalError {
        let hint = if matches!(self, Self::Fragment(_)) { "; convert it with exsl:node-set()" } else { "" };
        EvalError::new(format!("expected a node-set, found {}{hint}", self.type_name()))
    }

    /// The memory that nothing but this keeps in use.
    pub fn own_bytes(&self) -> usize {
        match self {
            Self::Nodes(nodes) => nodes.own_bytes(),
            Self::String(text) | Self::Fragment(Fragment::Text(text)) => text.own_bytes(),
            Self::Fragment(Fragment::Tree(tree)) if Arc::strong_count(tree) == 1 => tree.bytes(),
            _ => 0,
        }
    }

    /// The type with its article, for messages.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nodes(_) => "a node-set",
            Self::Boolean(_) => "a boolean",
            Self::String(_) => "a string",
            Self::Double(_) | Self::Decimal(_) => "a number",
            Self::Fragment(_) => "a result tree fragment",
            Self::Moment(moment) if moment.has_time() => "a dateTime",
            Self::Moment(_) => "a date",
            Self::Duration(_) => "a duration",
        }
    }
}
