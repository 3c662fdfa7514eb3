//! One value on its way into or out of a column.

use mediator_xml::{ScalarType, legal_text};

use crate::ColumnKind;

/// The text to bind, or `None` for NULL. The error says what the column takes.
///
/// Values are checked here so that every source takes the same spellings, a refusal names its column, and a bad key
/// aborts no transaction.
pub(crate) fn to_column(
    text: &str,
    kind: ColumnKind,
    scalar: Option<ScalarType>,
) -> Result<Option<String>, &'static str> {
    if kind == ColumnKind::Text {
        return Ok(Some(text.to_owned()));
    }
    let value = match (text.trim_ascii(), scalar, kind) {
        ("", ..) => return Ok(None),
        (_, _, ColumnKind::Other) => text,
        ("true", Some(ScalarType::Boolean), ColumnKind::Integer | ColumnKind::Decimal) => "1",
        ("false", Some(ScalarType::Boolean), ColumnKind::Integer | ColumnKind::Decimal) => "0",
        (number, _, ColumnKind::Integer) => {
            let integer = without_zero_fraction(number).parse::<i64>().map_err(|_| "an integer of at most 64 bits")?;
            return Ok(Some(integer.to_string()));
        }
        (date, _, ColumnKind::Date) | (date, Some(ScalarType::Date), ColumnKind::DateTime) => {
            return utc_date(date).map(|date| Some(date.to_owned()));
        }
        (trimmed, ..) => trimmed,
    };
    let (valid, expected) = match kind {
        ColumnKind::Decimal => (is_finite_number(value), "a decimal number"),
        ColumnKind::Float => (value.parse::<f64>().is_ok(), "a number"),
        ColumnKind::Boolean => (matches!(value, "true" | "false" | "1" | "0"), "true or false"),
        ColumnKind::DateTime => (is_endless(value) || is_date_time(value), "a time such as 2025-04-07T09:30:00"),
        ColumnKind::Time => (is_time(value), "a time of day such as 09:30:00"),
        ColumnKind::Binary => {
            (value.len().is_multiple_of(2) && value.bytes().all(|byte| byte.is_ascii_hexdigit()), "hexadecimal bytes")
        }
        ColumnKind::Text | ColumnKind::Integer | ColumnKind::Date | ColumnKind::Other => (true, ""),
    };
    if valid { Ok(Some(value.to_owned())) } else { Err(expected) }
}

/// The text of the element, spelt as `scalar` wants it where that is the same value. `None` if it is to be left out.
pub(crate) fn from_column(text: &str, kind: ColumnKind, scalar: Option<ScalarType>) -> Option<String> {
    let holds_text = match scalar {
        Some(scalar) => scalar == ScalarType::String,
        None => matches!(kind, ColumnKind::Text | ColumnKind::Binary | ColumnKind::Other),
    };
    // SQLite lets any column hold the empty string, and imports from CSV leave it there for "no value".
    if text.is_empty() && !holds_text {
        return None;
    }
    let respelt = match (scalar, text) {
        (Some(ScalarType::Boolean), "1") => Some("true".to_owned()),
        (Some(ScalarType::Boolean), "0") => Some("false".to_owned()),
        (Some(ScalarType::Integer), "true") => Some("1".to_owned()),
        (Some(ScalarType::Integer), "false") => Some("0".to_owned()),
        (Some(ScalarType::Integer), _) => {
            Some(without_zero_fraction(without_exponent(text).as_deref().unwrap_or(text)).to_owned())
        }
        (Some(ScalarType::Decimal), _) => without_exponent(text),
        (Some(ScalarType::DateTime), _) if kind != ColumnKind::Date => as_date_time(text),
        (Some(ScalarType::Date), _) if kind == ColumnKind::DateTime => as_date(text),
        _ => None,
    };
    Some(legal_text(respelt.as_deref().unwrap_or(text)).into_owned())
}

/// Not NaN or an infinity, which have no digits. It may be too large for an `f64`.
fn is_finite_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit())
}

fn without_zero_fraction(number: &str) -> &str {
    number.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|byte| byte == b'0')).map_or(number, |it| it.0)
}

/// Only floating-point numbers come with an exponent, so going through `f64` loses nothing.
fn without_exponent(number: &str) -> Option<String> {
    let value = number.parse::<f64>().ok().filter(|value| value.is_finite() && number.contains(['e', 'E']))?;
    Some(value.to_string())
}

/// SQLite's own ways to write a point in time: with a space, without seconds, or as a date alone.
pub(super) fn as_date_time(text: &str) -> Option<String> {
    let rest = after_date(text).filter(|_| is_date_time(text))?;
    let time = rest.get(1..).unwrap_or("00:00");
    let (minutes, rest_of_time) = time.split_at_checked(5)?;
    let seconds = if rest_of_time.starts_with(':') { "" } else { ":00" };
    Some(format!("{}T{minutes}{seconds}{rest_of_time}", &text[..text.len() - rest.len()]))
}

/// The date of a point in time that is exactly midnight, without an offset.
fn as_date(text: &str) -> Option<String> {
    let (date, fraction) = text.split_once("T00:00:00")?;
    without_zero_fraction(fraction).is_empty().then(|| date.to_owned())
}

/// The date without its zone, which must be UTC: a column has no room for another, whose day starts at another instant.
fn utc_date(text: &str) -> Result<&str, &'static str> {
    match after_date(text) {
        Some(zone @ ("" | "Z" | "+00:00" | "-00:00")) => Ok(&text[..text.len() - zone.len()]),
        Some(zone) if is_zone(zone) => Err("a date without an offset"),
        None if is_endless(text) => Ok(text),
        _ => Err("a date such as 2025-04-07"),
    }
}

/// PostgreSQL's dates before and after all others.
pub(super) fn is_endless(text: &str) -> bool {
    matches!(text, "infinity" | "-infinity")
}

/// Takes a number of exactly `digits` digits, up to `most`, off the front.
fn number(text: &str, digits: usize, most: u32) -> Option<(u32, &str)> {
    let (front, rest) = text.split_at_checked(digits)?;
    let value = front.parse().ok().filter(|value| *value <= most && !front.starts_with('+'))?;
    Some((value, rest))
}

/// What follows a real date written `2025-04-07`.
fn after_date(text: &str) -> Option<&str> {
    let (year, rest) = number(text, 4, 9999)?;
    let (month, rest) = number(rest.strip_prefix('-')?, 2, 12)?;
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let (day, rest) = number(rest.strip_prefix('-')?, 2, days)?;
    (month > 0 && day > 0).then_some(rest)
}

fn is_date_time(text: &str) -> bool {
    after_date(text).is_some_and(|rest| rest.is_empty() || rest.strip_prefix(['T', ' ']).is_some_and(is_time))
}

fn after_hours_and_minutes(text: &str) -> Option<&str> {
    let (_, rest) = number(text, 2, 24)?;
    Some(number(rest.strip_prefix(':')?, 2, 59)?.1)
}

fn is_time(text: &str) -> bool {
    let Some(rest) = after_hours_and_minutes(text) else { return false };
    let Some((_, rest)) = rest.strip_prefix(':').and_then(|seconds| number(seconds, 2, 59)) else {
        return is_zone(rest);
    };
    is_zone(rest.strip_prefix('.').map_or(rest, |fraction| fraction.trim_start_matches(|c: char| c.is_ascii_digit())))
}

/// A time zone, or nothing.
fn is_zone(text: &str) -> bool {
    matches!(text, "" | "Z") || text.strip_prefix(['+', '-']).and_then(after_hours_and_minutes) == Some("")
}
