//! From text and nodes to typed values, and back.

use mediator_xml::ScalarType;

use super::{Decimal, Duration, Moment, Rounding, order};
use crate::error::{EvalError, Result};
use crate::{NodeRef, Value, is_space};

/// Whether two texts are the same value of that type. Where either is no such value, whether they are the same text.
pub fn same_value(scalar: ScalarType, a: &str, b: &str) -> bool {
    a == b || matches!((Value::parse(scalar, a), Value::parse(scalar, b)), (Ok(a), Ok(b)) if order(&a, &b).is_eq())
}

/// A node as a condition. Without a schema, only the word `false` is taken for a boolean: `0` may well be a number.
fn node_truth(node: NodeRef<'_>) -> Result<bool> {
    match node.scalar_type() {
        _ if node.is_nil() => Ok(false),
        Some(ScalarType::Boolean) => parse_boolean(node.text()),
        Some(_) => Ok(true),
        None => Ok(node.text() != "false" || node.has_child_elements()),
    }
}

pub(super) fn parse_boolean(text: &str) -> Result<bool> {
    match text.trim_matches(is_space) {
        "true" | "1" => Ok(true),
        "false" | "0" => Ok(false),
        _ => Err(EvalError::not_a("a boolean (true, false, 1 or 0)", text)),
    }
}

pub(super) fn parse_moment(text: &str) -> Result<Moment> {
    Moment::parse(text).ok_or_else(|| EvalError::not_a("a date such as 2027-01-31 or 2027-01-31T09:30:00", text))
}

pub(super) fn absent() -> EvalError {
    EvalError::new("the value is absent")
}

impl<'t> Value<'t> {
    /// Reads a lexical form of XML Schema.
    pub fn parse(scalar: ScalarType, text: &str) -> Result<Value<'static>, EvalError> {
        let moment = |has_time, wanted| match Moment::parse(text) {
            Some(moment) if moment.has_time() == has_time => Ok(Value::Moment(moment)),
            _ => Err(EvalError::not_a(wanted, text)),
        };
        match scalar {
            ScalarType::String => Ok(Value::String(text.to_owned().into())),
            ScalarType::Boolean => parse_boolean(text).map(Value::Boolean),
            ScalarType::Integer if !text.bytes().all(|byte| b"0123456789+- \t\r\n".contains(&byte)) => {
                Err(EvalError::not_a("an integer", text))
            }
            ScalarType::Integer | ScalarType::Decimal => Decimal::parse(text).map(Value::Decimal),
            ScalarType::Date => moment(false, "a date such as 2027-01-31"),
            ScalarType::DateTime => moment(true, "a dateTime such as 2027-01-31T09:30:00"),
        }
    }

    /// The exact dialect's test. A node typed as boolean counts as its value, and what is absent is false.
    pub fn truth(&self) -> Result<bool, EvalError> {
        let Self::Nodes(nodes) = self else { return Ok(self.to_boolean()) };
        nodes.iter().map(|&node| node_truth(node)).find(|truth| *truth != Ok(false)).unwrap_or(Ok(false))
    }

    /// The text to store in a variable or field of that type. Nothing is rounded or cut off to make it fit.
    pub fn to_lexical(&self, scalar: ScalarType) -> Result<String, EvalError> {
        let value = match self {
            Self::Nodes(nodes) if scalar == ScalarType::String => Self::String(only_node(nodes)?.text().into()),
            _ => self.clone().single()?,
        };
        let text = value.to_text();
        Ok(match (scalar, Moment::parse(&text)) {
            (ScalarType::String, _) => text.into_owned(),
            (ScalarType::Integer, _) => match Decimal::parse(&text)? {
                number if number.is_whole() => number.rounded(0, Rounding::Floor)?.to_string(),
                _ => return Err(EvalError::not_a("an integer; round it first", &text)),
            },
            (ScalarType::DateTime, Some(moment)) => moment.to_date_time().to_string(),
            (ScalarType::Date, Some(moment)) if moment.has_time() => {
                return Err(EvalError::not_a("a date; date(…) gives its day", &text));
            }
            _ => Value::parse(scalar, &text)?.to_text().into_owned(),
        })
    }

    /// The value itself, or the typed value of each node that is not nil.
    pub(crate) fn atoms(self) -> Result<Vec<Self>> {
        match self {
            Self::Nodes(nodes) => nodes.into_iter().filter(|node| !node.is_nil()).map(typed_value).collect(),
            atom => Ok(vec![atom]),
        }
    }

    /// The value itself, or the typed value of its only node.
    pub(crate) fn single(self) -> Result<Self> {
        if let Self::Nodes(nodes) = &self { typed_value(only_node(nodes)?) } else { Ok(self) }
    }

    /// Text as the number, date or duration that it spells. No text spells two of them.
    pub(crate) fn interpreted(self) -> Result<Self> {
        let Self::String(text) = &self else { return Ok(self) };
        if let Some(number) = Decimal::recognize(text) {
            return number.map(Self::Decimal);
        }
        (Moment::parse(text).map(Self::Moment))
            .or_else(|| Duration::parse(text).ok().map(Self::Duration))
            .ok_or_else(|| EvalError::not_a("a number, date or duration", text))
    }

    pub(crate) fn into_decimal(self) -> Result<Decimal> {
        match self.single()? {
            Self::Decimal(number) => Ok(number),
            Self::Boolean(boolean) => Ok(i128::from(boolean).into()),
            other => Decimal::parse(&other.to_text()),
        }
    }

    pub(crate) fn into_moment(self) -> Result<Moment> {
        match self.single()? {
            Self::Moment(moment) => Ok(moment),
            other => parse_moment(&other.to_text()),
        }
    }

    pub(crate) fn into_duration(self) -> Result<Duration> {
        match self.single()? {
            Self::Duration(duration) => Ok(duration),
            other => Duration::parse(&other.to_text()),
        }
    }
}

fn typed_value(node: NodeRef<'_>) -> Result<Value<'_>> {
    match node.scalar_type() {
        None | Some(ScalarType::String) => Ok(Value::String(node.text().into())),
        Some(scalar) => Value::parse(scalar, node.text()),
    }
}

fn only_node<'t>(nodes: &[NodeRef<'t>]) -> Result<NodeRef<'t>> {
    let mut present = nodes.iter().filter(|node| !node.is_nil());
    match (present.next(), present.count()) {
        (None, _) => Err(absent()),
        (Some(&node), 0) => Ok(node),
        (_, more) => Err(EvalError::new(format!("expected one value, found {}", more + 1))),
    }
}
