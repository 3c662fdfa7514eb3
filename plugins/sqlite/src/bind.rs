//! Parameters as stored values. SQLite would store anything, so a value that is wrong for its column is refused here.

use jiff::civil::{Date, Time};
use mediator_plugin_sdk::{Error, ErrorKind, Kind, Param, Result, Statement};
use rusqlite::types::{ToSqlOutput, Value};

use crate::errors::translate;
use crate::read::fits;

const SHOWN_CHARACTERS: usize = 60;

pub(crate) fn all(prepared: &mut rusqlite::Statement<'_>, statement: Statement<'_>) -> Result<()> {
    let (wanted, given) = (prepared.parameter_count(), statement.params().len());
    if wanted != given {
        return Err(Error::new(ErrorKind::Other, format!("a statement takes {wanted} values and was given {given}")));
    }
    for (index, param) in statement.params().enumerate() {
        let value = match param {
            Param::Null => ToSqlOutput::Owned(Value::Null),
            Param::Text(text) | Param::Column(text, Kind::Text | Kind::Other) => text.into(),
            Param::Number(text) => decimal(text).map_or(text.into(), ToSqlOutput::Owned),
            Param::Column(text, kind) => ToSqlOutput::Owned(for_column(text, kind)?),
        };
        prepared.raw_bind_parameter(index + 1, value).map_err(translate)?;
    }
    Ok(())
}

fn for_column(given: &str, kind: Kind) -> Result<Value> {
    let text = given.trim_ascii();
    let (value, expected) = match kind {
        Kind::Integer => (text.parse().ok().map(Value::Integer), "an integer of at most 64 bits"),
        Kind::Decimal => (
            decimal(without_exponent(text).as_deref().unwrap_or(text)),
            "a decimal that SQLite can store without losing digits",
        ),
        Kind::Float => (float(text), "a number"),
        Kind::Boolean => (boolean(text), "true or false"),
        Kind::Date => (is_date(text).then(|| text.to_owned().into()), "a date such as 2025-04-07"),
        Kind::Time => (is_time(text).then(|| text.to_owned().into()), "a time such as 10:30:00"),
        Kind::DateTime => (date_time(text), "a date and time such as 2025-04-07T10:30:00"),
        Kind::Binary => (binary(text), "pairs of hexadecimal digits"),
        Kind::Text | Kind::Other => return Ok(given.to_owned().into()),
    };
    value
        .ok_or_else(|| Error::new(ErrorKind::InvalidValue, format!("\"{given:.SHOWN_CHARACTERS$}\" is not {expected}")))
}

/// An integer if it is one, and else a float that reads back as the same digits.
fn decimal(text: &str) -> Option<Value> {
    let (whole, fraction) = significant_digits(text)?;
    if fraction.is_empty()
        && let Ok(integer) = text.split('.').next()?.parse()
    {
        return Some(Value::Integer(integer));
    }
    let real: f64 = text.parse().ok()?;
    (significant_digits(&real.to_string())? == (whole, fraction)).then_some(Value::Real(real))
}

/// Moves the point, so that no digit is lost. `None` if there is no exponent, or one far beyond a float's range.
fn without_exponent(text: &str) -> Option<String> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).filter(|_| text.parse::<f64>().is_ok())?;
    let exponent = isize::from(exponent.parse::<i16>().ok()?);
    let (whole, fraction) = significant_digits(mantissa)?;
    let zeros = "0".repeat(exponent.unsigned_abs());
    let digits = ["0", &zeros, whole, fraction, &zeros].concat();
    let (before, after) = digits.split_at((1 + zeros.len() + whole.len()).checked_add_signed(exponent)?);
    Some([if mantissa.starts_with('-') { "-" } else { "" }, before, ".", after].concat())
}

/// The digits before and after the point, without the zeros at either end.
fn significant_digits(text: &str) -> Option<(&str, &str)> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let all_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    all_digits.then(|| (whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
}

/// SQLite would store NaN as NULL.
fn float(text: &str) -> Option<Value> {
    text.parse().ok().filter(|real: &f64| real.is_finite() || matches!(text, "INF" | "-INF")).map(Value::Real)
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "true" | "1" => Some(Value::Integer(1)),
        "false" | "0" => Some(Value::Integer(0)),
        _ => None,
    }
}

/// In the spelling of SQLite's `datetime()`, so that it sorts and compares with what others store.
fn date_time(text: &str) -> Option<Value> {
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "00:00:00"));
    (is_date(date) && is_time(time)).then(|| Value::Text(format!("{date} {time}")))
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && fits(text, "0000-00-00") && text.parse::<Date>().is_ok()
}

fn is_time(text: &str) -> bool {
    let (time, zone) = text.split_at(text.find(['Z', '+', '-']).unwrap_or(text.len()));
    let is_zone = matches!(zone, "" | "Z") || (zone.len() == 6 && (fits(zone, "+00:00") || fits(zone, "-00:00")));
    let is_plain = time.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b':' | b'.'));
    is_zone && is_plain && fits(time, "00:00") && time.parse::<Time>().is_ok()
}

pub(crate) fn binary(text: &str) -> Option<Value> {
    let (pairs, []) = text.as_bytes().as_chunks::<2>() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    pairs.iter().map(|&[high, low]| Some(digit(high)? << 4 | digit(low)?)).collect::<Option<_>>().map(Value::Blob)
}
