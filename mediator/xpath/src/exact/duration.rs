use std::fmt;

use super::{Decimal, Rounding};
use crate::error::{EvalError, Result};
use crate::is_space;

pub(super) const SECOND: i128 = 1_000_000_000;
const MINUTE: i128 = 60 * SECOND;
const HOUR: i128 = 60 * MINUTE;
pub(super) const DAY: i128 = 24 * HOUR;
/// More than lies between any two dates.
const MAX_DAYS: i128 = 10_000_000;

/// Each in the order in which they may follow one another.
const SHORT_UNITS: &[(&str, i128)] = &[("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND), ("ms", SECOND / 1000)];
const ISO_DATE_UNITS: &[(&str, i128)] = &[("W", 7 * DAY), ("D", DAY)];
const ISO_TIME_UNITS: &[(&str, i128)] = &[("H", HOUR), ("M", MINUTE), ("S", SECOND)];

/// A length of time, to the nanosecond. A day is 24 hours. Months and years, which vary, are not lengths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Duration(i128);

impl Duration {
    /// `2d`, `1h30m`, or ISO 8601's `P2DT3H`, each with an optional minus sign.
    pub fn parse(text: &str) -> Result<Self> {
        let trimmed = text.trim_matches(is_space);
        let unsigned = trimmed.strip_prefix('-').unwrap_or(trimmed);
        let nanoseconds = match unsigned.strip_prefix('P').map(|iso| (iso, iso.split_once('T'))) {
            None => total(unsigned, SHORT_UNITS),
            Some((days, None)) => total(days, ISO_DATE_UNITS),
            Some((_, Some(("", time)))) => total(time, ISO_TIME_UNITS),
            Some((_, Some((days, time)))) => {
                total(days, ISO_DATE_UNITS).zip(total(time, ISO_TIME_UNITS)).and_then(|(a, b)| a.plus(&b).ok())
            }
        };
        let wanted = "a duration such as '2d' or 'PT1H30M' (for months and years, use add-months)";
        let duration = Self::nearest(&nanoseconds.ok_or_else(|| EvalError::not_a(wanted, text))?)?;
        Ok(if trimmed.starts_with('-') { duration.negated() } else { duration })
    }

    pub fn from_nanoseconds(nanoseconds: i128) -> Result<Self> {
        if nanoseconds.unsigned_abs() > (MAX_DAYS * DAY).unsigned_abs() {
            return Err(EvalError::new(format!("a duration may be at most {MAX_DAYS} days long")));
        }
        Ok(Self(nanoseconds))
    }

    pub(crate) fn nearest(nanoseconds: &Decimal) -> Result<Self> {
        Self::from_nanoseconds(nanoseconds.rounded(0, Rounding::HalfToEven)?.to_integer().unwrap_or(i128::MAX))
    }

    pub fn nanoseconds(self) -> i128 {
        self.0
    }

    pub(crate) fn negated(self) -> Self {
        Self(-self.0)
    }

    pub(crate) fn abs(self) -> Self {
        Self(self.0.abs())
    }
}

/// The nanoseconds in one or more amounts, each followed by its unit.
fn total(mut text: &str, units: &[(&str, i128)]) -> Option<Decimal> {
    let mut units = units.iter();
    let mut sum = Decimal::from(0);
    loop {
        let (amount, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
        let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        let &(_, length) = units.find(|(name, _)| *name == unit)?;
        sum = sum.plus(&Decimal::parse(amount).ok()?.times(&length.into()).ok()?).ok()?;
        if rest.is_empty() {
            return Some(sum);
        }
        text = rest;
    }
}

/// Writes the part of a second, if any, without trailing zeros.
pub(super) fn write_fraction(f: &mut fmt::Formatter<'_>, nanoseconds: i128) -> fmt::Result {
    if nanoseconds == 0 { Ok(()) } else { f.write_str(format!(".{nanoseconds:09}").trim_end_matches('0')) }
}

/// The canonical form of XML Schema's dayTimeDuration.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.0.abs();
        let part =
            |f: &mut fmt::Formatter<'_>, amount, unit| if amount > 0 { write!(f, "{amount}{unit}") } else { Ok(()) };
        f.write_str(if self.0 < 0 { "-P" } else { "P" })?;
        part(f, length / DAY, 'D')?;
        if length % DAY > 0 || length == 0 {
            f.write_str("T")?;
        }
        part(f, length % DAY / HOUR, 'H')?;
        part(f, length % HOUR / MINUTE, 'M')?;
        if length % MINUTE > 0 || length == 0 {
            write!(f, "{}", length % MINUTE / SECOND)?;
            write_fraction(f, length % SECOND)?;
            f.write_str("S")?;
        }
        Ok(())
    }
}
