use std::fmt;
use std::num::NonZeroU64;

use bigdecimal::num_bigint::{BigInt, Sign};
use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};

use crate::error::{EvalError, Result};
use crate::{MAX_DIGITS, is_space};

/// The significant digits of a quotient, unless the dividend has more.
const QUOTIENT_DIGITS: NonZeroU64 = NonZeroU64::new(34).unwrap();

/// An exact number that remembers its decimal places. 5.0 and 5.00 are equal, and are written differently.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Decimal(BigDecimal);

#[derive(Clone, Copy)]
pub(crate) enum Rounding {
    Floor,
    Ceiling,
    /// XPath's: -2.5 gives -2.
    HalfToCeiling,
    HalfFromZero,
    HalfToEven,
}

impl Decimal {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Self::recognize(text).unwrap_or_else(|| Err(EvalError::not_a("a number", text)))
    }

    /// `None` if the text is no number, and an error if it is one with too many digits.
    /// An exponent is allowed, since fields of type float and double count as decimals.
    pub(crate) fn recognize(text: &str) -> Option<Result<Self>> {
        let text = text.trim_matches(is_space);
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let places = fraction.len() as i64 - i64::from(exponent.parse::<i32>().ok()?);
        let digits = || whole.bytes().chain(fraction.bytes());
        if digits().next().is_none() || !digits().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant: Vec<u8> = digits().map(|byte| byte - b'0').skip_while(|&digit| digit == 0).collect();
        if significant.len() as u64 > MAX_DIGITS {
            return Some(Err(too_many_digits()));
        }
        let sign = if mantissa.starts_with('-') { Sign::Minus } else { Sign::Plus };
        Some(Self::with_places(BigDecimal::new(BigInt::from_radix_be(sign, &significant, 10)?, places), places))
    }

    /// Every result passes here, since bigdecimal's operators do not keep places when an operand is 0 or 1.
    fn with_places(number: BigDecimal, places: i64) -> Result<Self> {
        let places = places.max(0);
        let whole_digits = (number.digits() as i64 - number.fractional_digit_count()).max(0);
        if (whole_digits + places) as u64 > MAX_DIGITS {
            return Err(too_many_digits());
        }
        Ok(Self(if number.fractional_digit_count() == places { number } else { number.with_scale(places) }))
    }

    fn places(&self) -> i64 {
        self.0.fractional_digit_count()
    }

    pub(crate) fn digits(&self) -> u64 {
        self.0.digits().max(self.places() as u64)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.0.is_zero()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.0.is_integer()
    }

    /// `None` if it has a fraction or is too large.
    pub(crate) fn to_integer<T: TryFrom<i128>>(&self) -> Option<T> {
        self.is_whole().then(|| self.0.to_i128()?.try_into().ok())?
    }

    pub(crate) fn negated(&self) -> Self {
        Self(-&self.0)
    }

    pub(crate) fn abs(&self) -> Self {
        Self(self.0.abs())
    }

    pub(crate) fn plus(&self, other: &Self) -> Result<Self> {
        Self::with_places(&self.0 + &other.0, self.places().max(other.places()))
    }

    pub(crate) fn times(&self, other: &Self) -> Result<Self> {
        Self::with_places(&self.0 * &other.0, self.places() + other.places())
    }

    /// With the sign of `self`, as in XPath.
    pub(crate) fn modulo(&self, divisor: &Self) -> Result<Self> {
        divisor.refuse_zero()?;
        Self::with_places(&self.0 % &divisor.0, self.places().max(divisor.places()))
    }

    /// bigdecimal's own division takes its precision from the environment of the build.
    pub(crate) fn divided_by(&self, divisor: &Self) -> Result<Self> {
        divisor.refuse_zero()?;
        let precision = NonZeroU64::new(self.0.digits()).map_or(QUOTIENT_DIGITS, |own| own.max(QUOTIENT_DIGITS));
        let shift = precision.get() + 1 + divisor.0.digits() - self.0.digits();
        let (numerator, _) = self.0.with_scale(self.places() + shift as i64).into_bigint_and_scale();
        let (denominator, _) = divisor.0.as_bigint_and_scale();
        // One more digit records a remainder, so that what lies just past a tie is not rounded as one.
        let remainder = (&numerator % &*denominator).signum() * denominator.signum();
        let digits = numerator / &*denominator * 10 + remainder;
        let kept_places = self.places() - divisor.places();
        let quotient = BigDecimal::new(digits, kept_places + shift as i64 + 1)
            .with_precision_round(precision, RoundingMode::HalfEven)
            .normalized();
        let places = quotient.fractional_digit_count().max(kept_places);
        Self::with_places(quotient, places)
    }

    /// With exactly so many places. Negative places round to tens, hundreds and so on.
    pub(crate) fn rounded(&self, places: i64, rounding: Rounding) -> Result<Self> {
        if places.unsigned_abs() > MAX_DIGITS {
            return Err(too_many_digits());
        }
        let mode = match rounding {
            Rounding::Floor => RoundingMode::Floor,
            Rounding::Ceiling => RoundingMode::Ceiling,
            Rounding::HalfToCeiling if self.0.is_negative() => RoundingMode::HalfDown,
            Rounding::HalfToCeiling | Rounding::HalfFromZero => RoundingMode::HalfUp,
            Rounding::HalfToEven => RoundingMode::HalfEven,
        };
        Self::with_places(self.0.with_scale_round(places, mode), places)
    }

    fn refuse_zero(&self) -> Result<()> {
        if self.is_zero() { Err(EvalError::new("division by zero")) } else { Ok(()) }
    }
}

fn too_many_digits() -> EvalError {
    EvalError::new(format!("a number may have at most {MAX_DIGITS} digits"))
}

impl From<i128> for Decimal {
    fn from(integer: i128) -> Self {
        Self(integer.into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write_plain_string(f)
    }
}
