use std::fmt;

use jiff::civil::{Date, DateTime, Time};
use jiff::{SignedDuration, Span};

use super::Duration;
use super::duration::{DAY, SECOND, write_fraction};
use crate::error::{EvalError, Result};
use crate::is_space;

const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// A date or a dateTime of XML Schema, with the offset that it was written with, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// Midnight for a date.
    local: DateTime,
    offset_minutes: Option<i16>,
    has_time: bool,
}

impl Moment {
    /// Only the forms of XML Schema. jiff's parser takes many more, such as `20270101`.
    pub fn parse(text: &str) -> Option<Self> {
        let (text, offset_minutes) = split_offset(text.trim_matches(is_space))?;
        let (date, time) = text.split_once('T').map_or((text, None), |(date, time)| (date, Some(time)));
        let [year, month, day] = fields(date, '-', [4, 2, 2])?;
        let local = Date::new(year, month as i8, day as i8).ok()?.to_datetime(Time::midnight());
        let since_midnight = time.map_or(Some(0), parse_time)?;
        Self { local, offset_minutes, has_time: time.is_some() }.shifted(since_midnight).ok()
    }

    pub fn from_unix_milliseconds(milliseconds: i64) -> Result<Self> {
        Self { local: EPOCH, offset_minutes: Some(0), has_time: true }.shifted(i128::from(milliseconds) * 1_000_000)
    }

    pub fn has_time(self) -> bool {
        self.has_time
    }

    /// The date and time as they are written.
    pub fn local(self) -> DateTime {
        self.local
    }

    /// The day as it is written, without time or offset.
    pub(crate) fn to_date(self) -> Self {
        Self { local: self.local.start_of_day(), offset_minutes: None, has_time: false }
    }

    pub fn to_date_time(self) -> Self {
        Self { has_time: true, ..self }
    }

    /// Nanoseconds since the epoch. No offset means UTC, so that the server's time zone never matters.
    pub fn instant(self) -> i128 {
        self.local.duration_since(EPOCH).as_nanos() - i128::from(self.offset_minutes.unwrap_or(0)) * 60 * SECOND
    }

    pub fn plus(self, duration: Duration) -> Result<Self> {
        self.shifted(duration.nanoseconds())
    }

    /// The day is moved back to the month's last where the month is too short.
    pub fn plus_months(self, months: i64) -> Result<Self> {
        self.moved_to(Span::new().try_months(months).and_then(|span| self.local.checked_add(span)).ok())
    }

    pub(crate) fn days_until(self, later: Self) -> i128 {
        (later.to_date().instant() - self.to_date().instant()) / DAY
    }

    fn shifted(self, nanoseconds: i128) -> Result<Self> {
        let shift = SignedDuration::new((nanoseconds / SECOND) as i64, (nanoseconds % SECOND) as i32);
        let has_time = self.has_time || nanoseconds % DAY != 0;
        Self { has_time, ..self }.moved_to(self.local.checked_add(shift).ok())
    }

    fn moved_to(self, local: Option<DateTime>) -> Result<Self> {
        match local {
            Some(local) if local.year() >= 1 => Ok(Self { local, ..self }),
            _ => Err(EvalError::new("the date lies outside the years 1 to 9999")),
        }
    }
}

/// The text before the offset, and the offset in minutes. `None` if the offset is out of range.
fn split_offset(text: &str) -> Option<(&str, Option<i16>)> {
    if let Some(rest) = text.strip_suffix('Z') {
        return Some((rest, Some(0)));
    }
    let Some((sign_at, [hours, minutes])) =
        text.rfind(['+', '-']).and_then(|at| Some((at, fields(&text[at + 1..], ':', [2, 2])?)))
    else {
        return Some((text, None));
    };
    let (rest, offset) = text.split_at(sign_at);
    let length = hours * 60 + minutes;
    (minutes < 60 && length <= 14 * 60).then_some((rest, Some(if offset.starts_with('-') { -length } else { length })))
}

/// Nanoseconds since midnight. `24:00:00` is the end of the day.
fn parse_time(text: &str) -> Option<i128> {
    let (clock, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let [hour, minute, second] = fields(clock, ':', [2, 2, 2])?.map(i128::from);
    if !is_digits(fraction) || minute > 59 || second > 59 {
        return None;
    }
    let nanoseconds: i128 = format!("{fraction:0<9.9}").parse().ok()?;
    Some(((hour * 60 + minute) * 60 + second) * SECOND + nanoseconds).filter(|&total| total <= DAY)
}

/// Three or two numbers of fixed widths.
fn fields<const N: usize>(text: &str, separator: char, widths: [usize; N]) -> Option<[i16; N]> {
    let mut parts = text.split(separator);
    let mut numbers = [0; N];
    for (number, width) in numbers.iter_mut().zip(widths) {
        *number = parts.next().filter(|part| part.len() == width && is_digits(part))?.parse().ok()?;
    }
    parts.next().is_none().then_some(numbers)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let local = self.local;
        write!(f, "{}", local.date())?;
        if self.has_time {
            write!(f, "T{:02}:{:02}:{:02}", local.hour(), local.minute(), local.second())?;
            write_fraction(f, local.subsec_nanosecond().into())?;
        }
        match self.offset_minutes {
            None => Ok(()),
            Some(0) => f.write_str("Z"),
            Some(offset) => {
                write!(f, "{}{:02}:{:02}", if offset < 0 { '-' } else { '+' }, offset.abs() / 60, offset.abs() % 60)
            }
        }
    }
}
