//! `format-number`, whose patterns are those of `DecimalFormat` in JDK 1.1.

use super::digits::Digits;

/// The attributes of `xsl:decimal-format`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecimalFormat {
    pub decimal_separator: char,
    pub grouping_separator: char,
    pub infinity: String,
    pub minus_sign: char,
    pub nan: String,
    pub percent: char,
    pub per_mille: char,
    pub zero_digit: char,
    pub digit: char,
    pub pattern_separator: char,
}

impl Default for DecimalFormat {
    fn default() -> Self {
        Self {
            decimal_separator: '.',
            grouping_separator: ',',
            infinity: "Infinity".to_owned(),
            minus_sign: '-',
            nan: "NaN".to_owned(),
            percent: '%',
            per_mille: '‰',
            zero_digit: '0',
            digit: '#',
            pattern_separator: ';',
        }
    }
}

/// A parsed pattern, such as `#,##0.00;(#)`.
#[derive(Clone, Debug)]
pub struct Picture {
    positive: Affixes,
    negative: Affixes,
    layout: Layout,
}

#[derive(Clone, Debug, PartialEq)]
struct Affixes {
    prefix: String,
    suffix: String,
}

#[derive(Clone, Debug, Default)]
struct Layout {
    least_whole: usize,
    least_fraction: usize,
    most_fraction: usize,
    group_size: usize,
    always_point: bool,
    /// The power of ten that a percent or per-mille sign multiplies by.
    shift: isize,
}

impl Picture {
    pub fn parse(pattern: &str, format: &DecimalFormat) -> Result<Self, String> {
        Self::from_pattern(pattern, format).map_err(|fault| format!("the number pattern `{pattern:.80}` {fault}"))
    }

    fn from_pattern(pattern: &str, format: &DecimalFormat) -> Result<Self, &'static str> {
        let symbols = symbols(pattern, format)?;
        let mut parts = symbols.split(|symbol| symbol.role == Role::PatternSeparator).map(|part| match part {
            [] => Ok(None),
            _ => subpattern(part).map(Some),
        });
        let (positive, layout) = parts.next().transpose()?.flatten().ok_or("is empty")?;
        // A second part gives only its prefix and suffix, and must tell negative numbers apart by them.
        let negative = match parts.next().transpose()?.flatten() {
            Some((negative, _)) if negative != positive => negative,
            _ => Affixes { prefix: format!("{}{}", format.minus_sign, positive.prefix), ..positive.clone() },
        };
        match parts.next() {
            Some(_) => Err("has more than two parts"),
            None => Ok(Self { positive, negative, layout }),
        }
    }

    /// `format` is the one that the pattern was parsed with.
    pub fn write(&self, number: f64, format: &DecimalFormat, out: &mut String) {
        if number.is_nan() {
            return out.push_str(&format.nan);
        }
        let affixes = if number < 0.0 { &self.negative } else { &self.positive };
        out.push_str(&affixes.prefix);
        if number.is_infinite() {
            out.push_str(&format.infinity);
        } else {
            self.layout.write(number, format, out);
        }
        out.push_str(&affixes.suffix);
    }
}

impl Layout {
    fn parse(symbols: &[Symbol], shift: isize) -> Result<Self, &'static str> {
        let mut sides = symbols.split(|symbol| symbol.role == Role::Point);
        let (whole, after_point) = (sides.next().unwrap_or_default(), sides.next());
        let fraction = after_point.unwrap_or_default();
        if sides.next().is_some() {
            return Err("has two decimal separators");
        }
        if count(fraction, Role::Group) > 0 {
            return Err("has a grouping separator after the decimal separator");
        }
        if follows(whole, Role::Digit, Role::Zero) || follows(fraction, Role::Zero, Role::Digit) {
            return Err("has an optional digit between the decimal separator and a required one");
        }
        let mut layout = Self {
            least_whole: count(whole, Role::Zero),
            least_fraction: count(fraction, Role::Zero),
            most_fraction: fraction.len(),
            group_size: whole.iter().rev().position(|symbol| symbol.role == Role::Group).unwrap_or(0),
            always_point: after_point.is_some() && (whole.is_empty() || fraction.is_empty()),
            shift,
        };
        // Some digit is always written: `#.##` stands for `0.##`, and `.##` for `.0#`.
        if layout.least_whole + layout.least_fraction == 0 {
            if whole.is_empty() && !fraction.is_empty() {
                layout.least_fraction = 1;
            } else {
                layout.least_whole = 1;
            }
        }
        Ok(layout)
    }

    fn write(&self, number: f64, format: &DecimalFormat, out: &mut String) {
        let mut digits = Digits::of_float(number, self.shift);
        digits.round(self.most_fraction);
        digits.write_whole(self.least_whole, format.zero_digit, (format.grouping_separator, self.group_size), out);
        let fraction = digits.fraction_length().max(self.least_fraction);
        if fraction > 0 || self.always_point {
            out.push(format.decimal_separator);
        }
        digits.write_fraction(fraction, format.zero_digit, out);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Zero,
    Digit,
    Group,
    Point,
    Percent,
    PerMille,
    PatternSeparator,
    Literal,
}

struct Symbol {
    character: char,
    role: Role,
}

impl Symbol {
    fn is_digit(&self) -> bool {
        matches!(self.role, Role::Zero | Role::Digit)
    }

    fn is_numeric(&self) -> bool {
        self.is_digit() || matches!(self.role, Role::Group | Role::Point)
    }
}

/// Takes out the quotes: what stands between two is literal, and `''` is an apostrophe.
fn symbols(pattern: &str, format: &DecimalFormat) -> Result<Vec<Symbol>, &'static str> {
    let roles = [
        (format.digit, Role::Digit),
        (format.zero_digit, Role::Zero),
        (format.grouping_separator, Role::Group),
        (format.decimal_separator, Role::Point),
        (format.percent, Role::Percent),
        (format.per_mille, Role::PerMille),
        (format.pattern_separator, Role::PatternSeparator),
    ];
    let mut symbols = Vec::with_capacity(pattern.len());
    let mut characters = pattern.chars().peekable();
    let mut quoted = false;
    while let Some(character) = characters.next() {
        // The roles come first because the Swiss group their digits with the apostrophe.
        match roles.iter().find(|(special, _)| !quoted && *special == character) {
            Some(&(_, role)) => symbols.push(Symbol { character, role }),
            None if character == '\'' && characters.next_if_eq(&'\'').is_none() => quoted = !quoted,
            None if character == '¤' && !quoted => return Err("has the currency sign, which XSLT 1.0 forbids"),
            None => symbols.push(Symbol { character, role: Role::Literal }),
        }
    }
    if quoted { Err("has a quote that is not closed") } else { Ok(symbols) }
}

/// Separators that do not touch the digits are text, as in `Rs. 0` and `0 kr.`.
fn subpattern(symbols: &[Symbol]) -> Result<(Affixes, Layout), &'static str> {
    let first_digit = symbols.iter().position(Symbol::is_digit).unwrap_or(symbols.len());
    let start = first_digit - symbols[..first_digit].iter().rev().take_while(|symbol| symbol.is_numeric()).count();
    let end = first_digit + symbols[first_digit..].iter().take_while(|symbol| symbol.is_numeric()).count();
    if symbols[end..].iter().any(Symbol::is_digit) {
        return Err("has text between its digits");
    }
    let shift = match (count(symbols, Role::Percent), count(symbols, Role::PerMille)) {
        (0, 0) => 0,
        (1, 0) => 2,
        (0, 1) => 3,
        _ => return Err("has more than one percent or per-mille sign"),
    };
    let text = |symbols: &[Symbol]| symbols.iter().map(|symbol| symbol.character).collect();
    let affixes = Affixes { prefix: text(&symbols[..start]), suffix: text(&symbols[end..]) };
    Ok((affixes, Layout::parse(&symbols[start..end], shift)?))
}

fn count(symbols: &[Symbol], role: Role) -> usize {
    symbols.iter().filter(|symbol| symbol.role == role).count()
}

fn follows(symbols: &[Symbol], later: Role, earlier: Role) -> bool {
    symbols.iter().skip_while(|symbol| symbol.role != earlier).any(|symbol| symbol.role == later)
}
