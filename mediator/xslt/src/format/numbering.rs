//! The formats of `xsl:number` (XSLT 1.0, section 7.7.1).

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::digits::Digits;

const ALPHABETS: [&str; 6] = [
    "abcdefghijklmnopqrstuvwxyz",
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    // With the final sigma, as Xalan counts.
    "αβγδεζηθικλμνξοπρςστυφχψω",
    "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ",
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヰヱヲン",
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
];

const ROMAN_NUMERALS: [(u64, &str); 13] = [
    (1000, "M"),
    (900, "CM"),
    (500, "D"),
    (400, "CD"),
    (100, "C"),
    (90, "XC"),
    (50, "L"),
    (40, "XL"),
    (10, "X"),
    (9, "IX"),
    (5, "V"),
    (4, "IV"),
    (1, "I"),
];
const LARGEST_ROMAN: u64 = 5000;

/// A parsed format, such as `1.a) `.
#[derive(Clone, Debug)]
pub struct Numbering {
    prefix: String,
    first: Sequence,
    /// The later tokens, each with the separator before it. The last one serves all remaining numbers.
    later: Vec<(String, Sequence)>,
    suffix: String,
    grouping: (char, usize),
}

#[derive(Clone, Copy, Debug)]
enum Sequence {
    Decimal { zero: char, width: usize },
    Letters(&'static str),
    Roman { lower_case: bool },
}

impl Numbering {
    /// `grouping` is the separator and the size of a group.
    pub fn new(format: &str, letter_value: Option<&str>, grouping: Option<(char, usize)>) -> Result<Self, String> {
        let traditional = match letter_value {
            None | Some("alphabetic") => false,
            Some("traditional") => true,
            Some(other) => return Err(format!("letter-value is `alphabetic` or `traditional`, not `{other:.80}`")),
        };
        let mut rest = format;
        let mut take = |alphanumeric: bool| {
            let run;
            (run, rest) = rest.split_at(rest.find(|c: char| c.is_alphanumeric() != alphanumeric).unwrap_or(rest.len()));
            run
        };
        let prefix = take(false).to_owned();
        let first = Sequence::starting_with(take(true), traditional);
        let mut later = Vec::new();
        loop {
            let separator = take(false).to_owned();
            match take(true) {
                "" => {
                    return Ok(Self {
                        prefix,
                        first,
                        later,
                        suffix: separator,
                        grouping: grouping.unwrap_or_default(),
                    });
                }
                token => later.push((separator, Sequence::starting_with(token, traditional))),
            }
        }
    }

    /// Without numbers there is no prefix or suffix either.
    pub fn write(&self, numbers: &[u64], out: &mut String) {
        let Some((&first, later)) = numbers.split_first() else { return };
        out.push_str(&self.prefix);
        self.first.write(first, self.grouping, out);
        for (index, &number) in later.iter().enumerate() {
            let token = self.later.get(index).or(self.later.last());
            let (separator, sequence) = token.map_or((".", self.first), |(separator, sequence)| (separator, *sequence));
            out.push_str(separator);
            sequence.write(number, self.grouping, out);
        }
        out.push_str(&self.suffix);
    }
}

impl Sequence {
    /// What the specification prescribes for a sequence that a processor does not have.
    const PLAIN: Self = Self::Decimal { zero: '0', width: 1 };

    fn starting_with(token: &str, traditional: bool) -> Self {
        match token {
            "i" | "I" => Self::Roman { lower_case: token == "i" },
            // Traditional Greek numerals add up their letters, so the alphabet would be wrong.
            "α" | "Α" if traditional => Self::PLAIN,
            _ => Self::decimal(token).or_else(|| Self::letters(token)).unwrap_or(Self::PLAIN),
        }
    }

    fn decimal(token: &str) -> Option<Self> {
        let mut backwards = token.chars().rev();
        let one = backwards.next()?;
        // Unicode keeps decimal digits in runs of ten, from zero, and some runs adjoin.
        let run = ('\0'..=one).rev().take_while(|c| c.general_category() == GeneralCategory::DecimalNumber);
        let zero = ('\0'..one).next_back().filter(|_| run.count() % 10 == 2)?;
        backwards.all(|c| c == zero).then(|| Self::Decimal { zero, width: token.chars().count() })
    }

    fn letters(token: &str) -> Option<Self> {
        ALPHABETS.into_iter().find(|letters| letters.chars().take(1).eq(token.chars())).map(Self::Letters)
    }

    fn write(self, number: u64, grouping: (char, usize), out: &mut String) {
        match self {
            Self::Decimal { zero, width } => Digits::of_integer(number).write_whole(width, zero, grouping, out),
            Self::Letters(letters) if number > 0 => write_letters(number, letters, out),
            Self::Roman { lower_case } if (1..=LARGEST_ROMAN).contains(&number) => write_roman(number, lower_case, out),
            _ => Self::PLAIN.write(number, grouping, out),
        }
    }
}

fn write_letters(number: u64, letters: &str, out: &mut String) {
    let base = letters.chars().count() as u64;
    if number > base {
        write_letters((number - 1) / base, letters, out);
    }
    out.extend(letters.chars().nth(((number - 1) % base) as usize));
}

fn write_roman(mut number: u64, lower_case: bool, out: &mut String) {
    let start = out.len();
    for (value, numeral) in ROMAN_NUMERALS {
        while number >= value {
            out.push_str(numeral);
            number -= value;
        }
    }
    if lower_case {
        out[start..].make_ascii_lowercase();
    }
}
