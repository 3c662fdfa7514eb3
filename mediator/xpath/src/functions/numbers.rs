//! Functions on numbers.

use std::cmp::Ordering;

use super::Call;
use crate::error::Result;
use crate::exact::{self, Rounding};
use crate::syntax::Comparison;
use crate::{Decimal, NodeSet, Value};

pub(super) fn sum_doubles<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    call.evaluator.sum(&call.arguments[0], call.focus).map(Value::Double)
}

pub(super) fn sum<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let add = |sum: Decimal, atom: Value<'_>| sum.plus(&atom.into_decimal()?);
    call.exact(0, |value| value.atoms()?.into_iter().try_fold(Decimal::from(0), add)).map(Value::Decimal)
}

pub(super) fn round<'t>(call: &Call<'_, 't>, rounding: Rounding) -> Result<Value<'t>> {
    let number = call.exact(0, Value::into_decimal)?;
    let places = if call.arguments.len() > 1 { call.whole_number(1)? } else { 0 };
    call.blame(number.rounded(places, rounding)).map(Value::Decimal)
}

pub(super) fn abs<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    call.exact(0, |value| match value.single()?.interpreted()? {
        Value::Duration(duration) => Ok(Value::Duration(duration.abs())),
        other => Ok(Value::Decimal(other.into_decimal()?.abs())),
    })
}

/// The least or greatest of all values in all arguments. Of none, it is absent.
pub(super) fn extreme<'t>(call: &Call<'_, 't>, wanted: Ordering) -> Result<Value<'t>> {
    let comparison = if wanted.is_lt() { Comparison::Less } else { Comparison::Greater };
    let mut best: Option<Value<'t>> = None;
    for index in 0..call.arguments.len() {
        let quantities = |value: Value<'t>| value.atoms()?.into_iter().map(Value::interpreted).collect();
        for candidate in call.exact::<Vec<_>>(index, quantities)? {
            let beats = |best: &Value<'t>| exact::compare(comparison, vec![candidate.clone()], vec![best.clone()]);
            if call.blame(best.as_ref().map_or(Ok(true), beats))? {
                best = Some(candidate);
            }
        }
    }
    Ok(best.unwrap_or(Value::Nodes(NodeSet::default())))
}
