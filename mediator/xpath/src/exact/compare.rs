//! Comparisons by type.

use std::cmp::Ordering;

use super::convert::{absent, parse_boolean};
use crate::Value;
use crate::error::{EvalError, Result};
use crate::eval::any_pair;
use crate::syntax::Comparison;

/// What two values can be compared as. Of two that differ, the later one decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Domain {
    Text,
    Boolean,
    Number,
    Moment,
    Duration,
}

impl Domain {
    fn of(value: &Value<'_>) -> Self {
        match value {
            Value::Nodes(_) | Value::String(_) | Value::Fragment(_) => Self::Text,
            Value::Boolean(_) => Self::Boolean,
            Value::Double(_) | Value::Decimal(_) => Self::Number,
            Value::Moment(_) => Self::Moment,
            Value::Duration(_) => Self::Duration,
        }
    }

    /// Text is read as whatever it meets, and a boolean meets a number as 1 or 0.
    fn shared(left: &Value<'_>, right: &Value<'_>) -> Result<Self> {
        let (a, b) = (Self::of(left), Self::of(right));
        match (a.min(b), a.max(b)) {
            (Self::Text, domain) | (Self::Boolean, domain @ Self::Number) => Ok(domain),
            _ if a == b => Ok(a),
            _ => Err(EvalError::new(format!("cannot compare {} with {}", left.type_name(), right.type_name()))),
        }
    }

    fn convert<'t>(self, value: &Value<'t>) -> Option<Value<'t>> {
        match self {
            Self::Text => Some(value.clone()),
            Self::Boolean => parse_boolean(&value.to_text()).ok().map(Value::Boolean),
            Self::Number => value.clone().into_decimal().ok().map(Value::Decimal),
            Self::Moment => value.clone().into_moment().ok().map(Value::Moment),
            Self::Duration => value.clone().into_duration().ok().map(Value::Duration),
        }
    }
}

/// A total order of atoms: by domain, then by value.
pub(crate) fn order(left: &Value<'_>, right: &Value<'_>) -> Ordering {
    match (left, right) {
        (Value::String(left), Value::String(right)) => left.cmp(right),
        (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
        (Value::Decimal(left), Value::Decimal(right)) => left.cmp(right),
        (Value::Moment(left), Value::Moment(right)) => left.instant().cmp(&right.instant()),
        (Value::Duration(left), Value::Duration(right)) => left.cmp(right),
        _ => Domain::of(left).cmp(&Domain::of(right)),
    }
}

/// The atoms that one side of a comparison stands for. To be ordered, it needs some, and each must be a quantity.
pub(crate) fn comparands(comparison: Comparison, side: Value<'_>) -> Result<Vec<Value<'_>>> {
    let atoms = side.atoms()?;
    if !comparison.is_ordering() {
        return Ok(atoms);
    }
    if atoms.is_empty() {
        return Err(absent());
    }
    let quantity = |atom| match atom {
        // Most likely `1 < $x < 5`.
        Value::Boolean(_) => Err(EvalError::new("a boolean has no order; join two comparisons with `and`")),
        other => other.interpreted(),
    };
    atoms.into_iter().map(quantity).collect()
}

/// Whether the comparison holds between any atom on the left and any on the right.
pub(crate) fn compare<'t>(comparison: Comparison, mut left: Vec<Value<'t>>, mut right: Vec<Value<'t>>) -> Result<bool> {
    let same_domain = |a: &Value<'_>, b: &Value<'_>| Domain::of(a) == Domain::of(b);
    left.sort_by_key(Domain::of);
    right.sort_by_key(Domain::of);
    let mut holds = false;
    for left in left.chunk_by_mut(same_domain) {
        for right in right.chunk_by_mut(same_domain) {
            holds |= compare_groups(comparison, left, right)?;
        }
    }
    Ok(holds)
}

/// Each group has atoms of one domain, and at least one.
fn compare_groups<'t>(comparison: Comparison, left: &mut [Value<'t>], right: &mut [Value<'t>]) -> Result<bool> {
    if Domain::of(&left[0]) == Domain::of(&right[0]) {
        return Ok(any_pair(comparison, left, right, order));
    }
    let domain = Domain::shared(&left[0], &right[0])?;
    let convert = |group: &[Value<'t>]| group.iter().filter_map(|atom| domain.convert(atom)).collect::<Vec<_>>();
    let (mut typed_left, mut typed_right) = (convert(left), convert(right));
    // Text that is no value of the type differs from all that are.
    let some_differ = typed_left.len() + typed_right.len() < left.len() + right.len();
    Ok(some_differ && comparison == Comparison::NotEqual
        || any_pair(comparison, &mut typed_left, &mut typed_right, order))
}
