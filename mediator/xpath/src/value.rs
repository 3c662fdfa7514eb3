use std::borrow::Cow;

use crate::{Decimal, Duration, Moment, NodeRef, is_space};

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'t> {
    /// In document order, each node once. The nodes may be of several trees.
    Nodes(Vec<NodeRef<'t>>),
    Boolean(bool),
    String(Cow<'t, str>),
    /// A number of the standard dialect.
    Double(f64),
    /// A number of the exact dialect.
    Decimal(Decimal),
    /// A date or a dateTime.
    Moment(Moment),
    Duration(Duration),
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
            Self::Moment(_) => true,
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
    pub fn into_text(self) -> Cow<'t, str> {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or("", |node| node.text()).into(),
            Self::String(text) => text,
            other => other.to_text().into_owned().into(),
        }
    }

    pub(crate) fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Nodes(nodes) => nodes.first().map_or("", |node| node.text()).into(),
            Self::Boolean(boolean) => if *boolean { "true" } else { "false" }.into(),
            Self::String(text) => Cow::Borrowed(text),
            Self::Double(number) => format_double(*number),
            Self::Decimal(number) => number.to_string().into(),
            Self::Moment(moment) => moment.to_string().into(),
            Self::Duration(duration) => duration.to_string().into(),
        }
    }

    /// The type with its article, for messages.
    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Nodes(_) => "a node-set",
            Self::Boolean(_) => "a boolean",
            Self::String(_) => "a string",
            Self::Double(_) | Self::Decimal(_) => "a number",
            Self::Moment(moment) if moment.has_time() => "a dateTime",
            Self::Moment(_) => "a date",
            Self::Duration(_) => "a duration",
        }
    }
}

/// XPath knows no plus sign, exponent or spelled-out infinity, all of which Rust would accept.
pub(crate) fn parse_double(text: &str) -> f64 {
    let text = text.trim_matches(is_space);
    let plain = text.strip_prefix('-').unwrap_or(text).bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if plain { text.parse().unwrap_or(f64::NAN) } else { f64::NAN }
}

fn format_double(number: f64) -> Cow<'static, str> {
    match number {
        0.0 => "0".into(),
        f64::INFINITY => "Infinity".into(),
        f64::NEG_INFINITY => "-Infinity".into(),
        // Rust writes the fewest digits that identify the number, and no exponent, as XPath requires.
        _ => number.to_string().into(),
    }
}
