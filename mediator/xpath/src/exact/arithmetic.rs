//! Arithmetic on numbers, dates and durations.

use super::{Decimal, Duration};
use crate::Value;
use crate::error::{EvalError, Result};
use crate::syntax::Arithmetic::{self, Add, Divide, Modulo, Multiply, Subtract};

/// The operands are atoms, and not text.
pub(crate) fn calculate<'t>(operator: Arithmetic, left: Value<'t>, right: Value<'t>) -> Result<Value<'t>> {
    use Value::{Boolean, Decimal as Number, Double, Duration as Length, Moment};
    let length = |nanoseconds| Duration::from_nanoseconds(nanoseconds).map(Length);
    let nanoseconds = |duration: Duration| Decimal::from(duration.nanoseconds());
    match (left, operator, right) {
        (a @ (Number(_) | Boolean(_) | Double(_)), _, b @ (Number(_) | Boolean(_) | Double(_))) => {
            on_numbers(operator, &a.into_decimal()?, &b.into_decimal()?).map(Number)
        }
        (Moment(moment), Add, Length(by)) | (Length(by), Add, Moment(moment)) => moment.plus(by).map(Moment),
        (Moment(moment), Subtract, Length(by)) => moment.plus(by.negated()).map(Moment),
        (Moment(a), Subtract, Moment(b)) => length(a.instant() - b.instant()),
        (Length(a), Divide, Length(b)) => nanoseconds(a).divided_by(&nanoseconds(b)).map(Number),
        (Length(a), Add | Subtract | Modulo, Length(b)) => {
            Duration::nearest(&on_numbers(operator, &nanoseconds(a), &nanoseconds(b))?).map(Length)
        }
        (Length(a), Multiply | Divide, Number(b)) | (Number(b), Multiply, Length(a)) => {
            Duration::nearest(&on_numbers(operator, &nanoseconds(a), &b)?).map(Length)
        }
        (left, _, right) => Err(mismatch(operator, &left, &right)),
    }
}

pub(crate) fn negate(value: Value<'_>) -> Result<Value<'_>> {
    Ok(match value {
        Value::Duration(duration) => Value::Duration(duration.negated()),
        other => Value::Decimal(other.into_decimal()?.negated()),
    })
}

fn on_numbers(operator: Arithmetic, left: &Decimal, right: &Decimal) -> Result<Decimal> {
    match operator {
        Add => left.plus(right),
        Subtract => left.plus(&right.negated()),
        Multiply => left.times(right),
        Divide => left.divided_by(right),
        Modulo => left.modulo(right),
    }
}

fn mismatch(operator: Arithmetic, left: &Value<'_>, right: &Value<'_>) -> EvalError {
    let hint = match (left, operator, right) {
        (Value::Moment(_), Add | Subtract, Value::Decimal(_)) => "; give the unit, as in duration('2d')",
        _ => "",
    };
    let (left, right) = (left.type_name(), right.type_name());
    EvalError::new(match operator {
        Add => format!("cannot add {right} to {left}{hint}"),
        Subtract => format!("cannot subtract {right} from {left}{hint}"),
        Multiply => format!("cannot multiply {left} by {right}"),
        Divide | Modulo => format!("cannot divide {left} by {right}"),
    })
}
