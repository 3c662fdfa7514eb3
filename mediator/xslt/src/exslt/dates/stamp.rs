//! The dates and times of XML Schema, complete or in part, in the years 1 to 9999.

use std::fmt;
use std::ops::Range;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use mediator_xpath::{EvalError, Moment};

use super::period::Period;
use crate::format::{DateField, DatePattern};

/// The first four are in the order of growing precision.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Year,
    YearMonth,
    Date,
    DateTime,
    Time,
    MonthDay,
    Month,
    Day,
}

/// How a form is completed to a date: what it starts with, what replaces that, the length of its fields, and what
/// goes between those and the zone. 2000 is a leap year.
const COMPLETIONS: [(Form, &str, &str, usize, &str); 5] = [
    (Form::Year, "", "", 4, "-01-01"),
    (Form::YearMonth, "", "", 7, "-01"),
    (Form::MonthDay, "--", "2000-", 5, ""),
    (Form::Month, "--", "2000-", 2, "-01"),
    (Form::Day, "---", "2000-01-", 2, ""),
];

#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub form: Form,
    /// The fields that the form lacks have their lowest values.
    moment: Moment,
}

impl Stamp {
    pub(super) fn parse(text: &str) -> Option<Self> {
        if let Some(moment) = Moment::parse(text) {
            return Some(Self { form: if moment.has_time() { Form::DateTime } else { Form::Date }, moment });
        }
        let text = text.trim_ascii();
        let time = Moment::parse(&format!("2000-01-01T{text}")).map(|moment| Self { form: Form::Time, moment });
        time.or_else(|| {
            COMPLETIONS.into_iter().find_map(|(form, start, before, length, after)| {
                let (fields, zone) = text.strip_prefix(start)?.split_at_checked(length)?;
                // The first edition of XML Schema, which EXSLT cites, wrote March as `--03--`.
                let zone = zone.strip_prefix("--").filter(|_| form == Form::Month).unwrap_or(zone);
                let moment = Moment::parse(&format!("{before}{fields}{after}{zone}"))?;
                (!moment.has_time()).then_some(Self { form, moment })
            })
        })
    }

    /// In UTC and whole seconds.
    pub(super) fn from_unix_milliseconds(milliseconds: i64) -> Option<Self> {
        let moment = Moment::from_unix_milliseconds(milliseconds - milliseconds % 1000).ok()?;
        Some(Self { form: Form::DateTime, moment })
    }

    pub(super) fn fields(self) -> DateTime {
        self.moment.local()
    }

    pub(super) fn unix_nanoseconds(self) -> i128 {
        self.moment.instant()
    }

    /// The text of those fields that `form` has.
    pub(super) fn written_as(self, form: Form) -> String {
        Self { form, ..self }.to_string()
    }

    /// In its own zone, or else in UTC. Missing fields count as their lowest values, unless a smaller one is given.
    pub(super) fn formatted(self, pattern: &DatePattern) -> Option<String> {
        let is_known = |field: DateField| match self.form {
            _ if field.is_of_time() => true,
            Form::Time => false,
            Form::MonthDay | Form::Month => matches!(field, DateField::Month | DateField::Day),
            Form::Day => field == DateField::Day,
            _ => true,
        };
        let ahead = self.fields().duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_nanos()
            - self.unix_nanoseconds();
        let offset = Offset::from_seconds((ahead / 1_000_000_000).try_into().ok()?).ok()?;
        let mut text = String::new();
        pattern.write_fields(self.fields(), offset, is_known, &mut text);
        Some(text)
    }

    /// The result is precise enough to show the period.
    pub(super) fn plus(self, period: Period) -> Result<Self, EvalError> {
        let moment = self.moment.plus_months(period.months)?.plus(period.rest)?;
        let needed = match (period.months % 12, period.rest.nanoseconds()) {
            _ if moment.has_time() => Form::DateTime,
            (0, 0) => Form::Year,
            (_, 0) => Form::YearMonth,
            _ => Form::Date,
        };
        Ok(Self { form: self.form.max(needed), moment })
    }

    /// Both are first cut down to the less precise of their forms.
    pub(super) fn until(self, end: Self) -> Option<Period> {
        let form = self.form.min(end.form);
        let (start, end) = (Self::parse(&self.written_as(form))?, Self::parse(&end.written_as(form))?);
        let month_count = |stamp: Self| i64::from(stamp.fields().year()) * 12 + i64::from(stamp.fields().month());
        let (months, nanoseconds) = match form {
            Form::Year | Form::YearMonth => (month_count(end) - month_count(start), 0),
            _ => (0, end.unix_nanoseconds() - start.unix_nanoseconds()),
        };
        Period::new(months, nanoseconds)
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let full = self.moment.to_date_time().to_string();
        let clock = "2000-01-01T".len();
        let zone = full[clock..].find(['Z', '+', '-']).map_or(full.len(), |at| clock + at);
        let (start, fields): (&str, Range<usize>) = match self.form {
            Form::Year => ("", 0..4),
            Form::YearMonth => ("", 0..7),
            Form::Date => ("", 0..10),
            Form::DateTime => ("", 0..zone),
            Form::Time => ("", clock..zone),
            Form::MonthDay => ("--", 5..10),
            Form::Month => ("--", 5..7),
            Form::Day => ("---", 8..10),
        };
        write!(f, "{start}{}{}", &full[fields], &full[zone..])
    }
}
