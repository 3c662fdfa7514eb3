//! Numbers as people write them.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Whole,
    Decimal,
    /// With at most two decimal places, so that `1.500` is more likely to be grouped.
    Amount,
}

const GROUPING: [char; 8] = ['.', ',', ' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

impl Number {
    pub fn request(self) -> &'static str {
        match self {
            Self::Whole => "Enter a whole number",
            Self::Decimal | Self::Amount => "Enter a number, such as 12.50",
        }
    }

    pub fn read(self, typed: &str) -> Result<String, String> {
        let (sign, digits) = match typed.strip_prefix(['-', '−', '–']) {
            Some(digits) => ("-", digits.trim_start()),
            None => ("", typed.strip_prefix('+').unwrap_or(typed).trim_start()),
        };
        let (whole, fraction) = self.split(digits)?;
        let whole = ungroup(whole).filter(|whole| is_digits(fraction) && whole.len() + fraction.len() > 0);
        let whole = whole.ok_or(self.request())?;
        let whole = if whole.is_empty() { "0" } else { &whole };
        match self {
            Self::Whole if fraction.bytes().any(|digit| digit != b'0') => Err(self.request().into()),
            Self::Decimal | Self::Amount if !fraction.is_empty() => Ok(format!("{sign}{whole}.{fraction}")),
            _ => Ok(format!("{sign}{whole}")),
        }
    }

    /// At the decimal mark: the last point or comma, unless it occurs twice.
    fn split(self, digits: &str) -> Result<(&str, &str), String> {
        let Some(at) = digits.rfind(['.', ',']) else { return Ok((digits, "")) };
        let (whole, mark, fraction) = (&digits[..at], &digits[at..=at], &digits[at + 1..]);
        if whole.contains(mark) {
            return Ok((digits, ""));
        }
        let could_group = is_first_group(whole) && fraction.len() == 3 && is_digits(fraction);
        let name = if mark == "," { "comma" } else { "point" };
        match self {
            Self::Whole if could_group => Err(format!(
                "The {name} could mark thousands or decimals. Enter a whole number without it, such as {whole}{fraction}"
            )),
            Self::Amount if could_group => Err(format!(
                "The {name} could mark thousands or decimals. Write {whole}{fraction}, or fewer decimal places"
            )),
            Self::Decimal if could_group && mark == "," => Err(format!(
                "The comma could mark thousands or decimals. Write {whole}{fraction} or {whole}.{fraction}"
            )),
            _ => Ok((whole, fraction)),
        }
    }
}

fn ungroup(whole: &str) -> Option<String> {
    let groups: Vec<&str> = whole.split(GROUPING).collect();
    let is_regular = match groups.as_slice() {
        // India groups by two digits, except at the end.
        [first, middle @ .., last] => {
            let all_of = |length| middle.iter().all(|group| group.len() == length);
            is_first_group(first) && last.len() == 3 && (all_of(3) || all_of(2))
        }
        _ => true,
    };
    Some(groups.concat()).filter(|digits| is_regular && is_digits(digits))
}

fn is_first_group(digits: &str) -> bool {
    (1..=3).contains(&digits.len()) && is_digits(digits) && !digits.starts_with('0')
}

pub(super) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
