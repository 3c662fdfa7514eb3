//! Dates, times and durations. As EXSLT prescribes, a text in the wrong form gives NaN or the empty string.

mod period;
mod stamp;

use jiff::civil::DateTime;
use mediator_xpath::{Type, Value};

use self::period::Period;
use self::stamp::{Form, Stamp};
use super::{Body, Function, Host, Outcome, nodes, string};
use crate::format::DatePattern;

// The forms that have each field.
const YEAR: &[Form] = &[Form::DateTime, Form::Date, Form::YearMonth, Form::Year];
const MONTH: &[Form] = &[Form::DateTime, Form::Date, Form::YearMonth, Form::MonthDay, Form::Month];
const DAY: &[Form] = &[Form::DateTime, Form::Date, Form::MonthDay, Form::Day];
const DATE: &[Form] = &[Form::DateTime, Form::Date];
const TIME: &[Form] = &[Form::DateTime, Form::Time];

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("date-time", 0..=0, Type::String, |host, _| text(stamp(host, &[], DATE))),
    named("date", |host, given| text(stamp(host, given, DATE).map(|stamp| stamp.written_as(Form::Date)))),
    named("time", |host, given| text(stamp(host, given, TIME).map(|stamp| stamp.written_as(Form::Time)))),
    named("month-name", |host, given| name(stamp(host, given, MONTH), "%B")),
    named("month-abbreviation", |host, given| name(stamp(host, given, MONTH), "%b")),
    named("day-name", |host, given| name(stamp(host, given, DATE), "%A")),
    named("day-abbreviation", |host, given| name(stamp(host, given, DATE), "%a")),
    numeric("year", |host, given| field(stamp(host, given, YEAR), DateTime::year)),
    numeric("month-in-year", |host, given| field(stamp(host, given, MONTH), DateTime::month)),
    numeric("week-in-year", |host, given| field(stamp(host, given, DATE), |at| at.date().iso_week_date().week())),
    numeric("week-in-month", |host, given| field(stamp(host, given, DATE), week_in_month)),
    numeric("day-in-year", |host, given| field(stamp(host, given, DATE), DateTime::day_of_year)),
    numeric("day-in-month", |host, given| field(stamp(host, given, DAY), DateTime::day)),
    numeric("day-of-week-in-month", |host, given| field(stamp(host, given, DATE), |at| (at.day() + 6) / 7)),
    numeric("day-in-week", |host, given| field(stamp(host, given, DATE), |at| at.weekday().to_sunday_one_offset())),
    numeric("hour-in-day", |host, given| field(stamp(host, given, TIME), DateTime::hour)),
    numeric("minute-in-hour", |host, given| field(stamp(host, given, TIME), DateTime::minute)),
    numeric("second-in-minute", |host, given| field(stamp(host, given, TIME), second_in_minute)),
    numeric("seconds", |host, given| number(nanoseconds(host, given).map(to_seconds))),
    named("duration", duration),
    Function::new("leap-year", 0..=1, Type::Any, |host, given| match stamp(host, given, YEAR) {
        Some(stamp) => Ok(Value::Boolean(stamp.fields().in_leap_year())),
        None => number(None),
    }),
    Function::new("format-date", 2..=2, Type::String, |_, given| {
        let pattern = DatePattern::compile(&given[1].to_text(), "the pattern of format-date()")?;
        text(Stamp::parse(&given[0].to_text()).and_then(|stamp| stamp.formatted(&pattern)))
    }),
    Function::new("add", 2..=2, Type::String, add),
    Function::new("difference", 2..=2, Type::String, |host, given| {
        text(stamp(host, given, YEAR).zip(stamp(host, &given[1..], YEAR)).and_then(|(start, end)| start.until(end)))
    }),
    Function::new("add-duration", 2..=2, Type::String, |_, given| text(Period::sum(given.iter().map(Value::to_text)))),
    Function::new("sum", 1..=1, Type::String, |_, given| {
        let nodes = nodes(&given[0])?;
        text(Period::sum(nodes.iter().map(|node| node.text())).filter(|_| !nodes.is_empty()))
    }),
];

const fn named(name: &'static str, run: Body) -> Function {
    Function::new(name, 0..=1, Type::String, run)
}

const fn numeric(name: &'static str, run: Body) -> Function {
    Function::new(name, 0..=1, Type::Number, run)
}

/// The first argument, or else the present, if it has one of the forms.
fn stamp(host: &dyn Host, given: &[Value], forms: &[Form]) -> Option<Stamp> {
    let stamp = match given.first() {
        Some(argument) => Stamp::parse(&argument.to_text()),
        None => Stamp::from_unix_milliseconds(host.now_milliseconds()),
    };
    stamp.filter(|stamp| forms.contains(&stamp.form))
}

fn text<'t>(result: Option<impl ToString>) -> Outcome<'t> {
    string(result.map(|result| result.to_string()).unwrap_or_default())
}

fn number<'t>(result: Option<f64>) -> Outcome<'t> {
    Ok(Value::Double(result.unwrap_or(f64::NAN)))
}

fn field<'t, N: Into<f64>>(stamp: Option<Stamp>, get: fn(DateTime) -> N) -> Outcome<'t> {
    number(stamp.map(|stamp| get(stamp.fields()).into()))
}

fn name<'t>(stamp: Option<Stamp>, format: &str) -> Outcome<'t> {
    text(stamp.map(|stamp| stamp.fields().strftime(format)))
}

/// The first of the month is in week 1, and each Monday starts another.
fn week_in_month(at: DateTime) -> i8 {
    (at.day() + at.first_of_month().weekday().to_monday_zero_offset() + 6) / 7
}

fn second_in_minute(at: DateTime) -> f64 {
    to_seconds(i128::from(at.second()) * 1_000_000_000 + i128::from(at.subsec_nanosecond()))
}

/// Rounds once, by way of the digits.
fn to_seconds(nanoseconds: i128) -> f64 {
    format!("{nanoseconds}e-9").parse().unwrap_or(f64::NAN)
}

/// Since 1970 for a date, or the length of a duration without months.
fn nanoseconds(host: &dyn Host, given: &[Value]) -> Option<i128> {
    stamp(host, given, YEAR).map(Stamp::unix_nanoseconds).or_else(|| {
        let period = Period::parse(&given.first()?.to_text())?;
        (period.months == 0).then(|| period.rest.nanoseconds())
    })
}

fn duration<'t>(host: &dyn Host<'t>, given: &[Value<'t>]) -> Outcome<'t> {
    text(match given.first() {
        Some(seconds) => Period::from_seconds(seconds.to_double()),
        None => nanoseconds(host, given).and_then(|since_1970| Period::new(0, since_1970)),
    })
}

fn add<'t>(host: &dyn Host<'t>, given: &[Value<'t>]) -> Outcome<'t> {
    let operands = stamp(host, given, YEAR).zip(Period::parse(&given[1].to_text()));
    text(operands.map(|(stamp, period)| stamp.plus(period)).transpose().map_err(|error| error.message)?)
}
