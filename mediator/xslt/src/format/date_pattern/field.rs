//! What each letter of a pattern stands for.

use jiff::ToSpan;
use jiff::civil::{Date, DateTime};

const MONTHS: &str = "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";

/// Those of the date come first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Field {
    Era,
    Year,
    WeekYear,
    Month,
    WeekOfYear,
    WeekOfMonth,
    DayOfYear,
    Day,
    WeekdayOfMonth,
    Weekday,
    Afternoon,
    Hour,
    HourFrom1,
    HalfDayHour,
    HalfDayHourFrom1,
    Minute,
    Second,
    Millisecond,
}

impl Field {
    pub fn of_letter(letter: char) -> Option<Self> {
        Some(match letter {
            'G' => Self::Era,
            'y' => Self::Year,
            'Y' => Self::WeekYear,
            'M' | 'L' => Self::Month,
            'w' => Self::WeekOfYear,
            'W' => Self::WeekOfMonth,
            'D' => Self::DayOfYear,
            'd' => Self::Day,
            'F' => Self::WeekdayOfMonth,
            'E' | 'u' => Self::Weekday,
            'a' => Self::Afternoon,
            'H' => Self::Hour,
            'k' => Self::HourFrom1,
            'K' => Self::HalfDayHour,
            'h' => Self::HalfDayHourFrom1,
            'm' => Self::Minute,
            's' => Self::Second,
            'S' => Self::Millisecond,
            _ => return None,
        })
    }

    pub fn is_year(self) -> bool {
        matches!(self, Self::Year | Self::WeekYear)
    }

    pub fn is_of_time(self) -> bool {
        self >= Self::Afternoon
    }

    /// The value that the first of its [`names`] stands for.
    pub fn first(self) -> i32 {
        i32::from(matches!(self, Self::Month | Self::Weekday))
    }

    pub fn of(self, moment: DateTime) -> i32 {
        let (date, hour) = (moment.date(), i32::from(moment.hour()));
        match self {
            Self::Era => 0,
            Self::Year => date.year().into(),
            Self::WeekYear => end_of_week(date).year().into(),
            Self::Month => date.month().into(),
            Self::WeekOfYear => (i32::from(end_of_week(date).day_of_year()) + 6) / 7,
            Self::WeekOfMonth => {
                i32::from(date.day() + date.first_of_month().weekday().to_sunday_zero_offset() + 6) / 7
            }
            Self::DayOfYear => date.day_of_year().into(),
            Self::Day => date.day().into(),
            Self::WeekdayOfMonth => (i32::from(date.day()) + 6) / 7,
            Self::Weekday => date.weekday().to_monday_one_offset().into(),
            Self::Afternoon => hour / 12,
            Self::Hour => hour,
            Self::HourFrom1 => (hour + 23) % 24 + 1,
            Self::HalfDayHour => hour % 12,
            Self::HalfDayHourFrom1 => (hour + 11) % 12 + 1,
            Self::Minute => moment.minute().into(),
            Self::Second => moment.second().into(),
            Self::Millisecond => moment.millisecond().into(),
        }
    }
}

/// American weeks start on Sunday, and belong to the year of their Saturday.
fn end_of_week(date: Date) -> Date {
    date.saturating_add((6 - date.weekday().to_sunday_zero_offset()).days())
}

/// The names of a field's values, unless so many of this letter give a number.
pub(super) fn names(letter: char, count: usize) -> Option<Vec<&'static str>> {
    let names = match letter {
        'G' => "AD",
        'a' => "AM PM",
        'E' => WEEKDAYS,
        'M' | 'L' if count >= 3 => MONTHS,
        _ => return None,
    };
    Some(names.split(' ').map(|name| if count < 4 { name.get(..3).unwrap_or(name) } else { name }).collect())
}
