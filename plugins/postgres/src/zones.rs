//! Dates and times on their way in. One without an offset is in UTC.
//!
//! Left to itself, PostgreSQL drops the offset of a value for a type that has no zone, and reads a value without an
//! offset in the session's zone for a type that has one. Either would move the instant.

use std::borrow::Cow;

use jiff::civil::Time;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use mediator_plugin_sdk::{Error, ErrorKind, Kind, Result};
use postgres_protocol::Oid;

use crate::types::{self, TIME, TIMESTAMP, TIMESTAMPTZ, TIMETZ};

/// The text to send for a parameter of the type `oid`. For a domain, only the `column`'s kind tells what that is.
pub(crate) fn keep_instant(given: &str, oid: Oid, column: Option<Kind>) -> Result<Cow<'_, str>> {
    let (kind, text) = (column.unwrap_or_else(|| types::kind(oid)), given.trim_ascii());
    if !matches!(kind, Kind::Date | Kind::DateTime | Kind::Time) || is_postgres_own(text) {
        return Ok(given.into());
    }
    if has_no_offset(text, kind) {
        let is_zoneless = kind == Kind::Date || matches!(oid, TIME | TIMESTAMP);
        return Ok(if is_zoneless { given.into() } else { format!("{text} +00:00").into() });
    }
    if matches!(oid, TIMESTAMPTZ | TIMETZ) {
        return Ok(given.into());
    }
    let (converted, expected) = match kind {
        Kind::Date => (date_in_utc(text), "a date in UTC, such as 2025-04-07"),
        Kind::Time => (time_in_utc(text), "a time such as 10:30:00 or 10:30:00+02:00"),
        _ => (date_time_in_utc(text), "a date and time such as 2025-04-07T10:30:00 or 2025-04-07T10:30:00+02:00"),
    };
    let refusal = || Error::new(ErrorKind::InvalidValue, format!("\"{given:.60}\" is not {expected}"));
    converted.map(Cow::Owned).ok_or_else(refusal)
}

/// A word such as `infinity`, or a year BC.
fn is_postgres_own(text: &str) -> bool {
    !text.contains(|c: char| c.is_ascii_digit()) || text.ends_with(" BC")
}

fn has_no_offset(text: &str, kind: Kind) -> bool {
    let hyphens = if kind == Kind::Time { 0 } else { 2 };
    text.matches('-').count() == hyphens && text.chars().all(|c| c.is_ascii_digit() || "-T :.".contains(c))
}

fn offset_of(pieces: &Pieces<'_>) -> Offset {
    pieces.to_numeric_offset().unwrap_or(Offset::UTC)
}

/// A zone's name, as in `[Europe/Oslo]`, is not understood.
fn parse(text: &str) -> Option<Pieces<'_>> {
    Pieces::parse(text).ok().filter(|pieces| pieces.time_zone_annotation().is_none())
}

/// A day in another zone is no day in UTC.
fn date_in_utc(text: &str) -> Option<String> {
    parse(text).filter(|pieces| offset_of(pieces) == Offset::UTC).map(|pieces| pieces.date().to_string())
}

fn time_in_utc(text: &str) -> Option<String> {
    let on_some_day = date_time_in_utc(&format!("2000-01-01T{text}"))?;
    on_some_day.split_once('T').map(|(_, time)| time.to_owned())
}

fn date_time_in_utc(text: &str) -> Option<String> {
    let pieces = parse(text)?;
    let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
    let utc = local.checked_sub(offset_of(&pieces).duration_since(Offset::UTC)).ok()?;
    Some(format!("{utc}+00:00"))
}
