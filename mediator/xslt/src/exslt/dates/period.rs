//! The durations of XML Schema.

use std::fmt;

use mediator_xpath::Duration;

/// Months, whose length varies, and a fixed length of time. They never have opposite signs.
#[derive(Clone, Copy)]
pub(super) struct Period {
    pub months: i64,
    pub rest: Duration,
}

impl Period {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = text.trim_ascii();
        let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |unsigned| (-1, unsigned));
        let amounts = unsigned.strip_prefix('P').filter(|amounts| !amounts.is_empty())?;
        let (years, amounts) = leading_amount(amounts, 'Y');
        let (months, amounts) = leading_amount(amounts, 'M');
        let nanoseconds = match amounts {
            "" => 0,
            _ => Duration::parse(&format!("P{amounts}")).ok()?.nanoseconds(),
        };
        Self::new(sign * (years * 12 + months), i128::from(sign) * nanoseconds)
    }

    pub(super) fn from_seconds(seconds: f64) -> Option<Self> {
        // By way of its digits, since 0.1 is meant as a tenth.
        Self::parse(&format!("{}PT{}S", if seconds < 0.0 { "-" } else { "" }, seconds.abs()))
    }

    /// `None` where XML Schema has no way to write it, as for a month less a day.
    pub(super) fn new(months: i64, nanoseconds: i128) -> Option<Self> {
        let rest = Duration::from_nanoseconds(nanoseconds).ok()?;
        (i128::from(months.signum()) * nanoseconds >= 0).then_some(Self { months, rest })
    }

    /// `None` if one of the texts is no duration.
    pub(super) fn sum(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Option<Self> {
        let (mut months, mut nanoseconds) = (0_i64, 0);
        for text in texts {
            let period = Self::parse(text.as_ref())?;
            months = months.checked_add(period.months)?;
            nanoseconds += period.rest.nanoseconds();
        }
        Self::new(months, nanoseconds)
    }
}

/// The number before `unit` and the text after it, or zero and all the text.
fn leading_amount(text: &str, unit: char) -> (i64, &str) {
    let found = text.split_once(unit).filter(|(digits, _)| !digits.starts_with('+'));
    found.and_then(|(digits, rest)| Some((digits.parse::<u32>().ok()?.into(), rest))).unwrap_or((0, text))
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (months, nanoseconds) = (self.months.unsigned_abs(), self.rest.nanoseconds());
        f.write_str(if self.months < 0 || nanoseconds < 0 { "-P" } else { "P" })?;
        for (amount, unit) in [(months / 12, 'Y'), (months % 12, 'M')] {
            if amount > 0 {
                write!(f, "{amount}{unit}")?;
            }
        }
        match (months, nanoseconds) {
            (0, 0) => f.write_str("0D"),
            (_, 0) => Ok(()),
            _ => f.write_str(self.rest.to_string().trim_start_matches(['-', 'P'])),
        }
    }
}
