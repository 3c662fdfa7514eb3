//! Dates and times as people write them.

use jiff::civil::{Date, Time};

use super::number::is_digits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    Date,
    Time,
    DateTime,
}

const SHORT_YEAR: &str = "Write the year with four digits, as in 2030-12-31";

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Moment {
    pub(super) fn request(self) -> &'static str {
        match self {
            Self::Date => "Enter a date, such as 2030-12-31",
            Self::Time => "Enter a time, such as 14:30",
            Self::DateTime => "Enter a date and a time, such as 2030-12-31 14:30",
        }
    }

    /// `typed` has no time zone.
    pub(super) fn read(self, typed: &str) -> Result<String, String> {
        let typed = typed.trim().to_lowercase();
        match self {
            Self::Date => self.date(&typed),
            Self::Time => time(&typed).ok_or(self.request().into()),
            Self::DateTime => {
                let (before, _) = typed.split_once(':').ok_or(self.request())?;
                let day = before.trim_end_matches(|c: char| c.is_ascii_digit());
                let time = time(&typed[day.len()..]).ok_or(self.request())?;
                let day = day.strip_suffix('t').or(day.strip_suffix(" at ")).unwrap_or(day);
                Ok(format!("{}T{time}", self.date(day)?))
            }
        }
    }

    fn date(self, typed: &str) -> Result<String, String> {
        let parts: Vec<&str> = typed.split(['-', '/', '.', ',', ' ']).filter(|part| !part.is_empty()).collect();
        let (year, month, day) = match parts[..] {
            [all] if all.len() == 8 && is_digits(all) => (&all[..4], &all[4..6], &all[6..]),
            [year, month, day] if year.len() == 4 && is_digits(year) => (year, month, day),
            [_, _, year] if year.len() == 2 && is_digits(year) => return Err(SHORT_YEAR.into()),
            [first, second, year] if is_day_first(first, second, year, typed)? => (year, second, first),
            [month, day, year] => (year, month, day),
            _ => return Err(self.request().into()),
        };
        let year = Some(year).filter(|year| year.len() == 4 && is_digits(year)).and_then(|year| year.parse().ok());
        let day = small_number(["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day));
        let (Some(year @ 1..), Some(month), Some(day)) = (year, small_number(month).or(named_month(month)), day) else {
            return Err(self.request().into());
        };
        // A browser's date control makes 0027 of a typed 27.
        if year < 100 {
            return Err(SHORT_YEAR.into());
        }
        Date::new(year, month, day)
            .map(|date| date.to_string())
            .map_err(|_| "There is no such day in the calendar".into())
    }
}

fn is_day_first(first: &str, second: &str, year: &str, typed: &str) -> Result<bool, String> {
    match (small_number(first), small_number(second)) {
        // Those who write dates with points put the day first.
        (Some(_), Some(_)) if typed.contains('.') => Ok(true),
        (Some(a @ 1..=12), Some(b @ 1..=12)) if a != b && year.len() == 4 => {
            let reading = |day: i8, month: i8| format!("{day} {} {year}", MONTHS[month as usize - 1]);
            Err(format!("Day and month could be either way round. Write {} or {}", reading(a, b), reading(b, a)))
        }
        (Some(_), Some(second)) => Ok(second <= 12),
        _ => Ok(named_month(first).is_none()),
    }
}

fn small_number(text: &str) -> Option<i8> {
    Some(text).filter(|text| text.len() <= 2 && is_digits(text))?.parse().ok()
}

fn named_month(text: &str) -> Option<i8> {
    let is_meant = |month: &&str| text.len() >= 3 && month.to_lowercase().starts_with(text);
    MONTHS.iter().position(is_meant).map(|index| index as i8 + 1)
}

fn time(typed: &str) -> Option<String> {
    let halves = [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)];
    let half = halves.iter().find_map(|(mark, hours)| Some((typed.strip_suffix(mark)?.trim_end(), *hours)));
    let parts: Vec<&str> = half.map_or(typed, |(clock, _)| clock).split([':', '.', ',']).collect();
    let two_digits = |at: usize| parts.get(at).map_or(Some(0), |part| small_number(part).filter(|_| part.len() == 2));
    let hour = match (small_number(parts[0])?, half) {
        (hour @ 1..=12, Some((_, hours))) => hour % 12 + hours,
        (hour, None) if parts.len() > 1 => hour,
        _ => return None,
    };
    let time = Time::new(hour, two_digits(1)?, two_digits(2)?, 0).ok()?;
    match parts.get(3..).unwrap_or_default() {
        [] => Some(time.to_string()),
        [fraction] if !fraction.is_empty() && is_digits(fraction) => Some(format!("{time}.{fraction}")),
        _ => None,
    }
}

/// The time zone at the end, as XML spells it, and what comes before it.
pub(super) fn split_zone(text: &str) -> (&str, Option<&str>) {
    if let Some(local) = ["Z", "z", "UTC", "utc"].iter().find_map(|zone| text.strip_suffix(zone)) {
        return (local, Some("Z"));
    }
    match text.split_at_checked(text.len().saturating_sub(6)) {
        Some((local, zone)) if matches!(zone.as_bytes(), [b'+' | b'-', _, _, b':', _, _]) => (local, Some(zone)),
        _ => (text, None),
    }
}
