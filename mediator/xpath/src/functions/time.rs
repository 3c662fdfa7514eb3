//! Functions on dates.

use jiff::civil::Date;

use super::Call;
use crate::error::Result;
use crate::{Moment, Value};

pub(super) fn now(call: &Call<'_, '_>) -> Result<Moment> {
    call.blame(Moment::from_unix_milliseconds(call.evaluator.environment.now_milliseconds()))
}

pub(super) fn days_between<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let (from, to) = (call.exact(0, Value::into_moment)?, call.exact(1, Value::into_moment)?);
    Ok(Value::Decimal(from.days_until(to).into()))
}

pub(super) fn add_months<'t>(call: &Call<'_, 't>) -> Result<Value<'t>> {
    let (moment, months) = (call.exact(0, Value::into_moment)?, call.whole_number(1)?);
    call.blame(moment.plus_months(months)).map(Value::Moment)
}

pub(super) fn part<'t>(call: &Call<'_, 't>, of: fn(Date) -> i16) -> Result<Value<'t>> {
    Ok(Value::Decimal(i128::from(of(call.exact(0, Value::into_moment)?.local().date())).into()))
}
