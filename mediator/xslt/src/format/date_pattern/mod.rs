//! The patterns of Java's `SimpleDateFormat`, in American English.

mod field;
mod read;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use jiff::civil::{DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

pub(crate) use self::field::Field;

const MAX_PATTERN_BYTES: usize = 200;

#[derive(Clone, Debug)]
pub struct DatePattern {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug)]
enum Part {
    Literal(char),
    /// With the number of its letters.
    Number(Field, usize),
    Name(Field, Vec<&'static str>),
    Zone(Zone),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Zone {
    /// `z`: `UTC`, `GMT+02:00`
    General,
    /// `Z`: `+0000`, `+0200`
    Mail,
    /// `X` to `XXX`: `Z`, and `+02`, `+0200` or `+02:00`
    Iso(usize),
}

impl DatePattern {
    /// `name` is what an error calls the pattern.
    pub fn compile(text: &str, name: &str) -> Result<Self, String> {
        if text.len() > MAX_PATTERN_BYTES {
            return Err(format!("{name} is longer than {MAX_PATTERN_BYTES} bytes"));
        }
        let (mut parts, mut quoted) = (Vec::new(), false);
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            if c == '\'' && characters.next_if_eq(&c).is_none() {
                quoted = !quoted;
            } else if quoted || !c.is_ascii_alphabetic() {
                parts.push(Part::Literal(c));
            } else {
                let count = 1 + std::iter::from_fn(|| characters.next_if_eq(&c)).count();
                let unknown = || format!("`{}` means nothing in {name}", c.to_string().repeat(count));
                parts.push(Part::of(c, count).ok_or_else(unknown)?);
            }
        }
        if quoted {
            Err(format!("a quote in {name} is never closed"))
        } else {
            Ok(Self { text: text.to_owned(), parts })
        }
    }

    /// Appends an ISO 8601 date, perhaps with a time. Anything else, such as `infinity`, is appended as it is.
    pub fn write(&self, iso: &str, out: &mut String) {
        let Some((moment, offset)) = self.moment_of(iso) else { return out.push_str(iso) };
        self.write_fields(moment, offset, |_| true, out);
    }

    /// Appends a time as it is at `offset`, with nothing for the fields that are not known.
    pub(crate) fn write_fields(
        &self,
        moment: DateTime,
        offset: Offset,
        is_known: impl Fn(Field) -> bool,
        out: &mut String,
    ) {
        for part in &self.parts {
            // Writing to a String cannot fail.
            let _ = match *part {
                Part::Literal(c) => out.write_char(c),
                Part::Number(field, _) | Part::Name(field, _) if !is_known(field) => Ok(()),
                Part::Number(field, 2) if field.is_year() => write!(out, "{:02}", field.of(moment) % 100),
                Part::Number(field, width) => write!(out, "{:0width$}", field.of(moment)),
                Part::Name(field, ref names) => out.write_str(names[(field.of(moment) - field.first()) as usize]),
                Part::Zone(zone) => zone.write(offset, out),
            };
        }
    }

    /// A time without an offset is in UTC, so one whose offset the pattern cannot show is converted.
    fn moment_of(&self, iso: &str) -> Option<(DateTime, Offset)> {
        let pieces = Pieces::parse(iso).ok().filter(|_| iso.as_bytes().get(4) == Some(&b'-'))?;
        let local = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        let shows_offset = self.parts.iter().any(|part| matches!(part, Part::Zone(zone) if zone.can_show(offset)));
        let shown = if shows_offset { offset } else { Offset::UTC };
        let moment = local.checked_sub(offset.duration_since(shown)).ok()?;
        (moment.year() > 0).then_some((moment, shown))
    }
}

impl Part {
    fn of(letter: char, count: usize) -> Option<Self> {
        Some(match letter {
            'z' => Self::Zone(Zone::General),
            'Z' => Self::Zone(Zone::Mail),
            'X' if count <= 3 => Self::Zone(Zone::Iso(count)),
            _ => {
                let field = Field::of_letter(letter)?;
                field::names(letter, count).map_or(Self::Number(field, count), |names| Self::Name(field, names))
            }
        })
    }
}

impl Zone {
    fn can_show(self, offset: Offset) -> bool {
        offset.seconds() % if self == Self::Iso(1) { 3600 } else { 60 } == 0
    }

    fn write(self, offset: Offset, out: &mut String) -> std::fmt::Result {
        let (sign, minutes) = (if offset.is_negative() { '-' } else { '+' }, offset.seconds().abs() / 60);
        let (hour, minute) = (minutes / 60, minutes % 60);
        match (self, minutes) {
            (Self::General, 0) => out.write_str("UTC"),
            (Self::Iso(_), 0) => out.write_char('Z'),
            (Self::General, _) => write!(out, "GMT{sign}{hour:02}:{minute:02}"),
            (Self::Iso(1), _) => write!(out, "{sign}{hour:02}"),
            (Self::Mail | Self::Iso(2), _) => write!(out, "{sign}{hour:02}{minute:02}"),
            (Self::Iso(_), _) => write!(out, "{sign}{hour:02}:{minute:02}"),
        }
    }
}
