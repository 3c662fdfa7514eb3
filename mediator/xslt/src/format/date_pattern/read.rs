//! Reads a date by its pattern, strictly: all of the text, no 30 February, and no Monday that was a Tuesday.

use std::time::SystemTime;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;

use super::field::{self, Field};
use super::{DatePattern, Part, Zone};

/// A year of two digits is at most this far ahead.
const YEARS_AHEAD: i32 = 20;

impl DatePattern {
    /// The date and time in ISO 8601, with an offset if the pattern has one.
    pub fn parse(&self, text: &str) -> Result<String, String> {
        let (moment, offset) = self.read(text).ok_or_else(|| self.refusal(text))?;
        let mut iso = moment.to_string();
        if let Some(offset) = offset {
            // Writing to a String cannot fail.
            let _ = Zone::Iso(3).write(offset, &mut iso);
        }
        Ok(iso)
    }

    /// The date in ISO 8601. A time of day or an offset would be lost, so it must be zero.
    pub fn parse_date(&self, text: &str) -> Result<String, String> {
        match self.read(text).ok_or_else(|| self.refusal(text))? {
            (moment, None | Some(Offset::UTC)) if moment.time() == Time::midnight() => Ok(moment.date().to_string()),
            _ => Err(format!("`{text:.60}` has a time of day or an offset, which a date cannot hold")),
        }
    }

    fn refusal(&self, text: &str) -> String {
        format!("`{text:.60}` is not a date of the form `{}`", self.text)
    }

    fn read(&self, text: &str) -> Option<(DateTime, Option<Offset>)> {
        let (mut rest, mut found, mut offset) = (text.trim_ascii(), Found::default(), None);
        for (index, part) in self.parts.iter().enumerate() {
            match *part {
                Part::Literal(c) => rest = rest.strip_prefix(c)?,
                Part::Number(field, width) => {
                    let abuts = matches!(self.parts.get(index + 1), Some(Part::Number(..)));
                    let (value, digits) = number(&mut rest, if abuts { width } else { usize::MAX })?;
                    let lacks_century = field.is_year() && width <= 2 && digits == 2;
                    if field.is_year() && width > 2 && digits < width.min(4) {
                        return None;
                    }
                    found.0.push((field, if lacks_century { with_century(value)? } else { value }));
                }
                Part::Name(field, ref names) => found.0.push((field, field.first() + name(&mut rest, field, names)?)),
                Part::Zone(_) => offset = Some(zone(&mut rest)?),
            }
        }
        let moment = found.date()?.to_datetime(found.time()?);
        let agrees = found.0.iter().all(|&(field, value)| field.of(moment) == value);
        (rest.is_empty() && agrees && moment.year() > 0).then_some((moment, offset))
    }
}

#[derive(Default)]
struct Found(Vec<(Field, i32)>);

impl Found {
    fn get(&self, field: Field) -> Option<i32> {
        self.0.iter().find(|found| found.0 == field).map(|found| found.1)
    }

    fn small(&self, field: Field, default: i32) -> Option<i8> {
        self.get(field).unwrap_or(default).try_into().ok()
    }

    /// What is missing is as on 1 January 1970.
    fn date(&self) -> Option<Date> {
        let year = self.get(Field::Year).or(self.get(Field::WeekYear)).unwrap_or(1970);
        let by_week = [Field::DayOfYear, Field::WeekOfYear, Field::WeekOfMonth, Field::WeekdayOfMonth];
        let is_plain = self.get(Field::WeekYear).is_none() && by_week.iter().all(|field| self.get(*field).is_none());
        if is_plain {
            return Date::new(year.try_into().ok()?, self.small(Field::Month, 1)?, self.small(Field::Day, 1)?).ok();
        }
        // The first week of a year may start in December.
        let start = Date::new((year - 1).try_into().ok()?, 12, 26).ok()?;
        let mut days = std::iter::successors(Some(start), |day| day.tomorrow().ok()).take(6 + 366);
        let of_date = || self.0.iter().filter(|(field, _)| !field.is_of_time());
        days.find(|day| of_date().all(|&(field, value)| field.of((*day).into()) == value))
    }

    fn time(&self) -> Option<Time> {
        let of_day = self.get(Field::Hour).or(self.get(Field::HourFrom1).map(|hour| hour % 24));
        let of_half = self.get(Field::HalfDayHour).or(self.get(Field::HalfDayHourFrom1)).unwrap_or(0) % 12;
        let hour = of_day.unwrap_or(of_half + 12 * self.get(Field::Afternoon).unwrap_or(0));
        let nanoseconds = self.get(Field::Millisecond).unwrap_or(0).checked_mul(1_000_000)?;
        Time::new(hour.try_into().ok()?, self.small(Field::Minute, 0)?, self.small(Field::Second, 0)?, nanoseconds).ok()
    }
}

/// Takes up to `most` digits off the front, and gives their value and count.
fn number(rest: &mut &str, most: usize) -> Option<(i32, usize)> {
    let (digits, after) = rest.split_at(rest.bytes().take(most).take_while(u8::is_ascii_digit).count());
    *rest = after;
    Some((digits.parse().ok()?, digits.len()))
}

/// Takes a name off the front, in any case, and gives its position. Months and weekdays may be long or short.
fn name(rest: &mut &str, field: Field, names: &[&str]) -> Option<i32> {
    let long = match field {
        Field::Month => field::names('M', 4)?,
        Field::Weekday => field::names('E', 4)?,
        _ => names.to_vec(),
    };
    (0..).zip(long).find_map(|(position, name)| {
        [name, name.get(..3).unwrap_or(name)].into_iter().any(|form| take(rest, form)).then_some(position)
    })
}

fn take(rest: &mut &str, word: &str) -> bool {
    let split = rest.split_at_checked(word.len()).filter(|(front, _)| front.eq_ignore_ascii_case(word));
    split.map(|(_, after)| *rest = after).is_some()
}

/// Takes an offset in any of the forms that are written. Names such as `CST` are ambiguous.
fn zone(rest: &mut &str) -> Option<Offset> {
    if ["Z", "UTC", "GMT"].iter().any(|name| take(rest, name)) && !rest.starts_with(['+', '-']) {
        return Some(Offset::UTC);
    }
    let sign = if take(rest, "-") { -1 } else { take(rest, "+").then_some(1)? };
    let (hours, _) = number(rest, 2)?;
    let has_minutes = take(rest, ":") || rest.starts_with(|c: char| c.is_ascii_digit());
    let (minutes, digits) = if has_minutes { number(rest, 2)? } else { (0, 2) };
    Offset::from_seconds(sign * 60 * (60 * hours + minutes)).ok().filter(|_| hours < 24 && minutes < 60 && digits == 2)
}

fn with_century(year: i32) -> Option<i32> {
    let now = Offset::UTC.to_datetime(Timestamp::try_from(SystemTime::now()).ok()?);
    let latest = i32::from(now.year()) + YEARS_AHEAD;
    Some(latest - (latest - year).rem_euclid(100))
}
